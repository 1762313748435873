"""Texts as vectors of their meaning, by all-MiniLM-L6-v2. Vectors are cached by the digest of their text."""

from collections.abc import Sequence
from contextlib import closing

import numpy as np
from blake3 import blake3
from numpy.typing import NDArray

from inspector.base.cache import Cache, CacheKey
from inspector.base.models import MINILM, MINILM_TOKENIZER, model_path
from inspector.base.progress import Progress

MAX_TOKENS = 256  # the model was not trained on more, so the rest of a text is left out
_MAX_CHARACTERS = 20 * MAX_TOKENS  # spares the tokenizer the rest of a long text
_WIDTH = 384
_CHARACTERS_AT_ONCE = 4000  # larger batches are no faster on a processor
_MAX_CACHE_BYTES = 4 * 1024**3
_STAGE = "Embedding texts"


def embedded(texts: Sequence[str], workers: int, progress: Progress) -> NDArray[np.float32]:
    """A vector of length 1 for each text. Raises ModelError if one is not cached and the model is missing."""
    texts = [text[:_MAX_CHARACTERS] for text in texts]
    keys = [CacheKey(blake3(text.encode()).digest(16), f"{MINILM.sha256} {MAX_TOKENS}") for text in texts]
    vectors, missing = np.empty((len(texts), _WIDTH), np.float32), []
    with closing(Cache("embeddings", _MAX_CACHE_BYTES, page_size=16384)) as cache:
        for number, key in enumerate(keys):
            if cached := cache.get(key):
                vectors[number] = np.frombuffer(cached, np.float32)
            else:
                missing.append(number)
        if not missing:
            return vectors
        # Texts of like length go together, so that little of a batch is padding.
        missing.sort(key=lambda number: -len(texts[number]))
        model, done = _Model(workers, progress), 0
        while done < len(missing):
            progress(_STAGE, done / len(missing))
            batch = missing[done : done + 1 + _CHARACTERS_AT_ONCE // (len(texts[missing[done]]) + 20)]
            vectors[batch] = model.embed([texts[number] for number in batch])
            cache.put((keys[number], vectors[number].tobytes()) for number in batch)
            done += len(batch)
    return vectors


class _Model:
    def __init__(self, workers: int, progress: Progress) -> None:
        import onnxruntime  # slow to import, and few scans need it
        from tokenizers import Tokenizer, Truncation

        self._tokenizer = Tokenizer.from_file(str(model_path(MINILM_TOKENIZER, progress))).compile()
        self._truncation = Truncation(max_length=MAX_TOKENS)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = workers
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        path = str(model_path(MINILM, progress))
        self._session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])

    def embed(self, texts: list[str]) -> NDArray[np.float32]:
        """The mean over each text's tokens, scaled to length 1."""
        encodings = self._tokenizer.encode_batch(list(texts), padding=None, truncation=self._truncation)
        lengths = np.array([len(each.ids) for each in encodings])
        mask = (np.arange(lengths.max()) < lengths[:, None]).astype(np.int64)
        ids = np.zeros_like(mask)
        ids[mask == 1] = np.concatenate([each.ids for each in encodings])
        given = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        sums = np.einsum("btw,bt->bw", self._session.run(None, given)[0], mask.astype(np.float32))
        vectors: NDArray[np.float32] = sums / np.linalg.norm(sums, axis=1, keepdims=True)
        return vectors
