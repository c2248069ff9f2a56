"""Facetry's side: ask the peers' environment to run a method."""

import json
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from xxhash import xxh3_64_hexdigest

from facetry.settings import DEFAULT_ENCODER
from facetry.text.encoder import load_encoder

_ROOT = Path(__file__).parents[2]


@dataclass
class Peers:
    """Without an environment, every answer is None."""

    python: Path | None = None
    cache: Path | None = None
    """Keeps their labels, which do not depend on Facetry, between runs."""
    _vectors: dict[str, np.ndarray] = field(default_factory=dict)

    def labels(self, method: str, texts: list[str], sizes: list[int]) -> np.ndarray | None:
        """One row for each size."""
        answer = self._ask(method, texts, sizes, self.cache)
        return answer and np.array(answer["labels"])

    def seconds(self, method: str, texts: list[str]) -> float | None:
        answer = self._ask(method, texts, [], None)
        return answer and answer["seconds"]

    def _ask(self, method: str, texts: list[str], sizes: list[int], cache: Path | None) -> Any:
        if self.python is None:
            return None
        request = json.dumps({"method": method, "texts": texts, "sizes": sizes})
        with tempfile.TemporaryDirectory() as scratch:
            answer = (cache or Path(scratch)) / f"{xxh3_64_hexdigest(request.encode())}.json"
            answer.parent.mkdir(parents=True, exist_ok=True)
            if not answer.exists():
                vectors = Path(scratch) / "vectors.npy"
                if method.endswith("minilm"):
                    np.save(vectors, self._encode(texts))
                command = [self.python, "-m", "benchmarks.peers", answer, vectors]
                subprocess.run(command, input=request, text=True, check=True, cwd=_ROOT)
            return json.loads(answer.read_text())

    def _encode(self, texts: list[str]) -> np.ndarray:
        """With the model that Facetry uses. Tasks overlap, so each text is encoded once."""
        new = [text for text in texts if text not in self._vectors]
        self._vectors.update(zip(new, load_encoder(DEFAULT_ENCODER, None).encode(new), strict=True))
        vectors = np.array([self._vectors[text] for text in texts])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
