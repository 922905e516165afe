"""Uses each part of the installed wheel, on what make_inputs.py left in the working folder."""

import csv
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import scipy.io
import wac


def run(*arguments):
    return subprocess.check_output(["wac", *arguments, "--quiet"], text=True)


def answers(model):
    rows = csv.DictReader(run("classify", model, "--features=survey.npz").splitlines())
    return [row["class"] for row in rows]


run("train", "--photos=seen", "--texts=texts", "--encoder=siglip", "-o", "model.wac")
run("embed", "--photos=survey", "--encoder=siglip", "-o", "survey.npz")
survey = np.load("survey.npz")
found = answers("model.wac")
accuracy = np.mean(found == survey["labels"])
print(f"Top-1: {accuracy:.0%} of {len(found)} photos in {len(set(survey['labels']))} classes")
assert accuracy > 0.5
photo = str(survey["paths"][0])
assert wac.load("model.wac").predict([photo])[0] in set(survey["labels"])
run("classify", "model.wac", "--photos", photo, "--sheet=sheet.html")
assert "data:image/jpeg" in Path("sheet.html").read_text()

formats = wac.embed("formats", "siglip")
assert len(formats.paths) == len(list(Path("formats").iterdir()))
rows = formats.features / np.linalg.norm(formats.features, axis=1, keepdims=True)
cosines = rows @ rows[list(formats.paths).index("formats/upright.png")]
print(
    "Cosines to the PNG:",
    *(f"{Path(p).name} {c:.3f}" for p, c in zip(formats.paths, cosines, strict=True)),
)
assert cosines.min() > 0.95

array = np.arange(6.0).reshape(2, 3)
scipy.io.savemat("array.mat", {"x": array}, do_compression=True)
for name in "array.mat", "array.h5":
    np.testing.assert_array_equal(wac.read_array(f"{name}:x"), array)

run("export", "model.wac", "-o", "model.onnx")
onnx.checker.check_model("model.onnx", full_check=True)

run("demo", "demo")
seen = "--features=demo/seen.npy", "--labels=demo/seen.txt", "--texts=demo/seen_texts"
run("train", *seen, "--method=tgp", "--no-tune", "-o", "tgp.wac")
run("write", "tgp.wac", "--texts=demo/unseen_texts", "-o", "tgp.wac")

# With the extra, only a GPU or its driver may be missing.
devices = run("devices")
print(devices)
assert ("[cuda]" in devices) == (sys.argv[1] != "cuda")
if sys.argv[1] == "cuda":
    assert "onnxruntime/capi/libonnxruntime.so" in Path("/proc/self/maps").read_text()
    command = (
        "wac",
        "embed",
        "--photos",
        photo,
        "--encoder=siglip",
        "--device=cuda",
        "-o",
        "gpu.npz",
    )
    result = subprocess.run(command, capture_output=True, text=True)
    print(result.stderr)
    assert result.returncode == 0 or "libcuda.so.1" in result.stderr
print("The wheel works")
