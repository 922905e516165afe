"""Arrays, tensors, data frames and sparse matrices as NumPy arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse


def array(values: Any) -> NDArray[Any]:
    """A view of a NumPy array or a CPU tensor; anything else is converted."""
    if hasattr(values, "detach"):
        values = values.detach()
        if str(values.dtype) == "torch.bfloat16":  # which NumPy lacks
            values = values.float()
    result = np.asarray(values.toarray() if issparse(values) else values)
    return result.astype(np.float32) if result.dtype.name == "bfloat16" else result


def matrix(values: Any, name: str) -> NDArray[np.floating[Any]]:
    result = array(values)
    if result.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: {name} must be real")
    if result.ndim != 2:
        raise ValueError(f"{name} must be a matrix, not of shape {result.shape}. Reshape your data")
    if result.dtype in (np.float16, np.float32, np.float64) and result.flags.aligned:
        return result
    try:
        return result.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise type(error)(f"{name} must hold only numbers: {error}") from error


def headings(labels: Any) -> list[str]:
    """A frame's column labels if they are names; mere numbers name nothing."""
    listed = [] if labels is None else list(labels)
    return listed if all(isinstance(label, str) for label in listed) else []
