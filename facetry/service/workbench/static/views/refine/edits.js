// Edits to whole clusters. Each is a round of its own, so each can be undone by itself.
import { Check, ClusterName, Field } from "../../components/basics.js";
import { DialogButton, Form } from "../../components/dialog.js";
import { patch } from "../../lib/api.js";
import { html } from "../../lib/ui.js";
import { useWorkspace } from "../../lib/workspace.js";
import { useRound } from "./rounds.js";

const REMOVALS = [
  ["remove", "Share them out", "Each goes to the cluster that fits it next best"],
  ["replace", "Look for a better cluster", "A new one takes this one's place"],
  ["set_aside", "Set them aside", "They leave this organization"],
];

/** `toItem` turns the dialog's form into one item of feedback. */
function Edit({ organization, action, toItem, refit, children, ...button }) {
  const round = useRound(organization);
  return html`
    <${DialogButton} ...${button}>
      <${Form} action=${action} onSubmit=${(form) => round({ feedback: [toItem(form)], refit })}>
        ${children}
      <//>
    <//>
  `;
}

const NameField = ({ name }) => html`
  <${Field} label="Name">
    <input name="name" defaultValue=${name} required onFocus=${(event) => event.target.select()} />
  <//>
`;

const WordsField = ({ required }) => html`
  <${Field} label="What belongs here?" hint="Use words that its documents would use.">
    <textarea name="text" rows="3" required=${required} />
  <//>
`;

export const Rename = ({ organization, cluster }) => html`
  <${Edit}
    organization=${organization}
    icon="pencil"
    title="Rename the cluster"
    action="Rename"
    refit=${false}
    toItem=${(form) => ({ type: "rename", cluster: cluster.id, name: form.get("name") })}
  >
    <${NameField} name=${cluster.name} />
  <//>
`;

export const Describe = ({ organization, cluster }) => html`
  <${Edit}
    organization=${organization}
    class="small"
    label="Describe"
    title="Describe the cluster"
    action="Describe"
    toItem=${(form) => ({ type: "describe", cluster: cluster.id, text: form.get("text") })}
  >
    <${WordsField} required />
  <//>
`;

export const Split = ({ organization, cluster }) => html`
  <${Edit}
    organization=${organization}
    class="small"
    label="Split"
    title="Split the cluster"
    action="Split"
    toItem=${(form) => ({ type: "split", cluster: cluster.id, into: Number(form.get("into")) })}
  >
    <${Field} label="Number of parts">
      <input name="into" type="number" min="2" defaultValue="2" required />
    <//>
  <//>
`;

export function MergeClusters({ organization, cluster }) {
  function toItem(form) {
    if (!form.has("clusters")) throw new Error("Pick at least one cluster to merge with.");
    return { type: "merge", clusters: [cluster.id, ...form.getAll("clusters")] };
  }
  const others = organization.clusters.filter((other) => other !== cluster);
  return html`
    <${Edit}
      organization=${organization}
      class="small"
      label="Merge"
      title="Merge with"
      action="Merge"
      toItem=${toItem}
    >
      <div class="checks">
        ${others.map(
          (other) => html`
            <${Check} name="clusters" value=${other.id}><${ClusterName} cluster=${other} /><//>
          `,
        )}
      </div>
    <//>
  `;
}

export function Remove({ organization, cluster }) {
  const toItem = (form) =>
    form.get("fate") === "set_aside"
      ? { type: "set_aside", cluster: cluster.id }
      : { type: "remove", cluster: cluster.id, replace: form.get("fate") === "replace" };
  return html`
    <${Edit}
      organization=${organization}
      class="small"
      label="Remove"
      title="Remove the cluster"
      action="Remove"
      toItem=${toItem}
    >
      <p>What should happen to its documents?</p>
      <div class="checks">
        ${REMOVALS.map(
          ([fate, name, effect], index) => html`
            <${Check} type="radio" name="fate" value=${fate} defaultChecked=${index === 0}>
              <b>${name}</b>
              <small>${effect}</small>
            <//>
          `,
        )}
      </div>
    <//>
  `;
}

export const AddCluster = ({ organization }) => html`
  <${Edit}
    organization=${organization}
    class="small"
    icon="plus"
    label="Add a cluster"
    action="Add"
    toItem=${(form) => ({ type: "add", name: form.get("name"), text: form.get("text").trim() || undefined })}
  >
    <${NameField} />
    <${WordsField} />
  <//>
`;

export function RenameOrganization({ organization }) {
  const { reload } = useWorkspace();
  const submit = (form) =>
    patch(`organizations/${organization.id}`, { name: form.get("name") }).then(reload);
  return html`
    <${DialogButton} icon="pencil" title="Rename the organization">
      <${Form} action="Rename" onSubmit=${submit}><${NameField} name=${organization.name} /><//>
    <//>
  `;
}
