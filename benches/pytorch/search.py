"""Batched beam search, by the same rules as repairkit's. A finished source leaves the batch."""

import torch

from batches import END, UNKNOWN, Sources
from model import Seq2Seq

Hypothesis = tuple[float, list[int]]


@torch.inference_mode()
def search(model: Seq2Seq, sources: Sources, width: int, max_tokens: int) -> list[list[Hypothesis]]:
    (memory, state), copied = model.encode(sources), sources.copied
    batch, device = copied.size(0), copied.device
    vocabulary = model.vocabulary + max(map(len, sources.extensions))
    owners = torch.arange(batch, device=device)
    scores = torch.zeros(batch, 1, device=device)
    finished_scores = torch.full((batch, width), -torch.inf, device=device)
    prefixes = torch.full((batch, 1), END, device=device)
    found: list[list[Hypothesis]] = [[] for _ in range(batch)]

    for _ in range(max_tokens + 1):
        inputs = prefixes[:, -1].masked_fill(prefixes[:, -1] >= model.vocabulary, UNKNOWN)
        step = model.step(model.target_embedding(inputs), state, memory)
        totals = model.log_chances(step, copied, vocabulary).add_(scores[:, :, None])
        first_rows = torch.arange(len(owners), device=device)[:, None] * scores.size(1)
        scores, best = totals.flatten(1).topk(width)
        parents, tokens = first_rows + best // totals.size(2), best % totals.size(2)

        ended = (tokens == END) & (scores > finished_scores[:, -1:])
        if ended.any():
            for owner, score, prefix in zip(
                owners[:, None].expand_as(ended)[ended].tolist(),
                scores[ended].tolist(),
                prefixes[parents[ended], 1:].tolist(),
                strict=True,
            ):
                found[owner].append((score, prefix))
            merged = torch.cat([finished_scores, scores.masked_fill(~ended, -torch.inf)], 1)
            finished_scores = merged.topk(width).values
        over = (tokens == END) | (scores <= finished_scores[:, -1:])
        scores = scores.masked_fill(over, -torch.inf)

        going = ~over.all(1)
        if not going.any():
            break
        if not going.all():
            owners, scores, finished_scores, parents, tokens, copied = (
                rows[going] for rows in (owners, scores, finished_scores, parents, tokens, copied)
            )
            memory = [tensor[going] for tensor in memory]
        rows = parents.flatten()
        prefixes = torch.cat([prefixes.index_select(0, rows), tokens.view(-1, 1)], 1)
        state = [tensor.index_select(0, rows) for tensor in step.state]
    return [sorted(hypotheses, reverse=True)[:width] for hypotheses in found]
