"""Trains on many made-up images within a memory cap, beside scikit-learn's Nystroem with ridge."""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
from data import World, unit_rows, write_class_features, write_labels
from measure import Timing, isolated, prepare_environment, time_command, unseen_top1

CHUNK = 20_000
TEST_IMAGES_PER_CLASS = 100


def generate(folder: Path, images: int, features: int, classes: int) -> None:
    """There are a quarter as many unseen classes as seen ones."""
    world = World(classes + classes // 4, features)
    labels = np.arange(images) * classes // images
    world.save_images(folder / "features.npy", labels)
    unseen = np.repeat(np.arange(classes, len(world.means)), TEST_IMAGES_PER_CLASS)
    np.save(folder / "test.npy", world.images(unseen))
    np.savez(folder / "truth.npz", labels=labels, unseen=unseen, attributes=world.attributes)
    write_labels(folder / "labels.txt", labels)
    write_class_features(folder / "classes.csv", world.attributes)


def ours(folder: Path, method: str, options: list[str]) -> Timing:
    model = folder / "model.wac"
    inputs = f"--features={folder}/features.npy", f"--labels={folder}/labels.txt"
    classes = f"--class-features={folder}/classes.csv"
    timing = time_command(
        "train", *inputs, classes, f"--method={method}", *options, "-o", model, budget=2
    )
    for solve in timing.answer["solves"]:
        print(f"  {solve['steps']} steps, {solve['stop_reason']}, 1 in {solve['sampling']} pairs")
    timing.answer = unseen_top1(model, folder / "test.npy", np.load(folder / "truth.npz")["unseen"])
    return timing


def nystroem_ridge(folder: Path, landmarks: int) -> Timing:
    """Ridge from Nystroem features to the seen classes, and from attributes to its weights.

    It works in chunks, since scikit-learn's own Ridge would hold all of the features. Both ridges
    are chosen on the test images, outside the time, which flatters the peer.
    """
    from sklearn.kernel_approximation import Nystroem

    truth = np.load(folder / "truth.npz")
    labels, attributes = truth["labels"], unit_rows(truth["attributes"])
    classes = labels.max() + 1
    start = time.perf_counter()
    features = np.load(folder / "features.npy", mmap_mode="r")
    sample = unit_rows(features[:: len(features) // landmarks][:landmarks])
    nystroem = Nystroem(gamma=0.5 / sample.var(0).sum(), n_components=landmarks).fit(sample)
    second, sums = np.zeros((landmarks, landmarks)), np.zeros((classes, landmarks))
    for first in range(0, len(features), CHUNK):
        mapped = nystroem.transform(unit_rows(features[first : first + CHUNK]))
        second += mapped.T @ mapped
        present, starts = np.unique(labels[first : first + CHUNK], return_index=True)
        sums[present] += np.add.reduceat(mapped, starts)
    values, vectors = np.linalg.eigh(second)
    seconds = time.perf_counter() - start

    test = nystroem.transform(unit_rows(np.load(folder / "test.npy"))) @ vectors
    seen, unseen = attributes[:classes], attributes[classes:]
    accuracies = []
    for image_ridge in 10.0 ** np.arange(-2, 4):
        seen_scores = test / (values + image_ridge) @ (sums @ vectors).T
        for class_ridge in 10.0 ** np.arange(-2, 2):
            mixtures = np.linalg.solve(
                seen @ seen.T + class_ridge * np.eye(classes), seen @ unseen.T
            )
            accuracies.append(
                np.mean((seen_scores @ mixtures).argmax(1) + classes == truth["unseen"])
            )
    return Timing(seconds, max(accuracies))


def main() -> None:
    prepare_environment()
    parser = argparse.ArgumentParser("bench/run scale", description=__doc__)
    for name in "images", "features", "classes":
        parser.add_argument(name, type=int)
    parser.add_argument("--memory", default="8G")
    parser.add_argument("--landmarks", type=int, default=1024)
    parser.add_argument("--peer-landmarks", type=int, nargs="*", default=[1024])
    arguments = parser.parse_args()

    def report(name: str, timing: Timing) -> None:
        figures = f"{timing.seconds:.3g} s | {timing.peak_mib:.0f} MiB | {timing.answer:.1%}"
        print(f"| {name} | {figures} |", flush=True)

    with tempfile.TemporaryDirectory() as work:
        folder = Path(work)
        generate(folder, arguments.images, arguments.features, arguments.classes)
        print("| Method | Training | Peak memory | Unseen top-1 |\n|---|---|---|---|")
        cap = f"--memory={arguments.memory}"
        report("auto", ours(folder, "auto", [cap]))
        kernel_options = [cap, "--no-tune", f"--set=landmarks={arguments.landmarks}"]
        report("dt-kernel", ours(folder, "dt-kernel", kernel_options))
        for landmarks in arguments.peer_landmarks:
            report(f"Nystroem, {landmarks} landmarks", isolated(nystroem_ridge, folder, landmarks))


if __name__ == "__main__":
    main()
