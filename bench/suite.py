"""Which cases there are, what each must reach, and how their answers are compared."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import product_cases as product
import solver_cases as solver
from data import Problem
from measure import Timing, isolated


@dataclass
class Row:
    work: str
    peer: str
    ours: Timing
    theirs: Timing | None
    target: float | None = None  # the least ratio of the peer's time to ours
    tolerance: float | None = None  # on the answers' relative difference; None if there are none
    flops: float = 0  # that the work cannot do without
    bytes_read: float = 0

    def difference(self) -> float | None:
        if self.theirs is None or self.theirs.answer is None:
            return None
        ours, theirs = np.asarray(self.ours.answer), np.asarray(self.theirs.answer)
        if ours.dtype.kind == "U":  # classes, so the share that differ
            return float(np.mean(ours != theirs))
        return float(np.abs(ours - theirs).max() / max(np.abs(theirs).max(), 1e-30))


class Suite:
    def __init__(
        self, problem: Problem, reference: Path | None, transfers: list[list[float]]
    ) -> None:
        self.problem = problem
        self.reference = reference
        self.images, self.features = problem["features"].shape
        self.classes = len(problem["class_gram"])
        self.transfers = [
            solver.Transfer(problem, lambda1, weight or self.classes - 1, gamma)
            for lambda1, weight, gamma in transfers
        ]

    def cases(self) -> dict[str, Callable[[], Iterator[Row]]]:
        names = (
            "transfer from_features from_gram torch lbfgs gradient gram qps svms tuning auto "
            "tfidf scoring startup python"
        )
        return {name: getattr(self, name) for name in names.split()}

    def transfer(self) -> Iterator[Row]:
        if self.reference is None:
            yield from self.torch()
            return
        for case in self.transfers:
            sides = isolated(case.train_command), isolated(case.reference, self.reference)
            yield Row(_transfer_name(case), "solve_transfer", *sides, 2.5, 0.01)

    def from_features(self) -> Iterator[Row]:
        target = 4 if self.images >= 6000 else 2 if self.images >= 1500 else 1.5
        for case in self.transfers if self.reference else ():
            ours = isolated(case.from_features)
            theirs = isolated(case.reference_from_features, self.reference)
            work = _transfer_name(case, "Gram and Eq. 10")
            yield Row(work, "rbf and solve_transfer", ours, theirs, target, 0.01)

    def from_gram(self) -> Iterator[Row]:
        for case in self.transfers if self.reference else ():
            sides = isolated(case.from_gram), isolated(case.reference, self.reference)
            yield Row(_transfer_name(case, "Eq. 10"), "solve_transfer", *sides, 3, 0.01)

    def torch(self) -> Iterator[Row]:
        for case in self.transfers:
            sides = isolated(case.train_command), isolated(case.same_algorithm_in_torch)
            yield Row(_transfer_name(case), "same algorithm in PyTorch", *sides, None, 0.01)

    def lbfgs(self) -> Iterator[Row]:
        for case in self.transfers:
            ours = isolated(case.train_command)
            theirs = isolated(case.torch_lbfgs, 100 * ours.seconds, 1.005 * ours.answer)
            yield Row(_transfer_name(case), "torch.optim.LBFGS, cut off", ours, theirs, 100)

    def gradient(self) -> Iterator[Row]:
        case = self.transfers[0]
        sides = isolated(case.gradient), isolated(case.torch_gradient)
        flops = 2 * self.classes * self.images**2
        yield Row("One loss and gradient", "PyTorch", *sides, 2, 1e-4, flops)

    def gram(self) -> Iterator[Row]:
        sides = isolated(solver.gram, self.problem), isolated(solver.sklearn_gram, self.problem)
        yield Row("RBF Gram", "scikit-learn", *sides, 2.5, 1e-4, self.images**2 * self.features)

    def qps(self) -> Iterator[Row]:
        if not (self.problem.folder / "model.wac").exists():
            isolated(self.transfers[-1].train_command)
        counts = (50, 1000) if self.images < 5000 else (50,)  # the peer would take minutes
        for count in counts if self.reference else ():
            case = solver.OneClass(self.problem, count)
            sides = isolated(case.ours), isolated(case.numpy_smo, self.reference)
            flops = 2 * count * self.images**2
            yield Row(f"Eq. 15, {count} classes", "NumPy SMO", *sides, 10, 1e-4, flops)
        case = solver.OneClass(self.problem, 0)
        sides = isolated(case.ours), isolated(case.libsvm)
        yield Row("Eq. 13", "libsvm", *sides, 2, 1e-4)

    def svms(self) -> Iterator[Row]:
        sides = isolated(solver.kernel_svms, self.problem), isolated(solver.libsvm, self.problem)
        yield Row("Kernel SVMs", "libsvm", *sides, 4, 0.01, bytes_read=4 * self.images**2)
        sides = isolated(solver.linear_svms, self.problem), isolated(solver.liblinear, self.problem)
        yield Row("Linear SVMs", "liblinear", *sides, 4, 0.1, self.images**2 * self.features)

    def tuning(self) -> Iterator[Row]:
        peer = isolated(product.numpy_tuned_eszsl, self.problem)
        yield Row("Tuned train, eszsl", "NumPy", product.tuned_eszsl(self.problem), peer, 2)

    def auto(self) -> Iterator[Row]:
        case = product.Auto(self.problem)
        yield Row("Tuned fit, auto", "NumPy", isolated(case.fit), isolated(case.numpy_fit), 2, 0.2)
        yield Row("`--joint`", "NumPy", isolated(case.joint), isolated(case.numpy_joint), 2, 0.2)

    def tfidf(self) -> Iterator[Row]:
        articles = product.write_articles(self.problem.folder, 10_000)
        sides = product.tfidf(articles), isolated(product.sklearn_tfidf, articles)
        yield Row("tf-idf of 10,000 articles", "scikit-learn", *sides, 3, 0.02)

    def scoring(self) -> Iterator[Row]:
        for method in "dt-kernel", "auto":
            case = product.Scoring(self.problem, method, 100_000).prepare()
            bare = isolated(case.bare_products)
            for interface, side in ("Python", case.python), ("command", case.command):
                work = f"Scoring 100,000 images, {method}, {interface}"
                yield Row(work, "bare products", isolated(side), bare, 1 / 1.15, None, case.flops())

    def startup(self) -> Iterator[Row]:
        for method in "dt-kernel", "auto":
            case = product.Scoring(self.problem, method, 1).prepare()
            yield Row(f"Load and classify one image, {method}", "", case.command(), None)

    def python(self) -> Iterator[Row]:
        for method, images in (
            ("dt-kernel", 1),
            ("dt-kernel", 10_000),
            ("auto", 1),
            ("auto", 10_000),
        ):
            case = product.Scoring(self.problem, method, images).prepare()
            work = f"Python call, {method}, {images} image(s)"
            yield Row(work, "the C++ call", isolated(case.python), case.cpp(), 1 / 1.05, 0)


def _transfer_name(case: solver.Transfer, work: str = "`wac train`") -> str:
    return f"{work}, λ1 = {case.lambda1:g}, r = {case.positive_weight:g}, γ = {case.gamma:g}"
