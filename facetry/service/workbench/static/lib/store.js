import { useLayoutEffect, useState } from "./ui.js";

/** A value that lives outside any component. `use()` redraws its caller on each change. */
export function createStore(value) {
  const listeners = new Set();
  return {
    get: () => value,
    set(next) {
      value = next;
      listeners.forEach((listener) => listener(next));
    },
    use() {
      const [, redraw] = useState(value);
      useLayoutEffect(() => {
        listeners.add(redraw);
        redraw(value);
        return () => listeners.delete(redraw);
      }, []);
      return value;
    },
  };
}

/** A store that outlives a reload, in `sessionStorage` or `localStorage`. */
export function createSavedStore(storage, name, initial) {
  const key = `facetry.${name}.v1`;
  const store = createStore(JSON.parse(storage.getItem(key)) ?? initial);
  return {
    ...store,
    set(next) {
      store.set(next);
      storage.setItem(key, JSON.stringify(next));
    },
  };
}
