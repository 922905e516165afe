import json
import os
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from wac import _arguments, _core, _labels
from wac._arguments import Descriptions, Settings, StrPath
from wac._arrays import array


def evaluate(
    features: ArrayLike,
    labels: ArrayLike,
    descriptions: Descriptions,
    methods: str | Sequence[str] = "auto",
    *,
    unseen: Collection[Any] | None = None,
    split: Sequence[ArrayLike] | None = None,
    folds: int | None = None,
    groups: Mapping[Any, Any] | None = None,
    joint: bool = False,
    report: StrPath = "",
    settings: Settings | None = None,
    tune: bool = True,
    device: str = "auto",
    threads: int | None = None,
    memory: str | int | None = None,
    seed: int = 0,
) -> dict[str, Any]:
    """Measures methods on classes that they have not seen; returns `wac evaluate`'s JSON.

    Give one of: `unseen`, the unseen classes; `split`, the rows for training, of seen test images
    and of unseen ones; or `folds` (5 by default), with `groups` of classes to keep together.
    """
    if (unseen is not None) + (split is not None) + (folds is not None or groups is not None) > 1:
        raise ValueError("give only one of unseen, split, and folds with groups")
    options = _arguments.train_options("auto", settings, tune)
    dataset = _arguments.dataset(
        features, _arguments.labels(labels, features), descriptions, options
    )
    if unseen is not None:
        protocol = dataset.named_split(_labels.names(unseen))
    elif split is not None:
        protocol = _core.Protocol.of_rows(*(array(rows).tolist() for rows in split))
    else:
        group_of = {_labels.name(label): str(group) for label, group in (groups or {}).items()}
        protocol = dataset.folds(folds, group_of, seed)
    result = _core.evaluate(
        _arguments.resources(device, threads, memory, seed),
        dataset,
        protocol,
        methods.split(",") if isinstance(methods, str) else list(methods),
        options,
        joint,
        os.fspath(report),
    )
    return dict(json.loads(result))


def class_fold_scorer(estimator: Any, features: ArrayLike, labels: ArrayLike) -> float:
    """Top-1 accuracy among the classes in `labels`, as a mean over them.

    For scikit-learn's `scoring`, with folds that hold out whole classes, as `GroupKFold` does
    with the labels as its groups. The estimator may be a pipeline that ends in a classifier.
    """
    if hasattr(estimator, "steps"):
        features = estimator[:-1].transform(features) if len(estimator) > 1 else features
        estimator = estimator[-1]
    truth = np.array(_labels.names(labels))
    classes = np.unique(truth)
    found = estimator._class_numbers(classes)
    best = estimator._class_numbers(estimator.predict(features, classes))
    return float(
        np.mean([np.mean(best[truth == c] == i) for c, i in zip(classes, found, strict=True)])
    )
