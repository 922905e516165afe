"""Turns a checkpoint into ONNX files, and keeps the faster variants that prove accurate."""

import logging
from pathlib import Path

import numpy as np

from .architectures import ARCHITECTURES, Side
from .graph import Graph, HalfGraph
from .int8 import Int8Graph
from .transformer import Config
from .trial import try_network
from .weights import Array, Weights

# The least mean cosine of a variant's embeddings to those at full precision, by input.
LEAST_COSINE = {"pixel_values": 0.985, "input_ids": 0.995}

log = logging.getLogger("wac")


def convert(files: list[Path], config: Config, preprocessing: Config, folder: Path) -> None:
    weights = Weights(files, config["model_type"])
    for side in ARCHITECTURES[config["model_type"]]:
        log.info("Converting to %s.onnx", side.stem)
        section = side.stem.replace("model", "config")
        own = config.get(f"{section}_dict") or config.get(section) or config
        write_side(side, weights, side.defaults | own | {"preprocessing": preprocessing}, folder)


def write_side(side: Side, weights: Weights, config: Config, folder: Path) -> None:
    def write(graph: Graph) -> tuple[Path, Array, float]:
        side.build(graph, weights, config)
        path = graph.save(folder, side.stem)
        rows = try_network(path, graph.samples)
        least = LEAST_COSINE[next(iter(graph.samples))]
        return path, rows / np.linalg.norm(rows, axis=-1, keepdims=True), least

    with np.errstate(all="ignore"):  # what overflows fails the checks
        _, exact, least = write(Graph())
        if not np.isfinite(exact).all():
            raise ValueError("its weights give embeddings that are not finite")
        for variant in (HalfGraph, Int8Graph) if side.has_variants else ():
            path, rows, _ = write(variant())
            cosine = np.mean(np.sum(rows * exact, axis=-1))
            log.debug("%s has a cosine of %.4f", path.name, cosine)
            if not cosine >= least:
                log.warning("Left out %s: its cosine to full precision is %.3f", path.name, cosine)
                for file in folder.glob(f"{path.name}*"):
                    file.unlink()
