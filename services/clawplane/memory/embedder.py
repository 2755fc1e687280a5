"""A sentence model in ONNX form, from a folder or the Hugging Face hub."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

# A vector of length one is stored in bytes at this scale. No dimension of such a model nears 0.5.
SCALE = 254

_MODELS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_MOST_TOKENS = 256


class Embedder:
    """It is slow to make, and is used from two threads."""

    def __init__(self, name: str) -> None:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
        import onnxruntime
        import tokenizers

        tokenizer = tokenizers.Tokenizer.from_file(str(_find(name, "tokenizer.json")))
        tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(_MOST_TOKENS)
        self._tokenizer = tokenizer.compile()
        model = _find(name, *_MODELS)
        with model.open("rb") as file:
            self.fingerprint = hashlib.file_digest(file, "sha256").hexdigest()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self._inputs = [given.name for given in self._session.get_inputs()]
        self.embed("So that a model of another sort fails here.")

    def embed(self, text: str) -> NDArray[np.float32]:
        """One text at a time: a quantised model's answer would depend on the rest of a batch."""
        ids = np.array([self._tokenizer.encode(text[: 20 * _MOST_TOKENS]).ids], np.int64)
        given = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        tokens = self._session.run(None, {name: given[name] for name in self._inputs})[0]
        mean = tokens.reshape(-1, tokens.shape[-1]).mean(axis=0)
        vector: NDArray[np.float32] = mean / (np.linalg.norm(mean) or 1)
        return vector


def packed(vector: NDArray[np.float32]) -> bytes:
    return (vector * SCALE).round().clip(-127, 127).astype(np.int8).tobytes()


def _find(name: str, *files: str) -> Path:
    """The first of the files that the model has. The hub is asked only for what is not cached."""
    if (folder := Path(name).expanduser()).is_dir() or name.startswith(("/", ".", "~")):
        for file in files:
            if (folder / file).is_file():
                return folder / file
    else:
        from huggingface_hub import hf_hub_download
        from huggingface_hub.errors import LocalEntryNotFoundError, RemoteEntryNotFoundError

        for cached, absent in ((True, LocalEntryNotFoundError), (False, RemoteEntryNotFoundError)):
            for file in files:
                with suppress(absent):
                    return Path(hf_hub_download(name, file, local_files_only=cached))
    raise FileNotFoundError(f"it has no {' or '.join(files)}")
