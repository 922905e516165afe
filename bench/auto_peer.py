"""`auto`'s tuned fit and `--joint`, as the same algebra in NumPy and SciPy.

It has the moments, the held-out exemplars, the tuning, the surveys, the calibration, the novelty
prototypes and the final fit; and for `--joint` the probabilities, the whitening and the rounds. Its
raw scores equal ours to rounding, but its folds and exemplars are other random draws, and it keeps
near-copies, so the answers differ a little.

It leaves out what we also do in that time: checking the input, looking for near-copies, taking
fingerprints, flagging unfamiliar descriptions and fitting the expected accuracy. It takes only
class features, numbers for labels, and at least eight seen classes of two images or more.

NumPy and SciPy each bring an OpenBLAS, whose threads would fight for the cores. So large work
goes through SciPy's, and `limit_numpy_threads` leaves NumPy's one thread for the small products.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import scipy.linalg
import scipy.sparse
from data import Array
from scipy.linalg import blas
from threadpoolctl import ThreadpoolController

Settings = dict[str, float]
Scale = tuple[float, float]  # the mean and the spread of scores
F32 = np.float32


def limit_numpy_threads() -> None:
    pools = ThreadpoolController()
    own = [pool["filepath"] for pool in pools.info() if "numpy" in pool["filepath"]]
    pools.select(filepath=own).limit(limits=1)


def products(a: Array, b: Array) -> Any:
    """a @ b.T. BLAS's columns are our rows, so nothing is copied."""
    return blas.sgemm(1, b.T, a.T, trans_a=True).T


def unit(rows: Array) -> Any:
    return rows * np.einsum("ij,ij->i", rows, rows)[:, None] ** -0.5


def exponentials(logits: Array) -> tuple[Any, Any]:
    """exp(logits - top) and top. The floor keeps out subnormal numbers, which are slow."""
    top = logits.max(0)
    shifted = logits - top
    return np.exp(np.maximum(shifted, -60, out=shifted), out=shifted), top


# Scores have a row per class and a column per image, which is the faster way for NumPy to reduce.
def log_sum_exp(logits: Array) -> Any:
    values, top = exponentials(logits)
    return top + np.log(values.sum(0))


def softmax(logits: Array, totals: Array | float = 1) -> Any:
    values = exponentials(logits)[0]
    values *= totals / values.sum(0)
    return values


def class_sums(rows: Array, labels: Array, classes: int) -> Any:
    members = np.ones(len(rows), F32), labels, np.arange(len(rows) + 1)
    return scipy.sparse.csc_array(members, (classes, len(rows))) @ rows


class Moments:
    def __init__(self, second: Array, sums: Array, counts: Array) -> None:
        """Only the lower triangles of `second` and of the covariance are filled."""
        self.counts, self.means = counts, (sums / counts[:, None]).astype(F32)
        roots, share = self.means * np.sqrt(counts, dtype=F32)[:, None], 1 / counts.sum()
        self.covariance = blas.ssyrk(-share, roots.T, share, second, lower=True)

    def factor(self, shrinkage: float) -> Any:
        shrunk = self.covariance.copy("F")
        shrunk[np.diag_indices_from(shrunk)] += shrinkage * shrunk.diagonal().mean()
        return scipy.linalg.cholesky(shrunk, lower=True, overwrite_a=True, check_finite=False)


def whiten(factor: Array, rows: Array) -> Any:
    return blas.strsm(1, factor, rows.T, lower=True).T


class ClassMeans:
    def __init__(self, factor: Array, means: Array, shots: Array) -> None:
        self.centre = means.mean(0)
        whitened = whiten(factor, means - self.centre)
        self.gram = products(whitened, whitened)
        radius = np.average(np.sqrt(self.gram.diagonal()), weights=shots)
        self.scorers = blas.strsm(1 / radius, factor, whitened.T, lower=True, trans_a=True).T

    def scores(self, images: Array) -> Any:
        return products(self.scorers, images) - (self.scorers @ self.centre)[:, None]


