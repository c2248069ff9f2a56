// An organization never changes: each round of feedback makes a child. To the analyst, a root and
// its descendants are one thing with a history, which is here called a lineage.
import { sum } from "./format.js";
import { createSavedStore } from "./store.js";

const N_COLORS = 12; // --color-0 and so on, in base.css

/** For a root's id, the version that the analyst went back to, and the newest at that time. */
export const choices = createSavedStore(localStorage, "versions", {});

export function choose(version) {
  const { root, versions } = version.lineage;
  choices.set({ ...choices.get(), [root.id]: { id: version.id, newest: versions.at(-1).id } });
}

/** The newest version, unless the analyst has gone back and none was made since. */
export function currentVersion({ root, versions }) {
  const choice = choices.get()[root.id];
  const newest = versions.at(-1);
  return (choice?.newest === newest.id && versions.find(({ id }) => id === choice.id)) || newest;
}

/** Groups organizations, oldest first, and gives each its `lineage` and each cluster its `color`. */
export function toLineages(organizations) {
  const byId = new Map(organizations.map((organization) => [organization.id, organization]));
  const rootOf = (version) =>
    byId.has(version.parent) ? rootOf(byId.get(version.parent)) : version;
  const byAge = organizations.toSorted((a, b) => new Date(a.created_at) - new Date(b.created_at));
  let nextColor = 0;
  return [...Map.groupBy(byAge, rootOf)].map(([root, versions]) => {
    const lineage = { root, versions };
    const first = nextColor + root.clusters.length > N_COLORS ? 0 : nextColor;
    versions.forEach((version) => (version.lineage = lineage));
    paint(
      versions.flatMap((version) => version.clusters),
      first,
    );
    // Neighbours in the same colours would look as though their clusters matched.
    if (root.origin !== "imported") nextColor = first + root.clusters.length;
    return lineage;
  });
}

// By first appearance, so that a cluster keeps its colour when a neighbour is removed.
function paint(clusters, first) {
  [...Map.groupBy(clusters, ({ id }) => id).values()].forEach((copies, index) => {
    copies.forEach((cluster) => (cluster.color = `var(--color-${(first + index) % N_COLORS})`));
  });
}

export const findCluster = (organization, id) =>
  organization?.clusters.find((cluster) => cluster.id === id);

export const parentOf = (version) =>
  version.lineage.versions.find(({ id }) => id === version.parent);

export const newestChildOf = (version) =>
  version.lineage.versions.findLast(({ parent }) => parent === version.id);

/** False if documents may have been appended that the organization has no rows for. */
export const covers = ({ revision, clusters, n_unassigned }, corpus) =>
  revision === corpus.revision &&
  n_unassigned + sum(clusters.map(({ size }) => size)) >= corpus.n_documents;
