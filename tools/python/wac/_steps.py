"""The heavy steps, for pipelines of one's own.

Each works in double precision if its large matrix is float64, and otherwise in single.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wac import _core
from wac._arguments import resources
from wac._arrays import array, matrix


@dataclass(frozen=True)
class TransferSolution:
    psi: NDArray[np.float64]
    objectives: list[float]  # at the start and after each step
    converged: bool
    stop_reason: str


@dataclass(frozen=True)
class QpSolutions:
    """A row or an entry per problem."""

    values: NDArray[np.float64]
    status: NDArray[np.str_]  # "solved", "infeasible", "step limit" or "not finite"
    steps: NDArray[np.int64]
    kkt_residual: NDArray[np.float64]
    sum_multiplier: NDArray[np.float64]  # an SVM's bias
    correlation_multiplier: NDArray[np.float64]


def gram(
    x: ArrayLike,
    y: ArrayLike | None = None,
    kernel: str = "rbf",
    gamma: float = 1,
    *,
    device: str = "auto",
    threads: int | None = None,
) -> NDArray[np.floating[Any]]:
    """The kernel between the rows of x and of y, or of x again.

    "rbf" is exp(-gamma |a - b|^2) and "exponential" exp(-gamma |a - b|). "linear" and "cosine"
    are multiplied by gamma.
    """
    rows = matrix(x, "x")
    cols = None if y is None else matrix(y, "y")
    shape = len(rows), len(rows if cols is None else cols)
    out = np.empty(shape, np.promote_types(rows.dtype, np.float32))
    _core.fill_gram(resources(device, threads), rows, cols, kernel, gamma, out)
    return out


def solve_transfer(
    class_gram: ArrayLike,
    images: ArrayLike,
    labels: ArrayLike,
    lambda1: float = 1,
    positive_weight: float = 1,
    lambda2: float = 0,
    targets: ArrayLike | None = None,
    *,
    tolerance: float = 0.01,
    max_steps: int = 3000,
    device: str = "auto",
    threads: int | None = None,
) -> TransferSolution:
    """Minimizes Eq. 10, with l = 2 and u = -2.

    `images` has a row per image: its kernel values, or its features. `labels` are rows of
    `class_gram`. Psi and `targets` (B) have one more column than `images`, the bias.
    """
    options = _core.TransferOptions(lambda1, lambda2, positive_weight, tolerance, max_steps)
    problem = _transfer_problem(class_gram, images, labels, targets)
    return TransferSolution(*_core.solve_transfer(resources(device, threads), *problem, options))


def transfer_loss(
    psi: ArrayLike,
    class_gram: ArrayLike,
    images: ArrayLike,
    labels: ArrayLike,
    lambda1: float = 1,
    positive_weight: float = 1,
    lambda2: float = 0,
    targets: ArrayLike | None = None,
    *,
    device: str = "auto",
    threads: int | None = None,
) -> tuple[float, NDArray[np.float64]]:
    """Eq. 10 and its gradient at psi, for the arguments of `solve_transfer`.

    If psi is only as wide as `images`, no column of ones is added, and `images` is not copied.
    """
    options = _core.TransferOptions(lambda1, lambda2, positive_weight, 1, 0)
    problem = _transfer_problem(class_gram, images, labels, targets)
    return _core.transfer_loss(resources(device, threads), matrix(psi, "psi"), *problem, options)


def solve_qps(
    hessian: ArrayLike,
    linear: ArrayLike,
    lower: ArrayLike,
    upper: ArrayLike,
    start: ArrayLike = 0,
    keep_sum: bool = False,
    *,
    tolerance: float = 1e-5,
    device: str = "auto",
    threads: int | None = None,
) -> QpSolutions:
    """Minimizes a'Ha / 2 + q'a within bounds, for each row q of `linear`.

    The bounds and the feasible `start` are numbers, one row, or a row per problem. With
    `keep_sum`, each solution sums to what its start does.
    """
    terms = matrix(linear, "linear")
    low, high, first = (
        array(each) + np.zeros((1, terms.shape[1])) for each in (lower, upper, start)
    )
    problems = terms, low, high, first, keep_sum
    place = resources(device, threads)
    return _qp_solutions(_core.solve_qps(place, matrix(hessian, "hessian"), *problems, tolerance))


def solve_svms(
    gram: ArrayLike,
    labels: ArrayLike,
    cost: float = 1,
    free_bias: bool = True,
    *,
    tolerance: float = 2e-3,
    device: str = "auto",
    threads: int | None = None,
) -> QpSolutions:
    """One-vs-all SVMs for labels from 0. Scores are `gram @ values.T + sum_multiplier`.

    That is libsvm's problem. For liblinear's, pass X X' + 1 with no free bias, and add none.
    """
    problems = matrix(gram, "gram"), _numbers(labels), cost, free_bias
    return _qp_solutions(_core.solve_svms(resources(device, threads), *problems, tolerance))


def adjust_one_class(
    gram: ArrayLike,
    transferred: ArrayLike,
    zeta: float,
    cap: float,
    min_correlation: float | None = None,
    *,
    tolerance: float = 1e-5,
    device: str = "auto",
    threads: int | None = None,
) -> QpSolutions:
    """Eq. 15 for each row of `transferred`, which is Eq. 12's result without its bias."""
    problems = matrix(gram, "gram"), matrix(transferred, "transferred"), zeta, cap, min_correlation
    return _qp_solutions(_core.adjust_one_class(resources(device, threads), *problems, tolerance))


def _numbers(labels: ArrayLike) -> NDArray[np.int32]:
    values = array(labels)
    if values.ndim != 1 or values.dtype.kind not in "iu":
        raise ValueError("labels must be a flat list of whole numbers")
    return values.astype(np.int32)


def _transfer_problem(
    class_gram: ArrayLike, images: ArrayLike, labels: ArrayLike, targets: ArrayLike | None
) -> tuple[NDArray[Any], NDArray[Any], NDArray[np.int32], NDArray[Any] | None]:
    return (
        matrix(class_gram, "class_gram"),
        matrix(images, "images"),
        _numbers(labels),
        None if targets is None else matrix(targets, "targets"),
    )


def _qp_solutions(result: "_core.QpResult") -> QpSolutions:
    values, outcomes = result
    return QpSolutions(values, *(np.array([each[i] for each in outcomes]) for i in range(5)))
