import { createStore } from "../lib/store.js";
import { html } from "../lib/ui.js";
import { IconButton } from "./basics.js";

const latestError = createStore(null);

/** Wraps an action that has no form of its own to show an error in. */
export const reporting =
  (action) =>
  async (...values) => {
    latestError.set(null);
    try {
      await action(...values);
    } catch (error) {
      latestError.set(error);
    }
  };

export function Toast() {
  const error = latestError.use();
  if (!error) return null;
  return html`
    <div class="toast problem" role="alert">
      ${error.message}
      <${IconButton} icon="cross" label="Dismiss" onClick=${() => latestError.set(null)} />
    </div>
  `;
}
