"""Files as people really have them, read into batches of documents."""

from facetry.text.readers.documents import SCHEMA, documents_from_records, split_values
from facetry.text.readers.formats import FORMATS, detect_format
from facetry.text.readers.options import Layout, ReadOptions
from facetry.text.readers.previews import preview
from facetry.text.readers.reader import DocumentReader

__all__ = [
    "FORMATS",
    "SCHEMA",
    "DocumentReader",
    "Layout",
    "ReadOptions",
    "detect_format",
    "documents_from_records",
    "preview",
    "split_values",
]
