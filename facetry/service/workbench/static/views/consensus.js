import { ClusterName, Meter, Pending } from "../components/basics.js";
import { getAll } from "../lib/api.js";
import { count, counted, percent } from "../lib/format.js";
import { useLoad } from "../lib/hooks.js";
import { findCluster } from "../lib/lineage.js";
import { link } from "../lib/router.js";
import { html } from "../lib/ui.js";
import { useWorkspace } from "../lib/workspace.js";
import { ExportButton } from "./export.js";

const N_SOURCES = 8;
const SMALLEST_SHARE = 0.15; // Below this, an old cluster's part in a new one is a few strays.

function Inputs({ organization }) {
  const { find } = useWorkspace();
  const row = ({ organization: other, name, n_documents, agreement }) => html`
    <tr>
      <th scope="row">
        ${
          find(other)
            ? html`
                <a href=${link({ view: "compare", organization: organization.id, other })}>
                  ${name}
                </a>
              `
            : name
        }
      </th>
      <td class="number">${count(n_documents)}</td>
      <td class="number">
        <${Meter} value=${agreement} />
        ${percent(agreement)}
      </td>
    </tr>
  `;
  return html`
    <table class="rows">
      <thead>
        <tr>
          <th>Merged from</th>
          <th class="number">Documents</th>
          <th class="number">Agreement with the result</th>
        </tr>
      </thead>
      <tbody>${organization.explanation.inputs.map(row)}</tbody>
    </table>
  `;
}

function Mapping({ organization }) {
  const { data, error } = useLoad(
    () => getAll(`organizations/${organization.id}/mapping`),
    [organization.id],
  );
  if (!data)
    return html`
      <${Pending} error=${error} />
    `;
  const main = data
    .filter(({ share }) => share >= SMALLEST_SHARE)
    .sort((a, b) => b.documents - a.documents);
  const sources = Map.groupBy(main, ({ cluster }) => cluster);
  const source = ({ organization_name, input_name, share }) => html`
    <li class="chip">
      <small>${organization_name}</small>
      <bdi>${input_name}</bdi>
      <small>${percent(share)}</small>
    </li>
  `;
  const row = (cluster) => html`
    <tr>
      <th scope="row">
        <a href=${link({ view: "refine", organization: organization.id, cluster: cluster.id })}>
          <${ClusterName} cluster=${cluster} />
        </a>
      </th>
      <td>
        <ul class="chips">
          ${sources.get(cluster.id)?.slice(0, N_SOURCES).map(source)}
        </ul>
      </td>
      <td class="number">${count(cluster.size)}</td>
    </tr>
  `;
  return html`
    <table class="rows">
      <thead>
        <tr>
          <th>New cluster</th>
          <th>Takes this share of the old ones</th>
          <th class="number">Documents</th>
        </tr>
      </thead>
      <tbody>${organization.clusters.map(row)}</tbody>
    </table>
  `;
}

const Disputed = ({ organization, id, snippet, cluster, labels }) => html`
  <li class="document">
    <p class="text" dir="auto">${snippet}</p>
    <footer>
      <span class="facts">
        <span class="id">${id}</span>
        <${ClusterName} cluster=${findCluster(organization, cluster)} />
      </span>
      <ul class="chips">
        ${labels.slice(0, N_SOURCES).map(
          ({ organization_name, name, agrees }) => html`
            <li class=${agrees ? "chip" : "chip dissent"}>
              <small>${organization_name}</small>
              <bdi>${name}</bdi>
              ${
                !agrees &&
                html`
                  <small>disagrees</small>
                `
              }
            </li>
          `,
        )}
      </ul>
    </footer>
  </li>
`;

export function Consensus({ organization }) {
  const { disputed = [] } = organization.explanation;
  return html`
    <header class="line">
      <h2 class="grow">Merged into ${counted(organization.clusters.length, "cluster")}</h2>
      <a class="button" href=${link({ view: "refine", organization: organization.id })}>Refine</a>
      <${ExportButton} class="primary" organization=${organization} />
    </header>
    <div class="card padded"><${Mapping} organization=${organization} /></div>
    <div class="card padded"><${Inputs} organization=${organization} /></div>
    <h2>${disputed.length ? "The most disputed documents" : "No document is disputed"}</h2>
    ${
      disputed.length > 0 &&
      html`
        <ul class="card padded">
          ${disputed.map(
            (item) => html`
              <${Disputed} organization=${organization} ...${item} />
            `,
          )}
        </ul>
      `
    }
  `;
}
