// Judgements that have not been applied yet. They outlive a reload and a change of view.
import { findCluster } from "./lineage.js";
import { createSavedStore } from "./store.js";

const drafts = createSavedStore(sessionStorage, "drafts", {});

/** What an item is about. A new verdict on the same subject replaces the old one. */
export const subjectOf = (item) =>
  JSON.stringify(
    item.type === "document"
      ? [item.document]
      : [item.type, item.cluster, item.term ?? item.person],
  );

const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

export function useDraft(organization) {
  const id = organization.lineage.root.id;
  const all = () => drafts.get()[id] ?? [];
  const save = (items) => drafts.set({ ...drafts.get(), [id]: items });
  drafts.use();
  const items = all().filter((item) => findCluster(organization, item.cluster));
  const bySubject = new Map(items.map((item) => [subjectOf(item), item]));

  const without = (gone) => {
    const subjects = new Set(gone.map(subjectOf));
    return all().filter((item) => !subjects.has(subjectOf(item)));
  };
  const verdictOn = (subject) => bySubject.get(subjectOf(subject));
  const add = (added) => save([...without(added), ...added]);
  return {
    items,
    verdictOn,
    add,
    toggle: (item) => (same(verdictOn(item), item) ? save(without([item])) : add([item])),
    /** Drops exactly these, so a verdict that changed while a round ran is kept. */
    drop(sent) {
      const gone = new Set(sent.map((item) => JSON.stringify(item)));
      save(all().filter((item) => !gone.has(JSON.stringify(item))));
    },
  };
}
