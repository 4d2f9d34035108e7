"""Training and scoring models, and running studies."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import Literal

from . import _native
from ._native import Request, Site
from .calling import Path, Paths, Progress, run
from .data import Codec, Split
from .extending import Proposer, Representation, registered, toolkit
from .records import Evaluation, Record, Report, Training, loads

# Ctrl-C is noticed between batches.
_SITES_AT_ONCE = 512


class Model(os.PathLike[str]):
    """A model's folder, or a name such as "bundled:js". It is loaded when it is first needed."""

    def __init__(self, name: Path, *, device: str = "cpu") -> None:
        self._name = os.path.abspath(name) if os.path.isdir(name) else os.fspath(name)
        self._device = device
        self.training: Training | None = None
        """The losses and settings of the run that made it, if `train` returned it."""

    @property
    def codec(self) -> Codec:
        """Its fitted representations."""
        codec = Codec.__new__(Codec)
        codec._native = self._loaded.codec()
        codec._own = registered(codec._native.names())
        return codec

    def predict(
        self, sites: Iterable[Site], *, beam: int | None = None, attention: bool = False
    ) -> list[Record]:
        """Each site's `suspicion` and `candidates`, which have `tokens`, `score` and `text`.

        This is the plain beam, so a candidate may leave the site as it is, and its `text` is
        None if it does not decode. `fix` gives patches that parse.

        With `attention`, a prediction also has its `source` tokens, and a candidate has `attention`
        and `copying`. The first has a row for each of its tokens and its end, and a column for each
        token that was read and the source's end. The second is each row's weight of copying.
        """
        rest, predictions = iter(sites), []
        while batch := list(islice(rest, _SITES_AT_ONCE)):
            found = loads(self._loaded.predict(batch, beam))
            if attention:
                for site, prediction in zip(batch, found, strict=True):
                    self._add_attention(site, prediction)
            predictions += found
        return predictions

    def embeddings(self, side: Literal["source", "target"] = "source") -> dict[str, list[float]]:
        """Each token of one side's vocabulary, the most frequent first, with its learned vector."""
        return dict(self._loaded.embeddings(side))

    def states(self, site: Site) -> list[list[float]]:
        """The encoder's output at each token that it reads of a site, and at the end."""
        return self._loaded.states(self.codec.encode(site))

    def propose(self, request: Request) -> list[tuple[str, float]]:
        """Its answer to a request, for a `Proposer` to pass on or to build on.

        For a model of lines, these are the changes of one search of the width `request.top`.
        """
        return self._loaded.propose(request.site, request.top)

    def _add_attention(self, site: Site, prediction: Record) -> None:
        source = prediction["source"] = self.codec.encode(site)
        for candidate in prediction.candidates:
            weights = self._loaded.attention(source, candidate.tokens)
            candidate["attention"], candidate["copying"] = weights

    @cached_property
    def _loaded(self) -> _native.Model:
        return _native.Model(toolkit(), self._name, self._device)

    def __getstate__(self) -> dict[str, object]:
        return {key: value for key, value in vars(self).items() if key != "_loaded"}

    def __fspath__(self) -> str:
        return self._name

    def __repr__(self) -> str:
        return f"Model({self._name!r})"


def train(
    data: Path,
    out: Path,
    *,
    representation: Representation | str | None = None,
    target: Representation | str | None = None,
    steps: int | None = None,
    settings: Mapping[str, object] | None = None,
    preset: str | None = None,
    from_: Path | None = None,
    with_: Paths = (),
    embeddings: Path | None = None,
    limit: int | None = None,
    bug: str | None = None,
    only: str | Sequence[str] = (),
    clones: Path | None = None,
    corpus: Paths = (),
    weight: Mapping[str, int] | None = None,
    validation_pairs: int | None = None,
    calibration_sites: int | None = None,
    calibrate_on: Path | None = None,
    lines_per_warning: int | None = None,
    rules: float | str | None = None,
    half: bool = False,
    keep_checkpoint: bool = False,
    no_cache: bool = False,
    assume_unchanged: bool = False,
    device: str | None = None,
    seed: int | None = None,
    encoding: str | None = None,
    progress: Progress | None = None,
) -> Model:
    """Train a model, and save it in `out`. Ctrl-C saves a checkpoint, which the same call resumes.

    `representation`, `target` and `settings` are `--repr`, `--target-repr` and `--set`. Any other
    argument is the flag of its name.
    """
    options = {**locals(), "repr": representation, "target_repr": target, "set": settings}
    training = Training(run("train", options, lists=["with", "only", "corpus"]))
    model = Model(out)
    model.training = training
    return model


