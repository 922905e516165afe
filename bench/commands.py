"""Times every command and Python call on a small and a large made-up input."""

import argparse
import json
import pickle
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from data import class_name
from measure import best_time, prepare_environment, run_program
from workload import Shape, Workload

SHAPES = {
    "Small": Shape(120, 64, 12, unseen=4, words=40, batch=50, photos=2),
    "Large": Shape(50_000, 768, 500, unseen=2000, words=500, batch=20_000, photos=24),
}
COMMANDS = (
    *("train auto", "train auto --no-tune", "train eszsl --no-tune", "add", "write", "remove"),
    *("classify", "classify --json", "classify --top=5", "classify --joint", "classify --summary"),
    *("classify --scores", "evaluate model", "evaluate --folds=2", "explain", "export"),
    *("inspect model", "inspect inputs", "embed", "methods", "devices"),
)
BUDGET = 0.4  # seconds, for the repeats of one timing


def python_calls(load: Workload) -> dict[str, Callable[[], float]]:
    """An edit gets a freshly loaded model each time. Other calls share one, as a server's would."""
    import wac

    folder, model = load.folder, wac.load(load.model())
    train, batch, more = (
        (np.load(folder / f"{name}.npy"), (folder / f"{name}.txt").read_text().split())
        for name in ("train", "batch", "more")
    )
    texts, seen, unseen = (
        json.loads((folder / f"{name}.json").read_text()) for name in ("all", "seen", "unseen")
    )
    pickled = pickle.dumps(model)

    def call(work: Callable[..., Any], *arguments: Any, **options: Any) -> Callable[[], float]:
        return lambda: best_time(partial(work, *arguments, **options), BUDGET).seconds

    def edit(texts: str, work: Callable[[Any], Any]) -> Callable[[], float]:
        return lambda: best_time(work, BUDGET, partial(wac.load, load.model(texts))).seconds

    return {
        "import wac": call(subprocess.run, [sys.executable, "-c", "import wac"], check=True),
        "fit": call(wac.ZeroShotClassifier().fit, *train, texts),
        "partial_fit": edit("all", lambda own: own.partial_fit(*more)),
        "write": edit("seen", lambda own: own.write(unseen)),
        "remove": edit("all", lambda own: own.remove(class_name(0))),
        "predict": call(model.predict, batch[0]),
        "predict, one image": call(model.predict, batch[0][:1]),
        "predict, joint": call(model.predict, batch[0], joint=True),
        "predict_proba": call(model.predict_proba, batch[0]),
        "predict_other": call(model.predict_other, batch[0]),
        "decision_function": call(model.decision_function, batch[0]),
        "decision_function, raw": call(model.decision_function, batch[0], raw=True),
        "model.evaluate": call(model.evaluate, *batch),
        "wac.evaluate, 2 folds": call(wac.evaluate, *train, seen, folds=2),
        "expected_accuracy": call(model.expected_accuracy),
        "explain": call(model.explain, class_name(load.shape.seen)),
        "manifest": call(model.manifest),
        "export": call(model.export, folder / "model.onnx"),
        "save": call(model.save, folder / "output.wac"),
        "load": call(wac.load, load.model()),
        "pickle.dumps": call(pickle.dumps, model),
        "pickle.loads": call(pickle.loads, pickled),
        "read_array": call(wac.read_array, folder / "train.npy"),
        "read_texts": call(wac.read_texts, folder / "all.json"),
        "embed": lambda: call(wac.embed, load.photos, load.encoder)(),
    }


def main() -> None:
    prepare_environment()
    parser = argparse.ArgumentParser("bench/run commands", description=__doc__)
    parser.add_argument("filter", nargs="?", default="", help="a regular expression, such as 'add'")
    is_chosen = re.compile(parser.parse_args().filter).search

    for name, shape in SHAPES.items():
        print(f"{name}: {shape}, and {shape.photos} photos")
    print(f"\n| Work | {' | '.join(SHAPES)} |\n{'|---' * (1 + len(SHAPES))}|")
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        loads = list(map(Workload, (Path(small), Path(large)), SHAPES.values()))
        for name in COMMANDS:
            if is_chosen(f"wac {name}"):
                timings = (
                    best_time(lambda given: run_program("wac", *given), BUDGET, fresh)
                    for fresh in (partial(load.command, name) for load in loads)
                )
                cells = (f"{each.seconds:.3g} s, {each.answer[1]:.0f} MiB" for each in timings)
                print(f"| `wac {name}` | {' | '.join(cells)} |", flush=True)
        calls = [python_calls(load) for load in loads]
        for name in calls[0]:
            if is_chosen(f"Python: {name}"):
                cells = (f"{each[name]():.3g} s" for each in calls)
                print(f"| Python: {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
