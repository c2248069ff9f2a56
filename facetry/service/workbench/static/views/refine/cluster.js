import { ClusterName, IconButton, tint } from "../../components/basics.js";
import { Documents } from "../../components/documents.js";
import { useDraft } from "../../lib/draft.js";
import { html, useState } from "../../lib/ui.js";
import { useWorkspace } from "../../lib/workspace.js";
import { useDrillDown } from "../discover/card.js";
import { Describe, MergeClusters, Remove, Rename, Split } from "./edits.js";

const N_TERMS = 14;
const KINDS = {
  keyword: { title: "Keywords", list: "keywords", field: "term" },
  person: { title: "People", list: "people", field: "person" },
};

/** A cluster's keywords or people. A click confirms one, and its cross rejects it. */
function Terms({ organization, cluster, type }) {
  const { title, list, field } = KINDS[type];
  const draft = useDraft(organization);
  const item = (term, belongs) => ({ type, cluster: cluster.id, [field]: term, belongs });
  const judged = draft.items.filter((one) => one.type === type && one.cluster === cluster.id);
  const terms = new Set([
    ...cluster[list].slice(0, N_TERMS).map(({ term }) => term),
    ...judged.map((one) => one[field]),
  ]);

  function chip(term) {
    const belongs = draft.verdictOn(item(term))?.belongs;
    return html`
      <li key=${term} class="chip term" data-belongs=${belongs}>
        <button
          aria-label="Confirm ${term}"
          title="Confirm"
          aria-pressed=${belongs === true}
          onClick=${() => draft.toggle(item(term, true))}
        >
          <bdi>${term}</bdi>
        </button>
        <${IconButton}
          icon="cross"
          label="Reject ${term}"
          aria-pressed=${belongs === false}
          onClick=${() => draft.toggle(item(term, false))}
        />
      </li>
    `;
  }
  function add(event) {
    event.preventDefault();
    const term = new FormData(event.target).get("term").trim();
    if (term) draft.add([item(term, true)]);
    event.target.reset();
  }
  return html`
    <section>
      <h2 class="caption">
        ${title}
        <small>Click to confirm, or cross out</small>
      </h2>
      <ul class="chips">
        ${[...terms].map(chip)}
        <li key=${0}>
          <form onSubmit=${add}>
            <input class="small" name="term" placeholder="Add…" aria-label="Add a ${type}" />
          </form>
        </li>
      </ul>
    </section>
  `;
}

export function ClusterDetail({ organization, cluster }) {
  const { corpus } = useWorkspace();
  const [q, setQ] = useState();
  const drillDown = useDrillDown(organization);
  const subject = { organization, cluster };
  const several = organization.clusters.length > 1;
  return html`
    <header class="line wrapping">
      <h1><${ClusterName} cluster=${cluster} /></h1>
      <${Rename} ...${subject} />
      <span class="grow" />
      <div class="actions">
        <${Describe} ...${subject} />
        <${Split} ...${subject} />
        ${
          several &&
          html`
            <${MergeClusters} ...${subject} />
            <${Remove} ...${subject} />
          `
        }
        <button class="small" onClick=${() => drillDown(cluster)}>Drill down</button>
      </div>
    </header>
    <div class="stack" style=${tint(cluster)}>
      <${Terms} type="keyword" ...${subject} />
      ${
        corpus.people.length > 0 &&
        html`
          <${Terms} type="person" ...${subject} />
        `
      }
    </div>
    <section class="members">
      <input
        class="small"
        type="search"
        placeholder="Search this cluster"
        aria-label="Search this cluster"
        onChange=${(event) => setQ(event.target.value.trim() || undefined)}
      />
      <${Documents} judge query=${{ organization: organization.id, cluster: cluster.id, q }} />
    </section>
  `;
}
