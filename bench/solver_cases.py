"""The two sides of each case that times a heavy step.

Libraries are imported where they are used, so that each side's process holds only its own.
"""

import os
import runpy
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from data import Array, Problem
from measure import Timing, best_time, time_command, time_native

THREADS = len(os.sched_getaffinity(0))
ZETA = 0.1
KERNEL_SVM_COST = 10
LINEAR_SVM_COST = 1


@dataclass(frozen=True)
class Transfer:
    """One instance of Eq. 10. The answer is the objective reached."""

    problem: Problem
    lambda1: float
    positive_weight: float
    gamma: float = 1

    def train_command(self) -> Timing:
        timing = time_command(
            *("train", "--method=dt-kernel", "--no-tune", *self.problem.options()),
            f"--class-gram={self.problem.folder}/class_gram.npy",
            "--set=tuning_folds=0",  # the peer fits once, and calibrates nothing
            f"--set=lambda1={self.lambda1}",
            f"--set=positive_weight={self.positive_weight}",
            f"--set=image_gamma={self.gamma}",
            f"--output={self.problem.folder}/model.wac",
        )
        timing.answer = timing.answer["solves"][0]["objective"]
        return timing

    def from_features(self) -> Timing:
        return time_native(
            *("transfer", self.problem.folder, f"--gamma={self.gamma}"),
            *(f"--lambda1={self.lambda1}", f"--positive-weight={self.positive_weight}"),
        )

    def reference_from_features(self, solvers: Path, most_seconds: float) -> Timing:
        library = runpy.run_path(str(solvers))
        x, class_gram = self.problem["features"], self.problem["class_gram"]
        given = self.problem.same_class(), self.lambda1, self.positive_weight

        def solve() -> float | None:
            signal.signal(signal.SIGALRM, signal.default_int_handler)
            signal.setitimer(signal.ITIMER_REAL, most_seconds)
            try:
                k = library["with_ones_row"](library["rbf"](x, x, self.gamma))
                return float(library["solve_transfer"](class_gram, k, *given)[1][-1])
            except KeyboardInterrupt:
                return None
            finally:
                signal.setitimer(signal.ITIMER_REAL, 0)

        return best_time(solve)

    def from_gram(self) -> Timing:
        import wac

        given = self.problem["class_gram"], self.problem.kernel(self.gamma), self.problem["labels"]
        weights = self.lambda1, self.positive_weight
        return best_time(lambda: wac.solve_transfer(*given, *weights).objectives[-1])

    def reference(self, solvers: Path) -> Timing:
        library = runpy.run_path(str(solvers))
        k = library["with_ones_row"](self.problem.kernel(self.gamma))
        given = self.problem["class_gram"], k, self.problem.same_class()
        solve = library["solve_transfer"]
        return best_time(lambda: solve(*given, self.lambda1, self.positive_weight)[1][-1])

    def same_algorithm_in_torch(self) -> Timing:
        import torch_peer

        class_gram, rows, labels = self._tensors()
        given = class_gram, rows, labels, self.lambda1, self.positive_weight
        return best_time(lambda: torch_peer.solve_transfer(*given)[1][-1])

    def torch_lbfgs(self, seconds: float, goal: float) -> Timing:
        import torch

        loss, shape = self._torch_loss()
        psi = torch.zeros(shape, requires_grad=True)
        optimizer = torch.optim.LBFGS([psi], history_size=10, line_search_fn="strong_wolfe")
        values: list[float] = []

        def closure() -> Any:
            optimizer.zero_grad()
            value = loss(psi)
            value.backward()
            values.append(value.item())
            return value

        start = time.perf_counter()
        while time.perf_counter() - start < seconds and min(values, default=np.inf) > goal:
            optimizer.step(closure)
        return Timing(time.perf_counter() - start, min(values))

    def gradient(self) -> Timing:
        import wac

        given = self.problem["class_gram"], self.problem.kernel(self.gamma), self.problem["labels"]
        psi = wac.solve_transfer(*given, self.lambda1, self.positive_weight).psi
        np.save(self.problem.folder / "psi.npy", psi)
        # Like the peer, it gets the column of ones ready-made.
        given = given[0], np.pad(given[1], ((0, 0), (0, 1)), constant_values=1), given[2]
        weights = self.lambda1, self.positive_weight
        return best_time(lambda: wac.transfer_loss(psi, *given, *weights)[0])

    def torch_gradient(self) -> Timing:
        import torch

        loss, _ = self._torch_loss()
        psi = torch.tensor(self.problem["psi"], dtype=torch.float32, requires_grad=True)

        def evaluate() -> float:
            value = loss(psi)
            torch.autograd.grad(value, psi)
            return float(value.detach())

        return best_time(evaluate)

    def _tensors(self) -> tuple[Any, Any, Any]:
        import torch

        rows = torch.nn.functional.pad(
            torch.from_numpy(self.problem.kernel(self.gamma)), (0, 1), value=1
        )
        return (
            torch.tensor(self.problem["class_gram"]).float(),
            rows,
            torch.tensor(self.problem["labels"]),
        )

    def _torch_loss(self) -> tuple[Any, tuple[int, int]]:
        import torch

        class_gram, rows, _ = self._tensors()
        same = torch.tensor(self.problem.same_class())
        sign = 1 - 2 * same.float()
        weight = self.lambda1 * torch.where(same, float(self.positive_weight), 1.0)

        def loss(psi: Any) -> Any:
            violation = (sign * (class_gram @ psi @ rows.T) + 2).relu()
            return psi.square().sum() / 2 + (weight * violation.square()).sum()

        return loss, (len(class_gram), rows.shape[1])