def squared_distances(attributes: Array, seen: int) -> Any:
    """From every class to the seen ones, after standardizing."""
    centred = attributes - attributes[:seen].mean(0)
    rows = unit(centred / np.sqrt(np.linalg.norm(centred[:seen], axis=0).clip(1e-30)))
    return (2 - 2 * blas.dgemm(1, rows[:seen].T, rows.T, trans_a=True).T).clip(0)


def class_kernel(distances: Array, seen: Array) -> Any:
    """The centred rbf kernel from every class to the `seen` ones."""
    values = distances[:, seen]
    values = np.exp(values / -values[seen].mean())
    values -= values[seen].mean(0)
    values -= values.mean(1, keepdims=True)
    return values / values[seen].diagonal().mean()


def regress(gram: Array, ridges: Array, rows: Array) -> Any:
    factor = scipy.linalg.cho_factor(gram + np.diag(ridges), check_finite=False)
    return scipy.linalg.cho_solve(factor, rows.T, check_finite=False).T.astype(F32)


def directions(mixtures: Array, gram: Array, seen: int = 0) -> tuple[Any, Any]:
    """Mixtures of unit length, and their nearness to the seen classes, which come first."""
    inner = products(gram, mixtures)
    scales = np.einsum("ij,ji->i", mixtures, inner) ** -0.5
    cosines = inner * scales * gram.diagonal()[:, None] ** -0.5
    np.fill_diagonal(cosines[:, :seen], -1)
    return mixtures * scales[:, None], (log_sum_exp(10 * cosines) - np.log(F32(len(gram)))) / 10


def posterior(
    kernel: Array, seen: Array, written: Array, shots: Array, gram: Array, settings: Settings
) -> tuple[Any, Any]:
    """The mixtures and the biases of the seen classes, and then of the written ones."""
    noise = settings["photo_noise"] / shots
    ridges = noise + settings["regression_ridge"]
    mixtures = regress(kernel[seen], ridges, np.vstack([-np.diag(noise), kernel[written]]))
    mixtures[np.diag_indices(len(seen))] += 1
    mixtures, nearness = directions(mixtures, gram, len(seen))
    nearness[: len(seen)] *= np.sqrt(noise / (1 + ridges))
    return mixtures, -settings["hubness"] * nearness[:, None]


def least_log_loss(scores: Array, truth: Array) -> float:
    """Under the best factor on the scores, which Newton's method finds to 0.1%."""
    scores = scores - scores.max(0)
    own, factor = float(scores[truth, np.arange(len(truth))].mean()), 3.0
    for _ in range(12):
        odds = np.exp(np.maximum(factor * scores, -60))
        totals, weighted = odds.sum(0), odds * scores
        loss, mean = float(np.log(totals).mean()) - factor * own, weighted.sum(0) / totals
        variance = np.einsum("ij,ij->j", weighted, scores) / totals - mean**2
        last, factor = (
            factor,
            min(max(factor - float((mean.mean() - own) / variance.mean()), 0.1), 100),
        )
        if abs(factor - last) < 1e-3 * factor:
            break
    return loss


