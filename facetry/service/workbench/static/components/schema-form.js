// Controls for an algorithm's parameters, from their JSON Schema. A blank control sends nothing,
// so the algorithm's own default holds.
import { capitalized, cell, toggled } from "../lib/format.js";
import { html, useState } from "../lib/ui.js";
import { Field, IconButton } from "./basics.js";
import { OrganizationChecks, OrganizationSelect, Select } from "./pickers.js";

const typeOf = (schema) => {
  const types = [schema.type].flat().filter((type) => type !== "null");
  return types.length === 1 ? types[0] : undefined;
};
const isOrganization = (schema) => schema?.format === "organization";
const labelOf = (name) => capitalized(name.replace(/^n_/, "number of ").replaceAll("_", " "));
const withoutTicks = (text) => text?.replaceAll("`", "");

/** Reads `3`, `3, 2` and JSON as what they look like, and anything else as text. */
function parseLoosely(text) {
  for (const candidate of [text, `[${text}]`]) {
    try {
      return JSON.parse(candidate);
    } catch {
      continue;
    }
  }
  return text;
}

function parse(text, schema) {
  if (!text.trim()) return undefined;
  if (typeOf(schema) === "string") return text;
  if (typeOf(schema) !== "array" || text.trim().startsWith("[")) return parseLoosely(text.trim());
  return text.split(",").map((part) => parse(part.trim(), schema.items ?? {}));
}

function Typed({ schema, required, onChange }) {
  const type = typeOf(schema);
  const numeric = type === "integer" || type === "number";
  const bounds = { min: schema.minimum, max: schema.maximum, step: type === "integer" ? 1 : "any" };
  const read = (text) => (numeric && text ? Number(text) : parse(text, schema));
  return html`
    <input
      type=${numeric ? "number" : "text"}
      ...${numeric ? bounds : {}}
      required=${required}
      placeholder=${cell(schema.default) || (type === "array" ? "Separate with commas" : "")}
      onInput=${(event) => onChange(read(event.target.value))}
    />
  `;
}

function Choice({ schema, choices, value, required, onChange }) {
  const name = (choice) => (typeof choice === "boolean" ? (choice ? "Yes" : "No") : cell(choice));
  const options = choices.map((choice) => ({ id: JSON.stringify(choice), name: name(choice) }));
  return html`
    <${Select}
      options=${options}
      value=${JSON.stringify(value ?? schema.default ?? undefined)}
      blank=${schema.default == null && "Not set"}
      required=${required}
      onChange=${(id) => onChange(id && JSON.parse(id))}
    />
  `;
}

function Control(props) {
  const { schema, value, required, onChange } = props;
  if (isOrganization(schema)) {
    return html`
      <${OrganizationSelect}
        blank="None"
        value=${value}
        required=${required}
        onChange=${onChange}
      />
    `;
  }
  const choices =
    typeOf(schema) === "boolean" ? [true, false] : schema.enum?.filter((one) => one !== null);
  return html`
    <${choices ? Choice : Typed} choices=${choices} ...${props} />
  `;
}

function Rows({ schema, onChange }) {
  const [rows, setRows] = useState([]);
  function update(next) {
    setRows(next);
    onChange(next.length ? next.map((row) => row.value) : undefined);
  }
  const edit = (row) => (value) =>
    update(rows.map((one) => (one === row ? { ...row, value } : one)));
  return html`
    ${rows.map(
      (row) => html`
        <div class="form-row" key=${row.key}>
          <${SchemaFields} schema=${schema.items} value=${row.value} onChange=${edit(row)} />
          <${IconButton}
            icon="trash"
            label="Remove this row"
            onClick=${() => update(toggled(rows, row))}
          />
        </div>
      `,
    )}
    <button type="button" class="small" onClick=${() => update([...rows, { key: {}, value: {} }])}>
      Add a row
    </button>
  `;
}

/** The controls of a parameter that needs several, or null. */
function group({ schema, value, onChange }) {
  if (isOrganization(schema.items)) {
    const toggle = (id) => {
      const chosen = toggled(value ?? [], id);
      onChange(chosen.length ? chosen : undefined);
    };
    return html`
      <${OrganizationChecks} value=${value ?? []} onToggle=${toggle} />
    `;
  }
  if (schema.items?.properties)
    return html`
      <${Rows} schema=${schema} onChange=${onChange} />
    `;
  if (!schema.properties) return null;
  return html`
    <${SchemaFields}
      schema=${schema}
      value=${value ?? {}}
      optional=${!value}
      onChange=${onChange}
    />
  `;
}

function Parameter({ name, ...props }) {
  const hint = withoutTicks(props.schema.description);
  const controls = group(props);
  return controls
    ? html`
        <fieldset>
          <legend>${labelOf(name)}</legend>
          ${
            hint &&
            html`
              <small>${hint}</small>
            `
          }${controls}
        </fieldset>
      `
    : html`
        <${Field} label=${labelOf(name)} hint=${hint}><${Control} ...${props} /><//>
      `;
}

export const SchemaFields = ({ schema, value, optional, onChange }) => html`
  <div class="fields">
    ${Object.entries(schema.properties ?? {}).map(
      ([name, property]) => html`
        <${Parameter}
          key=${name}
          name=${name}
          schema=${property}
          value=${value[name]}
          required=${!optional && schema.required?.includes(name)}
          onChange=${(next) => onChange({ ...value, [name]: next })}
        />
      `,
    )}
  </div>
`;
