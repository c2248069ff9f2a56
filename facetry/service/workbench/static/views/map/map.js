import { ClusterName, Pending } from "../../components/basics.js";
import { Documents } from "../../components/documents.js";
import { OrganizationSelect, Select } from "../../components/pickers.js";
import { getMade } from "../../lib/api.js";
import { useDraft } from "../../lib/draft.js";
import { count, counted } from "../../lib/format.js";
import { useLoad, useShortcuts } from "../../lib/hooks.js";
import { go, link } from "../../lib/router.js";
import { html, useState } from "../../lib/ui.js";
import { Plot } from "./plot.js";

function Selection({ organization, points, onClear }) {
  const draft = useDraft(organization);
  const id = points.map((point) => point.id);
  const moveAll = (cluster) =>
    cluster &&
    draft.add(id.map((document) => ({ type: "document", document, cluster, belongs: true })));
  return html`
    <header class="line">
      <h2 class="grow">Selected</h2>
      <${Select}
        class="small"
        label="Move all to"
        blank="Move all to…"
        options=${organization.clusters}
        onChange=${moveAll}
      />
      <button class="small" title="Escape" onClick=${onClear}>Clear</button>
    </header>
    <${Documents} judge query=${{ organization: organization.id, id }} />
  `;
}

function Legend({ organization, onChoose }) {
  const item = (cluster) => html`
    <li>
      <button onClick=${() => onChoose(cluster)}>
        <${ClusterName} cluster=${cluster} />
        <span class="size">${count(cluster.size)}</span>
      </button>
    </li>
  `;
  return html`
    <p class="muted">
      Similar documents lie close together. Point at one to read it, click it, or drag a loop around
      several.
    </p>
    <ul class="menu" aria-label="Clusters">
      ${organization.clusters.map(item)}
    </ul>
  `;
}

function OrganizationMap({ organization }) {
  const { data, error } = useLoad(() => getMade(`organizations/${organization.id}/map`), []);
  const [selected, setSelected] = useState([]);
  useShortcuts({ escape: () => setSelected([]) });
  const selectCluster = ({ id }) =>
    setSelected(data?.points.filter(({ cluster }) => cluster === id) ?? []);
  return html`
    <main class="split">
      <section class="pane map">
        <header class="line">
          <h1>Map</h1>
          <span class="muted">by</span>
          <${OrganizationSelect}
            label="Coloured by"
            value=${organization.id}
            onChange=${(id) => go(link({ view: "map", organization: id }))}
          />
          ${
            data?.sampled &&
            html`
              <span class="muted">
                A sample of ${count(data.points.length)} of ${counted(data.n_documents, "document")}
              </span>
            `
          }
        </header>
        ${
          data
            ? html`
                <${Plot}
                  map=${data}
                  organization=${organization}
                  selected=${selected}
                  onSelect=${setSelected}
                />
              `
            : html`
                <${Pending} error=${error} label="Laying out the map" />
              `
        }
      </section>
      <aside class="pane side stack" aria-label="Selection">
        ${
          selected.length
            ? html`
                <${Selection}
                  organization=${organization}
                  points=${selected}
                  onClear=${() => setSelected([])}
                />
              `
            : html`
                <${Legend} organization=${organization} onChoose=${selectCluster} />
              `
        }
      </aside>
    </main>
  `;
}

export const MapView = ({ organization }) => html`
  <${OrganizationMap} key=${organization.id} organization=${organization} />
`;
