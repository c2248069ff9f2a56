"""Which columns hold the text, the id, the people and the existing organizations."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from facetry.errors import InvalidInput
from facetry.text.readers.columns import Columns, fold, listed
from facetry.text.readers.options import Layout, ReadOptions, Record

# Enough records to tell prose from labels.
SAMPLE_RECORDS = 1_000
# Names, places and labels average fewer words than this; answers and titles average more.
_PROSE_WORDS = 3.0
# A column is plainly the text when it has this many times the words of any other.
_PLAIN_LEAD = 4.0
# A choice from a list repeats. Free text, even with many a "no comment", is more varied.
_VARIED_SHARE = 0.1
# Scripts that are written without spaces take about two characters for a word.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(
    rf"[{_UNSPACED}]{{1,2}}|(?<!\S)[\"'(¿¡“«]?[^\W\d_][^\s\d_@/{_UNSPACED}]*(?![\w@/])"
)


def choose_text(
    columns: Columns, records: list[Record], options: ReadOptions, earlier: Layout
) -> tuple[str, ...]:
    if options.text:
        return tuple(dict.fromkeys(require(columns, "text", name) for name in options.text))
    if any(map(columns.find, earlier.text)):
        return earlier.text
    named = columns.find("text")
    if named and not columns.find("text (2)"):
        return (named,)
    candidates = text_candidates(columns, records, options)
    if len(candidates) == 1:
        return (candidates[0],)
    if candidates:
        raise InvalidInput(
            "ambiguous_text",
            f"Several fields could hold the text: {listed(candidates)}. "
            "Name one or more with the `text` option.",
        )
    raise InvalidInput(
        "no_text",
        f"No field holds prose. Name the text with the `text` option: {listed(columns.names)}.",
    )


def text_candidates(columns: Columns, records: list[Record], options: ReadOptions) -> list[str]:
    """The columns that could be the text, wordiest first."""
    taken = [options.id or "id", options.vector or "", *options.people, *options.organizations]
    sample = records[:: len(records) // SAMPLE_RECORDS + 1]
    free = [n for n in columns.names if columns.find(n) and fold(n) not in map(fold, taken)]
    texts = {name: _texts(record.get(name) for record in sample) for name in free}
    words = {name: _mean_words(cells) for name, cells in texts.items() if cells}
    worded = sorted((name for name in words if words[name] >= 0.5), key=lambda name: -words[name])
    prose = [name for name in worded if words[name] >= _PROSE_WORDS]
    varied = [name for name in prose if len(set(texts[name])) > _VARIED_SHARE * len(texts[name])]
    # A long answer that few people gave does not outweigh a short one that all gave.
    volume = {name: words[name] * len(texts[name]) for name in worded}
    pool = varied or prose or worded
    if len(free) == 1 or not pool:
        return free if len(free) == 1 and texts[free[0]] else []
    best = max(pool, key=volume.__getitem__)
    return [
        name
        for name in pool
        if words[name] * _PLAIN_LEAD > words[best] or volume[name] * _PLAIN_LEAD > volume[best]
    ]


def _texts(cells: Iterable[object]) -> list[str]:
    return [cell for cell in cells if isinstance(cell, str) and cell.strip()]


def _mean_words(texts: list[str]) -> float:
    # The opening of a long text shows how dense its words are.
    return fmean(len(_WORD.findall(text[:200])) * max(1, len(text) / 200) for text in texts)


def assign_roles(
    layout: Layout, columns: Columns, options: ReadOptions, proposed: Mapping[str, Sequence[str]]
) -> Layout:
    """The layout with every role whose column has been met. JSON may bring one on any line."""

    def present(names: Iterable[str]) -> tuple[str, ...]:
        return tuple(filter(None, map(columns.find, names)))

    def role(name: str) -> tuple[str, ...]:
        asked = getattr(options, name) or (proposed.get(name, ()) if options.guess else ())
        return tuple(dict.fromkeys(getattr(layout, name) + present(asked)))

    # An `id` column that the corpus keeps as a plain field stays one when a file is appended.
    usual = ["id"] if options.guess and columns.find("id") not in layout.fields else []
    ids = present([options.id] if options.id else filter(None, [layout.id, *usual]))
    vectors = present([options.vector] if options.vector else [])
    return replace(
        layout,
        columns=columns.names,
        id=ids[0] if ids else layout.id,
        people=role("people"),
        organizations=role("organizations"),
        separator=options.separator or layout.separator,
        vector=vectors[0] if vectors else layout.vector,
    )


def require_named(columns: Columns, options: ReadOptions) -> None:
    for option, names in (
        ("id", [options.id]),
        ("people", options.people),
        ("organization", options.organizations),
        ("encoder", [options.vector]),
    ):
        for name in filter(None, names):
            require(columns, option, name)


def require(columns: Columns, option: str, name: str) -> str:
    if found := columns.find(name):
        return found
    present = listed(filter(columns.find, columns.names))
    raise InvalidInput(
        "unknown_field", f'{option}: no field is named "{name}". There are {present}.'
    )
