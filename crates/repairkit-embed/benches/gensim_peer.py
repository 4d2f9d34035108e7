"""The gensim side of the `gensim` benchmark.

Its argument is a file of sentences. For each line of JSON settings on standard input,
it trains one model and prints the seconds that took.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

from gensim.models import FastText, Word2Vec  # type: ignore[import-untyped]


def seconds(sentences: list[list[str]], settings: dict[str, Any]) -> float:
    """Time the training passes alone: counting tokens and allocating are left out."""
    shared = {
        "sg": int(settings["method"] != "cbow"),
        "vector_size": settings["dimensions"],
        "window": settings["window"],
        "min_count": settings["min_count"],
        "alpha": settings["learning_rate"],
        "negative": settings["negatives"],
        "sample": settings["subsample"],
        "seed": settings["seed"],
        "workers": settings["threads"],
    }
    if settings["method"] == "fasttext":
        model = FastText(
            min_n=settings["min_ngram"],
            max_n=settings["max_ngram"],
            bucket=settings["buckets"],
            **shared,
        )
    else:
        model = Word2Vec(**shared)
    model.build_vocab(sentences)
    start = time.perf_counter()
    model.train(sentences, total_examples=len(sentences), epochs=settings["epochs"])
    return time.perf_counter() - start


def main() -> None:
    """Answer requests until standard input closes."""
    lines = Path(sys.argv[1]).read_text(encoding="utf-8").split("\n")
    sentences = [line.split(" ") for line in lines]
    for request in sys.stdin:
        print(seconds(sentences, json.loads(request)), flush=True)


if __name__ == "__main__":
    main()
