"""What both architectures share: the embedding tables, and generating or copying a token."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from batches import Sources, Targets

Memory = list[Tensor]  # Each has a row for each source.
State = list[Tensor]  # Each has a row for each hypothesis.


class Step(NamedTuple):
    output: Tensor  # [batch * beam, size]
    attention: Tensor  # [batch, beam, source]
    state: State


class Seq2Seq(nn.Module, ABC):
    # Those that `torch.compile` can take whole.
    compiled_methods: tuple[str, ...] = ("step", "log_chances")

    def __init__(self, settings: dict[str, Any], sources: int, targets: int, size: int) -> None:
        super().__init__()
        model, training = settings["model"], settings["training"]
        self.vocabulary = targets
        self.source_embedding = nn.Embedding(sources, model["embedding_size"])
        self.target_embedding = nn.Embedding(targets, model["embedding_size"])
        for table in (self.source_embedding, self.target_embedding):
            table.requires_grad_(not training["freeze_embeddings"])
        self.generator = nn.Linear(size, targets)
        self.gate = nn.Linear(size, 1) if model["copy"] else None
        self.dropout = nn.Dropout(training["dropout"])
        # Where PyTorch offers two ways to compute the same, this chooses between them.
        self.way = self.ways()[0]

    @abstractmethod
    def ways(self) -> tuple[str, ...]:
        """The first is exact."""

    @abstractmethod
    def load(self, path: str) -> None:
        """Takes repairkit's weights."""

    @abstractmethod
    def encode(self, sources: Sources) -> tuple[Memory, State]: ...

    @abstractmethod
    def step(self, embedded: Tensor, state: State, memory: Memory) -> Step:
        """A source's hypotheses are neighbouring rows, and share its memory."""

    @abstractmethod
    def teach(self, sources: Sources, targets: Targets) -> tuple[Tensor, Tensor]:
        """Outputs and attention for whole targets, each [target, batch, ...]."""

    def loss(self, sources: Sources, targets: Targets) -> Tensor:
        """The summed negative log-likelihood. Padding never reaches the generator."""
        outputs, attention = self.teach(sources, targets)
        output, expected = outputs[targets.real], targets.expected[targets.real]
        if self.gate is None:
            return nn.functional.cross_entropy(self.generator(output), expected, reduction="sum")
        known = expected < self.vocabulary
        chances = self.generator(output).softmax(1)
        generated = chances.gather(1, (expected * known)[:, None])[:, 0] * known
        matches = sources.copied[None] == targets.expected[:, :, None]
        copied = (attention * matches).sum(2)[targets.real]
        gate = torch.sigmoid(self.gate(output))[:, 0]
        return -torch.log(gate * generated + (1 - gate) * copied + 1e-30).sum()

    def log_chances(self, step: Step, copied: Tensor, tokens: int) -> Tensor:
        """[batch, beam, tokens], over the vocabulary and each source's own tokens."""
        batch, beam = len(copied), len(step.output) // len(copied)
        logits: Tensor = self.generator(step.output).view(batch, beam, -1)
        if self.gate is None:
            return logits.log_softmax(2)
        gate = torch.sigmoid(self.gate(step.output)).view(batch, beam, 1)
        chances = nn.functional.pad(logits.softmax(2).mul_(gate), (0, tokens - self.vocabulary))
        chances.scatter_add_(2, copied[:, None].expand(-1, beam, -1), step.attention * (1 - gate))
        return chances.log_()
