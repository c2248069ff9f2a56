import { useDraft } from "../lib/draft.js";
import { html } from "../lib/ui.js";
import { Icon } from "./basics.js";
import { DialogButton, Form } from "./dialog.js";
import { Select } from "./pickers.js";

// Each document has its own menu of clusters. Past this many, one dialog is lighter.
const LONGEST_MENU = 50;

function Move({ clusters, value, onMove }) {
  if (clusters.length <= LONGEST_MENU) {
    return html`
      <${Select}
        class="small"
        label="Move to"
        blank="Move to…"
        options=${clusters}
        value=${value}
        onChange=${onMove}
      />
    `;
  }
  return html`
    <${DialogButton} class="small" label="Move to…" title="Move the document">
      <${Form} action="Move" onSubmit=${(form) => onMove(form.get("cluster"))}>
        <${Select} name="cluster" label="Cluster" options=${clusters} />
      <//>
    <//>
  `;
}

/** Confirm, reject or move one document. The verdict waits in the draft. */
export function Verdict({ organization, document }) {
  const draft = useDraft(organization);
  const item = (cluster, belongs) => ({
    type: "document",
    document: document.id,
    cluster,
    belongs,
  });
  const verdict = draft.verdictOn(item());
  const here = verdict && verdict.cluster === document.cluster;
  const button = (belongs, icon, label) => html`
    <button
      class="small ${belongs ? "yes" : "no"}"
      aria-pressed=${Boolean(here && verdict.belongs === belongs)}
      onClick=${() => draft.toggle(item(document.cluster, belongs))}
    >
      <${Icon} name=${icon} />
      ${label}
    </button>
  `;
  const move = (cluster) => (cluster ? draft.add([item(cluster, true)]) : draft.drop([verdict]));
  return html`
    <span class="verdict">
      ${document.cluster && [button(true, "check", "Confirm"), button(false, "cross", "Reject")]}
      <${Move}
        clusters=${organization.clusters.filter(({ id }) => id !== document.cluster)}
        value=${!here && verdict?.belongs ? verdict.cluster : undefined}
        onMove=${move}
      />
    </span>
  `;
}
