// Finds terms in a text. The service names a term by one of its forms ("loved"), so a word also
// matches when only a short ending differs ("love", "loves").
const SHORTEST_STEM = 4;
const LONGEST_ENDINGS = 4; // Of the word and the term together: "disappointed", "disappoints".

const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });
const wordsOf = (text) => [...segmenter.segment(text)].filter((part) => part.isWordLike);

function sameWord(a, b) {
  let shared = 0;
  while (shared < a.length && a[shared] === b[shared]) shared += 1;
  const endings = a.length + b.length - 2 * shared;
  return (
    endings === 0 || (shared >= SHORTEST_STEM && endings <= Math.min(LONGEST_ENDINGS, shared - 2))
  );
}

/** `[start, end]` of each place where one of the terms stands. A term may be several words. */
export function findTerms(text, terms) {
  const phrases = terms
    .map((term) => wordsOf(term.toLowerCase()).map(({ segment }) => segment))
    .filter((phrase) => phrase.length)
    .sort((a, b) => b.length - a.length);
  if (!phrases.length) return [];
  const words = wordsOf(text);
  const lowered = words.map(({ segment }) => segment.toLowerCase());
  const spans = [];
  for (let at = 0; at < words.length; at += 1) {
    const found = phrases.find((phrase) =>
      phrase.every((word, offset) => sameWord(word, lowered[at + offset] ?? "")),
    );
    if (!found) continue;
    const start = words[at].index;
    at += found.length - 1;
    spans.push([start, words[at].index + words[at].segment.length]);
  }
  return spans;
}

/** `[start, end]` of a passage of about `length` characters that holds as many spans as any. */
export function bestPassage(text, spans, length) {
  if (text.length <= length) return [0, text.length];
  const lead = length / 5;
  const held = (start) =>
    spans.filter(([from, to]) => from >= start && to <= start + length).length;
  const starts = spans.map(([from]) => Math.min(from - lead, text.length - length));
  const best = starts.reduce((a, b) => (b > 0 && held(b) > held(a) ? b : a), 0);
  const space = text.slice(best, best + lead).indexOf(" ");
  const start = best && Math.floor(best) + space + 1;
  return [start, Math.min(start + length, text.length)];
}
