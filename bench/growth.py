"""Times `wac train` with `auto` on many classes and on wide features, described by texts."""

import argparse
import re
import sys
import tempfile
from pathlib import Path

from measure import prepare_environment, time_command, unseen_top1
from workload import Shape, Workload

FEW, MANY = "400 classes", "4,000 classes"
CASES = {
    FEW: (Shape(3200, 160, 400), []),
    MANY: (Shape(32_000, 160, 4000), []),
    "10,000 classes": (Shape(100_000, 768, 10_000), ["--memory=4G"]),
    "30,000 features, few images": (Shape(2000, 30_000, 150), ["--memory=2G"]),
    "30,000 features, more images": (Shape(8855, 30_000, 150), ["--memory=2G"]),
}


def main() -> None:
    prepare_environment()
    parser = argparse.ArgumentParser("bench/run growth", description=__doc__)
    parser.add_argument("filter", nargs="?", default="", help="a regular expression, such as '^4'")
    arguments = parser.parse_args()
    chosen = [name for name in CASES if re.search(arguments.filter, name)]
    if not chosen:
        parser.error("no case matches the filter")

    print("| Case | Images × features | Options | Training | Peak memory | Top-1 of 50 unseen |")
    print("|---" * 6 + "|")
    seconds = {}
    for name in chosen:
        shape, options = CASES[name]
        with tempfile.TemporaryDirectory() as work:
            load, model = Workload(Path(work), shape), Path(work, "model.wac")
            try:
                timing = time_command(*load.training(), *options, "-o", model)
                top1 = unseen_top1(model, load.folder / "batch.npy", load.labels["batch"])
                figures = f"{timing.seconds:.3g} s | {timing.peak_mib:.0f} MiB | {top1:.1%}"
                seconds[name] = timing.seconds
            except RuntimeError as failure:
                figures = f"{failure} | |"
        size = f"{shape.images:,} × {shape.features:,}"
        print(f"| {name} | {size} | {' '.join(options)} | {figures} |", flush=True)
    if FEW in seconds and MANY in seconds:
        print(f"\nTen times the classes take {seconds[MANY] / seconds[FEW]:.3g} times as long.")
    sys.exit(0 if len(seconds) == len(chosen) else "Some cases failed.")


if __name__ == "__main__":
    main()
