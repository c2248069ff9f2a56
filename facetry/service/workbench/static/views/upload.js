import { Field, Notices, Pending, Problem } from "../components/basics.js";
import { PreviewTable, ROLES } from "../components/preview-table.js";
import { Progress } from "../components/progress.js";
import { post, remove, upload } from "../lib/api.js";
import { percent } from "../lib/format.js";
import { useLoad } from "../lib/hooks.js";
import { go, link } from "../lib/router.js";
import { html, useState } from "../lib/ui.js";

const N_ROWS = 8;
const HEAD_BYTES = 2 ** 21;
// A fault found this soon is shown beside the columns, where it can be put right.
const EARLY_FAULT_SECONDS = 2;
const LINE_BASED = /\.(csv|tsv|jsonl|ndjson|mbox)$/i;

/** Uploads a file, asks for its dimensions (that job waits for the index), and opens it. */
export async function startCorpus(file, options, onProgress) {
  const corpus = await upload(
    "corpora",
    file,
    { ...options, wait: EARLY_FAULT_SECONDS },
    onProgress,
  );
  if (corpus.status === "failed") {
    await remove(`corpora/${corpus.id}`);
    throw new Error(corpus.error.detail);
  }
  await post("jobs", { corpus: corpus.id, algorithm: "dimensions" });
  go(link({ corpus: corpus.id }));
}

/** A large file's first lines are enough for a preview, if they can be read by themselves. */
async function preview(file, options) {
  const send = (part) => upload("previews", part, { ...options, limit: N_ROWS });
  if (file.size <= HEAD_BYTES || !LINE_BASED.test(file.name)) return send(file);
  const head = new Uint8Array(await file.slice(0, HEAD_BYTES).arrayBuffer());
  const lines = head.subarray(0, head.lastIndexOf("\n".charCodeAt(0)) + 1);
  return send(new File([lines], file.name)).catch(() => send(file));
}

function suggestedRoles({ text, id, people, organizations, candidates }) {
  const named = (role, columns) => (columns ?? []).map((column) => [column, role]);
  return new Map([
    ...named("organization", organizations),
    ...named("people", people),
    ...named("id", id && [id]),
    ...named("text", text?.length ? text : candidates?.slice(0, 1)),
  ]);
}

function Columns({ file, options, found, onCancel }) {
  const [roles, setRoles] = useState(() => suggestedRoles(found));
  const [{ sent, error }, setState] = useState({});
  const having = (role) => found.columns.filter((column) => roles.get(column) === role);

  function setRole(column, role) {
    const others = [...roles].filter(([, other]) => role !== "id" || other !== "id");
    setRoles(new Map([...others, [column, role]]));
  }

  function submit(event) {
    event.preventDefault();
    const chosen = Object.fromEntries(ROLES.map(({ id }) => [id, having(id)]));
    const typed = Object.fromEntries(new FormData(event.target));
    setState({ sent: 0 });
    startCorpus(file, { ...options, ...chosen, ...typed, guess: false }, (sent) =>
      setState({ sent }),
    ).catch((error) => setState({ error }));
  }

  const lists = having("people").length + having("organization").length > 0;
  return html`
    <form class="stack" onSubmit=${submit}>
      <${PreviewTable}
        columns=${found.columns}
        rows=${found.rows}
        roles=${roles}
        onRole=${setRole}
      />
      <${Notices} notices=${found.notices} />
      <${Problem} error=${error} />
      ${
        sent !== undefined &&
        html`
          <${Progress}
            title=${sent < 1 ? "Uploading" : "Reading the documents"}
            stage=${sent < 1 && percent(sent)}
            fraction=${sent}
          />
        `
      }
      <footer class="upload-options">
        <${Field} label="Name">
          <input name="name" placeholder=${file.name.replace(/\.\w+$/, "")} />
        <//>
        ${
          lists &&
          html`
            <${Field} label="Several values in a cell are split by">
              <input name="separator" placeholder="Nothing" />
            <//>
          `
        }
        <span class="grow muted">
          ${!having("text").length && "Mark at least one column as Text."}
        </span>
        <button type="button" onClick=${onCancel} disabled=${sent !== undefined}>Cancel</button>
        <button
          type="submit"
          class="primary"
          disabled=${sent !== undefined || !having("text").length}
        >
          Find dimensions
        </button>
      </footer>
    </form>
  `;
}

function ReadingOptions({ options, onChange }) {
  const input = (name, placeholder) => html`
    <input
      placeholder=${placeholder}
      onChange=${(event) => onChange({ ...options, [name]: event.target.value.trim() })}
    />
  `;
  return html`
    <details>
      <summary>Not what you expected?</summary>
      <div class="fields">
        <${Field} label="Sheet">${input("sheet", "The first with data")}<//>
        <${Field} label="Character encoding">${input("encoding", "Detected")}<//>
        <${Field} label="Language code">${input("language", "Detected")}<//>
      </div>
    </details>
  `;
}

export function Upload({ file, onCancel }) {
  const [options, setOptions] = useState({});
  const { data, error } = useLoad(() => preview(file, options), [options.sheet, options.encoding]);
  return html`
    <main class="page stack">
      <header>
        <h1>${file.name}</h1>
        <p class="muted">
          Text is what gets sorted. An organization is a column of tags or folders to compare or
          merge. People, such as authors, help the sorting.
        </p>
      </header>
      ${
        data
          ? html`
              <${Columns}
                key=${data}
                file=${file}
                options=${options}
                found=${data}
                onCancel=${onCancel}
              />
            `
          : html`
              <${Pending} error=${error} label="Reading the first rows" />
              <div><button onClick=${onCancel}>Choose another file</button></div>
            `
      }
      <${ReadingOptions} options=${options} onChange=${setOptions} />
    </main>
  `;
}
