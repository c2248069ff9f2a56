import { count } from "../lib/format.js";
import { bestPassage, findTerms } from "../lib/marks.js";
import { html, useMemo, useState } from "../lib/ui.js";

// A document may hold megabytes, and marking or laying out that much would freeze the page.
export const LONGEST_MARKED = 10_000;
const LONGEST_SHOWN = 200_000;

function withMarks(text, spans, [start, end]) {
  const pieces = [];
  let at = start;
  for (const [from, to] of spans.filter(([from, to]) => from >= start && to <= end)) {
    pieces.push(
      text.slice(at, from),
      html`
        <mark>${text.slice(from, to)}</mark>
      `,
    );
    at = to;
  }
  return [start > 0 && "…", ...pieces, text.slice(at, end), end < text.length && "…"];
}

/** The passage of a text that holds most of the terms, with those marked. */
export function MarkedText({ text, terms = [], length = 360 }) {
  const [whole, setWhole] = useState(false);
  const spans = useMemo(
    () => findTerms(text.slice(0, LONGEST_MARKED), terms),
    [text, terms.join()],
  );
  if (!text.trim())
    return html`
      <p class="text muted">This document is empty.</p>
    `;
  const passage = whole
    ? [0, Math.min(text.length, LONGEST_SHOWN)]
    : bestPassage(text, spans, length);
  const more =
    text.length > LONGEST_SHOWN ? `Show the first ${count(LONGEST_SHOWN)} characters` : "Show all";
  return html`
    <p class=${whole ? "text whole" : "text"} dir="auto">
      ${withMarks(text, spans, passage)}
      ${
        text.length > length &&
        html`
          <button class="link" onClick=${() => setWhole(!whole)}>
            ${whole ? "Show less" : more}
          </button>
        `
      }
    </p>
  `;
}
