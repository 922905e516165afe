"""Made-up images and classes with the spectrum of real CNN features."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_LATENT = 192
_ATTRIBUTES = 96


class World:
    """Classes in families, whose attributes explain part of their look.

    Images vary in a latent space with power-law variances, and reach their features through a
    ReLU. Like real features, they are non-negative and share one large mean direction.
    """

    def __init__(self, classes: int, features: int, seed: int = 0) -> None:
        self.random = random = np.random.default_rng(seed)
        families = random.standard_normal((max(classes // 5, 2), _ATTRIBUTES))
        own = random.standard_normal((classes, _ATTRIBUTES))
        self.attributes = 0.7 * families[random.integers(len(families), size=classes)] + 0.7 * own
        explained = self.attributes @ random.standard_normal((_ATTRIBUTES, _LATENT))
        unexplained = random.standard_normal((classes, _LATENT))
        self.means = (0.5 * explained / _ATTRIBUTES**0.5 + 0.35 * unexplained).astype(np.float32)
        spectrum = np.arange(1, _LATENT + 1) ** -0.5
        lift = random.standard_normal((_LATENT, features)) * spectrum[:, None]
        self.lift = (lift / np.linalg.norm(spectrum)).astype(np.float32)

    def images(self, labels: Array) -> Array:
        latent = self.means[labels] + self.random.standard_normal(
            (len(labels), _LATENT), np.float32
        )
        features = latent @ self.lift
        features += 0.4 * self.random.standard_normal(features.shape, np.float32) + 0.3
        return np.asarray(np.maximum(features, 0, out=features))

    def save_images(self, path: Path, labels: Array) -> None:
        """A part at a time, so that they need not fit in memory."""
        features = self.lift.shape[1]
        array = np.lib.format.open_memmap(path, "w+", np.float32, (len(labels), features))
        rows = min(20_000, 2**25 // features)
        for first in range(0, len(labels), rows):
            array[first : first + rows] = self.images(labels[first : first + rows])
        array.flush()

    def descriptions(self, words: int) -> list[str]:
        """A text per class. Half of its words name its attributes, the stronger ones more often."""
        terms = self._terms(2 * _ATTRIBUTES)
        odds = np.hstack([self.attributes, -self.attributes]).clip(0) ** 2
        counts = self.random.multinomial(words // 2, odds / odds.sum(1, keepdims=True))
        return [
            " ".join([*self.random.permutation(terms.repeat(own)), filler])
            for own, filler in zip(counts, self.articles(len(counts), words // 2), strict=True)
        ]

    def articles(self, count: int, words: int = 800) -> list[str]:
        """Zipf-distributed made-up words, which tf-idf treats like prose."""
        terms = self._terms(60_000)
        odds = 1 / np.arange(3, len(terms) + 3)
        drawn = self.random.choice(len(terms), (count, words), p=odds / odds.sum())
        return [" ".join(terms[row]) + "." for row in drawn]

    def _terms(self, count: int) -> Array:
        letters = self.random.integers(97, 123, (count, 10), np.uint8)
        lengths = self.random.integers(3, 11, count)
        words = [row[:n].tobytes().decode() for row, n in zip(letters, lengths, strict=True)]
        return np.array(words, object)


def class_name(number: int) -> str:
    return f"c{number:05}"


def write_labels(path: Path, labels: Array) -> None:
    path.write_text("".join(f"{class_name(label)}\n" for label in labels))


def write_class_features(path: Path, rows: Array) -> None:
    lines = (",".join([class_name(c), *map("{:.6g}".format, row)]) for c, row in enumerate(rows))
    path.write_text("\n".join(lines) + "\n")


def unit_rows(rows: Array) -> Array:
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))


@dataclass(frozen=True)
class Problem:
    """A training set in a folder, where every side's own process finds it."""

    folder: Path

    @staticmethod
    def save(folder: Path, features: Array, labels: Array, class_gram: Array | None) -> "Problem":
        """With no class Gram matrix, noisy class means stand in for descriptions."""
        features = unit_rows(features.astype(np.float32))
        means = np.array([features[labels == c].mean(0) for c in range(labels.max() + 1)], float)
        noise = np.random.default_rng(0).standard_normal(means.shape)
        described = unit_rows(means - means.mean(0)) + 1.5 * unit_rows(noise)
        if class_gram is None:
            # The rbf kernel of long texts: one large eigenvalue, and the rest alike.
            class_gram = np.exp(unit_rows(described) @ unit_rows(described).T - 1)
        folder.mkdir(parents=True)
        np.save(folder / "features.npy", features)
        np.save(folder / "labels.npy", labels)
        np.save(folder / "label_column.npy", labels[:, None])
        np.save(folder / "class_gram.npy", class_gram)
        np.save(folder / "described.npy", described)
        write_labels(folder / "labels.txt", labels)
        write_class_features(folder / "classes.csv", described)
        return Problem(folder)

    @staticmethod
    def generate(folder: Path, images: int, features: int, classes: int) -> "Problem":
        labels = np.arange(images) * classes // images
        return Problem.save(folder, World(classes, features).images(labels), labels, None)

    def __getitem__(self, name: str) -> Array:
        return np.asarray(np.load(self.folder / f"{name}.npy"))

    def kernel(self, gamma: float = 1) -> Array:
        """exp(-gamma |x - x'|^2), in place so as not to inflate the peak memory."""
        features = self["features"]
        gram = features @ features.T
        gram -= 1
        gram *= 2 * gamma
        return np.asarray(np.exp(np.minimum(gram, 0, out=gram), out=gram))

    def same_class(self) -> Array:
        labels = self["labels"]
        return np.asarray(labels == np.arange(labels.max() + 1)[:, None])

    def options(self) -> list[str]:
        """The images, for the command line."""
        return [f"--features={self.folder}/features.npy", f"--labels={self.folder}/labels.txt"]
