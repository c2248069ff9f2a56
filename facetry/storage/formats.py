"""The version that stored files carry, and JSON with arrays in one file."""

import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from facetry.errors import Conflict

FORMAT = 1
"""Raise it when a stored layout changes, and go on reading the earlier ones."""

_HEADER = "header.json"


def check_format(version: int, what: str) -> None:
    if version > FORMAT:
        raise Conflict(
            "newer_data",
            f"This {what} was written by a newer release of Facetry (format {version}, and this "
            f"release reads up to {FORMAT}). Upgrade Facetry.",
        )


def write_bundle(path: Path, content: Any, arrays: Mapping[str, np.ndarray]) -> None:
    """An uncompressed `.npz` with one more member, which holds the version and the JSON."""
    header = {"format": FORMAT, "content": content}
    with zipfile.ZipFile(path, "w") as bundle:
        bundle.writestr(_HEADER, orjson.dumps(header, option=orjson.OPT_SERIALIZE_NUMPY))
        for name, array in arrays.items():
            with bundle.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def read_bundle(path: Path) -> tuple[Any, dict[str, np.ndarray]]:
    with np.load(path, allow_pickle=False) as bundle:
        header = orjson.loads(bundle[_HEADER])
        check_format(header["format"], "file")
        return header["content"], {name: bundle[name] for name in bundle if name != _HEADER}
