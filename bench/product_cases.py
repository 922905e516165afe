"""The two sides of each case that times a whole command or call."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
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

    def fit(x: Array, y: Array, image_ridges: list[float], ridges: list[float]) -> list[Array]:
        second, pairs = x.T @ x, x.T @ described[y]
        own = described[np.unique(y)]
        eye, class_eye = np.eye(len(second), dtype=x.dtype), np.eye(own.shape[1], dtype=x.dtype)
        halves = [np.linalg.solve(second + ridge * eye, pairs) for ridge in image_ridges]
        return [v @ np.linalg.inv(own.T @ own + r * class_eye) for v in halves for r in ridges]

    def tune() -> None:
        x = features / np.linalg.norm(features, axis=1, keepdims=True)
        ridges = grid["image_ridge"], grid["regression_ridge"]
        right = np.zeros((len(ridges[0]), len(ridges[1])))
        for fold in range(4):
            held = labels % 4 == fold
            for i, v in enumerate(fit(x[~held], labels[~held], *ridges)):
                best = (x[held] @ (v @ described[fold::4].T)).argmax(1)
                right.flat[i] += np.sum(4 * best + fold == labels[held])
        first, second = np.unravel_index(right.argmax(), right.shape)
        fit(x, labels, [ridges[0][first]], [ridges[1][second]])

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
