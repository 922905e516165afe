"""Made-up inputs of any shape as a user's files, and the commands that can be run on them."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from data import World, class_name, write_labels
from measure import run_program


@dataclass(frozen=True)
class Shape:
    images: int
    features: int
    seen: int
    unseen: int = 50
    words: int = 200  # of each class's text
    batch: int = 2000  # images to classify, of unseen classes
    photos: int = 8  # to embed

    def __str__(self) -> str:
        return (
            f"{self.images:,} images of {self.features:,} features, {self.seen:,} seen and "
            f"{self.unseen:,} unseen classes, {self.words:,} words each, a batch of {self.batch:,}"
        )


class Workload:
    """The models, the photos and the encoder are made when a command first needs them."""

    def __init__(self, folder: Path, shape: Shape) -> None:
        self.folder, self.shape = folder, shape
        self.world = world = World(shape.seen + shape.unseen, shape.features)
        self.labels = {
            "train": np.arange(shape.images) % shape.seen,
            "batch": shape.seen + np.arange(shape.batch) % shape.unseen,
            "more": shape.seen - 2 + np.arange(20) % 4,
        }
        for name, labels in self.labels.items():
            world.save_images(folder / f"{name}.npy", labels)
            write_labels(folder / f"{name}.txt", labels)
        texts = [(class_name(c), text) for c, text in enumerate(world.descriptions(shape.words))]
        parts = {"all": texts, "seen": texts[: shape.seen], "unseen": texts[shape.seen :]}
        for name, part in parts.items():
            (folder / f"{name}.json").write_text(json.dumps(dict(part)))

    def images(self, name: str) -> list[str]:
        return [f"--features={self.folder}/{name}.npy", f"--labels={self.folder}/{name}.txt"]

    def training(self, texts: str = "all") -> list[object]:
        return ["train", *self.images("train"), f"--texts={self.folder}/{texts}.json"]

    def model(self, texts: str = "all") -> Path:
        path = self.folder / f"{texts}.wac"
        if not path.exists():
            run_program("wac", *self.training(texts), "--no-tune", "-o", path)
        return path

    def command(self, name: str) -> list[object]:
        """The arguments of one such as "add", "classify --joint" or "train eszsl --no-tune"."""
        folder, (verb, *options) = self.folder, name.split()
        output = "-o", folder / "output.wac"
        match verb, options:
            case "train", [method, *rest]:
                return [*self.training(), f"--method={method}", *rest, *output]
            case "write", []:
                return [verb, self.model("seen"), f"--texts={folder}/unseen.json", *output]
            case "add", []:
                return [verb, self.model(), *self.images("more"), *output]
            case "remove", []:
                return [verb, self.model(), class_name(0), *output]
            case "classify", ["sparse"]:
                return [verb, self.model(), "--features", self.sparse_batch]
            case "classify", _:
                saved = {"--summary": [folder / "summary.csv"], "--scores": [folder / "scores.npz"]}
                given = [each for key in options for each in (key, *saved.get(key, []))]
                return [verb, self.model(), f"--features={folder}/batch.npy", *given]
            case "evaluate", ["model"]:
                return [verb, self.model(), *self.images("batch")]
            case "evaluate", _:
                return [verb, *self.training("seen")[1:], *options]
            case "explain", []:
                return [verb, self.model(), class_name(self.shape.seen)]
            case "export", []:
                return [verb, self.model(), "-o", folder / "model.onnx"]
            case "inspect", ["model"]:
                return [verb, self.model()]
            case "inspect", ["inputs"]:
                return [verb, folder / "train.npy", folder / "train.txt", folder / "all.json"]
            case "embed", []:
                for earlier in folder.glob("embedded.npz*"):  # or it would find its work done
                    earlier.unlink()
                given = ["--photos", self.photos, "--encoder", self.encoder]
                return [verb, *given, "-o", folder / "embedded.npz"]
        return [verb, *options]

    @cached_property
    def sparse_batch(self) -> Path:
        """The batch's largest values, as a sparse MATLAB matrix."""
        import scipy.io
        import scipy.sparse

        rows, path = np.load(self.folder / "batch.npy"), self.folder / "sparse.mat"
        rows[rows < np.quantile(rows[:1000], 0.9)] = 0
        scipy.io.savemat(path, {"features": scipy.sparse.csc_array(rows, dtype=float)})
        return path

    @cached_property
    def photos(self) -> Path:
        """Smooth JPEGs of 12 megapixels."""
        from PIL import Image

        folder = self.folder / "photos"
        folder.mkdir()
        for number in range(self.shape.photos):
            blots = Image.fromarray(self.world.random.integers(256, size=(30, 40, 3), dtype="u1"))
            blots.resize((4000, 3000), Image.Resampling.BILINEAR).save(folder / f"{number}.jpg")
        return folder

    @cached_property
    def encoder(self) -> Path:
        """It only averages patches, which leaves the cost of all but the network."""
        import onnx.parser

        network = """<ir_version: 8, opset_import: ["": 13]>
            patches (float[batch, 3, 224, 224] photos) => (float[batch, 147] features) {
              pooled = AveragePool <kernel_shape = [32, 32], strides = [32, 32]> (photos)
              features = Flatten (pooled)
            }"""
        path = self.folder / "encoder.onnx"
        path.write_bytes(onnx.parser.parse_model(network).SerializeToString())
        return path
