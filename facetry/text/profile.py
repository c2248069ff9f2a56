"""How a corpus is indexed: decided once from a sample, and kept for every later document."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from facetry.errors import InvalidInput, Unavailable
from facetry.settings import Settings
from facetry.text.boilerplate import find_boilerplate, remove_boilerplate
from facetry.text.buffers import one_array, text_hashes
from facetry.text.encoder import load_encoder
from facetry.text.language import detect_languages

OWN_VECTORS = "field:"
_SAMPLE_SIZE = 2000
# A footer still shows in the end of a longer text, and the sample stays small.
_SAMPLE_CHARACTERS = 20_000
# Longer texts share enough words, and the encoder is slow on them and blurs their tone.
_SHORT_WORDS = 50


@dataclass(frozen=True)
class Profile:
    language: str | None = "en"
    other_languages: list[str] = field(default_factory=list)
    encoder: str | None = None
    boilerplate: list[int] = field(default_factory=list)

    @property
    def has_own_vectors(self) -> bool:
        return (self.encoder or "").startswith(OWN_VECTORS)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Profile":
        return cls(**stored)


def check_encoder(encoder: str, settings: Settings) -> None:
    if encoder in ("auto", "none", *settings.encoders) or encoder.startswith(OWN_VECTORS):
        return
    choices = ", ".join(["auto", "none", "field:NAME", *settings.encoders])
    raise InvalidInput(
        "encoder_not_allowed", f"This service has no encoder {encoder!r}. Choose from {choices}."
    )


class ProfileSampler:
    """Keeps the distinct texts with the lowest hashes, so the order of rows does not matter."""

    def __init__(self) -> None:
        self._texts: dict[int, str] = {}
        self._highest = np.uint64(2**64 - 1)

    def add(self, documents: pa.RecordBatch | pa.Table) -> None:
        texts = one_array(documents.column("text"))
        hashes = text_hashes(texts)
        lowest, rows = np.unique(hashes, return_index=True)
        rows = rows[lowest <= self._highest][:_SAMPLE_SIZE]
        for digest, text in zip(hashes[rows].tolist(), texts.take(rows).to_pylist(), strict=True):
            self._texts[digest] = text[-_SAMPLE_CHARACTERS:]
        self._texts = dict(sorted(self._texts.items())[:_SAMPLE_SIZE])
        if len(self._texts) == _SAMPLE_SIZE:
            self._highest = np.uint64(max(self._texts))

    def profile(
        self, *, language: str | None, encoder: str, settings: Settings
    ) -> tuple[Profile, list[str]]:
        """The profile, and notices for the user."""
        check_encoder(encoder, settings)
        sample = pa.array(self._texts.values(), pa.large_string())
        boilerplate = find_boilerplate(sample)
        sample = pc.utf8_trim_whitespace(remove_boilerplate(sample, boilerplate))
        texts = [text for text in sample.to_pylist() if text]
        languages = [language.lower()] if language else detect_languages(texts)

        notices = ["Repeated footers and signatures are ignored"] if boilerplate else []
        chosen = None if encoder in ("auto", "none") else encoder
        if encoder == "auto" and settings.encoders and languages == ["en"] and _are_short(texts):
            try:
                load_encoder(settings.encoders[0], settings.encoder_folder)
                chosen = settings.encoders[0]
            except Unavailable as error:
                notices.append(f"{error.detail} These short texts are indexed by words alone")
        return Profile(next(iter(languages), None), languages[1:], chosen, boilerplate), notices


def _are_short(texts: list[str]) -> bool:
    lengths = [len(text.split(maxsplit=_SHORT_WORDS)) for text in texts]
    return bool(lengths) and bool(np.median(lengths) <= _SHORT_WORDS)
