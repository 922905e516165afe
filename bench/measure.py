"""Times each side of a case in a process of its own, so that its peak memory is its own."""

import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from data import Array, class_name

BUILD = Path(__file__).resolve().parent.parent / "build"


@dataclass
class Timing:
    seconds: float
    answer: Any = None
    peak_mib: float = 0


def best_time(
    work: Callable[..., Any], budget: float = 3, fresh: Callable[[], Any] | None = None
) -> Timing:
    """The fastest of up to 15 runs, as many as fit the budget of seconds.

    `fresh` makes each run's argument, outside the time.
    """
    times: list[float] = []
    while len(times) < 15 and sum(times) < budget:
        answer = None  # so that two answers are never held at once
        given = [fresh()] if fresh else []
        start = time.perf_counter()
        answer = work(*given)
        times.append(time.perf_counter() - start)
    return Timing(min(times), answer)


def try_program(name: str, *arguments: object) -> tuple[subprocess.CompletedProcess[str], float]:
    """Runs a program of this build. Returns how it ended and its peak memory in MiB."""
    # Through a shell's child, because a child of ours would start from our own peak.
    command = ["/usr/bin/time", "-f", "%M", *map(str, [BUILD / "bin" / name, *arguments])]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    return result, int(result.stderr.split()[-1]) / 1024


def complaint(result: subprocess.CompletedProcess[str]) -> str:
    """What a failed program said and how it ended, on one line."""
    return "; ".join(result.stderr.splitlines()[:-1])


def run_program(name: str, *arguments: object) -> tuple[str, float]:
    """The output and the peak memory of a program that must succeed."""
    result, peak = try_program(name, *arguments)
    if result.returncode != 0:
        raise RuntimeError(f"{name} failed: {complaint(result)}")
    return result.stdout, peak


def time_command(*arguments: object, budget: float = 3) -> Timing:
    """Times the whole `wac` process; the answer is its JSON."""
    timing = best_time(lambda: run_program("wac", *arguments, "--json", "--quiet"), budget)
    return Timing(timing.seconds, json.loads(timing.answer[0]), timing.answer[1])


def unseen_top1(model: Path, features: Path, labels: Array) -> float:
    rows = time_command("classify", model, "--features", features, "--among=unseen", budget=1e-9)
    right = (row["class"] == class_name(c) for row, c in zip(rows.answer, labels, strict=True))
    return sum(right) / len(labels)


def time_native(*arguments: object) -> Timing:
    """Runs `wac_bench`, which times itself."""
    output, peak = run_program("wac_bench", *arguments)
    result = json.loads(output)
    return Timing(result["seconds"], result["answer"], peak)


def isolated(side: Callable[..., Timing], *arguments: Any) -> Timing:
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
        return pool.submit(_with_peak, side, *arguments).result()


def _with_peak(side: Callable[..., Timing], *arguments: Any) -> Timing:
    timing = side(*arguments)
    timing.peak_mib = timing.peak_mib or resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return timing


def prepare_environment() -> None:
    """Lets every BLAS pick its own best kernels, and makes this build's package importable."""
    forced = [os.environ.pop(name, None) for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")]
    if any(forced) or os.environ.get("PYTHONPATH") != str(BUILD / "python"):
        os.environ["PYTHONPATH"] = str(BUILD / "python")
        os.execv(sys.executable, sys.orig_argv)
