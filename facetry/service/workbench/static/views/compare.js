import { Empty, Pending } from "../components/basics.js";
import { Documents } from "../components/documents.js";
import { HeatMap } from "../components/heat-map.js";
import { OrganizationSelect } from "../components/pickers.js";
import { count, decimal, percent } from "../lib/format.js";
import { useComparison } from "../lib/hooks.js";
import { findCluster } from "../lib/lineage.js";
import { amended, go, link } from "../lib/router.js";
import { html } from "../lib/ui.js";
import { useWorkspace } from "../lib/workspace.js";

const Figure = ({ value, name, hint }) => html`
  <div title=${hint}>
    <dt>${name}</dt>
    <dd>${value}</dd>
  </div>
`;

function Agreement({ n_documents, accuracy, nmi, ari }) {
  return html`
    <dl class="figures">
      <${Figure} value=${count(n_documents)} name="Documents in both" />
      <${Figure}
        value=${percent(accuracy)}
        name="In matching clusters"
        hint="Under the best one-to-one match"
      />
      <${Figure}
        value=${decimal(nmi)}
        name="Shared information"
        hint="NMI: 0 if unrelated, 1 if the same"
      />
      <${Figure}
        value=${decimal(ari)}
        name="Pair agreement"
        hint="Adjusted Rand index: 0 by chance, 1 if the same"
      />
    </dl>
  `;
}

function Cell({ route, organization, other }) {
  const [row, column] = [findCluster(organization, route.row), findCluster(other, route.column)];
  if (!row || !column)
    return html`
      <${Empty} title="Choose a cell"><p>Its documents open here.</p><//>
    `;
  const query = {
    organization: organization.id,
    cluster: row.id,
    other: other.id,
    other_cluster: column.id,
  };
  return html`
    <h2>
      <bdi>${row.name}</bdi>
      ${" × "}
      <bdi>${column.name}</bdi>
    </h2>
    <${Documents} query=${query} />
  `;
}

export function Compare({ route, organization }) {
  const { organizations, find } = useWorkspace();
  const other =
    find(route.other) ?? organizations.find(({ lineage }) => lineage !== organization.lineage);
  const { data, error } = useComparison(organization, other);
  const pair = { view: "compare", organization: organization.id, other: other.id };
  const choose = (side) => (id) => go(link({ ...pair, [side]: id }));
  return html`
    <main class="split">
      <section class="pane stack">
        <header class="line">
          <h1>Compare</h1>
          <${OrganizationSelect}
            label="Rows"
            value=${organization.id}
            onChange=${choose("organization")}
          />
          <span class="muted">with</span>
          <${OrganizationSelect} label="Columns" value=${other.id} onChange=${choose("other")} />
        </header>
        ${
          data
            ? html`
                <${Agreement} ...${data} />
                <${HeatMap}
                  comparison=${data}
                  organization=${organization}
                  other=${other}
                  chosen=${route}
                  onChoose=${(cell) => go(amended({ ...pair, ...cell }))}
                />
              `
            : html`
                <${Pending} error=${error} />
              `
        }
      </section>
      <aside class="pane side" aria-label="Documents of the cell">
        <${Cell} route=${route} organization=${organization} other=${other} />
      </aside>
    </main>
  `;
}
