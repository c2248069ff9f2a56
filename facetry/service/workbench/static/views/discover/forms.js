import { Field, Pending, Problem } from "../../components/basics.js";
import { Form } from "../../components/dialog.js";
import { asOptions, Select } from "../../components/pickers.js";
import { SchemaFields } from "../../components/schema-form.js";
import { getAll, post } from "../../lib/api.js";
import { useLoad } from "../../lib/hooks.js";
import { html, useState } from "../../lib/ui.js";
import { useWorkspace } from "../../lib/workspace.js";

const PERIODS = asOptions(["day", "week", "month", "year"]);

export function ImportColumn() {
  const { corpus, reload } = useWorkspace();
  async function submit(form) {
    const filled = [...form].filter(([, value]) => value);
    await post(`corpora/${corpus.id}/organizations`, Object.fromEntries(filled));
    await reload();
  }
  return html`
    <${Form} action="Add" onSubmit=${submit}>
      <${Field} label="Column" hint="Each of its values becomes a cluster.">
        <${Select} name="field" options=${asOptions(corpus.fields)} />
      <//>
      <div class="fields">
        <${Field} label="Split each cell by"><input name="separator" placeholder="Nothing" /><//>
        <${Field} label="Group dates by">
          <${Select} name="by" blank="Not dates" options=${PERIODS} />
        <//>
      </div>
    <//>
  `;
}

function AlgorithmForm({ algorithm }) {
  const { start } = useWorkspace();
  const [params, setParams] = useState({});
  if (!algorithm.available)
    return html`
      <${Problem} error=${{ message: algorithm.reason }} />
    `;
  const submit = (form) =>
    start({ algorithm: algorithm.name, params, seed: Number(form.get("seed")) });
  return html`
    <${Form} action="Run" onSubmit=${submit}>
      <p class="muted">${algorithm.description}</p>
      <${SchemaFields} schema=${algorithm.params} value=${params} onChange=${setParams} />
      <div class="fields">
        <${Field} label="Random seed" hint="The same seed gives the same result.">
          <input name="seed" type="number" min="0" placeholder="0" />
        <//>
      </div>
    <//>
  `;
}

export function RunAlgorithm() {
  const { data, error } = useLoad(() => getAll("algorithms"), []);
  const [chosen, setChosen] = useState("dimensions");
  if (!data)
    return html`
      <${Pending} error=${error} />
    `;
  const algorithm = data.find(({ name }) => name === chosen) ?? data[0];
  return html`
    <div class="stack">
      <${Field} label="Algorithm">
        <${Select}
          options=${asOptions(data.map(({ name }) => name))}
          value=${algorithm.name}
          onChange=${setChosen}
        />
      <//>
      <${AlgorithmForm} key=${algorithm.name} algorithm=${algorithm} />
    </div>
  `;
}
