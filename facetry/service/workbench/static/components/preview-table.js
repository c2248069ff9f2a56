import { cell, clipped } from "../lib/format.js";
import { html } from "../lib/ui.js";
import { Select } from "./pickers.js";

/** Each id is the upload option that names such columns. */
export const ROLES = [
  { id: "text", name: "Text" },
  { id: "organization", name: "Organization" },
  { id: "people", name: "People" },
  { id: "id", name: "Id" },
];

export function PreviewTable({ columns, rows, roles, onRole }) {
  const heading = (column) => html`
    <th scope="col" data-role=${roles.get(column)}>
      <bdi>${column}</bdi>
      <${Select}
        class="small"
        label="Use of ${column}"
        blank="Just keep"
        options=${ROLES}
        value=${roles.get(column)}
        onChange=${(role) => onRole(column, role)}
      />
    </th>
  `;
  const value = (row, column) => html`
    <td data-role=${roles.get(column)} dir="auto">${clipped(cell(row[column]), 200)}</td>
  `;
  return html`
    <div class="preview card" tabindex="0" role="region" aria-label="First rows">
      <table>
        <thead><tr>${columns.map(heading)}</tr></thead>
        <tbody>
          ${rows.map(
            (row) => html`
              <tr>${columns.map((column) => value(row, column))}</tr>
            `,
          )}
        </tbody>
      </table>
    </div>
  `;
}
