import { clipped, counted } from "../lib/format.js";
import { html } from "../lib/ui.js";
import { useWorkspace } from "../lib/workspace.js";
import { Check } from "./basics.js";

const LONGEST_OPTION = 70;

/** A select over things with an `id` and a `name`. `blank` labels the choice of none. */
export const Select = ({ options, value, blank, onChange, label, ...rest }) => html`
  <select
    aria-label=${label}
    value=${onChange && (value ?? "")}
    onChange=${(event) => onChange?.(event.target.value || undefined)}
    ...${rest}
  >
    ${
      blank &&
      html`
        <option value="">${blank}</option>
      `
    }
    ${options.map(
      ({ id, name }) => html`
        <option value=${id}>${clipped(name, LONGEST_OPTION)}</option>
      `,
    )}
  </select>
`;

export const asOptions = (names) => names.map((name) => ({ id: name, name }));

/** Offers the current version of each organization, or the version that is already chosen. */
export function OrganizationSelect(props) {
  const { organizations, find } = useWorkspace();
  const chosen = find(props.value);
  const options = organizations.map((other) =>
    other.lineage === chosen?.lineage ? chosen : other,
  );
  return html`
    <${Select} options=${options} ...${props} />
  `;
}

export function OrganizationChecks({ value, onToggle }) {
  const { organizations } = useWorkspace();
  return html`
    <div class="checks">
      ${organizations.map(
        ({ id, name, clusters }) => html`
          <${Check} key=${id} checked=${value.includes(id)} onChange=${() => onToggle(id)}>
            <bdi>${name}</bdi>
            <small>${counted(clusters.length, "cluster")}</small>
          <//>
        `,
      )}
    </div>
  `;
}
