import logging
import os
import signal
import threading

import pytest
from conftest import TINY

import repairkit


def interrupt_at(stage, step):
    def progress(what, done, total):
        if (what, done) == (stage, step):
            os.kill(os.getpid(), signal.SIGINT)

    return progress


def test_ctrl_c_saves_a_checkpoint_that_the_same_call_goes_on_from(data, tmp_path, caplog):
    def train(progress):
        return repairkit.train(
            data, tmp_path / "m", steps=10**7, settings=TINY, device="cpu", progress=progress
        )

    with pytest.raises(KeyboardInterrupt):
        train(interrupt_at("training", 5))
    assert (tmp_path / "m.checkpoint").exists()

    def stop(what, done, total):
        if what == "training":
            raise LookupError(done)

    with caplog.at_level(logging.INFO, "repairkit"), pytest.raises(LookupError) as stopped:
        train(stop)
    assert stopped.value.args[0] > 5
    assert "going on from the checkpoint" in caplog.text


def test_ctrl_c_ends_a_study(corpus, tmp_path):
    study = {
        "corpus": corpus,
        "base": {"steps": 10**7, **TINY},
        "rows": [{"representation": "WT1"}],
    }
    with pytest.raises(KeyboardInterrupt):
        repairkit.run_study(study, tmp_path, device="cpu", progress=interrupt_at("training", 5))
    report = repairkit.command("study report", out=tmp_path)
    assert (report.pending, report.failed) == (3, [])


def test_work_that_is_abandoned_leaves_nothing(corpus, tmp_path):
    def stop(what, done, total):
        raise LookupError

    with pytest.raises(LookupError):
        repairkit.mutate(corpus, tmp_path / "data", progress=stop)
    assert list(tmp_path.iterdir()) == []


def test_other_threads_run_during_a_command(examples):
    asked, answered = examples / "asked", examples / "answered"
    os.mkfifo(asked)
    threading.Thread(target=lambda: answered.write_text(asked.read_text()), daemon=True).start()
    # The tests start only once the other thread has answered, which needs the interpreter's lock.
    wait = f"echo > {asked}; until [ -e {answered} ]; do sleep 0.1; done"
    test = f"[ -e {answered} ] || {{ {wait}; }}; node --test"
    assert repairkit.locate("cart", test=test, timeout=60, unconfined=True)[0].line == 17


@pytest.mark.parametrize("is_in_python", [True, False])
def test_ctrl_c_ends_fix_before_its_model_answers_and_nothing_is_written(examples, is_in_python):
    may_answer, has_answered = threading.Event(), threading.Event()

    class Slow(repairkit.Proposer):
        name = "slow"

        def propose(self, request):
            os.kill(os.getpid(), signal.SIGINT)
            may_answer.wait(600)
            has_answered.set()
            return ["return 0;"]

    cart = examples / "cart/cart.js"
    before, threads = cart.read_text(), set(threading.enumerate())
    model = Slow() if is_in_python else f"exec:kill -s INT {os.getpid()}; sleep 9000"
    with pytest.raises(KeyboardInterrupt):
        repairkit.fix(cart, 17, model=model, model_timeout=9000, apply=True)
    assert not has_answered.is_set()
    may_answer.set()
    for thread in set(threading.enumerate()) - threads:
        thread.join()
    assert cart.read_text() == before
