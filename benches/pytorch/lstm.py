"""The same LSTM as repairkit-seq2seq, in plain PyTorch."""

from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from batches import Sources, Targets
from model import Memory, Seq2Seq, State, Step


class Lstm(Seq2Seq):
    def __init__(self, settings: dict[str, Any], sources: int, targets: int) -> None:
        model, training = settings["model"], settings["training"]
        embedding, size = model["embedding_size"], model["decoder_size"]
        memory = model["encoder_size"] * (2 if model["bidirectional"] else 1)
        super().__init__(settings, sources, targets, size)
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

    def ways(self) -> tuple[str, ...]:
        return ("packed", "padded")

    def load(self, path: str) -> None:
        """repairkit's LSTMs have one bias where PyTorch's have two."""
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
                    if self.gate is not None:
                        state[f"gate.{kind}"] = weight[self.vocabulary :]
                case _:
                    state[plain[name]] = weight
        for name, weight in self.named_parameters():
            if "bias_hh" in name:
                state[name] = torch.zeros_like(weight)
                weight.requires_grad_(False)
        self.load_state_dict(state)

    def encode(self, sources: Sources) -> tuple[Memory, State]:
        embedded = self.source_embedding(sources.ids)
        if self.way == "packed":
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
        feed = torch.zeros_like(hidden[0])
        state = [feed, *hidden.unbind(), *cell.unbind()]
        return [memory.transpose(0, 1).contiguous(), sources.padding], state

    def step(self, embedded: Tensor, state: State, memory: Memory) -> Step:
        (feed, *earlier), (states, padding) = state, memory
        hidden = torch.cat([embedded, feed], 1)
        hiddens, cells = [], []
        for layer, lstm in enumerate(self.decoder):
            last = (earlier[layer], earlier[len(self.decoder) + layer])
            hidden, cell = lstm(self.dropout(hidden) if layer else hidden, last)
            hiddens.append(hidden)
            cells.append(cell)
        query = self.query(hidden) if self.scale is None else self.query(hidden) * self.scale
        scores = torch.bmm(query.view(states.size(0), -1, states.size(2)), states.transpose(1, 2))
        attention = scores.masked_fill(padding, -torch.inf).softmax(2)
        context = torch.bmm(attention, states).flatten(0, 1)
        output = self.dropout(torch.tanh(self.attentional(torch.cat([context, hidden], 1))))
        return Step(output, attention, [output, *hiddens, *cells])

    def teach(self, sources: Sources, targets: Targets) -> tuple[Tensor, Tensor]:
        memory, state = self.encode(sources)
        outputs, attentions = [], []
        for embedded in self.target_embedding(targets.inputs):
            output, attention, state = self.step(embedded, state, memory)
            outputs.append(output)
            attentions.append(attention[:, 0])
        return torch.stack(outputs), torch.stack(attentions)
