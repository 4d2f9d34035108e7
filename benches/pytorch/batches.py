"""Tokens to padded tensors, from the vocabularies of a saved model."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

UNKNOWN, END, SPECIALS = 0, 1, 2


@dataclass
class Sources:
    ids: Tensor  # [source, batch]
    lengths: Tensor  # [batch], on the CPU
    padding: Tensor  # [batch, 1, source]
    copied: Tensor  # [batch, source]: the target id that copying a position gives
    extensions: list[dict[str, int]]


@dataclass
class Targets:
    inputs: Tensor  # [target, batch]
    expected: Tensor  # [target, batch]
    real: Tensor  # [target, batch]: not padding


class Numbering:
    def __init__(self, description: dict[str, Any], device: torch.device) -> None:
        self.source, self.target = (
            {token: number for number, token in enumerate(description[side], SPECIALS)}
            for side in ("source_vocabulary", "target_vocabulary")
        )
        self.source_size, self.target_size = (SPECIALS + len(v) for v in (self.source, self.target))
        self.copy: bool = description["settings"]["model"]["copy"]
        self.device = device

    def sources(self, sources: list[list[str]]) -> Sources:
        extensions = [self._extension(source) for source in sources]
        ids = [[self.source.get(token, UNKNOWN) for token in source] + [END] for source in sources]
        copied = list(map(self._target_ids, sources, extensions))
        padding = self._padded([[1] * len(row) for row in ids]).t()[:, None] == 0
        lengths = torch.tensor([len(row) for row in ids])
        by_source = self._padded(copied).t().contiguous()
        return Sources(self._padded(ids), lengths, padding, by_source, extensions)

    def targets(self, targets: list[list[str]], sources: Sources) -> Targets:
        rows = list(map(self._target_ids, targets, sources.extensions))
        inputs = self._padded([[END, *row[:-1]] for row in rows])
        inputs = inputs.masked_fill(inputs >= self.target_size, UNKNOWN)
        real = self._padded([[1] * len(row) for row in rows]) == 1
        return Targets(inputs, self._padded(rows), real)

    def _extension(self, source: list[str]) -> dict[str, int]:
        unknown = dict.fromkeys(t for t in source if self.copy and t not in self.target)
        return {token: number for number, token in enumerate(unknown, self.target_size)}

    def _target_ids(self, tokens: list[str], extension: dict[str, int]) -> list[int]:
        return [self.target.get(token, extension.get(token, UNKNOWN)) for token in tokens] + [END]

    def _padded(self, rows: list[list[int]]) -> Tensor:
        return pad_sequence([torch.tensor(row) for row in rows]).to(self.device)
