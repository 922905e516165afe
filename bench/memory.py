"""Measures each command's peak resident memory under the least `--memory` that it accepts."""

import argparse
import math
import re
import sys
import tempfile
import time
from pathlib import Path

from measure import complaint, prepare_environment, try_program
from workload import Shape, Workload

MOST_OF_CAP = 1.05
MOST_REFUSALS = 10
LEAST_RAISE = 1.25  # a refusal half way through does not know what the rest needs

USES = (
    *("train auto", "train auto --no-tune", "add", "write", "remove", "classify"),
    *("classify --joint", "classify --summary", "classify --scores", "evaluate model"),
    *("explain", "export", "inspect model", "inspect inputs"),
)
FOLDS = "evaluate --folds=2 --no-tune"
UNTUNED = [f"train {method} --no-tune" for method in ("eszsl", "dt-kernel", "svm-dt")]
TUNED = [f"train {method}" for method in ("eszsl", "dt-kernel", "svm-dt")]
# The slower methods run only on the shapes where they take seconds.
CASES = {
    "modest": (Shape(3000, 256, 40), [*USES, *UNTUNED, *TUNED, FOLDS, "embed"]),
    "classes": (Shape(6000, 128, 1500), [*USES, UNTUNED[0], FOLDS]),
    "wide": (Shape(1000, 4096, 50), [*USES, *UNTUNED]),
    "images": (
        Shape(300_000, 128, 20, batch=200_000),
        [*USES, UNTUNED[0], TUNED[0], FOLDS, "classify sparse"],
    ),
    "landmarks": (Shape(12_000, 32, 10), UNTUNED[1:]),
    "texts": (Shape(1000, 128, 100, words=20_000), [*USES, *UNTUNED, FOLDS]),
    "written": (Shape(1000, 256, 100, unseen=20_000, words=100), [*USES, *UNTUNED]),
}


def measure(name: str, arguments: list[object], cap: int) -> bool:
    """Prints a row. Returns whether it ran at last, and no run or refusal passed its cap."""
    refusals: list[str] = []
    faults = []
    while True:
        start = time.perf_counter()
        result, peak = try_program("wac", *arguments, f"--memory={cap}M", "--quiet")
        seconds = time.perf_counter() - start
        is_refusal = re.search("needs at least|must be read whole|--memory allows", result.stderr)
        if result.returncode != 2 or not is_refusal or len(refusals) == MOST_REFUSALS:
            break
        asked = re.search(r"needs at least ([\d.]+) ([MG])iB", result.stderr)
        needed = float(asked[1]) * {"M": 1, "G": 1024}[asked[2]] if asked else LEAST_RAISE * cap
        refusals.append(f"{peak:.0f} of {cap} in {seconds:.2f} s")
        if peak > MOST_OF_CAP * cap:
            faults = ["OVER IN REFUSING"]
        cap = math.ceil(needed)
    if peak > MOST_OF_CAP * cap:
        faults.append("OVER")
    if result.returncode != 0:
        faults.append("FAILED: " + complaint(result))
    figures = f"{cap} | {peak:.0f} | {peak / cap:.2f} | {seconds:.2f}"
    print(f"| {name} | {figures} | {'; '.join(refusals)} | {', '.join(faults)} |", flush=True)
    return not faults


def main() -> None:
    prepare_environment()
    parser = argparse.ArgumentParser("bench/run memory", description=__doc__)
    add = parser.add_argument
    add("filter", nargs="?", default="", help="a regular expression, such as 'wide: classify'")
    add("--cap", type=int, default=64, help="the first --memory to try, in MiB")
    arguments = parser.parse_args()

    print("| Case | Cap, MiB | Peak, MiB | Ratio | Seconds | Refusals | Faults |")
    print("|---" * 7 + "|")
    held = []
    for title, (shape, commands) in CASES.items():
        if chosen := [c for c in commands if re.search(arguments.filter, f"{title}: {c}")]:
            with tempfile.TemporaryDirectory() as work:
                load = Workload(Path(work), shape)
                held += [measure(f"{title}: {c}", load.command(c), arguments.cap) for c in chosen]
    if not held:
        parser.error("no case matches the filter")
    sys.exit(0 if all(held) else f"{held.count(False)} of {len(held)} cases have faults.")


if __name__ == "__main__":
    main()
