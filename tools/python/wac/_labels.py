"""Python's labels, which may be numbers, against the library's class names."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wac._arrays import array


def name(label: Any) -> str:
    """A class's name. As in files, 3 and 3.0 are the class "3"."""
    if isinstance(label, bytes):
        return label.decode()
    if isinstance(label, str | int | np.integer):
        return str(label)
    if label is None or str(label) in ("nan", "<NA>"):
        raise ValueError(f"a class name is missing: it is {label} (NaN)")
    if isinstance(label, float | np.floating) and float(label).is_integer():
        return str(int(label))
    return str(label)


def values(labels: Any) -> list[Any]:
    is_listed = isinstance(labels, list | tuple | set | frozenset | Mapping)
    # As objects, or numbers among strings would become strings.
    flat = np.array(list(labels), object) if is_listed else array(labels)
    if flat.ndim != 1:
        raise ValueError(f"class names must be a flat list, not of shape {flat.shape}")
    return list(flat.tolist())


def names(labels: Any) -> list[str]:
    listed = values(labels)
    name_of = {label: name(label) for label in dict.fromkeys(listed)}
    return [name_of[label] for label in listed]


def is_plain(label: Any) -> bool:
    return isinstance(label, str | int | float | np.number | np.bool_)


def to_json(label: Any) -> str:
    return json.dumps(label.item() if isinstance(label, np.generic) else label)


def as_array(labels: list[Any], seen: int) -> NDArray[Any]:
    """Where the seen classes are numbers, so is an unseen one with a name such as "7"."""
    if not any(isinstance(label, str) for label in labels[:seen]):
        labels = [
            int(label) if isinstance(label, str) and label.isdecimal() else label
            for label in labels
        ]
    is_mixed = len({isinstance(label, str) for label in labels}) > 1
    return np.array(labels, object if is_mixed else None)


def sorting_order(labels: NDArray[Any]) -> NDArray[np.intp]:
    """As `np.unique` sorts them; numbers come before strings."""
    keys = [
        (isinstance(label, str), label if is_plain(label) else name(label))
        for label in labels.tolist()
    ]
    return np.array(sorted(range(len(keys)), key=keys.__getitem__))
