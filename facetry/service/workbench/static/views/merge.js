import { Empty, Field, Meter } from "../components/basics.js";
import { Form } from "../components/dialog.js";
import { HeatMap } from "../components/heat-map.js";
import { OrganizationChecks } from "../components/pickers.js";
import { JobProgress } from "../components/progress.js";
import { post } from "../lib/api.js";
import { decimal, toggled } from "../lib/format.js";
import { useComparison } from "../lib/hooks.js";
import { currentRoute, go, link } from "../lib/router.js";
import { html, useState } from "../lib/ui.js";
import { useWorkspace } from "../lib/workspace.js";
import { Consensus } from "./consensus.js";

const N_PAIRS = 15; // Each is a request.

function Pair({ a, b }) {
  const { data, error } = useComparison(a, b);
  return html`
    <tr>
      <th scope="row">
        <a href=${link({ view: "compare", organization: a.id, other: b.id })}>
          <bdi>${a.name}</bdi>
          ${" and "}
          <bdi>${b.name}</bdi>
        </a>
      </th>
      <td class="number">
        ${
          error?.message ??
          html`
            <${Meter} value=${data?.nmi} />
            ${decimal(data?.nmi)}
          `
        }
      </td>
    </tr>
  `;
}

function Crossed({ a, b }) {
  const { data } = useComparison(a, b);
  const open = (cell) => go(link({ view: "compare", organization: a.id, other: b.id, ...cell }));
  return (
    data &&
    html`
      <${HeatMap} comparison=${data} organization=${a} other=${b} onChoose=${open} />
    `
  );
}

function Agreement({ picked }) {
  const pairs = picked.flatMap((b, index) => picked.slice(0, index).map((a) => [a, b]));
  if (!pairs.length) {
    return html`
      <${Empty} title="Pick two or more">
        <p>You will see how far they agree before you merge them.</p>
      <//>
    `;
  }
  return html`
    <header>
      <h2>How far they agree</h2>
      <p class="muted">
        From 0 if unrelated to 1 if the same. Open a pair to see where they differ.
      </p>
    </header>
    <div class="card padded">
      <table class="rows">
        <tbody>
          ${pairs.slice(0, N_PAIRS).map(
            ([a, b]) => html`
              <${Pair} key=${a.id + b.id} a=${a} b=${b} />
            `,
          )}
        </tbody>
      </table>
      ${
        pairs.length > N_PAIRS &&
        html`
          <p class="muted">The first ${N_PAIRS} of ${pairs.length} pairs.</p>
        `
      }
    </div>
    ${
      pairs.length === 1 &&
      html`
        <${Crossed} a=${picked[0]} b=${picked[1]} />
      `
    }
  `;
}

/** The inputs of the merge on show; else the imported organizations, which most need merging. */
function firstPicks(organizations, inputs) {
  const isWanted = ({ id, origin }) =>
    inputs ? inputs.some((input) => input.organization === id) : origin === "imported";
  return organizations.filter(isWanted).map(({ id }) => id);
}

export function Merge({ route, organization }) {
  const { corpus, organizations, running, find, finish } = useWorkspace();
  const inputs = route.organization && organization.explanation.inputs;
  const [picked, setPicked] = useState(() => firstPicks(organizations, inputs));
  const merged = organizations.filter(({ explanation }) => explanation.inputs);

  function toggle(id) {
    setPicked(toggled(picked, id));
    if (inputs) go(link({ view: "merge" }));
  }

  async function merge(form) {
    if (picked.length < 2) throw new Error("Pick two or more organizations to merge.");
    const params = {
      organizations: picked,
      n_clusters: Number(form.get("n_clusters")) || undefined,
    };
    const id = await finish(
      await post("jobs", { corpus: corpus.id, algorithm: "consensus", params }),
    );
    if (currentRoute().view === "merge") go(link({ view: "merge", organization: id }));
  }

  const earlier = ({ id, name }) => html`
    <li>
      <a
        href=${link({ view: "merge", organization: id })}
        aria-current=${id === route.organization}
      >
        ${name}
      </a>
    </li>
  `;
  return html`
    <main class="split reversed">
      <aside class="pane side stack">
        <header>
          <h1>Merge</h1>
          <p class="muted">Make one from several that disagree.</p>
        </header>
        <${Form} action="Merge" onSubmit=${merge}>
          <${OrganizationChecks} value=${picked} onToggle=${toggle} />
          <${Field} label="Number of clusters">
            <input name="n_clusters" type="number" min="2" placeholder="Automatic" />
          <//>
        <//>
        ${
          merged.length > 0 &&
          html`
            <h2>Merged so far</h2>
            <ul class="menu">
              ${merged.map(earlier)}
            </ul>
          `
        }
      </aside>
      <section class="pane stack">
        ${running
          .filter((job) => job.algorithm === "consensus")
          .map(
            (job) => html`
              <${JobProgress} job=${job} />
            `,
          )}
        ${
          inputs
            ? html`
                <${Consensus} organization=${organization} />
              `
            : html`
                <${Agreement} picked=${picked.map(find)} />
              `
        }
      </section>
    </main>
  `;
}
