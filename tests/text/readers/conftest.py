import json

import pytest

from facetry.errors import FacetryError
from facetry.settings import Limits
from facetry.text.readers import DocumentReader, ReadOptions, detect_format


class Read:
    """All that came out of one file."""

    def __init__(self, reader):
        documents = [document for batch in reader for document in batch.to_pylist()]
        self.ids, self.texts, self.people, self.vectors, self.rows = (
            [document[key] for document in documents]
            for key in ("id", "text", "people", "vector", "row")
        )
        self.fields = [json.loads(document["fields"]) for document in documents]
        self.layout = reader.layout
        self.notices = " | ".join(reader.notices)


@pytest.fixture
def read(tmp_path):
    def read(name, content, limits=None, layout=None, **options):
        path = tmp_path / "upload"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        chosen = ReadOptions(detect_format(name, None), **options)
        return Read(DocumentReader(path, chosen, limits or Limits(), layout))

    return read


@pytest.fixture
def refusal(read):
    def refusal(*arguments, **options):
        with pytest.raises(FacetryError) as caught:
            read(*arguments, **options)
        return f"{caught.value.code}: {caught.value.detail}"

    return refusal


@pytest.fixture
def small_blocks(monkeypatch):
    """Puts the ends of blocks inside rows, cells, characters and line ends."""
    monkeypatch.setattr("facetry.text.readers.source.BLOCK_BYTES", 257)
