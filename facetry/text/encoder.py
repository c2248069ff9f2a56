"""A local ONNX sentence encoder. The model is fetched once, and no text leaves the machine."""

from collections.abc import Callable
from functools import cache
from itertools import count
from pathlib import Path

import numpy as np

from facetry.errors import Unavailable
from facetry.text.parallel import in_chunks

_MODEL_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx")
_TOKENIZER_FILE = "tokenizer.json"
_MOST_TOKENS = 256
# More than those tokens can hold; the tokenizer would otherwise read all of a huge text.
_MOST_CHARACTERS = 16 * _MOST_TOKENS

Progress = Callable[[float], None]


def ignore(fraction: float) -> None:
    pass


class Encoder:
    def __init__(self, model: Path, tokenizer: Path) -> None:
        import onnxruntime
        import tokenizers

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # one text for each core is faster than sharing one
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self._inputs = [declared.name for declared in self._session.get_inputs()]
        rules = tokenizers.Tokenizer.from_file(tokenizer)
        rules.padding, rules.truncation = None, tokenizers.Truncation(_MOST_TOKENS)
        self._tokenizer = rules.compile()
        self.size = len(self._encode_one(""))

    def encode(self, texts: list[str], progress: Progress = ignore) -> np.ndarray:
        """One vector for each text."""
        numbers: dict[str, int] = {}
        rows = [numbers.setdefault(text, len(numbers)) for text in texts]
        distinct = list(numbers)
        vectors = np.empty((len(distinct), self.size), np.float32)

        done = count(1)

        def fill(start: int, stop: int) -> None:
            for row in range(start, stop):
                vectors[row] = self._encode_one(distinct[row])
                progress(next(done) / len(distinct))

        in_chunks(fill, len(distinct), smallest=8)
        return vectors[rows]

    def _encode_one(self, text: str) -> np.ndarray:
        # A quantized model scales by its whole batch, so a batch would make a text's vector
        # depend on its neighbours.
        ids = np.array([self._tokenizer.encode(text.strip()[:_MOST_CHARACTERS]).ids], np.int64)
        known = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        states = self._session.run(None, {name: known[name] for name in self._inputs})[0]
        return states[0].mean(axis=0)


@cache
def load_encoder(name: str, folder: Path | None) -> Encoder:
    """The model from `folder/name` if the operator gave a folder, else from the hub."""
    try:
        home = folder / name if folder else _from_hub(name)
        model = next(home / file for file in _MODEL_FILES if (home / file).is_file())
        tokenizer = (home / _TOKENIZER_FILE).resolve(strict=True)
    except Exception as error:  # the hub passes on the errors of whichever HTTP library it uses
        source = "the encoder folder" if folder else "the model hub"
        raise Unavailable(
            "encoder_unavailable", f"The encoder {name} could not be loaded from {source}."
        ) from error
    return Encoder(model, tokenizer)


def _from_hub(name: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import EntryNotFoundError

    def cached(file: str) -> bool:
        return isinstance(try_to_load_from_cache(name, file), str)

    # A model that is here is never looked up again, so stored vectors stay comparable.
    if not any(map(cached, _MODEL_FILES)):
        try:
            hf_hub_download(name, _MODEL_FILES[0])
        except EntryNotFoundError:
            hf_hub_download(name, _MODEL_FILES[1])
    tokenizer = hf_hub_download(name, _TOKENIZER_FILE, local_files_only=cached(_TOKENIZER_FILE))
    return Path(tokenizer).parent
