"""Proposes one-line patches with a Hugging Face chat model, as an `exec:` program.

    pip install torch transformers
    repairkit fix examples/java/clock/Clock.java --line 4 --top 5 \\
        --model 'exec:python examples/hugging_face_proposer.py HuggingFaceTB/SmolLM2-135M-Instruct'
"""

import json
import sys
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

CONTEXT_LINES = 20
FAILURE_CHARACTERS = 1000
NEW_TOKENS = 48


class Proposer:
    def __init__(self, name: str) -> None:
        self.tokenizer: Any = AutoTokenizer.from_pretrained(name)
        self.model: Any = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
        texts = self.tokenizer.batch_decode([[token] for token in range(len(self.tokenizer))])
        self.line_ends = [token for token, text in enumerate(texts) if "\n" in text]

    def propose(self, request: dict[str, Any]) -> list[dict[str, Any]]:
        """Asks for the fixed code, starts the reply up to the bug, and searches for one line."""
        lines = request["text"].removeprefix("\ufeff").replace("\r\n", "\n").split("\n")
        start, end = request["line"] - 1, request["end_line"]
        before = lines[max(0, start - CONTEXT_LINES) : start]
        code = "\n".join(before + lines[start : end + CONTEXT_LINES])
        fence = "```" + request["language"]
        question = f"Fix the bug in this code.\n{fence}\n{code}\n```"
        if "failure" in request:
            question += "\nA test fails:\n" + request["failure"][:FAILURE_CHARACTERS]
        opening = self.tokenizer.apply_chat_template(
            [{"role": "user", "content": question}], add_generation_prompt=True, tokenize=False
        )
        line = "".join(lines[start : start + 1])
        indentation = line.removesuffix(line.lstrip())
        # The last space of the indentation belongs to the line's first token.
        prompt = "\n".join([opening + fence, *before, indentation.removesuffix(" ")])
        inputs = self.tokenizer(prompt, add_special_tokens=False, return_tensors="pt")
        # The buggy line itself is usually among the likeliest.
        width = request["top"] + 1
        found = self.model.generate(
            **inputs,
            do_sample=False,
            num_beams=width,
            num_return_sequences=width,
            max_new_tokens=NEW_TOKENS,
            eos_token_id=self.line_ends,
            output_scores=True,
            return_dict_in_generate=True,
        )
        new_tokens = found.sequences[:, inputs["input_ids"].shape[1] :]
        texts = self.tokenizer.batch_decode(new_tokens, skip_special_tokens=True)
        return [
            {"text": indentation + text.split("\n")[0].strip(), "score": score}
            for text, score in zip(texts, found.sequences_scores.tolist(), strict=True)
        ]


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit("usage: hugging_face_proposer.py MODEL")
    proposer = Proposer(sys.argv[1])
    for line in sys.stdin.buffer:
        request = json.loads(line)
        answer = {"id": request["id"], "candidates": proposer.propose(request)}
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
