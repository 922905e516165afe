"""Measures how often the expected accuracy's range holds the true one, and how wide it is.

Usage: expected_accuracy.py DATA [--draws N] [--seed N] [--splits] [--only TEXT], where DATA holds
birds/ and flowers/. A cell is the draws whose range held, then its mean and largest width.
"""

import argparse
import csv
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import wac
from numpy.typing import NDArray

Array = NDArray[Any]

SEEN_COUNTS = 4, 6, 8, 12, 20, 40, 80, 150
PHOTOS_PER_CLASS = 15, 60  # at most; the draws take turns
FEW_WRITTEN = 5


@dataclass(frozen=True)
class Source:
    data_set: str
    features: str
    descriptions: str
    written: int
    method: str = "auto"

    def __str__(self) -> str:
        return f"{self.data_set}, {self.features}, {self.descriptions}, {self.method}"


SOURCES = (
    Source("birds", "features.npy", "wikipedia", 50),
    Source("birds", "siglip.npy", "wikipedia", 50),
    Source("birds", "dinov2.npy", "wikipedia", 50),
    Source("flowers", "features.npy", "descriptions", 20),
    Source("birds", "dinov2.npy", "attributes.csv", 50),
    Source("birds", "dinov2.npy", "wikipedia", 50, "eszsl"),
)


def read_descriptions(path: Path) -> dict[str, Any]:
    if path.is_dir():
        return {file.stem: file.read_text() for file in path.glob("*.txt")}
    _, *rows = csv.reader(path.read_text().splitlines())
    return {row[0]: np.array(row[1:], float) for row in rows}


def whole_families(classes: Array, count: int, random: np.random.Generator) -> Array:
    """At least `count` classes. Those whose names end in the same word stand for a family."""
    last_words = np.array([name.replace(".", "_").split("_")[-1].lower() for name in classes])
    families, sizes = np.unique(last_words, return_counts=True)
    order = random.permutation(np.flatnonzero(sizes > 1))
    chosen = order[: np.searchsorted(sizes[order].cumsum(), count) + 1]
    return np.asarray(classes[np.isin(last_words, families[chosen])])


class Trials:
    def __init__(self, data: Path, source: Source) -> None:
        self.source, self.folder = source, data / source.data_set
        self.features = np.load(self.folder / source.features).astype(np.float32)
        self.labels = np.array((self.folder / "labels.txt").read_text().splitlines())
        self.descriptions = read_descriptions(self.folder / source.descriptions)
        self.classes = np.unique(self.labels)

    def ranges(
        self, written: Array, seen_count: int | None, photos: int, random: np.random.Generator
    ) -> Iterator[tuple[float, float, float]]:
        """The low end, the truth and the high end: among all written classes, then among a few."""
        seen = random.permutation(np.setdiff1d(self.classes, written))[:seen_count]
        rows = np.concatenate(
            [random.permutation(np.flatnonzero(self.labels == name))[:photos] for name in seen]
        )
        model = wac.ZeroShotClassifier(self.source.method, threads=1).fit(
            self.features[rows],
            self.labels[rows],
            {str(name): self.descriptions[name] for name in (*seen, *written)},
        )
        for among in written.tolist(), random.permutation(written)[:FEW_WRITTEN].tolist():
            is_tested = np.isin(self.labels, among)
            labels = self.labels[is_tested]
            is_right = model.predict(self.features[is_tested], among) == labels
            truth = float(np.mean([is_right[labels == name].mean() for name in among]))
            # "Cannot tell" counts as a miss.
            low, high = model.expected_accuracy(among) or (np.nan, np.nan)
            yield low, truth, high

    def draw(self, seen_count: int | None, by_family: bool, seed: int) -> Array:
        random = np.random.default_rng([seed, seen_count or 0, by_family])
        written = (
            whole_families(self.classes, self.source.written, random)
            if by_family
            else random.permutation(self.classes)[: self.source.written]
        )
        photos = PHOTOS_PER_CLASS[seed % len(PHOTOS_PER_CLASS)]
        return np.array(list(self.ranges(written, seen_count, photos, random)))


def summary(ranges: Array) -> str:
    low, truth, high = 100 * ranges.T
    low, high = np.floor(low), np.ceil(high)  # as printed
    held, widths = np.sum((low <= truth) & (truth <= high)), high - low
    return f"{held:3}/{len(ranges)} {widths.mean():4.1f} {widths.max():4.1f}"


def report_draws(trials: Trials, seeds: range) -> None:
    print(f"{'seen':18} {'truth':>5}  {'all written':16}  {FEW_WRITTEN} written")
    most_seen = len(trials.classes) - trials.source.written
    scattered = [(count, False) for count in SEEN_COUNTS if count <= most_seen]
    for count, by_family in (*scattered, (40, True), (None, True)):
        every, few = np.stack([trials.draw(count, by_family, seed) for seed in seeds], 1)
        title = f"{count or 'rest'}{', new families' * by_family}"
        print(f"{title:18} {every[:, 1].mean():5.1%}  {summary(every)}  {summary(few)}")


def report_splits(trials: Trials, seeds: range) -> None:
    for split in sorted((trials.folder / "splits").glob("*.txt")):
        written, random = np.array(split.read_text().split()), np.random.default_rng(seeds[0])
        low, truth, high = next(trials.ranges(written, None, len(trials.labels), random))
        print(f"{split.stem:18} {truth:5.1%}  expected {low:.1%} to {high:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--draws", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1000, help="of the first draw")
    parser.add_argument("--splits", action="store_true", help="measure the fixed splits instead")
    parser.add_argument("--only", default="", help="the sources whose title has this text")
    arguments = parser.parse_args()
    seeds = range(arguments.seed, arguments.seed + arguments.draws)
    warnings.simplefilter("ignore")

    for source in SOURCES:
        if arguments.only in str(source):
            print(source, flush=True)
            report = report_splits if arguments.splits else report_draws
            report(Trials(arguments.data, source), seeds)


if __name__ == "__main__":
    main()
