"""Runs each case beside its peer, checks that the two agree, and prints a table."""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import solver_cases
from data import Problem
from measure import isolated, prepare_environment, run_program
from suite import Row, Suite

COLUMNS = "Work", "Ours", "Peer", "Its time", "Ratio", "Differ by", "MiB", "Of ceiling"
# Images and classes: a series over the images, then one over the classes.
SWEEP = (500, 50), (2000, 50), (8000, 50), (20_000, 50), (8000, 10), (8000, 1000)
# Those on which Eq. 10 is timed from features.
SHAPES = [
    *[(1000, classes) for classes in (10, 100, 500)],
    *[(1500, 40), (2000, 10), (3000, 300), (3000, 1000)],
    *[(6000, classes) for classes in (10, 100, 1000)],
]


def parse_arguments() -> argparse.Namespace:
    def numbers(text: str) -> list[float]:
        return [float(each) for each in text.split(",")]

    parser = argparse.ArgumentParser("bench/run", description=__doc__)
    add = parser.add_argument
    add("cases", nargs="*", help="names of bench/suite.py; the default is all but lbfgs")
    add("--size", type=numbers, default=[3600, 1280, 150], help="images,features,classes to make")
    add("--features", type=Path, help="your own images instead, as .npy")
    add("--labels", type=Path, help="their classes, one per line")
    add("--unseen", type=Path, help="classes to leave out, with every fifth image of the others")
    add("--class-gram", type=Path, help="G of the remaining classes, in order of name, as .npy")
    add("--transfer", type=numbers, action="append", help="lambda1,r,gamma; r = 0 balances")
    add("--reference", type=Path, help="a file with solve_transfer and capped_simplex_qp")
    add("--sweep", type=Path, metavar="FILE.png", help="vary the sizes and draw the curves")
    add("--shapes", action="store_true", help="time Eq. 10 from features on many shapes")
    add("--json", type=Path, help="also save the results")
    arguments = parser.parse_args()
    if arguments.shapes and (arguments.features or arguments.sweep or not arguments.reference):
        parser.error("--shapes needs --reference, and goes with neither --features nor --sweep")
    if arguments.shapes:
        arguments.cases = arguments.cases or ["from_features"]
    return arguments


def own_problem(folder: Path, arguments: argparse.Namespace) -> Problem:
    names = np.array(arguments.labels.read_text().splitlines())
    is_kept = np.ones(len(names), bool)
    if arguments.unseen:
        is_kept = ~np.isin(names, arguments.unseen.read_text().splitlines())
        for name in np.unique(names):
            is_kept[np.flatnonzero(names == name)[4::5]] = False
    labels = np.unique(names[is_kept], return_inverse=True)[1]
    class_gram = np.load(arguments.class_gram) if arguments.class_gram else None
    return Problem.save(folder, np.load(arguments.features)[is_kept], labels, class_gram)


def summarize(row: Row, ceilings: dict[str, float]) -> dict[str, Any]:
    least_seconds = max(row.flops / ceilings["flops"], row.bytes_read / ceilings["bytes"])
    difference = row.difference()
    return {
        "work": row.work,
        "peer": row.peer,
        "seconds": row.ours.seconds,
        "peer_seconds": row.theirs and row.theirs.seconds,
        "ratio": row.theirs and row.theirs.seconds / row.ours.seconds,
        "difference": difference,
        "agree": row.tolerance is None or difference is None or difference <= row.tolerance,
        "peak_mib": row.ours.peak_mib,
        "peer_peak_mib": row.theirs and row.theirs.peak_mib,
        "share_of_ceiling": least_seconds / row.ours.seconds or None,
    }


def table_line(result: dict[str, Any]) -> str:
    def cell(key: str, form: str) -> str:
        return "" if result[key] is None else form.format(result[key])

    cells = (
        *(result["work"], cell("seconds", "{:.3g} s"), result["peer"]),
        *(cell("peer_seconds", "{:.3g} s"), cell("ratio", "{:.3g}x")),
        cell("difference", "{:.1g}") + ("" if result["agree"] else " DISAGREE"),
        cell("peak_mib", "{:.0f}") + cell("peer_peak_mib", " / {:.0f}"),
        cell("share_of_ceiling", "{:.0%}"),
    )
    return f"| {' | '.join(cells)} |"


def draw_curves(results: list[dict[str, Any]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((11, 4.2), layout="constrained")
    series = ("images", "classes", SWEEP[0][1]), ("classes", "images", SWEEP[-1][0])
    for axes, (varied, fixed, value) in zip(figure.subplots(1, 2), series, strict=True):
        own = sorted((r for r in results if r[fixed] == value), key=lambda r: r[varied])
        curves: dict[str, list[dict[str, Any]]] = {}
        for result in own:
            work = result["work"].split(", λ")[0].replace("`", "")
            curves.setdefault(f"{work} against {result['peer']}", []).append(result)
        for label, points in curves.items():
            axes.loglog(
                [r[varied] for r in points], [r["ratio"] for r in points], "o-", label=label
            )
        axes.axhline(1, color="grey")
        axes.set(xlabel=varied, ylabel="times as fast as the peer", title=f"{value} {fixed}")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right")
    figure.savefig(path, dpi=90)


def main() -> None:
    prepare_environment()
    arguments = parse_arguments()
    device = run_program("wac", "devices")[0].splitlines()[0]
    ceilings = {
        "flops": isolated(solver_cases.gemm_rate).answer,
        "bytes": isolated(solver_cases.read_rate).answer,
    }
    print(f"{device}; {ceilings['flops'] / 1e9:.0f} GFLOP/s, {ceilings['bytes'] / 1e9:.0f} GB/s")

    results = []
    images, features, classes = map(int, arguments.size)
    for size in SWEEP if arguments.sweep else SHAPES if arguments.shapes else [(images, classes)]:
        with tempfile.TemporaryDirectory() as work:
            if arguments.features and not arguments.sweep:
                problem = own_problem(Path(work, "own"), arguments)
            else:
                problem = Problem.generate(Path(work, "made"), size[0], features, size[1])
            usual = [[0.03, 0, 1.0]] if arguments.sweep else [[1.0, 1, 1], [0.03, 0, 1]]
            suite = Suite(problem, arguments.reference, arguments.transfer or usual)
            print(f"\n{suite.images} images, {suite.features} features, {suite.classes} classes\n")
            print(f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
            everything = [name for name in suite.cases() if name != "lbfgs"]
            for name in arguments.cases or (
                ["transfer", "gram", "qps", "svms"] if arguments.sweep else everything
            ):
                for row in suite.cases()[name]():
                    results.append(
                        summarize(row, ceilings)
                        | {"images": suite.images, "classes": suite.classes}
                    )
                    print(table_line(results[-1]), flush=True)

    if arguments.json:
        report = {"device": device, "ceilings": ceilings, "results": results}
        arguments.json.write_text(json.dumps(report, indent=1))
    if arguments.sweep:
        draw_curves(results, arguments.sweep)
    sys.exit(0 if all(result["agree"] for result in results) else "Some answers disagree.")


if __name__ == "__main__":
    main()
