"""A Hugging Face tokenizer as the step that splits names."""

from itertools import pairwise
from typing import Any

from .errors import UsageError


class Subwords:
    """Cuts text where a tokenizer does, for the `split` of a `Writer`.

    The pieces are the text's own characters, so nothing is lost if the tokenizer lowers their case
    or does not know them. It takes a tokenizer of `tokenizers`, or a fast one of `transformers`.
    """

    def __init__(self, tokenizer: object) -> None:
        backend: Any = getattr(tokenizer, "backend_tokenizer", tokenizer)
        if not hasattr(backend, "no_truncation"):
            kind = type(tokenizer).__name__
            raise UsageError(f"a tokenizer that gives offsets is needed, and a {kind} is none")
        # A copy, since `transformers` changes these two settings at each call.
        self._tokenizer = backend.from_str(backend.to_str())
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()

    def __call__(self, text: str) -> list[str]:
        offsets = self._tokenizer.encode(text, add_special_tokens=False).offsets
        cuts = sorted({0, len(text), *(start for start, _ in offsets)})
        return [text[start:end] for start, end in pairwise(cuts)]
