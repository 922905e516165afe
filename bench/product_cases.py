"""The two sides of each case that times a whole command or call."""

from dataclasses import dataclass
from pathlib import Path

import auto_peer
import numpy as np
import scipy.linalg
from data import Array, Problem, World, unit_rows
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
    described = unit_rows(problem["described"].astype(np.float32))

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


class Auto:
    """Every fourth class of the problem is unseen, and its images are the batch.

    The answers are the batch's classes. For `--joint` neither side tunes, so both have one setting.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        classes = np.arange(len(problem["described"]))
        self.order = np.argsort(classes % 4 == 3, kind="stable")  # the seen ones first
        self.seen = np.count_nonzero(classes % 4 != 3)

    def fit(self) -> Timing:
        import wac

        features, labels, described, batch = self._arrays()
        descriptions = dict(enumerate(described))
        timing = best_time(lambda: wac.ZeroShotClassifier().fit(features, labels, descriptions))
        return Timing(timing.seconds, timing.answer.predict(batch, "unseen").astype(str))

    def numpy_fit(self) -> Timing:
        features, labels, described, batch = self._arrays()
        usual, grid = self._prepare_peer()
        timing = best_time(lambda: auto_peer.Model(features, labels, described, usual, grid))
        return Timing(timing.seconds, (self.seen + timing.answer.predict_unseen(batch)).astype(str))

    def joint(self) -> Timing:
        import wac

        features, labels, described, batch = self._arrays()
        path = self.problem.folder / "joint.wac"
        wac.ZeroShotClassifier(tune=False).fit(features, labels, dict(enumerate(described))).save(
            path
        )
        timing = best_time(
            lambda model: model.predict(batch, "unseen", joint=True), fresh=lambda: wac.load(path)
        )
        return Timing(timing.seconds, timing.answer.astype(str))

    def numpy_joint(self) -> Timing:
        features, labels, described, batch = self._arrays()
        model = auto_peer.Model(features, labels, described, self._prepare_peer()[0], None)
        timing = best_time(lambda: model.predict_unseen_jointly(batch))
        return Timing(timing.seconds, (self.seen + timing.answer).astype(str))

    def _arrays(self) -> list[Array]:
        features, labels = self.problem["features"], np.argsort(self.order)[self.problem["labels"]]
        is_seen, described = labels < self.seen, self.problem["described"][self.order]
        return [features[is_seen], labels[is_seen], described, features[~is_seen]]

    @staticmethod
    def _prepare_peer() -> tuple[auto_peer.Settings, dict[str, list[float]]]:
        """Returns our usual settings and our grid."""
        auto_peer.limit_numpy_threads()
        listed = time_command("methods", budget=1e-9).answer
        own = listed["methods"]["auto"]
        usual = {key: each["usual"] for key, each in listed["settings"].items()} | own["usual"]
        grid = dict(own["tunes"])
        return {key: float(usual[key]) for key in [*grid, "photo_noise"]}, grid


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
