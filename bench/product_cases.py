"""The two sides of each case that times a whole command or call."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import scipy.linalg
from data import Array, Problem, World
from measure import Timing, best_time, run_program, time_command, time_native


def tuned_eszsl(problem: Problem) -> Timing:
    classes = f"--class-features={problem.folder}/classes.csv"
    options = "--method=eszsl", f"--output={problem.folder}/tuned.wac"
    timing = time_command("train", *problem.options(), classes, *options)
    return Timing(timing.seconds, None, timing.peak_mib)


def numpy_tuned_eszsl(problem: Problem) -> Timing:
    """The same grid on four class folds, with one solve for each fold and image ridge.

    It reads no file, does not calibrate and saves nothing.
    """
    grid = dict(time_command("methods", budget=1e-9).answer["methods"]["eszsl"]["tunes"])
    features, labels = problem["features"], problem["labels"]
    path = problem.folder / "classes.csv"
    table = np.genfromtxt(path, delimiter=",")[:, 1:].astype(np.float32)
    described = table[~np.isnan(table).any(1)][: labels.max() + 1]
    described /= np.linalg.norm(described, axis=1, keepdims=True)

    def solve(x: Array, y: Array, ridges: list[float]) -> list[Array]:
        second, sums = x.T @ x, x.T @ (y[:, None] == np.unique(y)).astype(x.dtype)
        eye = np.eye(len(second), dtype=x.dtype)
        return [scipy.linalg.solve(second + r * eye, sums, assume_a="pos") for r in ridges]

    def tune() -> None:
        x = features / np.linalg.norm(features, axis=1, keepdims=True)
        gram, folds = described @ described.T, np.arange(len(described)) % 4
        right = np.zeros((len(grid["image_ridge"]), len(grid["regression_ridge"])))
        for fold in range(4):
            held, kept = labels % 4 == fold, folds != fold
            eye = np.eye(kept.sum(), dtype=x.dtype)
            mixtures = [
                np.linalg.solve(gram[kept][:, kept] + r * eye, gram[kept][:, ~kept])
                for r in grid["regression_ridge"]
            ]
            for i, weights in enumerate(solve(x[~held], labels[~held], grid["image_ridge"])):
                scores = x[held] @ weights
                for j, mixture in enumerate(mixtures):
                    right[i, j] += np.sum(4 * (scores @ mixture).argmax(1) + fold == labels[held])
        solve(x, labels, [grid["image_ridge"][right.max(1).argmax()]])

    return best_time(tune)


def write_articles(folder: Path, count: int) -> Path:
    path = folder / "articles.txt"
    path.write_text("\n".join(World(2, 2).articles(count)))
    return path


def tfidf(articles: Path) -> Timing:
    return time_native("tfidf", articles)


def sklearn_tfidf(articles: Path) -> Timing:
    """It does not stem, which would make it several times slower."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    texts = articles.read_text().splitlines()
    vectorizer = TfidfVectorizer(sublinear_tf=True, stop_words="english")
    return best_time(lambda: vectorizer.fit_transform(texts).nnz)


@dataclass(frozen=True)
class Scoring:
    """A model of the problem's classes, and its own images repeated up to `images`."""

    problem: Problem
    method: str
    images: int

    @property
    def model(self) -> Path:
        return self.problem.folder / f"{self.method}.wac"

    @property
    def features(self) -> Path:
        return self.problem.folder / f"scored_{self.images}.npy"

    def prepare(self) -> "Scoring":
        rows = self.problem["features"]
        np.save(self.features, rows[np.arange(self.images) % len(rows)])
        if not self.model.exists():
            classes = f"--class-features={self.problem.folder}/classes.csv"
            options = f"--method={self.method}", "--no-tune", "-o", self.model
            run_program("wac", "train", *self.problem.options(), classes, *options)
        return self

    def command(self) -> Timing:
        timing = time_command("classify", self.model, "--features", self.features)
        return Timing(timing.seconds, None, timing.peak_mib)

    def python(self) -> Timing:
        import wac

        model, features = wac.load(self.model), np.load(self.features)
        return best_time(lambda: model.decision_function(features)[:200].argmax(1), budget=8)

    def cpp(self) -> Timing:
        timing = time_native("score", self.model, self.features)
        timing.answer = np.array(timing.answer)
        return timing

    def bare_products(self) -> Timing:
        """No normalizing, exponentials or checks, so there is no answer to compare."""
        features, factors = np.load(self.features), self._factors()
        tile = 8192
        outputs = [np.empty((tile, len(factor)), np.float32) for factor in factors]

        def multiply() -> None:
            for first in range(0, len(features), tile):
                rows = features[first : first + tile]
                for factor, out in zip(factors, outputs, strict=True):
                    rows = np.matmul(rows, factor.T, out=out[: len(rows)])

        return best_time(multiply, budget=8)

    def flops(self) -> float:
        return 2.0 * self.images * sum(factor.size for factor in self._factors())

    def _factors(self) -> list[Array]:
        with np.load(self.model) as model:
            basis = [model["basis_0"]] if "basis_0" in model else []
            return [*basis, model["classifiers"][:, :-1].copy()]
