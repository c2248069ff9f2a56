"""Documents in, an index shard out. Stored and brand-new documents take the same path."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_64_intdigest

from facetry.errors import InvalidInput
from facetry.settings import Settings
from facetry.text.boilerplate import remove_boilerplate
from facetry.text.buffers import one_array
from facetry.text.encoder import Progress, ignore, load_encoder
from facetry.text.profile import Profile
from facetry.text.shard import Shard
from facetry.text.tokens import tokenize


def index_shard(
    documents: pa.Table | pa.RecordBatch,
    profile: Profile,
    settings: Settings,
    progress: Progress = ignore,
) -> Shard:
    """`documents` has `position`, `text`, `people` and, for the caller's own vectors, `vector`."""
    texts = remove_boilerplate(one_array(documents.column("text")), profile.boilerplate)
    tokens = tokenize(texts)
    people = one_array(documents.column("people")).cast(pa.list_(pa.string()))
    people = people.fill_null(pa.scalar([], people.type))
    fingerprints = tokens.fingerprints
    if len(people.values):
        fingerprints = fingerprints ^ _hashes(
            ["\n".join(sorted(row)) for row in people.to_pylist()]
        )

    embeddings = None
    if profile.has_own_vectors:
        embeddings = _own_vectors(one_array(documents.column("vector")))
        fingerprints = fingerprints ^ _hashes([row.tobytes() for row in embeddings])
    elif profile.encoder:
        embeddings = load_encoder(profile.encoder, settings.encoder_folder).encode(
            texts.to_pylist(), progress
        )

    columns = {
        "position": one_array(documents.column("position")).cast(pa.int64()),
        "fingerprint": np.ascontiguousarray(fingerprints),
        "length": tokens.lengths,
        "tokens": pa.LargeListArray.from_arrays(tokens.stream.offsets, tokens.stream.tokens),
        "people": people,
    }
    if embeddings is not None:
        columns["embedding"] = _unit_vectors(embeddings)
    return Shard(pa.table(columns), tokens.stream.words)


def _hashes(values: list[str] | list[bytes]) -> np.ndarray:
    """Zero for an empty value, so that it leaves a fingerprint as it is."""
    digests = [
        xxh3_64_intdigest(value.encode() if isinstance(value, str) else value) if value else 0
        for value in values
    ]
    return np.array(digests, np.uint64).view(np.int64)


def _own_vectors(lists: pa.Array) -> np.ndarray:
    sizes = pc.list_value_length(lists).fill_null(0).to_numpy()
    size = max(1, sizes.max(initial=0))
    if ((sizes != size) & (sizes != 0)).any():
        raise InvalidInput("invalid_vector", "The documents' vectors differ in length.")
    vectors = np.zeros((len(lists), size), np.float32)
    vectors[sizes > 0] = lists.flatten().to_numpy(zero_copy_only=False).reshape(-1, size)
    return vectors


def _unit_vectors(vectors: np.ndarray) -> pa.Array:
    norms = np.linalg.norm(vectors.astype(np.float64), axis=1, keepdims=True)
    unit = (vectors / np.where(norms > 0, norms, 1)).astype(np.float16)
    return pa.FixedSizeListArray.from_arrays(unit.ravel(), vectors.shape[1])
