import { ClusterName, Notices, Pending } from "../../components/basics.js";
import { DialogButton } from "../../components/dialog.js";
import { Documents } from "../../components/documents.js";
import { count, counted } from "../../lib/format.js";
import { useComparison } from "../../lib/hooks.js";
import { findCluster, parentOf } from "../../lib/lineage.js";
import { html } from "../../lib/ui.js";
import { useWorkspace } from "../../lib/workspace.js";
import { openVersion } from "./rounds.js";

const N_FLOWS = 6;
const EDITS = {
  describe: "Described",
  remove: "Removed",
  set_aside: "Set aside",
  add: "Added",
  split: "Split",
  merge: "Merged into",
  rename: "Renamed to",
};

function summary(version) {
  const [first, ...others] = version.feedback;
  if (!first) return parentOf(version) ? "Sorted new documents" : "The original";
  if (others.length || !EDITS[first.type]) return counted(version.feedback.length, "judgement");
  const name =
    first.name ?? findCluster(parentOf(version), first.cluster ?? first.clusters[0])?.name;
  return `${EDITS[first.type]} ${name ? `“${name}”` : "a cluster"}`;
}

/** The largest streams of documents from a cluster of the parent to another of the child. */
function Flows({ organization, parent }) {
  const { data, error } = useComparison(parent, organization);
  if (!data)
    return html`
      <${Pending} error=${error} />
    `;
  const flows = data.rows
    .flatMap((from, row) =>
      data.columns
        .map((to, column) => ({ from: from.id, to: to.id, n: data.table[row][column] }))
        .filter(({ to, n }) => n >= 1 && to !== from.id),
    )
    .sort((a, b) => b.n - a.n);
  const flow = ({ from, to, n }) => html`
    <li>
      <span>
        <${ClusterName} cluster=${findCluster(parent, from)} />
        <span class="to">
          to
          <${ClusterName} cluster=${findCluster(organization, to)} />
        </span>
      </span>
      <${DialogButton}
        wide
        class="small"
        label=${count(n)}
        title="Documents that moved"
        aria-label="See ${counted(n, "document")} that moved"
      >
        <${Documents}
          judge
          query=${{ organization: organization.id, cluster: to, other: parent.id, other_cluster: from }}
        />
      <//>
    </li>
  `;
  return html`
    <ul class="flows">
      ${flows.slice(0, N_FLOWS).map(flow)}
    </ul>
  `;
}

function LastRound({ organization, effects }) {
  const parent = parentOf(organization);
  const remarks = effects.items.filter(({ reason }) => reason).map(({ reason }) => reason);
  return html`
    <section class="stack">
      <h2 class="caption">This round</h2>
      <p class="moved" role="status">
        ${effects.moved ? `${counted(effects.moved, "document")} moved` : "No document moved"}
      </p>
      ${
        parent &&
        effects.moved > 0 &&
        html`
          <${Flows} organization=${organization} parent=${parent} />
        `
      }
      <${Notices} notices=${[...new Set(remarks)]} />
    </section>
  `;
}

export function History({ organization }) {
  const { jobs } = useWorkspace();
  const { versions } = organization.lineage;
  const effectsOf = (version) => jobs.find(({ id }) => id === version.job)?.result?.effects;
  const effects = effectsOf(organization);
  function entry(version, index) {
    const from = versions.indexOf(parentOf(version));
    const moved = effectsOf(version)?.moved;
    const facts = [
      `Version ${index + 1}`,
      from >= 0 && from < index - 1 && `from ${from + 1}`,
      moved > 0 && `${count(moved)} moved`,
    ];
    return html`
      <li key=${version.id}>
        <button aria-current=${version === organization} onClick=${() => openVersion(version)}>
          <span>${summary(version)}</span>
          <small>${facts.filter(Boolean).join(" · ")}</small>
        </button>
      </li>
    `;
  }
  return html`
    <aside class="pane history stack" aria-label="History">
      ${
        effects &&
        html`
          <${LastRound} organization=${organization} effects=${effects} />
        `
      }
      <h2 class="caption">History</h2>
      <ol class="timeline">
        ${versions.map(entry).reverse()}
      </ol>
      ${
        versions.length === 1 &&
        html`
          <p class="muted">
            Confirm, reject or move a few documents and keywords, then apply them. Each round is
            kept here, so you can always go back.
          </p>
        `
      }
    </aside>
  `;
}
