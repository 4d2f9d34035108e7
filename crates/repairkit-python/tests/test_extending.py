import json
from collections import Counter

import pytest
from conftest import TINY

import repairkit


class Common(repairkit.Representation):
    """Operands by name, each after a mark if training has often seen it."""

    name = "COMMON"
    training_samples = 100

    def fit(self, samples):
        counts = Counter(it.name for sample in samples for it in sample.buggy.operands)
        return sorted(name for name, count in counts.items() if count > 10)

    def write(self, site, out):
        def write_operand(operand):
            if operand.name in self.state:
                out.marker("<COMMON>")
            out.name(operand)

        out.operands(site, write_operand)


class Whole(repairkit.Representation):
    """A line as one token."""

    name = "WHOLE"
    kinds = ("line",)

    def write(self, site, out):
        out.text(site.text)

    def decode(self, site, tokens):
        if len(tokens) != 1:
            raise repairkit.DecodeError("it is not one token")
        return repairkit.unescape(tokens[0])


class Bounds(repairkit.Proposer):
    name = "bounds"

    def propose(self, request):
        for old, new in [(" <= ", " < "), (" > ", " >= ")]:
            yield request.text.replace(old, new)


def test_a_representation_is_fitted_saved_and_restored(data, tmp_path):
    repairkit.check_representation(Common(), cases=16)
    repairkit.train(
        data, tmp_path / "m", representation=Common(), steps=200, settings=TINY, device="cpu"
    )
    model, [site] = repairkit.Model(tmp_path / "m"), repairkit.parse("a.js", "poll(100, f)").sites()
    assert model.codec.encode(site) == ["<COMMON>", "100", ",", "f"]
    assert model.predict([site])[0].candidates[0].text == "poll(f, 100)"
    assert "COMMON" in repairkit.representations()


def test_a_representation_can_decode_for_itself():
    repairkit.check_representation(Whole(), cases=16)
    line = repairkit.parse("a.js", "  f(a);").line(1)
    assert repairkit.Codec(Whole()).decode(line, ["g(a);"]) == "g(a);"


def test_the_kits_refuse_what_breaks_a_law():
    class Blind(Common):
        def write(self, site, out):
            out.operands(site, lambda _: out.marker("<ANY>"))

    class Fragments(Bounds):
        def propose(self, request):
            return ["<="]

    file = repairkit.parse("a.js", "if (a <= b) f();\n")
    repairkit.check_proposer(Bounds(), file)
    with pytest.raises(repairkit.ConformanceError, match="Patches"):
        repairkit.check_proposer(Fragments(), file)
    with pytest.raises(repairkit.ConformanceError, match="Repair"):
        repairkit.check_representation(Blind(), cases=16)


def test_a_users_exception_comes_out_as_it_is(data, examples):
    class Broken(Common):
        def decode(self, site, tokens):
            raise ZeroDivisionError("mine")

    class Silent(Bounds):
        def propose(self, request):
            raise KeyError("mine")

    with pytest.raises(ZeroDivisionError, match="mine"):
        repairkit.train(data, "m", representation=Broken(), steps=5, settings=TINY, device="cpu")
    with pytest.raises(KeyError, match="mine"):
        repairkit.fix("retry.js", 8, model=Silent())


def test_a_name_that_is_built_in_is_refused_and_spoils_nothing():
    taken = Common()
    taken.name = "wt1"
    with pytest.raises(repairkit.RepresentationError, match="already registered"):
        repairkit.register(taken)
    assert "wt1" not in repairkit.representations()


def test_a_proposer_repairs(examples):
    [patch] = repairkit.repair("cart", test="node --test", model=Bounds())
    assert "goods >= FREE" in patch.new_line


def test_both_are_rows_of_a_study(corpus, tmp_path):
    rows = [{"name": "mine", "representation": Common()}, {"name": "rules", "model": Bounds()}]
    study = {
        "corpus": corpus,
        "bugs": ["wrong-operator"],
        "base": {"steps": 150, **TINY},
        "rows": rows,
    }
    report = repairkit.run_study(study, tmp_path / "run", device="cpu")
    [table] = [
        it
        for it in report.tables
        if (it.section, it.variant, it.subset) == ("scores", "confusable", None)
    ]
    assert {it.row: it.top_1 for it in table.rows if it.row != "baseline"} == {
        "mine": 1,
        "rules": 1,
    }
    assert (tmp_path / "run/report/report.html").exists()


def test_a_row_whose_code_raises_is_not_saved_as_done(corpus, tmp_path):
    class Broken(Common):
        def decode(self, site, tokens):
            raise KeyError("mine")

    def run(representation):
        rows, base = [{"representation": representation}], {"steps": 150, **TINY}
        study = {"corpus": corpus, "bugs": ["swapped-arguments"], "base": base, "rows": rows}
        return repairkit.run_study(study, tmp_path, device="cpu")

    with pytest.raises(KeyError, match="mine"):
        run(Broken())
    assert run(Common()).tables[0].rows[0].top_1 == 1


def test_two_objects_of_one_name_are_refused(corpus, tmp_path):
    rows = [{"name": name, "model": Bounds()} for name in "ab"]
    with pytest.raises(repairkit.UsageError, match="two objects"):
        repairkit.run_study({"corpus": corpus, "rows": rows}, tmp_path)


def test_a_report_plots_a_proposer_that_has_no_suspicions(data, tmp_path):
    repairkit.evaluate(data, Bounds(), bug="wrong-operator", report=tmp_path)
    plot = (tmp_path / "plots/scores-strict-wrong-operator-confusable.svg").read_text()
    assert "python:bounds" in plot and "Top-1" in plot


def test_an_edited_proposer_is_scored_again(data, tmp_path):
    class Edited(Bounds):
        def propose(self, request):
            return []

    def top_1(proposer, **options):
        study = {"data": data, "bugs": ["wrong-operator"], "rows": [{"model": proposer}]}
        report = repairkit.run_study(study, tmp_path, **options)
        return next(it for it in report.tables if it.variant == "confusable").rows[0].top_1

    assert top_1(Bounds()) == 1
    assert top_1(Edited(), assume_unchanged=True) == 1
    assert top_1(Edited()) == 0


def test_a_model_of_lines_ties_with_itself_behind_a_proposer(tmp_path):
    for n in range(120):
        operator = ["+", "+", "+", ">", ">", "<="][n % 6]
        for side, code in [("before", "<"), ("after", operator)]:
            path = tmp_path / f"pairs/{n}/{side}/a.js"
            path.parent.mkdir(parents=True)
            path.write_text(f"function f{n}() {{\n  return a{n // 6} {code} b;\n}}\n")
    data = tmp_path / "data"
    repairkit.command("dataset pairs", tmp_path / "pairs", language="javascript", out=data)
    settings = TINY | {"min_count": 15, "max_target_tokens": 10}
    model = repairkit.train(data, tmp_path / "model", steps=40, settings=settings, device="cpu")
    asked = set()

    class Wrapped(repairkit.Proposer):
        name = "wrapped"

        def propose(self, request):
            asked.add(request.top)
            return model.propose(request)

    def ranks(system):
        out = tmp_path / "ranks.jsonl"
        report = repairkit.evaluate(data, system, split="train", beam=2, out=out, device="cpu")
        assert report.width == 12
        return [json.loads(line)["rank"] for line in out.read_text().splitlines()]

    native = ranks(model)
    assert ranks(Wrapped()) == native and any(native)
    assert asked == {12}