class Rehearsal:
    """One whitening per shrinkage, fitted without the held-out images, serves all folds."""

    def __init__(self, kept: Moments, images: Array, labels: Array, distances: Array) -> None:
        self.kept, self.images, self.labels, self.distances = kept, images, labels, distances
        self.random = np.random.default_rng(0)
        self.factor = cache(kept.factor)

    def tune(self, usual: Settings, grid: dict[str, list[float]]) -> Settings:
        shots, classes = self.kept.counts, len(self.kept.counts)
        folds = []
        for _ in range(min(-(-450 // classes), 3)):
            places = self.random.permutation(classes) % 4
            for fold in range(4):
                seen, written = np.flatnonzero(places != fold), np.flatnonzero(places == fold)
                rows = np.flatnonzero(places[self.labels] == fold)
                folds.append((seen, written, rows, class_kernel(self.distances, seen)))
        truth = np.concatenate([w.searchsorted(self.labels[rows]) for _, w, rows, _ in folds])

        @cache
        def space(shrinkage: float) -> list[tuple[Array, Array]]:
            means = ClassMeans(self.factor(shrinkage), self.kept.means, shots)
            scores = means.scores(self.images)
            return [(means.gram[s][:, s], scores[s][:, rows]) for s, _, rows, _ in folds]

        @cache
        def mixtures(ridge: float) -> list[Array]:
            ridges = ridge + usual["photo_noise"] / shots
            return [regress(kernel[s], ridges[s], kernel[w]) for s, w, _, kernel in folds]

        @cache
        def scored(shrinkage: float, ridge: float) -> tuple[Array, Array]:
            """The folds side by side; one with fewer classes has a last row that never wins."""
            scores = np.full((-(-classes // 4), len(truth)), -1e3, F32)
            hubs, first = np.zeros_like(scores), 0
            for (gram, of_seen), own in zip(space(shrinkage), mixtures(ridge), strict=True):
                own, nearness = directions(own, gram)
                block = np.s_[: len(own), first : (first := first + of_seen.shape[1])]
                scores[block], hubs[block] = own @ of_seen, nearness[:, None]
            return scores, hubs

        @cache
        def loss(shrinkage: float, regression_ridge: float, hubness: float) -> float:
            scores, hubs = scored(shrinkage, regression_ridge)
            return least_log_loss(scores - hubness * hubs, truth)

        chosen = {key: usual[key] for key in ("shrinkage", "regression_ridge", "hubness")}
        for key in chosen:
            losses = [loss(**chosen | {key: v}) - 0.02 * (v == usual[key]) for v in grid[key]]
            chosen[key] = grid[key][np.argmin(losses)]
        return usual | chosen

    def surveys(self, spare: Array, settings: Settings) -> list["Survey"]:
        """In turn, a quarter of the classes get no shot, an eighth one, and an eighth three."""
        available, classes = self.kept.counts, len(self.kept.counts)
        most = np.repeat([0, 1, 3], [classes // 4, classes // 8, classes // 8])
        order, count = self.random.permutation(classes), max(2**19 // classes, 512)
        surveys = []
        for turn in range(4):
            shots, means = available.copy(), self.kept.means.copy()
            cut = np.roll(order, -turn * (classes // 4))[: len(most)]
            shots[cut] = np.minimum(shots[cut], most)
            for few in 1, 3:
                thinned = (shots == few) & (shots < available)
                means[thinned] = spare[thinned, :few].mean(1)
            seen, written = np.flatnonzero(shots), np.flatnonzero(shots == 0)
            own = ClassMeans(self.factor(settings["shrinkage"]), means[seen], shots[seen])
            kernel = class_kernel(self.distances, seen)
            mixtures, biases = posterior(kernel, seen, written, shots[seen], own.gram, settings)
            scores = products(mixtures, own.scores(self.images[:count]).T) + biases
            place = np.argsort(np.concatenate([seen, written]))
            surveys.append(Survey(scores, place[self.labels[:count]], shots[seen]))
        return surveys


@dataclass
class Survey:
    scores: Array  # the photographed classes come first
    labels: Array
    shots: Array  # of the photographed classes


def standardized(scores: Array, seen: int, scales: list[Scale]) -> tuple[Any, Any]:
    """z, with a last row for the unlisted classes, and each image's traits: 1, u and v."""
    z = np.zeros((len(scores) + 1, scores.shape[1]), F32)
    for rows, (mean, spread) in zip(np.s_[:seen, seen : len(scores)], scales, strict=True):
        z[rows] = (scores[rows] - mean) / spread
    u, v = (log_sum_exp(factor * z[:seen]) - np.log(F32(seen)) for factor in (1, 3))
    return z, np.stack([np.ones_like(u), u, v])


def design(shots: Array, written: int) -> Array:
    """What each of the ten weights adds, in each row of z, to the factors on z, 1, u and v."""
    terms, seen = np.zeros((4, len(shots) + written + 1, 10), F32), len(shots)
    terms[[0, 1], :seen, [0, 2]] = 1
    terms[[0, 1], :seen, [1, 3]] = 1 / shots
    terms[[0, 1, 2, 3], seen:-1, [4, 5, 6, 7]] = 1
    terms[[2, 3], -1, [8, 9]] = 1
    return terms


def evidence(z: Array, traits: Array, terms: Array, weights: Array) -> Any:
    factors = terms @ weights.astype(F32)
    logits = factors[1:].T @ traits
    logits += factors[0][:, None] * z
    return logits


class Regression:
    """A survey as a softmax regression, in which half of the written classes pass for unlisted."""

    def __init__(self, survey: Survey, z: Array, traits: Array, half: int) -> None:
        seen, counts = len(survey.shots), np.bincount(survey.labels, minlength=len(z) - 1)
        photographed = np.flatnonzero(counts[:seen])
        written = seen + half + 2 * np.flatnonzero(counts[seen + half :: 2])
        listed = np.concatenate([photographed, written])
        place = np.full(len(counts), len(listed))
        place[listed] = np.arange(len(listed))
        self.z, self.traits, self.truth = z[np.append(listed, -1)], traits, place[survey.labels]
        self.terms = design(survey.shots[photographed], len(written))
        self.log_unlisted = np.log(F32(np.count_nonzero(counts) - len(listed) + 1e-30))
        self.weights = counts[survey.labels].astype(F32) ** -0.5
        self.pairs = (self.weights * traits[:, None] * traits).reshape(9, -1)
        own = np.vstack([self.z[self.truth, np.arange(len(self.truth))], traits]) * self.weights
        self.observed = np.einsum("ai,aik->k", own, self.terms[:, self.truth])

    def at(self, weights: Array) -> tuple[float, Array, Array]:
        """The loss, its gradient, and its Hessian, which is the covariance of the terms."""
        logits = evidence(self.z, self.traits, self.terms, weights)
        logits[-1] += self.log_unlisted
        p, top = exponentials(logits)
        totals = p.sum(0)
        own = logits[self.truth, np.arange(len(top))]
        loss = np.dot(self.weights, top + np.log(totals) - own.astype(float))
        p *= 1 / totals
        pz = p * self.z
        of_traits = (self.terms[1:].transpose(0, 2, 1).reshape(30, -1) @ p).reshape(3, 10, -1)
        expected = self.terms[0].T @ pz + np.einsum("ti,tki->ki", self.traits, of_traits)
        moments = np.empty((len(p), 4, 4))
        moments[:, 0, 0] = (pz * self.z) @ self.weights
        moments[:, 0, 1:] = moments[:, 1:, 0] = pz @ self.pairs[:3].T
        moments[:, 1:, 1:] = (p @ self.pairs.T).reshape(-1, 3, 3)
        terms = self.terms.transpose(1, 0, 2)
        second = terms.reshape(-1, 10).T @ (moments @ terms).reshape(-1, 10)
        weighted = expected * self.weights
        return loss, weighted.sum(1) - self.observed, second - weighted @ expected.T


def calibrate(surveys: list[Survey], scales: list[Scale]) -> Array:
    """Newton's method, halving a step that does not descend."""
    regressions = []
    for survey in surveys:
        z, traits = standardized(survey.scores, len(survey.shots), scales)
        regressions += [Regression(survey, z, traits, half) for half in (0, 1)]
    weights = modest = np.array([2.5, 0, -2, 0, 1, -0.5, 0, 0, 0, 0])
    pull = 2.5 / len(surveys[0].scores)

    def loss_and_step(weights: Array) -> tuple[float, Array]:
        parts = zip(*(each.at(weights) for each in regressions), strict=True)
        loss, gradient, hessian = (np.mean(part, 0) for part in parts)
        gap = weights - modest
        step = np.linalg.solve(hessian + pull * np.eye(10), gradient + pull * gap)
        return loss + pull / 2 * gap @ gap, step

    loss, step = loss_and_step(weights)
    for _ in range(50):
        if np.linalg.norm(step) <= 1e-3:
            break
        there = loss_and_step(weights - step)
        weights, (loss, step) = (
            (weights - step, there) if there[0] < loss else (weights, (loss, step / 2))
        )
    weights[[0, 4]] = weights[[0, 4]].clip(0.05)
    weights[1] = max(weights[1], 0.05 - weights[0])
    return weights


def novelty_prototypes(looks: Array, images: Array, labels: Array) -> tuple[Array, Scale]:
    """Classes far from each other, and the scale of an image's best cosine to another class's."""
    taken, nearest = [np.argmax(looks @ looks.mean(0))], np.full(len(looks), -2, F32)
    while len(taken) < min(len(looks), 32):
        nearest = np.maximum(nearest, looks @ looks[taken[-1]])
        taken.append(nearest.argmin())
    best = np.where(labels == np.c_[taken], -1, products(looks[taken], images)).max(0)
    return looks[taken], (best.mean(), max(best.std(), 0.02))


class Model:
    def __init__(
        self,
        features: Array,
        labels: Array,
        attributes: Array,
        usual: Settings,
        grid: dict[str, list[float]] | None,
    ) -> None:
        """The labels are the first rows of `attributes`. With no grid, it does not tune."""
        counts = self.shots = np.bincount(labels)
        seen, images = len(counts), unit(features)
        classes = np.arange(seen)
        order = np.lexsort((np.random.default_rng(0).random(len(labels)), labels))
        starts = np.cumsum(counts) - counts
        held_counts = np.minimum((counts + classes % 4) // 4, max(2, 900 // seen))
        turns, held_labels = np.nonzero(np.c_[: held_counts.max()] < held_counts)
        held = images[order[starts[held_labels] + turns]]
        spare_turns = np.minimum(held_counts[:, None] + np.arange(3), counts[:, None] - 1)
        spare = images[order[starts[:, None] + spare_turns]]

        second, sums = blas.ssyrk(1, images.T, lower=True), class_sums(images, labels, seen)
        self.moments = Moments(second, sums, counts)
        second = blas.ssyrk(-1, held.T, 1, second, lower=True, overwrite_c=True)
        kept = Moments(second, sums - class_sums(held, held_labels, seen), counts - held_counts)
        distances = squared_distances(attributes, seen)
        rehearsal = Rehearsal(kept, held, held_labels, distances[:seen])
        self.settings = settings = rehearsal.tune(usual, grid) if grid else usual

        means = ClassMeans(self.moments.factor(settings["shrinkage"]), self.moments.means, counts)
        # Some seen classes are also written as if new, to measure the scale of such scores.
        written = np.r_[seen : len(attributes), classes[:: -(-seen // 48)]]
        kernel = class_kernel(distances, classes)
        mixtures, biases = posterior(kernel, classes, written, counts, means.gram, settings)
        rows = blas.sgemm(1, means.scorers.T, mixtures.T).T
        biases -= (rows @ means.centre)[:, None]
        own = spare.transpose(1, 0, 2).reshape(3 * seen, -1)[: max(2**19 // seen, 512)]
        scores = products(rows, own) + biases
        self.scales = [(s.mean(), s.std()) for s in (scores[:seen], scores[len(attributes) :])]
        self.weights = calibrate(rehearsal.surveys(spare, settings), self.scales)

        prototypes, self.familiarity = novelty_prototypes(unit(sums), held[:512], held_labels[:512])
        self.rows = np.vstack([rows[: len(attributes)], prototypes])
        self.biases, self.centre = biases[: len(attributes)], means.centre

    def predict_unseen(self, features: Array) -> Any:
        """Counts from the first unseen class, as does `predict_unseen_jointly`."""
        unseen = np.s_[len(self.shots) : len(self.biases)]
        return (products(self.rows[unseen], unit(features)) + self.biases[unseen]).argmax(0)

    def predict_unseen_jointly(self, features: Array) -> Any:
        images, seen, classes = unit(features), len(self.shots), len(self.biases)
        scores = products(self.rows, images)
        z, traits = standardized(scores[:classes] + self.biases, seen, self.scales)
        logits = evidence(z, traits, design(self.shots, classes - seen), self.weights)
        novelty = (self.familiarity[0] - scores[classes:].max(0)) / self.familiarity[1]
        total = log_sum_exp(logits[seen:-1])
        excluded = log_sum_exp(logits[:seen]) - np.log(F32(seen))
        unlisted = logits[-1] + np.log(F32(seen / (seen + 6)))
        origins = np.stack([total - np.log(F32(classes - seen)), excluded, unlisted])
        unrelated = log_sum_exp(origins) - np.log(F32(3)) + 6 * (novelty - 1.3)
        related = 1 - unrelated_probability(np.vstack([origins, unrelated]))

        factor = self.moments.factor(self.settings["shrinkage"])
        anchors = blas.strmm(1, factor, self.rows[seen:classes].T, lower=True, trans_a=True).T
        images -= self.centre
        whitened = blas.strsm(1, factor, images.T, lower=True, overwrite_b=True).T
        return refine(unit(whitened), 3 * unit(anchors), related, logits[seen:-1] - total).argmax(0)


def unrelated_probability(origins: Array) -> Any:
    """The last origin's probability: text-only, excluded, unlisted and unrelated, in the batch."""
    likelihoods = exponentials(origins)[0]
    estimating = likelihoods * np.array([[0.75], [1], [1], [1]], F32)
    shares = usual = np.array([0.87, 0.05, 0.05, 0.03], F32)
    for _ in range(50):
        images = shares * (estimating @ (1 / (shares @ estimating)))
        shares = (images + 10 * usual) / (origins.shape[1] + 10)
        shares[2] += 0.15 * (usual[2] * (1 - shares[3]) - shares[2])
        shares /= shares.sum()
    return shares[3] * likelihoods[3] / (shares @ likelihoods)


def refine(images: Array, anchors: Array, shares: Array, written: Array) -> Any:
    """Soft k-means on the sphere. It takes and gives log-probabilities."""
    count = max(float(shares.sum()), 1)
    mean = shares @ images / count
    offset = min(max(5 * (float(mean @ mean) - 0.35), 0), 1)
    images -= (offset + (1 - offset) * 0.5 * count / (count + 50)) * mean
    if offset > 0:
        images /= max(1 - offset * float(mean @ mean), 0.01) ** 0.5
    squared_lengths = np.einsum("ij,ij->i", images, images)

    handicaps = np.zeros((len(written), 1), F32)
    for _ in range(8):
        sizes = softmax(written - handicaps, shares).sum(1, keepdims=True) + 30
        handicaps += 0.175 * (3 * np.log(sizes / sizes.mean()) - handicaps)
    logits, text = written - handicaps, 0.6 * (written - 0.5 * handicaps)
    for _ in range(10):
        votes = softmax(logits, shares)
        centroids = blas.sgemm(1, images.T, votes.T, 1, anchors.T).T
        inner, own = products(centroids, images), votes * squared_lengths
        lengths = np.einsum("ij,ij->i", centroids, centroids)[:, None] - votes * (2 * inner - own)
        logits = text + 25 * (inner - own) / np.sqrt(np.maximum(lengths, 1e-6))

    def confidence(scores: Array) -> float:
        return float(shares @ (1 / exponentials(scores)[0].sum(0))) / count

    was = confidence(written)
    target = was + 0.45 * was * (1 - was) * count / (count + 100)
    low, high = 0.01, 2.0
    for _ in range(12):
        middle = (low * high) ** 0.5
        low, high = (low, middle) if confidence(middle * logits) > target else (middle, high)
    logits *= (low * high) ** 0.5
    return logits - log_sum_exp(logits)
