"""Runs the fenced examples of the walk-throughs, in order, and checks what they print."""

import os
import re
import subprocess
import sys

import onnx.parser
import pytest
from support import ROOT, WAC, needs_photos, run, run_json
from world import World

# It stands in for a downloaded network: the mean colour in a grid of cells.
ENCODER = """
<ir_version: 8, opset_import: ["" : 13]>
cells (float[batch, 3, 64, 64] image) => (float[batch, 192] features) {
    pooled = AveragePool <kernel_shape = [8, 8], strides = [8, 8]> (image)
    features = Flatten(pooled)
}
"""


@needs_photos
def test_a_photo_name_in_another_encoding_does_not_lose_the_embedding(tmp_path):
    onnx.save(onnx.parser.parse_model(ENCODER), tmp_path / "encoder.onnx")
    run("demo", tmp_path / "guide")
    photo = next(tmp_path.glob("guide/unseen_photos/*/*.png"))
    photo.rename(photo.with_name(os.fsdecode(b"\xe9t\xe9.png")))
    given = "--photos", photo.parent, "--encoder", tmp_path / "encoder.onnx"
    assert run_json("embed", *given, "-o", tmp_path / "photos.npz")["photos"] == 20


@pytest.mark.parametrize(
    "page", ["researchers.md", pytest.param("field-work.md", marks=needs_photos)]
)
def test_the_examples_print_what_the_manual_shows(tmp_path, page):
    stand_in = World(tmp_path / "wac/encoders").encoder
    stand_in.rename(stand_in.with_name("siglip"))
    path = f"{WAC.parent}:{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "XDG_CACHE_HOME": str(tmp_path)}
    examples = re.findall(
        r"```(sh|python)\n(.*?)```(?:\s*```text\n(.*?)```)?",
        (ROOT / "docs" / page).read_text(),
        re.DOTALL,
    )
    assert sum(shown != "" for _, _, shown in examples) > 3
    for language, code, shown in examples:
        interpreter = ["bash", "-e"] if language == "sh" else [sys.executable]
        result = subprocess.run(
            [*interpreter, "-c", code],
            cwd=tmp_path,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert result.returncode == 0, result.stdout
        printed = (" ".join(line.split()) for line in result.stdout.splitlines())
        for line in shown.splitlines():
            pattern = ".*".join(map(re.escape, " ".join(line.split()).split("…")))
            assert any(re.fullmatch(pattern, own) for own in printed), (line, result.stdout)
