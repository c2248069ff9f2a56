import { count, percent, sum } from "../lib/format.js";
import { findCluster } from "../lib/lineage.js";
import { html } from "../lib/ui.js";
import { ClusterName, Notices } from "./basics.js";

const LARGEST_SIDE = 40; // More cannot be read, and a thousand by a thousand would not draw.
const LONGEST_UPRIGHT = 7; // Columns whose headings still fit without being turned.
const STEPS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

/** The style of a cell for a share from 0 to 1. */
const heat = (share) => ({ "--heat": percent(share), color: share > 0.6 ? "white" : undefined });

function largest(headings) {
  const kept = new Set(headings.toSorted((a, b) => b.size - a.size).slice(0, LARGEST_SIDE));
  return headings
    .map((heading, index) => ({ ...heading, index }))
    .filter((_, index) => kept.has(headings[index]));
}

function moveFocus(event) {
  const step = STEPS[event.key];
  if (!step) return;
  event.preventDefault();
  const cell = event.target.closest("td");
  const row = event.currentTarget.rows[cell.parentElement.sectionRowIndex + step[0]];
  row?.cells[cell.cellIndex + step[1]]?.querySelector("button")?.focus();
}

/** A cross-table, shaded by each cell's share of its row. Matching clusters form the diagonal. */
export function HeatMap({ comparison, organization, other, chosen = {}, onChoose }) {
  const rows = largest(comparison.rows);
  const partner = new Map(comparison.mapping.map((match) => [match.other_cluster, match.cluster]));
  const place = ({ id }) =>
    rows.findIndex((row) => row.id === partner.get(id)) + 1 || rows.length + 1;
  const columns = largest(comparison.columns).sort((a, b) => place(a) - place(b));
  const cut = Math.max(comparison.rows.length, comparison.columns.length) > LARGEST_SIDE;

  function cell(row, column) {
    const counts = comparison.table[row.index];
    const n = counts[column.index];
    return html`
      <td>
        <button
          style=${heat(n / (sum(counts) || 1))}
          tabindex=${row === rows[0] && column === columns[0] ? 0 : -1}
          aria-label="${row.name} and ${column.name}: ${count(n)}"
          aria-pressed=${chosen.row === row.id && chosen.column === column.id}
          onClick=${() => onChoose({ row: row.id, column: column.id })}
        >
          ${n === 0 ? "" : n < 0.5 ? "<1" : count(n)}
        </button>
      </td>
    `;
  }
  const heading = (scope, owner, { id }) => html`
    <th scope=${scope}><${ClusterName} cluster=${findCluster(owner, id)} /></th>
  `;
  return html`
    <${Notices}
      notices=${cut && [`Only the ${LARGEST_SIDE} largest clusters of each are shown.`]}
    />
    <div class="scroller">
      <table
        class=${columns.length > LONGEST_UPRIGHT ? "heat dense" : "heat"}
        aria-label="Documents in each pair of clusters"
      >
        <thead>
          <tr>
            <td />
            ${columns.map((column) => heading("col", other, column))}
          </tr>
        </thead>
        <tbody onKeyDown=${moveFocus}>
          ${rows.map(
            (row) => html`
              <tr>
                ${heading("row", organization, row)}${columns.map((column) => cell(row, column))}
              </tr>
            `,
          )}
        </tbody>
      </table>
    </div>
  `;
}
