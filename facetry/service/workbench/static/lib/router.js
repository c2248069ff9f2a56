// Every view has an address: #/CORPUS/VIEW?organization=ID&...
import { createStore } from "./store.js";

function parse(hash) {
  const [path, query] = hash.replace(/^#\/?/, "").split("?");
  const [corpus, view] = path.split("/");
  return { ...Object.fromEntries(new URLSearchParams(query)), corpus, view: view || "discover" };
}

const route = createStore(parse(location.hash));
addEventListener("hashchange", () => route.set(parse(location.hash)));

export const useRoute = route.use;
export const currentRoute = route.get;

/** A query string. A list repeats its name, and a blank value is left out. */
export function toQuery(values = {}) {
  const pairs = Object.entries(values)
    .flatMap(([name, value]) => [value].flat().map((one) => [name, one]))
    .filter(([, value]) => value != null && value !== "");
  return pairs.length ? `?${new URLSearchParams(pairs)}` : "";
}

export function link({ corpus = route.get().corpus, view = "discover", ...query }) {
  return `#/${corpus}/${view}${toQuery(query)}`;
}

/** The present address with some of its parts changed. */
export const amended = (changes) => link({ ...route.get(), ...changes });

export function go(address) {
  location.hash = address;
  route.set(parse(address));
}
