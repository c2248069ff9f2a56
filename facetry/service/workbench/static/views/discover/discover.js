import { Empty, Notices, Problem } from "../../components/basics.js";
import { DialogButton } from "../../components/dialog.js";
import { JobProgress } from "../../components/progress.js";
import { reporting } from "../../components/toast.js";
import { failure } from "../../lib/api.js";
import { counted } from "../../lib/format.js";
import { currentVersion, findCluster } from "../../lib/lineage.js";
import { html } from "../../lib/ui.js";
import { useWorkspace } from "../../lib/workspace.js";
import { OrganizationCard } from "./card.js";
import { ImportColumn, RunAlgorithm } from "./forms.js";

const TITLES = { consensus: "Merged", speclustering: "Clustered" };

function scopeOf({ within }, find) {
  if (!within) return "";
  if (within.field) return ` where ${within.field} is ${within.values.join(" or ")}`;
  const names = within.clusters.map((id) => findCluster(find(within.organization), id)?.name);
  return ` within ${names.map((name) => (name ? `“${name}”` : "a deleted cluster")).join(" and ")}`;
}

const Cards = ({ lineages, label }) => html`
  <div class="cards">
    ${lineages.map(
      (lineage) => html`
        <${OrganizationCard}
          key=${lineage.root.id}
          organization=${currentVersion(lineage)}
          label=${label?.(lineage)}
        />
      `,
    )}
  </div>
`;

/** Asks for dimensions unlike all those already found among the same documents. */
function OthersButton({ job }) {
  const { jobs, lineages, running, start } = useWorkspace();
  const sameSearch = (other) =>
    other.algorithm === "dimensions" && JSON.stringify(other.within) === JSON.stringify(job.within);
  const searches = jobs.filter(sameSearch).map(({ id }) => id);
  const unlike = lineages.filter(({ root }) => searches.includes(root.job)).map(currentVersion);
  const params = { unlike: unlike.map(({ id }) => id) };
  async function search() {
    await start({ algorithm: "dimensions", params, within: job.within ?? undefined });
    document.querySelector("main")?.scrollTo(0, 0);
  }
  return html`
    <button class="small" disabled=${running.some(sameSearch)} onClick=${reporting(search)}>
      Show me others
    </button>
  `;
}

function Run({ job, lineages, label }) {
  const { find } = useWorkspace();
  const discovered = job.algorithm === "dimensions";
  const title = discovered
    ? counted(lineages.length, job.params.unlike?.length ? "other dimension" : "dimension")
    : (TITLES[job.algorithm] ?? `Made by ${job.algorithm}`);
  const place = (lineage) => job.result.organizations.indexOf(lineage.root.id);
  return html`
    <section class="run">
      <header class="line">
        <h2>${title}${scopeOf(job, find)}</h2>
        ${
          discovered &&
          html`
            <${OthersButton} job=${job} />
          `
        }
      </header>
      <${Notices} notices=${job.result.notices} />
      <${Cards}
        lineages=${lineages.toSorted((a, b) => place(a) - place(b))}
        label=${(discovered && label) || undefined}
      />
    </section>
  `;
}

export function Discover() {
  const { corpus, jobs, lineages, running, start } = useWorkspace();
  const submitted = jobs.filter(({ kind }) => kind === "algorithm");
  const madeBy = Map.groupBy(lineages, ({ root }) => root.job);
  const runs = submitted.filter(({ id, result }) => result && madeBy.has(id));
  const others = lineages.filter(({ root }) => !runs.some(({ id }) => id === root.job));
  const dimensions = runs.flatMap((job) =>
    job.algorithm === "dimensions" ? job.result.organizations : [],
  );
  const label = ({ root }) => `Dimension ${dimensions.indexOf(root.id) + 1}`;
  const latest = running.length ? undefined : submitted.at(-1);

  return html`
    <main class="page stack">
      <header class="line">
        <div class="grow">
          <h1>Ways to sort these documents</h1>
          <p class="muted">
            Each card divides the same documents differently. Refine the one that answers your
            question.
          </p>
        </div>
        <${DialogButton}
          label="Use a column"
          title="Use a column as an organization"
          disabled=${!corpus.fields.length}
        >
          <${ImportColumn} />
        <//>
        <${DialogButton} wide label="Run an algorithm"><${RunAlgorithm} /><//>
      </header>
      <${Notices} notices=${corpus.notices} />
      ${running
        .filter(({ kind }) => kind !== "describe")
        .map(
          (job) => html`
            <${JobProgress} key=${job.id} job=${job} />
          `,
        )}
      <${Problem} error=${latest?.status === "failed" && failure(latest)} />
      ${
        latest?.result?.organizations.length === 0 &&
        html`
          <${Notices} notices=${["The last search found nothing.", ...latest.result.notices]} />
        `
      }
      ${
        !runs.length &&
        !running.length &&
        html`
          <${Empty} title="Nothing has been discovered yet">
            <button class="primary" onClick=${reporting(() => start({ algorithm: "dimensions" }))}>
              Find dimensions
            </button>
          <//>
        `
      }
      ${runs.toReversed().map(
        (job) => html`
          <${Run} key=${job.id} job=${job} lineages=${madeBy.get(job.id)} label=${label} />
        `,
      )}
      ${
        others.length > 0 &&
        html`
          <section class="run">
            <h2>Already in your data</h2>
            <${Cards} lineages=${others} />
          </section>
        `
      }
    </main>
  `;
}
