import { decimal, percent } from "../lib/format.js";
import { html } from "../lib/ui.js";

const ICONS = {
  check: "M3 8.5l3.2 3.2L13 4.8",
  cross: "M4 4l8 8M12 4l-8 8",
  down: "M8 2.5v8M4.5 7.2L8 10.7l3.5-3.5M3 13.5h10",
  drill: "M4 2.5v5a3 3 0 0 0 3 3h6M10 7.5l3 3-3 3",
  pencil: "M10.5 3l2.5 2.5L5.5 13H3v-2.5z",
  plus: "M8 3v10M3 8h10",
  redo: "M10 3l3 3-3 3M13 6H6.5a3.5 3.5 0 0 0 0 7H9",
  search: "M7 11.5a4.5 4.5 0 1 0 0-9 4.5 4.5 0 0 0 0 9zM10.3 10.3l3.2 3.2",
  trash: "M3 4.5h10M6.5 4.5v-2h3v2M4.5 4.5l.5 9h6l.5-9",
  undo: "M6 3L3 6l3 3M3 6h6.5a3.5 3.5 0 0 1 0 7H7",
  up: "M8 10.5v-8M4.5 6L8 2.5 11.5 6M3 13.5h10",
};

export const Icon = ({ name }) => html`
  <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d=${ICONS[name]} /></svg>
`;

export const IconButton = ({ icon, label, ...rest }) => html`
  <button type="button" class="bare" title=${label} aria-label=${label} ...${rest}>
    <${Icon} name=${icon} />
  </button>
`;

export const TopBar = ({ children }) => html`
  <header class="top">
    <a class="brand" href="#/">
      <img src="workbench/icon.svg" alt="" />
      Facetry
    </a>
    ${children}
  </header>
`;

export const Problem = ({ error }) =>
  error &&
  html`
    <p class="problem" role="alert">${error.message}</p>
  `;

export const Notices = ({ notices }) =>
  notices?.length > 0 &&
  html`
    <ul class="notices">
      ${notices.map(
        (notice) => html`
          <li>${notice}</li>
        `,
      )}
    </ul>
  `;

/** Stands in for a `useLoad` result that has no data yet. */
export const Pending = ({ error, label = "Loading" }) =>
  error
    ? html`
        <${Problem} error=${error} />
      `
    : html`
        <p class="loading" role="status">${label}…</p>
      `;

export const Empty = ({ title, children }) => html`
  <div class="empty">
    <h2>${title}</h2>
    ${children}
  </div>
`;

export const tint = (cluster) => ({ "--color": cluster?.color ?? "var(--unplaced)" });

export const ClusterName = ({ cluster }) => html`
  <span class="cluster-name" style=${tint(cluster)} title=${cluster?.name}>
    <bdi>${cluster?.name ?? "No cluster"}</bdi>
  </span>
`;

export const Meter = ({ value }) => html`
  <span class="meter" aria-hidden="true"><i style=${{ width: percent(value ?? 0) }} /></span>
`;

export const Strength = ({ value }) =>
  value != null &&
  html`
    <span
      class="strength"
      title="How clearly the documents divide this way: 0 is noise, 1 is clear"
    >
      Strength
      <${Meter} value=${value} />
      <b>${decimal(value)}</b>
    </span>
  `;

export const ShareBar = ({ clusters }) => html`
  <div class="shares" aria-hidden="true">
    ${clusters.map(
      (cluster) => html`
        <i style=${{ ...tint(cluster), flexGrow: cluster.size }} />
      `,
    )}
  </div>
`;

export const Field = ({ label, hint, children }) => html`
  <label class="field">
    <span>${label}</span>
    ${children}${
      hint &&
      html`
        <small>${hint}</small>
      `
    }
  </label>
`;

export const Check = ({ children, type = "checkbox", ...input }) => html`
  <label class="check">
    <input type=${type} ...${input} />
    <span>${children}</span>
  </label>
`;