def gram(problem: Problem) -> Timing:
    import wac

    features = problem["features"]
    return best_time(lambda: wac.gram(features)[-1].copy())


def sklearn_gram(problem: Problem) -> Timing:
    from sklearn.metrics.pairwise import rbf_kernel

    features = problem["features"]
    return best_time(lambda: rbf_kernel(features, gamma=1)[-1].copy())


@dataclass(frozen=True)
class OneClass:
    """Eq. 15 for mixtures of the seen classes, or Eq. 13 for none. The answer is each objective."""

    problem: Problem
    classes: int

    def ours(self) -> Timing:
        import wac

        gram, transferred, cap = self._posed()
        zeta = ZETA if self.classes else 0
        timing = best_time(
            lambda: wac.adjust_one_class(gram, transferred, zeta, cap, tolerance=2e-6)
        )
        return Timing(timing.seconds, self._objectives(gram, transferred, -timing.answer.values))

    def numpy_smo(self, solvers: Path) -> Timing:
        solve = runpy.run_path(str(solvers))["capped_simplex_qp"]
        gram, transferred, cap = self._posed()
        timing = best_time(lambda: [solve(gram, q, cap) for q in ZETA * transferred @ gram - 1])
        return Timing(timing.seconds, self._objectives(gram, transferred, np.array(timing.answer)))

    def libsvm(self) -> Timing:
        import sklearn
        from sklearn.svm import OneClassSVM

        sklearn.set_config(assume_finite=True)
        gram, transferred, cap = self._posed()
        precise = gram.astype(float)
        svm = OneClassSVM(kernel="precomputed", nu=1 / (cap * len(gram)), tol=5e-7 / cap)
        timing = best_time(lambda: svm.fit(precise))
        a = np.zeros((1, len(gram)))
        a[0, svm.support_] = cap * svm.dual_coef_[0]
        return Timing(timing.seconds, self._objectives(gram, transferred, a))

    def _posed(self) -> tuple[Array, Array, float]:
        gram = self.problem.kernel()
        if self.classes == 0:
            return gram, np.zeros((1, len(gram)), np.float32), 11 / len(gram)
        with np.load(self.problem.folder / "model.wac") as model:
            psi = model["psi"][:, :-1]
        class_gram = self.problem["class_gram"]
        mixtures = np.random.default_rng(0).dirichlet(np.full(len(psi), 0.1), self.classes)
        return gram, (mixtures @ class_gram @ psi).astype(np.float32), 11 / len(gram)

    @staticmethod
    def _objectives(gram: Array, transferred: Array, a: Array) -> Array:
        return np.asarray(((a + ZETA * transferred).astype(np.float32) @ gram * a).sum(1))


def kernel_svms(problem: Problem) -> Timing:
    import wac

    gram, labels = problem.kernel(), problem["labels"]
    timing = best_time(lambda: wac.solve_svms(gram, labels, KERNEL_SVM_COST))
    return Timing(
        timing.seconds, gram[:200] @ timing.answer.values.T + timing.answer.sum_multiplier
    )


def libsvm(problem: Problem) -> Timing:
    import sklearn
    from sklearn.svm import SVC

    gram = problem.kernel().astype(float)

    def fit(is_member: Array) -> Any:
        with sklearn.config_context(assume_finite=True):
            return SVC(C=KERNEL_SVM_COST, kernel="precomputed").fit(gram, is_member)

    with ThreadPoolExecutor(THREADS) as pool:
        timing = best_time(lambda: list(pool.map(fit, problem.same_class())))
    return Timing(
        timing.seconds, np.array([svm.decision_function(gram[:200]) for svm in timing.answer]).T
    )


def linear_svms(problem: Problem) -> Timing:
    import wac

    features, labels = (
        np.pad(problem["features"], ((0, 0), (0, 1)), constant_values=1),
        problem["labels"],
    )

    def fit() -> Array:
        duals = wac.solve_svms(wac.gram(features, kernel="linear"), labels, LINEAR_SVM_COST, False)
        return np.asarray(duals.values.astype(np.float32) @ features)

    timing = best_time(fit)
    return Timing(timing.seconds, features[:200] @ timing.answer.T)


def liblinear(problem: Problem) -> Timing:
    from sklearn.svm import LinearSVC

    features, labels = problem["features"].astype(float), problem["labels"]

    def fit(classes: Array) -> Array:
        # One call per thread, with the other threads' classes as one.
        svm = LinearSVC(C=LINEAR_SVM_COST, loss="hinge", tol=0.1, max_iter=100_000)
        svm.fit(features, np.where(np.isin(labels, classes), labels, -1))
        return np.asarray(svm.decision_function(features[:200])[:, -len(classes) :])

    shares = np.array_split(np.unique(labels), min(THREADS, labels.max() // 3))
    with ThreadPoolExecutor(THREADS) as pool:
        return best_time(lambda: np.hstack(list(pool.map(fit, shares))))


def gemm_rate() -> Timing:
    """The answer is the processor's single-precision rate in FLOP/s."""
    a = np.ones((4096, 4096), np.float32)
    b = a.copy()
    timing = best_time(lambda: a @ b)
    return Timing(timing.seconds, 2 * len(a) ** 3 / timing.seconds)


def read_rate() -> Timing:
    """The answer is the rate in bytes a second at which all threads read memory."""
    a = np.ones((16_384, 16_384), np.float32)
    timing = best_time(lambda: a @ a[0])
    return Timing(timing.seconds, a.nbytes / timing.seconds)
