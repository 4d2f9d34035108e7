"""Runs one search of the benchmark in CTranslate2: `python translator.py FOLDER`. It prints JSON.

CTranslate2 cannot copy, so the model is a Transformer without copying.
"""

import json
import os
import sys
import time
from pathlib import Path
from typing import Any

import ctranslate2  # type: ignore[import-not-found]
import numpy as np
from ctranslate2.specs import LayerSpec, TransformerSpec  # type: ignore[import-not-found]
from safetensors.numpy import load_file

from memory import peak_kib

# No token has a space in it.
UNKNOWN, END = "unknown token", "end marker"
BATCH_ROWS = (400, 1600)
MAX_POSITIONS = 4096


class Converter:
    """Fills CTranslate2's layers with repairkit's weights."""

    def __init__(self, path: Path) -> None:
        self.weights = load_file(path)

    def linear(self, layer: LayerSpec, *names: str) -> None:
        """Several of our layers become one, side by side."""
        layer.weight = np.concatenate([self.weights[f"{name}.weight"].T for name in names]).copy()
        if f"{names[0]}.bias" in self.weights:
            layer.bias = self.weights[f"{names[0]}.bias"]

    def norm(self, layer: LayerSpec, name: str) -> None:
        layer.gamma, layer.beta = self.weights[f"{name}.gamma"], self.weights[f"{name}.beta"]

    def attention(self, layer: LayerSpec, name: str, groups: str) -> None:
        self.norm(layer.layer_norm, f"{name}norm")
        for linear, group in zip(layer.linear, groups.split(), strict=True):
            self.linear(linear, *(f"{name}attention.{part}" for part in group.split("+")))

    def stack(self, stack: LayerSpec, embeddings: LayerSpec, name: str, side: str) -> None:
        embeddings.weight = self.weights[f"{side}_embedding.weight"]
        size = embeddings.weight.shape[1]
        angles = np.arange(MAX_POSITIONS)[:, None] * 1e4 ** (-np.arange(0, size, 2) / size)
        waves = np.stack([np.sin(angles), np.cos(angles)], 2).reshape(-1, size)
        stack.position_encodings.encodings = waves.astype(np.float32)
        stack.scale_embeddings = False
        self.norm(stack.layer_norm, f"{name}_norm")
        for index, layer in enumerate(stack.layer):
            own = f"{name}.{index}."
            self.attention(layer.self_attention, own, "query+key+value output")
            if name == "decoder":
                self.attention(layer.attention, f"{own}source_", "query key+value output")
            self.norm(layer.ffn.layer_norm, f"{own}feed_forward.norm")
            self.linear(layer.ffn.linear_0, f"{own}feed_forward.inner")
            self.linear(layer.ffn.linear_1, f"{own}feed_forward.outer")

    def save(self, description: dict[str, Any], folder: Path) -> None:
        settings = description["settings"]
        layers = (settings["model"]["encoder_layers"], settings["model"]["decoder_layers"])
        heads = settings["architecture"]["options"]["heads"]
        spec = TransformerSpec.from_config(layers, heads)
        self.stack(spec.encoder, spec.encoder.embeddings[0], "encoder", "source")
        self.stack(spec.decoder, spec.decoder.embeddings, "decoder", "target")
        self.linear(spec.decoder.projection, "generator")
        spec.register_source_vocabulary([UNKNOWN, END, *description["source_vocabulary"]])
        spec.register_target_vocabulary([UNKNOWN, END, *description["target_vocabulary"]])
        config = spec.config
        config.unk_token, config.add_source_eos = UNKNOWN, True
        config.bos_token = config.eos_token = config.decoder_start_token = END
        spec.validate()
        spec.optimize()
        folder.mkdir(exist_ok=True)
        spec.save(str(folder))


def main() -> None:
    folder = Path(sys.argv[1])
    job = json.loads((folder / "job.json").read_bytes())
    description = json.loads((folder / "model" / "model.json").read_bytes())
    Converter(folder / "model" / "weights.safetensors").save(description, folder / "converted")
    sources, width = [pair[0] for pair in job["pairs"]], job["beam"]
    options = {
        "beam_size": width,
        "num_hypotheses": width,
        "length_penalty": 0,
        "min_decoding_length": 0,
        "max_decoding_length": description["settings"]["model"]["max_target_tokens"] + 1,
        "return_scores": True,
    }
    cores, runs = len(os.sched_getaffinity(0)), []
    for workers in (1, cores):
        translator = ctranslate2.Translator(
            str(folder / "converted"),
            compute_type="float32",
            inter_threads=workers,
            intra_threads=cores // workers,
        )
        translator.translate_batch(sources[:workers], max_batch_size=1, **options)
        for size in (rows // width for rows in BATCH_ROWS):
            started = time.perf_counter()
            found = translator.translate_batch(sources, max_batch_size=size, **options)
            runs.append((time.perf_counter() - started, f"{size} a batch, {workers} at a time"))
    result = {
        "name": f"CTranslate2 {ctranslate2.__version__}, {cores} threads",
        "seconds": min(runs)[0],
        "way": min(runs)[1],
        "values": [best.scores[0] for best in found],
        "peak_kib": peak_kib(),
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
