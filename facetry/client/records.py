"""Plain results: they hold no connection, and show as tables in a notebook."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, Any

from facetry.client.connection import Json
from facetry.client.errors import ClientError

if TYPE_CHECKING:
    import pandas as pd

_SHOWN_ROWS = 30
_SHOWN_CHARACTERS = 200


class Rows(list[Json]):
    """A list of dictionaries."""

    def to_frame(self) -> "pd.DataFrame":
        try:
            import pandas as pd
        except ImportError:
            raise ClientError("Data frames need pandas: pip install pandas") from None
        return pd.DataFrame(self)

    def _repr_html_(self) -> str:
        columns = list(dict.fromkeys(name for row in self[:_SHOWN_ROWS] for name in row))
        shown = ([row.get(name) for name in columns] for row in self[:_SHOWN_ROWS])
        return html_table(f"{len(self):,} rows", columns, shown)


@dataclass(frozen=True)
class Cluster:
    id: str
    name: str
    size: int
    keywords: list[str]
    people: list[str]
    examples: Rows

    @classmethod
    def from_json(cls, json: Json) -> "Cluster":
        keywords, people = ([item["term"] for item in json[key]] for key in ("keywords", "people"))
        return cls(json["id"], json["name"], json["size"], keywords, people, Rows(json["examples"]))


@dataclass(frozen=True)
class Review:
    """What is most worth a judgement, best first."""

    documents: Rows
    keywords: Rows
    people: Rows

    def _repr_html_(self) -> str:
        return "".join(rows._repr_html_() for rows in vars(self).values() if rows)


@dataclass(frozen=True)
class Comparison:
    """Two organizations crossed, over the documents that both place."""

    n_documents: int
    nmi: float | None
    ari: float | None
    rows: list[str]
    columns: list[str]
    table: list[list[float]]
    mapping: Rows
    json: Json

    @classmethod
    def from_json(cls, json: Json) -> "Comparison":
        rows, columns = ([item["name"] for item in json[key]] for key in ("rows", "columns"))
        measures = json["n_documents"], json["nmi"], json["ari"]
        return cls(*measures, rows, columns, json["table"], Rows(json["mapping"]), json)

    def to_frame(self) -> "pd.DataFrame":
        frame = Rows(dict(enumerate(row)) for row in self.table).to_frame()  # type: ignore[arg-type]
        return frame.set_axis(self.rows, axis=0).set_axis(self.columns, axis=1)

    def _repr_html_(self) -> str:
        lines = ([name, *cells] for name, cells in zip(self.rows, self.table, strict=True))
        return html_table(f"NMI {self.nmi}, ARI {self.ari}", ["", *self.columns], lines)


def html_table(caption: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    def line(tag: str, cells: Sequence[Any]) -> str:
        texts = ("" if cell is None else str(cell)[:_SHOWN_CHARACTERS] for cell in cells)
        return "<tr>" + "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts) + "</tr>"

    body = line("th", columns) + "".join(line("td", row) for row in rows)
    # The classes keep Jupyter from reading prices between dollar signs as formulas.
    opening = '<table class="tex2jax_ignore mathjax_ignore">'
    return f"{opening}<caption>{escape(caption)}</caption>{body}</table>"
