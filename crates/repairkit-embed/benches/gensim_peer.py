"""Train one gensim model for the `gensim` benchmark, and print the seconds it took.

Usage: gensim_peer.py SENTENCES SETTINGS_JSON
"""

import json
import sys
import time
from pathlib import Path

from gensim.models import FastText, Word2Vec  # type: ignore[import-untyped]


def main() -> None:
    """Time the training passes alone: reading and counting tokens are left out."""
    lines = Path(sys.argv[1]).read_text(encoding="utf-8").split("\n")
    sentences = [line.split(" ") for line in lines]
    settings = json.loads(sys.argv[2])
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
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main()