def evaluate(
    data: Path,
    model: Path | Proposer | None = None,
    *,
    predictions: Path | None = None,
    repr: Representation | str | None = None,
    split: Split = "test",
    limit: int | None = None,
    bug: str | None = None,
    only: str | Sequence[str] = (),
    clones: Path | None = None,
    corpus: Paths = (),
    beam: int | None = None,
    suspicion_threshold: float = 0,
    out: Path | None = None,
    report: Path | None = None,
    compare: Path | None = None,
    resamples: int | None = None,
    names_only: int | None = None,
    out_of: int | None = None,
    solved: Path | None = None,
    baseline: bool = False,
    filtered_only: bool = False,
    width: int | None = None,
    model_name: str | None = None,
    model_timeout: float | None = None,
    model_field: Mapping[str, str | float] | None = None,
    model_tokens: int | None = None,
    site_model: Path | None = None,
    rules: float | str | None = None,
    ranker: Path | None = None,
    device: str | None = None,
    seed: int = 0,
    encoding: str | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Scores with 95% intervals, beside the baselines. An argument is the flag of `eval`.

    For paired tests, save one run with `out=FILE` and give the other `compare=FILE`.
    """
    return Evaluation(run("eval", locals(), lists=["only", "corpus"]))


def run_study(
    study: Path | Mapping[str, object],
    out: Path,
    *,
    corpus: Path | None = None,
    data: Path | None = None,
    real_bugs: Path | None = None,
    bug: str | Sequence[str] = (),
    repr: Representation | str | Sequence[Representation | str] = (),
    preset: str | None = None,
    steps: int | None = None,
    set: Mapping[str, object] | None = None,
    seed: int | Sequence[int] = (),
    repeat: str | Sequence[str] = (),
    training_samples: int | None = None,
    validation_samples: int | None = None,
    test_samples: int | None = None,
    row: str | Sequence[str] = (),
    prepare: bool = False,
    assume_unchanged: bool = False,
    device: str | None = None,
    encoding: str | None = None,
    progress: Progress | None = None,
) -> Report:
    """Run what is missing of a study, write its report to `out/report`, and give that report.

    `study` is a built-in name, a TOML file, or a dictionary with such a file's keys, in which
    your own representations, proposers and trainable models can stand. Their rows are run again on
    each call, unless `assume_unchanged` is true. Any other argument is the flag of `study run`.
    """
    return Report(run("study", locals(), lists=["bug", "repr", "seed", "repeat", "row"]))


def exact_match(
    ranks: Sequence[int | None], k: int = 1, *, resamples: int = 1000, seed: int = 0
) -> Record:
    """The share of fixes among the first `k`, as `value` with a 95% bootstrap `interval`.

    A rank counts from 1, and is None where the fix was not found.
    """
    score: Record = loads(_native.exact_match(ranks, k, resamples, seed))
    return score


def pass_at_k(
    passes: Iterable[Sequence[bool]], k: int = 1, *, resamples: int = 1000, seed: int = 0
) -> Record:
    """pass@k by the unbiased estimator, as `value` with a 95% bootstrap `interval`.

    Each task has a verdict for each of its independent samples, repeats included. With the verdicts
    of tests, this is plausible@k. For a beam or any other ranked list, use `exact_match`.
    """
    tasks = [(len(task), sum(map(bool, task))) for task in passes]
    score: Record = loads(_native.pass_at_k(tasks, k, resamples, seed))
    return score


def codebleu(
    references: Sequence[str],
    candidates: Sequence[str],
    language: str,
    *,
    tokenised: bool = False,
    resamples: int = 1000,
    seed: int = 0,
) -> Record:
    """CodeBLEU from 0 to 100, as `value` with a 95% bootstrap `interval`.

    Its parts are `ngrams`, `weighted_ngrams`, `syntax` and `data_flow`. The texts are in "java"
    or "javascript". With `tokenised`, white space separates their tokens, as in published figures.
    """
    text = _native.codebleu(references, candidates, language, tokenised, resamples, seed)
    score: Record = loads(text)
    return score


def mcnemar(first: Sequence[bool], second: Sequence[bool]) -> Record:
    """McNemar's exact test of two systems' hits on the same samples, with its `p_value`."""
    test: Record = loads(_native.mcnemar([*map(bool, first)], [*map(bool, second)]))
    return test
