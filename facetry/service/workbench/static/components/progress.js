import { post } from "../lib/api.js";
import { capitalized } from "../lib/format.js";
import { html } from "../lib/ui.js";
import { reporting } from "./toast.js";

const TITLES = {
  index: "Reading the documents",
  append: "Adding documents",
  purge: "Erasing a document",
  describe: "Finding keywords",
  feedback: "Applying your feedback",
  extend: "Sorting the new documents",
  dimensions: "Looking for dimensions",
  speclustering: "Clustering",
  consensus: "Merging",
};

export const Progress = ({ title, stage, fraction, children }) => html`
  <div class="progress" role="status">
    <b>${title}</b>
    <span>${stage}</span>
    <progress aria-label=${title} value=${fraction} />
    ${children}
  </div>
`;

export function JobProgress({ job }) {
  const title = TITLES[job.kind === "algorithm" ? job.algorithm : job.kind];
  const stage = job.status === "queued" ? "waiting" : (job.progress.stage ?? "starting");
  return html`
    <${Progress}
      title=${title ?? `Running ${job.algorithm ?? job.kind}`}
      stage=${capitalized(stage)}
      fraction=${job.progress.fraction}
    >
      ${
        ["algorithm", "feedback"].includes(job.kind) &&
        html`
          <button class="small" onClick=${reporting(() => post(`jobs/${job.id}/cancel`))}>
            Cancel
          </button>
        `
      }
    <//>
  `;
}
