// Finds terms in a text. The service names a term by one of its forms ("loved"), so a word also
// matches when only a short ending differs ("love", "loves").
const SHORTEST_STEM = 4;
const LONGEST_ENDING = 3; // "meet", "meeting"
const LONG_STEM = 6; // From here on both may have an ending: "disappointed", "disappoints".
const LEAD = 60; // Characters shown before a passage's first term.
const OPENING_WEIGHT = 3; // A subject line or a first sentence says more than a few terms do.

const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });
const wordsOf = (text) => [...segmenter.segment(text)].filter((part) => part.isWordLike);

function sameWord(a, b) {
  let shared = 0;
  while (shared < a.length && a[shared] === b[shared]) shared += 1;
  const [shorter, longer] = [a.length - shared, b.length - shared].sort((x, y) => x - y);
  if (longer > LONGEST_ENDING) return false;
  return longer === 0 || shared >= (shorter === 0 || longer === 1 ? SHORTEST_STEM : LONG_STEM);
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

/** `[start, end]` of about `length` characters: the opening, unless a passage has far more spans. */
export function bestPassage(text, spans, length) {
  if (text.length <= length) return [0, text.length];
  const held = (start) =>
    spans.filter(([from, to]) => from >= start && to <= start + length).length;
  const worth = (start) => held(start) * (start ? 1 : OPENING_WEIGHT);
  const starts = spans.map(([from]) => Math.max(0, Math.min(from - LEAD, text.length - length)));
  const best = starts.reduce((a, b) => (worth(b) > worth(a) ? b : a), 0);
  const nextWord = (at) => at + text.slice(at, at + LEAD / 2).indexOf(" ") + 1;
  return [best && nextWord(best), Math.min(nextWord(best + length), text.length)];
}
