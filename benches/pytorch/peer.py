"""Runs one job of the benchmark in PyTorch: `python peer.py FOLDER`. It prints JSON.

The peer gets every benefit of the doubt: its tensors are built before the clock starts, and each
job is timed in several ways, of which the fastest counts.
"""

import itertools
import json
import math
import sys
import time
from pathlib import Path
from typing import Any

import torch

from batches import Numbering, Sources, Targets
from lstm import Lstm
from memory import peak_kib
from model import Seq2Seq
from products import clock, open_device, product_rate
from search import search
from transformer import Transformer

# A GPU takes each size twice, since its first run sets up kernels and memory.
SEARCH_BATCH_ROWS = {"cpu": (400, 1600), "cuda": (3200, 3200, 12800, 12800)}


class Peer:
    def __init__(self, folder: Path) -> None:
        self.job: dict[str, Any] = json.loads((folder / "job.json").read_bytes())
        description = json.loads((folder / "model" / "model.json").read_bytes())
        self.settings: dict[str, Any] = description["settings"]
        self.device = open_device(self.job["hardware"])
        self.numbering = Numbering(description, self.device)
        self.weights = str(folder / "model" / "weights.safetensors")

    def model(self, compiled: bool = False) -> Seq2Seq:
        architecture = Transformer if "architecture" in self.settings else Lstm
        model = architecture(self.settings, self.numbering.source_size, self.numbering.target_size)
        model.load(self.weights)
        for name in model.compiled_methods if compiled else ():
            setattr(model, name, torch.compile(getattr(model, name), dynamic=True))
        return model.to(self.device)

    def compilations(self) -> list[bool]:
        """Whether to use `torch.compile`. A GPU's run has no time for it."""
        return [False, True] if self.device.type == "cpu" else [False]

    def precisions(self) -> list[bool]:
        """Whether to train under autocast. A processor without `bf16` would only emulate it."""
        return [True, False] if self.job["has_bf16"] or self.device.type == "cuda" else [False]

    def train(self) -> dict[str, Any]:
        batches = []
        for chosen in self.job["batches"]:
            sources = self.numbering.sources([self.job["pairs"][index][0] for index in chosen])
            tokens = [self.job["pairs"][index][1] for index in chosen]
            batches.append((sources, self.numbering.targets(tokens, sources)))
        with torch.no_grad():
            loss = float(self.model().eval().loss(*batches[0]) / batches[0][1].real.sum())

        best = (math.inf, "", False)
        for way, bf16 in itertools.product(reversed(self.model().ways()), self.precisions()):
            best = min(
                best, (self.time_training(self.model(), batches, way, bf16, best[0]), way, bf16)
            )
        (seconds, way, bf16), name = best, best[1] + ", bf16" * best[2]
        if True in self.compilations():
            # The first pass compiles for every shape.
            model = self.model(compiled=True)
            self.time_training(model, batches, way, bf16, math.inf)
            compiled = self.time_training(model, batches, way, bf16, seconds)
            seconds, name = min((seconds, name), (compiled, f"{name}, compiled"))
        return {"seconds": seconds, "way": name, "values": [loss]}

    def time_training(
        self,
        model: Seq2Seq,
        batches: list[tuple[Sources, Targets]],
        way: str,
        bf16: bool,
        limit: float,
    ) -> float:
        """Gives up once it is slower than `limit`: on a CPU, long packed sources take minutes."""
        training = self.settings["training"]
        model.way = way
        weights = [weight for weight in model.parameters() if weight.requires_grad]
        rule = torch.optim.Adam if training["optimizer"] == "adam" else torch.optim.SGD
        optimizer = rule(weights, lr=training["learning_rate"], fused=True)
        started = clock(self.device)
        for step, (sources, targets) in enumerate(batches):
            if time.perf_counter() - started > limit:
                return math.inf
            if step == self.job["warmup"]:
                started = clock(self.device)
            optimizer.zero_grad()
            with torch.autocast(self.device.type, torch.bfloat16, enabled=bf16):
                loss = model.loss(sources, targets)
            torch.autograd.backward(loss / len(sources.lengths))
            torch.nn.utils.clip_grad_norm_(weights, training["max_gradient_norm"], foreach=True)
            optimizer.step()
        return clock(self.device) - started

    def search(self) -> dict[str, Any]:
        width, longest = self.job["beam"], self.settings["model"]["max_target_tokens"]
        sources = [pair[0] for pair in self.job["pairs"]]
        order = sorted(range(len(sources)), key=lambda index: len(sources[index]))
        sizes = [rows // width for rows in SEARCH_BATCH_ROWS[self.device.type]]
        runs = []
        for compiled, size in itertools.product(self.compilations(), sizes):
            model = self.model(compiled).eval()
            batches = [
                self.numbering.sources([sources[index] for index in order[first : first + size]])
                for first in range(0, len(order), size)
            ]
            for batch in batches if compiled else [self.numbering.sources(sources[:1])]:
                search(model, batch, width, longest)
            started = clock(self.device)
            found = [best for batch in batches for best in search(model, batch, width, longest)]
            runs.append((clock(self.device) - started, f"{size} a batch" + ", compiled" * compiled))
        scores = [best[0][0] for _, best in sorted(zip(order, found, strict=True))]
        return {"seconds": min(runs)[0], "way": min(runs)[1], "values": scores}


def main() -> None:
    peer = Peer(Path(sys.argv[1]))
    result = peer.search() if peer.job["beam"] else peer.train()
    result["peak_kib"] = peak_kib()
    result["matmul_rate"] = product_rate(peer.device, [1536] * 3, 1)
    result["name"] = f"PyTorch {torch.__version__}, {torch.get_num_threads()} threads"
    print(json.dumps(result))


if __name__ == "__main__":
    main()
