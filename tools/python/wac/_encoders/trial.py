"""Runs a network on wac's own ONNX Runtime, through host/photos/module/trial.cpp.

The package onnxruntime would be a second runtime, and it overwrites onnxruntime-gpu's files.
"""

import ctypes
import os
from pathlib import Path

import numpy as np

from .weights import Array

# This folder is wac/_encoders, and for the command lib/python/wac_encoders.
ABOVE = Path(__file__).parents
MODULE = (ABOVE[1] / "lib" if __package__ == "wac._encoders" else ABOVE[2]) / "libwac_photos.so"


class Input(ctypes.Structure):
    _fields_ = [
        ("name", ctypes.c_char_p),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("rank", ctypes.c_size_t),
        ("values", ctypes.c_void_p),
        ("count", ctypes.c_size_t),
        ("is_real", ctypes.c_bool),
    ]


class Output(ctypes.Structure):
    _fields_ = [
        ("values", ctypes.POINTER(ctypes.c_float)),
        ("count", ctypes.c_size_t),
        ("error", ctypes.c_char_p),
    ]


def try_network(path: Path, samples: dict[str, np.ndarray]) -> Array:
    """Its first output, with a row per sample."""
    if not MODULE.exists():
        raise RuntimeError("this wac was built without photos and encoders")
    run = ctypes.CDLL(str(MODULE)).wac_try_network
    run.restype = Output
    arrays = [
        np.ascontiguousarray(x, np.float32 if x.dtype.kind == "f" else np.int64)
        for x in samples.values()
    ]
    inputs = (Input * len(arrays))()
    for i, (name, x) in enumerate(zip(samples, arrays, strict=True)):
        shape = x.ctypes.shape_as(ctypes.c_int64)
        inputs[i] = Input(name.encode(), shape, x.ndim, x.ctypes.data, x.size, x.dtype.kind == "f")
    output = run(os.fsencode(path), inputs, ctypes.c_size_t(len(inputs)))
    if output.error is not None:
        raise RuntimeError(output.error.decode(errors="replace"))
    return np.ctypeslib.as_array(output.values, [output.count]).reshape(len(arrays[0]), -1).copy()
