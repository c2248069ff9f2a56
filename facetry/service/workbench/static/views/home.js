import { Icon, Pending, TopBar } from "../components/basics.js";
import { DialogButton, Form } from "../components/dialog.js";
import { reporting } from "../components/toast.js";
import { getAll, remove } from "../lib/api.js";
import { counted, when } from "../lib/format.js";
import { useLoad, useTitle } from "../lib/hooks.js";
import { link } from "../lib/router.js";
import { html, useRef, useState } from "../lib/ui.js";
import { startCorpus, Upload } from "./upload.js";

const STEPS = [
  ["Discover", "See several ways to sort the same text, side by side."],
  ["Refine", "Correct a few documents, and the rest follow."],
  ["Merge", "Make one scheme from tags and folders that disagree."],
];

async function startExample() {
  const reply = await fetch("workbench/example.csv");
  const file = new File([await reply.blob()], "reviews.csv");
  await startCorpus(file, { name: "Example reviews", organization: ["folder", "tag"] });
}

function DropZone({ onFile }) {
  const input = useRef();
  const [busy, setBusy] = useState(false);
  const tryExample = reporting(() => {
    setBusy(true);
    return startExample().finally(() => setBusy(false));
  });
  return html`
    <section class="drop">
      <${Icon} name="up" />
      <h2>Drop a file here</h2>
      <p class="muted">A spreadsheet, CSV, JSON, Parquet, a mailbox, or a zip of documents</p>
      <div class="actions">
        <button class="primary" onClick=${() => input.current.click()}>Choose a file</button>
        <button onClick=${tryExample} disabled=${busy} aria-busy=${busy}>Try the example</button>
      </div>
      <input ref=${input} type="file" hidden onChange=${(event) => onFile(event.target.files[0])} />
    </section>
  `;
}

function Corpora() {
  const [deleted, setDeleted] = useState();
  const { data, error } = useLoad(() => getAll("corpora"), [deleted]);
  if (error)
    return html`
      <${Pending} error=${error} />
    `;
  if (!data?.length) return null;
  const state = ({ status, n_documents }) =>
    ({ indexing: "Being read", failed: "Could not be read" })[status] ??
    counted(n_documents, "document");
  return html`
    <h2>Your corpora</h2>
    <ul class="corpora card">
      ${data
        .toSorted((a, b) => new Date(b.created_at) - new Date(a.created_at))
        .map(
          (corpus) => html`
            <li key=${corpus.id}>
              <a href=${link({ corpus: corpus.id })}>
                <b>${corpus.name}</b>
                <span>${state(corpus)}</span>
                <span>${when(corpus.created_at)}</span>
              </a>
              <${DialogButton} icon="trash" title="Delete ${corpus.name}">
                <${Form}
                  danger
                  action="Delete"
                  onSubmit=${() => remove(`corpora/${corpus.id}`).then(() => setDeleted(corpus.id))}
                >
                  <p>Its documents and all its organizations are deleted for good.</p>
                <//>
              <//>
            </li>
          `,
        )}
    </ul>
  `;
}

export function Home() {
  const [file, setFile] = useState();
  const [hovering, setHovering] = useState(false);
  useTitle(file?.name);
  function onDrag(event) {
    event.preventDefault();
    setHovering(event.type === "dragover");
    if (event.type === "drop") setFile(event.dataTransfer.files[0] ?? file);
  }
  const welcome = html`
    <main class="page home">
      <h1>There is more than one way to sort a pile of text.</h1>
      <ol class="steps">
        ${STEPS.map(
          ([name, what]) => html`
            <li>
              <b>${name}</b>
              ${what}
            </li>
          `,
        )}
      </ol>
      <${DropZone} onFile=${setFile} />
      <${Corpora} />
    </main>
  `;
  return html`
    <div
      class=${hovering ? "frame hovering" : "frame"}
      onDragOver=${onDrag}
      onDragLeave=${onDrag}
      onDrop=${onDrag}
    >
      <${TopBar}><a class="quiet" href="docs">API reference</a><//>
      ${
        file
          ? html`
              <${Upload} key=${file} file=${file} onCancel=${() => setFile()} />
            `
          : welcome
      }
    </div>
  `;
}
