"""Which format a file has, from its name or its media type."""

import posixpath

from facetry.errors import UnsupportedFormat

# format: (suffixes, media types)
_KNOWN = {
    "csv": (".csv", "text/csv application/csv text/x-csv text/comma-separated-values"),
    "tsv": (".tsv .tab", "text/tab-separated-values text/tsv"),
    "xlsx": (
        ".xlsx .xlsm .xls .ods",
        "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
        " application/vnd.ms-excel application/vnd.oasis.opendocument.spreadsheet",
    ),
    "json": (".json", "application/json text/json"),
    "jsonl": (
        ".jsonl .ndjson .jsonlines",
        "application/jsonl application/x-jsonl application/x-ndjson application/ndjson"
        " application/jsonlines application/x-jsonlines application/json-lines",
    ),
    "parquet": (
        ".parquet .pq",
        "application/vnd.apache.parquet application/x-parquet application/parquet",
    ),
    "txt": (".txt .text", "text/plain"),
    "mbox": (".mbox .mbx", "application/mbox"),
    "eml": (".eml", "message/rfc822"),
    "zip": (".zip", "application/zip application/x-zip-compressed"),
    "tar": (".tar .tgz", "application/x-tar application/x-gtar application/x-compressed-tar"),
}
FORMATS = tuple(_KNOWN)
_BY_SUFFIX = {suffix: name for name, (suffixes, _) in _KNOWN.items() for suffix in suffixes.split()}
_BY_MEDIA_TYPE = {media: name for name, (_, types) in _KNOWN.items() for media in types.split()}


def detect_format(filename: str | None, content_type: str | None) -> str:
    """One of `FORMATS`. Gzip is no format: it is recognised in the bytes, whatever they hold."""
    suffix = suffix_of(filename or "")
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    media_type = (content_type or "").partition(";")[0].strip().lower()
    if not suffix and media_type in _BY_MEDIA_TYPE:
        return _BY_MEDIA_TYPE[media_type]
    subject = repr(filename) if suffix else f"Content-Type {media_type or '(none)'}"
    raise UnsupportedFormat(
        "unsupported_format",
        f"{subject} names no format that can be read. Give a `filename` that ends in "
        f"{', '.join('.' + name for name in FORMATS)}, with or without .gz.",
    )


def format_named(filename: str) -> str | None:
    return _BY_SUFFIX.get(suffix_of(filename))


def suffix_of(filename: str) -> str:
    name = posixpath.basename(filename.strip().lower().removesuffix(".gz").removesuffix(".gzip"))
    # Apple Mail exports a mailbox as a file whose whole name is "mbox".
    return ".mbox" if name == "mbox" else posixpath.splitext(name)[1]
