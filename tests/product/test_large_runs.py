"""Memory budgets, checkpoints and ranks."""

import os
import signal
import subprocess
import time

import numpy as np
import psutil
import pytest
from support import EMULATED, WAC, Guide, needs_emulation, needs_mpi, run, sets

MPIRUN = "mpirun", "-n", "2", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"
LOOPBACK = {
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_oob_tcp_if_include": "lo",
}
# A solve that outlasts the first checkpoint.
SLOW = (
    "--method=dt-kernel",
    "--no-tune",
    *sets(lambda1=300, class_ridge=0.3, tolerance=1e-9, precision="double", max_steps=1500),
    "--set=tuning_folds=0",
)


def peak_mib(*arguments, status=0):
    result = run(*arguments, "--threads=2", launcher=("/usr/bin/time", "-f", "%M"), status=status)
    return int(result.stderr.split()[-1]) / 1024, result.stderr


@pytest.mark.parametrize(
    ("method", "plan"),
    [
        ("dt-kernel", "1024 landmarks"),
        ("svm-dt", "1024 landmarks"),
        ("regression-dt", "features"),
        ("auto", "streamed"),
    ],
)
def test_commands_keep_to_the_memory_cap(tmp_path, method, plan):
    guide = Guide(tmp_path, per_class=1000)  # an exact Gram matrix would take 2.3 GB
    given = *guide.images(), "--texts", guide / "all_texts", "--method", method, "--no-tune"
    peak, notes = peak_mib("train", *given, "--memory=180M", "-o", guide / "model.wac")
    assert plan in notes and peak < 1.1 * 180
    assert (
        peak_mib("classify", guide / "model.wac", "--features", guide / "all.npy", "--memory=80M")[
            0
        ]
        < 1.1 * 80
    )
    assert guide.accuracy() > (0.6 if method == "svm-dt" else 0.8)


def test_what_no_plan_covers_stops_at_the_cap_and_changes_nothing(guide):
    guide.train()
    before = (guide / "model.wac").read_bytes()
    words = np.random.default_rng(0).integers(ord("a"), ord("z"), (1_500_000, 9), np.uint8)
    words[:, -1] = ord(" ")
    (guide / "new_texts/verbose.txt").write_bytes(words.tobytes())
    given = "write", guide / "model.wac", "--texts", guide / "new_texts", "-o", guide / "model.wac"
    peak, message = peak_mib(*given, "--memory=64M", status=2)
    assert "more memory than --memory allows" in message and peak < 1.05 * 64
    assert (guide / "model.wac").read_bytes() == before


def test_answers_do_not_depend_on_the_memory_cap(tmp_path):
    guide = Guide(tmp_path, per_class=1500)
    guide.train()
    given = "classify", guide / "model.wac", "--features", guide / "all.npy", "--threads=2"
    assert run(*given, "--memory=60M").stdout == run(*given).stdout


def test_recomputed_tiles_give_the_exact_result(tmp_path):
    guide = Guide(tmp_path, per_class=150)
    options = "--method=dt-kernel", "--no-tune", *sets(landmarks=0, tolerance=1e-3)
    cached = guide.train(*options)["solves"][0]["objective"]
    given = *guide.images(), "--texts", guide / "all_texts", "-o", guide / "model.wac", *options
    assert "tiles" in peak_mib("train", *given, "--memory=130M")[1]
    tiled = guide.train(*options, "--memory=130M", "--threads=2")["solves"][0]["objective"]
    assert tiled == pytest.approx(cached, rel=1e-3)


def interrupt_once_saved(guide, launcher=(), pick_victim=lambda process: process.pid):
    given = (
        "train",
        *guide.images(),
        "--texts",
        guide / "all_texts",
        *SLOW,
        "-o",
        guide / "model.wac",
    )
    process = subprocess.Popen(
        [*launcher, WAC, *given], env=os.environ | LOOPBACK, stderr=subprocess.DEVNULL
    )
    # Paused, it cannot finish before its checkpoint is due, however fast the machine.
    while process.poll() is None and not list(guide.folder.glob("*.checkpoint/*.state")):
        time.sleep(0.02)
        if victim := pick_victim(process):
            os.kill(victim, signal.SIGSTOP)
            time.sleep(0.3)
            os.kill(victim, signal.SIGCONT)
    os.kill(pick_victim(process), signal.SIGKILL)
    assert process.wait(30) != 0 and not (guide / "model.wac").exists()
    return given


def test_a_killed_run_resumes_to_the_same_model(tmp_path):
    guide = Guide(tmp_path, per_class=25, noise=2)
    given = interrupt_once_saved(guide)
    saved = next(guide.folder.glob("*.checkpoint/*.state"))
    state = saved.read_bytes()
    assert "resuming" in run(*given).stderr and not saved.parent.exists()
    guide.train(*SLOW, output="whole.wac")
    assert (guide / "model.wac").read_bytes() == (guide / "whole.wac").read_bytes()

    saved.parent.mkdir()
    saved.write_bytes(state)
    assert "afresh" in run(*given, *sets(lambda1=0.001)).stderr
    saved.parent.mkdir()
    saved.write_bytes(state)
    guide.x[-1, -1] += 1
    np.save(guide / "seen.npy", guide.x)
    assert "afresh" in run(*given).stderr


@needs_mpi
@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("dt-kernel", sets(landmarks=100)),
        ("svm-dt", []),
        ("regression-dt", ["--no-tune"]),
        ("auto", []),
        ("sje", ["--no-tune"]),
        ("order-embedding", ["--no-tune", *sets(order_steps=20)]),
        pytest.param("svm-dt", ["--device=cuda", "--no-tune"], marks=needs_emulation),
    ],
)
def test_two_ranks_reach_the_result_of_one(guide, method, options):
    given = "--method", method, *options, *sets(precision="double", tolerance=1e-7)
    alone, scores = guide.train(*given, env=EMULATED), guide.scores()
    together = guide.train(*given, launcher=MPIRUN, env=EMULATED | LOOPBACK)
    assert together["tuned"] == alone["tuned"]
    for ours, theirs in zip(together["solves"], alone["solves"], strict=True):
        assert ours["objective"] == pytest.approx(theirs["objective"], rel=1e-6)
    np.testing.assert_allclose(guide.scores(), scores, atol=5e-3 * np.abs(scores).max())


@needs_mpi
def test_a_lost_rank_ends_the_run_and_leaves_its_checkpoint(tmp_path):
    def last_rank(process):
        ranks = psutil.Process(process.pid).children()
        return ranks[-1].pid if len(ranks) == 2 else None

    guide = Guide(tmp_path, per_class=25, noise=2)
    given = interrupt_once_saved(guide, MPIRUN, last_rank)
    assert "resuming" in run(*given, launcher=MPIRUN, env=LOOPBACK).stderr
