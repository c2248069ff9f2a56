import { ClusterName, IconButton, ShareBar, Strength, tint } from "../../components/basics.js";
import { DialogButton, Form } from "../../components/dialog.js";
import { MarkedText } from "../../components/marked-text.js";
import { reporting } from "../../components/toast.js";
import { remove } from "../../lib/api.js";
import { count, counted } from "../../lib/format.js";
import { go, link } from "../../lib/router.js";
import { html, useState } from "../../lib/ui.js";
import { useWorkspace } from "../../lib/workspace.js";
import { ExportButton } from "../export.js";

const N_CLUSTERS = 5;
const N_KEYWORDS = 8;
const N_EXAMPLES = 6; // For a whole card, so that cards of two and of four clusters are as tall.

/** Looks for dimensions among one cluster's documents. */
export function useDrillDown(organization) {
  const { start } = useWorkspace();
  return reporting(async (cluster) => {
    await start({
      algorithm: "dimensions",
      within: { organization: organization.id, clusters: [cluster.id] },
    });
    go(link({ organization: organization.id }));
    document.querySelector("main")?.scrollTo(0, 0);
  });
}

function ClusterSummary({ organization, cluster, nExamples }) {
  const drillDown = useDrillDown(organization);
  const terms = cluster.keywords.map(({ term }) => term);
  const inName = cluster.name.split(", ");
  const others = terms.filter((term) => !inName.includes(term)).slice(0, N_KEYWORDS);
  return html`
    <li style=${tint(cluster)}>
      <div class="line">
        <a href=${link({ view: "refine", organization: organization.id, cluster: cluster.id })}>
          <${ClusterName} cluster=${cluster} />
        </a>
        <span class="size">${count(cluster.size)}</span>
        <${IconButton}
          icon="drill"
          label="Drill down into ${cluster.name}"
          onClick=${() => drillDown(cluster)}
        />
      </div>
      <p class="keywords" dir="auto">
        ${others.map(
          (term) => html`
            <bdi>${term}</bdi>
          `,
        )}
      </p>
      ${cluster.examples.slice(0, nExamples).map(
        ({ snippet }) => html`
          <blockquote><${MarkedText} text=${snippet} terms=${terms} /></blockquote>
        `,
      )}
    </li>
  `;
}

function DeleteButton({ organization }) {
  const { reload } = useWorkspace();
  const { versions } = organization.lineage;
  async function submit() {
    for (const { id } of versions.toReversed()) await remove(`organizations/${id}`);
    go(link({}));
    await reload();
  }
  return html`
    <${DialogButton} icon="trash" title="Delete ${organization.name}">
      <${Form} danger action="Delete" onSubmit=${submit}>
        <p>
          Its ${counted(versions.length, "version")} will be deleted for good. The documents stay.
        </p>
      <//>
    <//>
  `;
}

export function OrganizationCard({ organization, label }) {
  const [shown, setShown] = useState(N_CLUSTERS);
  const { id, name, clusters, strength, lineage } = organization;
  const hidden = clusters.length - shown;
  const nExamples = Math.max(1, Math.floor(N_EXAMPLES / clusters.length));
  return html`
    <article class="card organization" aria-label=${name}>
      <header>
        <div class="line">
          <small class="grow">${label ?? counted(clusters.length, "cluster")}</small>
          <${Strength} value=${strength} />
        </div>
        <h3 title=${name} dir="auto">${name}</h3>
        <${ShareBar} clusters=${clusters} />
      </header>
      <ul>
        ${clusters.slice(0, shown).map(
          (cluster) => html`
            <${ClusterSummary}
              key=${cluster.id}
              organization=${organization}
              cluster=${cluster}
              nExamples=${nExamples}
            />
          `,
        )}
        ${
          hidden > 0 &&
          html`
            <li>
              <button class="link" onClick=${() => setShown(shown + 20)}>
                ${counted(hidden, "more cluster")}
              </button>
            </li>
          `
        }
      </ul>
      <footer>
        <a class="button small accent" href=${link({ view: "refine", organization: id })}>Refine</a>
        <${ExportButton} class="small" organization=${organization} />
        <span class="grow muted">${organization !== lineage.root && "Refined"}</span>
        <${DeleteButton} organization=${organization} />
      </footer>
    </article>
  `;
}
