"""Usage: make_inputs.py PHOTOS TEXTS FOLDER. Lays out in FOLDER what use_wheel.py reads."""

import shutil
import sys
from pathlib import Path

import h5py
import numpy as np
import pillow_heif
from PIL import Image

CLASSES = 12
PHOTOS_PER_SIDE = 5

photos, texts, work = map(Path, sys.argv[1:])
folders = sorted(folder for folder in photos.iterdir() if folder.is_dir())
(work / "texts").mkdir()
for number, folder in enumerate(folders[:: max(1, len(folders) // CLASSES)][:CLASSES]):
    shutil.copy(texts / f"{folder.name}.txt", work / "texts")
    files = sorted(folder.iterdir())
    sides = {"survey": files[:PHOTOS_PER_SIDE]}
    if number % 3:
        sides["seen"] = files[PHOTOS_PER_SIDE : 2 * PHOTOS_PER_SIDE]
    for side, chosen in sides.items():
        (work / side / folder.name).mkdir(parents=True)
        for file in chosen:
            shutil.copy(file, work / side / folder.name)

pillow_heif.register_heif_opener()
(work / "formats").mkdir()
photo = Image.open(files[0]).convert("RGB").quantize().convert("RGB")  # as few colours as a GIF
for suffix in "avif", "gif", "heic", "jpg", "png", "tif", "webp":
    photo.save(work / f"formats/upright.{suffix}", **({} if suffix == "tif" else {"quality": 95}))
exif = Image.Exif()
exif[0x0112] = 6  # the orientation of a phone that is held upright
for suffix in "avif", "heic", "jpg":
    turned = photo.transpose(Image.Transpose.ROTATE_90)
    turned.save(work / f"formats/turned.{suffix}", quality=95, exif=exif.tobytes())

with h5py.File(work / "array.h5", "w") as file:
    file.create_dataset("x", data=np.arange(6.0).reshape(2, 3), compression="gzip")
