"""Fine-tunes T5 on two representations of swapped arguments, beside repairkit's LSTM.

pip install ./crates/repairkit-python torch transformers
repairkit corpus fetch --out corpus
python examples/fine_tune_t5.py corpus runs/t5     # `--samples 64 4 8` only shows that it runs
"""

import argparse
import random
import string
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

import repairkit

Pair = tuple[list[str], list[str]]

CHECKPOINT = "google-t5/t5-small"
# T5 has no piece for some characters, and a token may hold spaces. Those are percent-encoded.
SPELLABLE = "".join(set(string.punctuation) - set("%<\\^`{}~"))
IGNORED = -100


def to_text(tokens: list[str]) -> str:
    return " ".join(quote(token, safe=SPELLABLE).replace("~", "%7E") or "%" for token in tokens)


def to_tokens(text: str) -> list[str]:
    return ["" if word == "%" else unquote(word) for word in text.split()]


class T5(repairkit.Trainable):
    name = "t5-small"

    def fit(
        self, training: list[Pair], validation: list[Pair], settings: repairkit.Record
    ) -> Iterator[float]:
        torch.manual_seed(settings.seed)
        self.tokenizer: Any = AutoTokenizer.from_pretrained(CHECKPOINT)
        self.model: Any = AutoModelForSeq2SeqLM.from_pretrained(CHECKPOINT).train()
        self.parameter_count, self.settings = self.model.num_parameters(), settings
        optimizer = torch.optim.AdamW(self.model.parameters(), settings.learning_rate, fused=True)
        schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, settings.steps)
        for batch in batches(training, settings):
            inputs, labels = self.encode(batch)
            loss = self.model(**inputs, labels=labels).loss
            loss.backward()
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
            yield loss.item()
        self.model.eval()

    def propose(self, sources: list[list[str]], beam: int) -> list[list[tuple[list[str], float]]]:
        inputs = self.pieces(sources, self.settings.max_source_tokens)
        # With no length penalty, a sequence's score is its log-likelihood.
        found = self.model.generate(
            **inputs,
            num_beams=max(beam, 2),
            num_return_sequences=beam,
            length_penalty=0.0,
            max_new_tokens=self.settings.max_target_tokens,
            output_scores=True,
            return_dict_in_generate=True,
        )
        texts = self.tokenizer.batch_decode(
            found.sequences, skip_special_tokens=True, clean_up_tokenization_spaces=False
        )
        ranked = [*zip(map(to_tokens, texts), found.sequences_scores.tolist(), strict=True)]
        return [ranked[start : start + beam] for start in range(0, len(ranked), beam)]

    def score(self, pairs: list[Pair]) -> list[float]:
        inputs, labels = self.encode(pairs)
        with torch.no_grad():
            logits = self.model(**inputs, labels=labels).logits
        losses = torch.nn.functional.cross_entropy(logits.mT, labels, reduction="none")
        return (-losses.sum(dim=1)).tolist()

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def encode(self, pairs: list[Pair]) -> tuple[dict[str, torch.Tensor], torch.Tensor]:
        inputs = self.pieces([pair[0] for pair in pairs], self.settings.max_source_tokens)
        targets = self.pieces([pair[1] for pair in pairs], self.settings.max_target_tokens)
        return inputs, targets["input_ids"].masked_fill(targets["attention_mask"] == 0, IGNORED)

    def pieces(self, sequences: list[list[str]], limit: int) -> dict[str, torch.Tensor]:
        texts = [to_text(tokens) for tokens in sequences]
        options = {"padding": True, "truncation": True, "max_length": limit}
        return dict(self.tokenizer(texts, return_tensors="pt", **options))


def batches(pairs: list[Pair], settings: repairkit.Record) -> list[list[Pair]]:
    """One for each step. Pairs of about one length go together, which saves padding."""
    draw, size = random.Random(settings.seed), settings.batch_size
    ordered = sorted(pairs, key=lambda pair: len(to_text(pair[0])))
    epoch = [ordered[start : start + size] for start in range(0, len(ordered), size)]
    found: list[list[Pair]] = []
    while len(found) < settings.steps:
        found += draw.sample(epoch, len(epoch))
    return found[: settings.steps]


def main() -> None:
    parser = argparse.ArgumentParser(description="Fine-tunes T5 as rows of a study.")
    parser.add_argument("corpus", help="a folder of JavaScript projects")
    parser.add_argument("out", help="the run folder")
    splits = ("TRAINING", "VALIDATION", "TEST")
    parser.add_argument("--samples", nargs=3, type=int, default=[2000, 200, 600], metavar=splits)
    arguments = parser.parse_args()
    training, validation, test = arguments.samples
    if training < 16:
        parser.error("one batch needs 16 training samples")

    # Each row reads its representation, and writes CONTEXT's edit, which is short and so cheap.
    representations = {"source": ["WT1", "DB1"]}
    lstm = {"steps": training // 4, "validate_every": 25}
    t5 = {"model": T5(), "steps": training // 16, "batch_size": 16, "learning_rate": 0.0005}
    study = {
        "name": "t5",
        "corpus": arguments.corpus,
        "bugs": ["swapped-arguments"],
        "samples": {"training": training, "validation": validation, "test": test},
        "base": {"target": "CONTEXT", "beam": 3, "max_source_tokens": 64, "max_target_tokens": 16},
        "rows": [
            {"name": "LSTM", **lstm, "vary": representations},
            {"name": "T5", **t5, "vary": representations},
        ],
    }
    [scores, *_] = repairkit.run_study(study, arguments.out).tables
    print(f"{'':<34}{'repair at 1%':>14}{'AUC':>8}{'top-1':>8}")
    for row in scores.rows:
        repair, auc, top_1 = (
            "" if row.get(key) is None else f"{row[key]:.3f}"
            for key in ("repair_at_1_percent", "auc", "top_1")
        )
        print(f"{row.model:<34}{repair:>14}{auc:>8}{top_1:>8}")


if __name__ == "__main__":
    main()
