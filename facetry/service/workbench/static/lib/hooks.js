import { get } from "./api.js";
import { useEffect, useLayoutEffect, useMemo, useState } from "./ui.js";

/** `{ data, error }` of `load()`. Neither is set until the answer for these inputs has come. */
export function useLoad(load, inputs) {
  const key = JSON.stringify(inputs);
  const result = useMemo(() => ({}), [key]);
  const [, redraw] = useState();
  useLayoutEffect(() => {
    Promise.resolve(load())
      .then((data) => (result.data = data))
      .catch((error) => (result.error = error))
      .finally(() => redraw({}));
  }, [result]);
  return result;
}

export const useComparison = (a, b) =>
  useLoad(() => get(`organizations/${a.id}/compare/${b.id}`), [a.id, b.id]);

/** Keyboard shortcuts, by `event.key` in lower case; "mod+" stands for Ctrl or Command. */
export function useShortcuts(actions) {
  useLayoutEffect(() => {
    function onKey(event) {
      const typing = event.target.closest?.("input:not([type=checkbox]), textarea, select");
      if (event.altKey || document.querySelector("dialog[open]")) return;
      if (typing && event.key !== "Enter") return;
      const modifier =
        event.ctrlKey || event.metaKey ? `mod+${event.shiftKey ? "shift+" : ""}` : "";
      const action = actions[modifier + event.key.toLowerCase()];
      if (!action) return;
      event.preventDefault();
      action();
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  });
}

export function useTitle(title) {
  useEffect(() => {
    document.title = title ? `${title} · Facetry` : "Facetry";
  }, [title]);
}
