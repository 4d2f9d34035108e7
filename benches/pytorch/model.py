"""The same encoder-decoder as repairkit-seq2seq, in plain PyTorch."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from batches import Sources, Targets

State = list[tuple[Tensor, Tensor]]


@dataclass
class Encoded:
    memory: Tensor  # [batch, source, size]
    padding: Tensor  # [batch, 1, source]
    state: State


class Step(NamedTuple):
    output: Tensor  # [batch * beam, size]
    attention: Tensor  # [batch, beam, source]
    state: State


class Seq2Seq(nn.Module):
    def __init__(self, settings: dict[str, Any], sources: int, targets: int) -> None:
        super().__init__()
        model, training = settings["model"], settings["training"]
        embedding, size = model["embedding_size"], model["decoder_size"]
        memory = model["encoder_size"] * (2 if model["bidirectional"] else 1)
        self.copy: bool = model["copy"]
        self.vocabulary = targets
        self.packed = True
        self.source_embedding = nn.Embedding(sources, embedding)
        self.target_embedding = nn.Embedding(targets, embedding)
        for table in (self.source_embedding, self.target_embedding):
            table.requires_grad_(not training["freeze_embeddings"])
        self.encoder = nn.LSTM(
            embedding,
            model["encoder_size"],
            model["encoder_layers"],
            bidirectional=model["bidirectional"],
            dropout=training["dropout"] if model["encoder_layers"] > 1 else 0.0,
        )
        self.bridge = nn.ModuleList(
            nn.Sequential(nn.Linear(memory, size), nn.ReLU()) if model["bridge"] else nn.Identity()
            for _ in range(2)
        )
        self.decoder = nn.ModuleList(
            nn.LSTMCell(size if layer else embedding + size, size)
            for layer in range(model["decoder_layers"])
        )
        self.query = nn.Linear(size, memory, bias=False)
        self.scale = nn.Parameter(torch.ones(1, 1)) if model["attention"] == "scaled" else None
        self.attentional = nn.Linear(memory + size, size, bias=False)
        self.generator = nn.Linear(size, targets)
        self.gate = nn.Linear(size, 1) if self.copy else None
        self.dropout = nn.Dropout(training["dropout"])

    def load(self, path: str) -> None:
        """Takes repairkit's weights, whose LSTMs have one bias where PyTorch's have two."""
        plain = {
            "source_embedding": "source_embedding.weight",
            "target_embedding": "target_embedding.weight",
            "attention.query": "query.weight",
            "attention.scale": "scale",
            "attention.output": "attentional.weight",
        }
        lstm = {"input": "weight_ih", "hidden": "weight_hh", "bias": "bias_ih"}
        state: dict[str, Tensor] = {}
        for name, stored in load_file(path).items():
            weight = stored[0] if name.endswith("bias") else stored
            match name.split("."):
                case ["encoder", layer, direction, kind]:
                    suffix = "_reverse" if direction == "backward" else ""
                    state[f"encoder.{lstm[kind]}_l{layer}{suffix}"] = weight
                case ["decoder", layer, kind]:
                    state[f"decoder.{layer}.{lstm[kind]}"] = weight
                case ["bridge", half, kind]:
                    state[f"bridge.{int(half == 'cell')}.0.{kind}"] = weight
                case ["generator", kind]:
                    state[name] = weight[: self.vocabulary]
                    if self.copy:
                        state[f"gate.{kind}"] = weight[self.vocabulary :]
                case _:
                    state[plain[name]] = weight
        for name, weight in self.named_parameters():
            if "bias_hh" in name:
                state[name] = torch.zeros_like(weight)
                weight.requires_grad_(False)
        self.load_state_dict(state)

    def encode(self, sources: Sources) -> Encoded:
        embedded = self.source_embedding(sources.ids)
        if self.packed:
            packed = pack_padded_sequence(embedded, sources.lengths, enforce_sorted=False)
            output, last = self.encoder(packed)
            memory = pad_packed_sequence(output)[0]
        else:
            # Faster on a CPU, though the last states then include the padding.
            memory, last = self.encoder(embedded)
        layers, batch = self.encoder.num_layers, memory.size(1)
        hidden, cell = (
            bridge(half.view(layers, -1, batch, half.size(2)).transpose(1, 2).flatten(2))
            for bridge, half in zip(self.bridge, last, strict=True)
        )
        state = list(zip(hidden.unbind(), cell.unbind(), strict=True))
        return Encoded(memory.transpose(0, 1).contiguous(), sources.padding, state)

    def step(self, embedded: Tensor, feed: Tensor, state: State, encoded: Encoded) -> Step:
        """A source's hypotheses are neighbouring rows, and share its memory."""
        hidden = torch.cat([embedded, feed], 1)
        following: State = []
        for layer, lstm in enumerate(self.decoder):
            following.append(lstm(self.dropout(hidden) if layer else hidden, state[layer]))
            hidden = following[-1][0]
        memory = encoded.memory
        query = self.query(hidden) if self.scale is None else self.query(hidden) * self.scale
        scores = torch.bmm(query.view(memory.size(0), -1, memory.size(2)), memory.transpose(1, 2))
        attention = scores.masked_fill(encoded.padding, -torch.inf).softmax(2)
        context = torch.bmm(attention, memory).flatten(0, 1)
        output = torch.tanh(self.attentional(torch.cat([context, hidden], 1)))
        return Step(self.dropout(output), attention, following)

    def loss(self, sources: Sources, targets: Targets) -> Tensor:
        """The summed negative log-likelihood. Padding never reaches the generator."""
        encoded = self.encode(sources)
        state, feed = encoded.state, torch.zeros_like(encoded.state[0][0])
        outputs, attentions = [], []
        for embedded in self.target_embedding(targets.inputs):
            feed, attention, state = self.step(embedded, feed, state, encoded)
            outputs.append(feed)
            attentions.append(attention[:, 0])
        output, expected = torch.stack(outputs)[targets.real], targets.expected[targets.real]
        if self.gate is None:
            return nn.functional.cross_entropy(self.generator(output), expected, reduction="sum")
        known = expected < self.vocabulary
        chances = self.generator(output).softmax(1)
        generated = chances.gather(1, (expected * known)[:, None])[:, 0] * known
        matches = sources.copied[None] == targets.expected[:, :, None]
        copied = (torch.stack(attentions) * matches).sum(2)[targets.real]
        gate = torch.sigmoid(self.gate(output))[:, 0]
        return -torch.log(gate * generated + (1 - gate) * copied + 1e-30).sum()

    def log_chances(self, step: Step, copied: Tensor, tokens: int) -> Tensor:
        """[batch, beam, tokens], over the vocabulary and each source's own tokens."""
        batch, beam, _ = step.attention.shape
        logits: Tensor = self.generator(step.output).view(batch, beam, -1)
        if self.gate is None:
            return logits.log_softmax(2)
        gate = torch.sigmoid(self.gate(step.output)).view(batch, beam, 1)
        chances = nn.functional.pad(logits.softmax(2).mul_(gate), (0, tokens - self.vocabulary))
        chances.scatter_add_(2, copied[:, None].expand(-1, beam, -1), step.attention * (1 - gate))
        return chances.log_()
