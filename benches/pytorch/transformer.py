"""The same Transformer as repairkit-transformer, with PyTorch's fused attention."""

import math
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from batches import Sources, Targets
from model import Memory, Seq2Seq, State, Step

MAX_POSITIONS = 4096


class Attention(nn.Module):
    def __init__(self, size: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query, self.key, self.value, self.output = (
            nn.Linear(size, size, bias=False) for _ in range(4)
        )

    def split(self, states: Tensor) -> Tensor:
        return states.view(*states.shape[:2], self.heads, -1).transpose(1, 2)

    def keys_and_values(self, states: Tensor) -> list[Tensor]:
        return [self.split(self.key(states)), self.split(self.value(states))]

    def forward(
        self, states: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None = None
    ) -> Tensor:
        """Without a mask, several queries are a whole target, and none sees a later one."""
        is_causal = mask is None and states.size(1) > 1
        queries = self.split(self.query(states))
        context = scaled_dot_product_attention(queries, keys, values, mask, is_causal=is_causal)
        output: Tensor = self.output(context.transpose(1, 2).flatten(2))
        return output


class FeedForward(nn.Module):
    def __init__(self, size: int, inner: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(size)
        self.inner, self.outer = nn.Linear(size, inner), nn.Linear(inner, size)

    def forward(self, states: Tensor) -> Tensor:
        output: Tensor = self.outer(self.inner(self.norm(states)).relu_())
        return output


class Layer(nn.Module):
    def __init__(self, size: int, options: dict[str, int], reads_source: bool) -> None:
        super().__init__()
        self.norm, self.attention = nn.LayerNorm(size), Attention(size, options["heads"])
        if reads_source:
            self.source_norm = nn.LayerNorm(size)
            self.source_attention = Attention(size, options["heads"])
        self.feed_forward = FeedForward(size, options["feed_forward_size"])


class Transformer(Seq2Seq):
    compiled_methods = ("encode", "decode", "log_chances")
    waves: Tensor

    def __init__(self, settings: dict[str, Any], sources: int, targets: int) -> None:
        model, options = settings["model"], settings["architecture"]["options"]
        size = model["embedding_size"]
        super().__init__(settings, sources, targets, size)
        self.encoder_layers = [Layer(size, options, False) for _ in range(model["encoder_layers"])]
        self.decoder_layers = [Layer(size, options, True) for _ in range(model["decoder_layers"])]
        self.encoder = nn.ModuleList(self.encoder_layers)
        self.decoder = nn.ModuleList(self.decoder_layers)
        self.encoder_norm, self.decoder_norm = nn.LayerNorm(size), nn.LayerNorm(size)
        self.query = nn.Linear(size, size) if model["copy"] else None
        angles = torch.arange(MAX_POSITIONS)[:, None] * 1e4 ** (-torch.arange(0, size, 2) / size)
        waves = torch.stack([angles.sin(), angles.cos()], 2).flatten(1)
        self.register_buffer("waves", waves, persistent=False)

    def ways(self) -> tuple[str, ...]:
        return ("padded",)

    def load(self, path: str) -> None:
        """Burn's linear layers are [inputs, outputs], and its norms have `gamma` and `beta`."""
        state = {}
        for name, weight in load_file(path).items():
            is_linear = name.endswith("weight") and "embedding" not in name
            renamed = name.removeprefix("pointer.").replace("gamma", "weight")
            state[renamed.replace("beta", "bias")] = weight.t() if is_linear else weight
        self.load_state_dict(state)

    def encode(self, sources: Sources) -> tuple[Memory, State]:
        embedded = self.source_embedding(sources.ids.t())
        states = self.dropout(embedded + self.waves[: embedded.size(1)])
        mask = ~sources.padding[:, None]
        for layer in self.encoder_layers:
            normed = layer.norm(states)
            own = layer.attention.keys_and_values(normed)
            states = states + self.dropout(layer.attention(normed, *own, mask))
            states = states + self.dropout(layer.feed_forward(states))
        states = self.encoder_norm(states)
        memory = [states, mask]
        for layer in self.decoder_layers:
            memory += layer.source_attention.keys_and_values(states)
        return memory, []

    def decode(self, embedded: Tensor, state: State, memory: Memory) -> Step:
        """`embedded` is [hypotheses, steps, size], and `state` has the keys and values so far."""
        encoded, mask, *projected = memory
        start = state[0].size(2) if state else 0
        states = self.dropout(embedded + self.waves[start : start + embedded.size(1)])
        following: State = []
        for index, layer in enumerate(self.decoder_layers):
            both = slice(2 * index, 2 * index + 2)
            normed = layer.norm(states)
            own = layer.attention.keys_and_values(normed)
            if state:
                own = [torch.cat(pair, 2) for pair in zip(state[both], own, strict=True)]
            following += own
            states = states + self.dropout(layer.attention(normed, *own))
            queries = layer.source_norm(states).view(encoded.size(0), -1, states.size(2))
            read = layer.source_attention(queries, *projected[both], mask)
            states = states + self.dropout(read).view_as(states)
            states = states + self.dropout(layer.feed_forward(states))
        states = self.decoder_norm(states)
        if self.query is None:
            return Step(states, states.new_empty(encoded.size(0), 0, 0), following)
        queries = self.query(states).view(encoded.size(0), -1, states.size(2))
        scores = torch.bmm(queries / math.sqrt(states.size(2)), encoded.transpose(1, 2))
        return Step(states, scores.masked_fill(~mask[:, 0], -torch.inf).softmax(2), following)

    def step(self, embedded: Tensor, state: State, memory: Memory) -> Step:
        output, attention, following = self.decode(embedded[:, None], state, memory)
        return Step(output[:, 0], attention, following)

    def teach(self, sources: Sources, targets: Targets) -> tuple[Tensor, Tensor]:
        memory, state = self.encode(sources)
        output, attention, _ = self.decode(self.target_embedding(targets.inputs.t()), state, memory)
        return output.transpose(0, 1), attention.transpose(0, 1)
