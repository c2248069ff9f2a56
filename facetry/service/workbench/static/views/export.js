import { Check, Notices } from "../components/basics.js";
import { DialogButton, Form } from "../components/dialog.js";
import { download } from "../lib/api.js";
import { useDraft } from "../lib/draft.js";
import { counted } from "../lib/format.js";
import { html } from "../lib/ui.js";
import { useWorkspace } from "../lib/workspace.js";

const LONGEST_FILENAME = 60;
const FORMATS = [
  ["xlsx", "Excel", "Your rows, each with its cluster"],
  ["csv", "CSV", "The same, for any spreadsheet"],
  ["jsonl", "JSON Lines", "For programs"],
  ["parquet", "Parquet", "For data frames"],
  ["html", "Report", "One page to send to a colleague"],
];

function ExportForm({ organization }) {
  const { corpus } = useWorkspace();
  const waiting = useDraft(organization).items.length;
  function submit(form) {
    const format = form.get("format");
    const words = `${corpus.name} ${organization.name}`.match(/[\p{L}\p{M}\p{N}]+/gu);
    const filename = `${words?.join("-").slice(0, LONGEST_FILENAME) ?? organization.id}.${format}`;
    return format === "html"
      ? download(`organizations/${organization.id}/report`, {}, filename)
      : download(
          `organizations/${organization.id}/assignments`,
          { format, fields: "all" },
          filename,
        );
  }
  return html`
    <${Form} action="Download" onSubmit=${submit}>
      <${Notices}
        notices=${waiting && [`The file will lack ${counted(waiting, "judgement")} that you have not applied yet.`]}
      />
      <div class="checks" role="radiogroup" aria-label="Format">
        ${FORMATS.map(
          ([format, name, use], index) => html`
            <${Check} type="radio" name="format" value=${format} defaultChecked=${index === 0}>
              <b>${name}</b>
              <small>${use}</small>
            <//>
          `,
        )}
      </div>
    <//>
  `;
}

export const ExportButton = ({ organization, ...button }) => html`
  <${DialogButton} label="Export" icon="down" ...${button}>
    <${ExportForm} organization=${organization} />
  <//>
`;
