"""What classify gives users to work with."""

import csv
import json
import re
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import onnx.parser
import pytest
from support import Guide, needs_photos, predictions, refusal, run, run_json
from test_files import MEAN_COLOUR, write_photos


@pytest.fixture
def noisy(tmp_path):
    guide = Guide(tmp_path, per_class=30, noise=2)
    texts = guide.texts | {"kind 028": guide.texts["kind 029"]}
    (guide / "texts.json").write_text(json.dumps(texts))
    guide.train(texts="texts.json")
    guide.given = guide / "model.wac", "--features", guide / "all.npy"
    return guide


def test_columns_for_other_the_basis_and_the_candidates(noisy):
    scores = noisy.scores(images=noisy.given[1:])
    rows = predictions(*noisy.given, "--min-confidence=0.5")
    assert list(rows[0])[:3] == ["image", "class", "score"]
    np.testing.assert_allclose([float(row["other"]) for row in rows], 1 - scores.sum(1), atol=1e-5)
    bases = np.array(["photos"] * 24 + ["text"] * 4 + ["doubtful text"] * 2)
    assert [row["basis"] for row in rows] == list(bases[scores.argmax(1)])
    assert {row["basis"] for row in rows} == set(bases)
    for row, own in zip(rows, scores, strict=True):
        best = np.argsort(-own, kind="stable")[:3]
        listed = "; ".join(f"{noisy.names[c]} ({own[c]:.2f})" for c in best)
        assert row["candidates"] == (listed if own.max() < 0.5 else "")
    as_json = run_json("classify", *noisy.given, "--min-confidence=0.5")
    assert [row["candidates"] or "" for row in as_json] == [row["candidates"] for row in rows]


def test_groups_sum_and_the_summary_counts(noisy):
    lines = [f"{name},=genus {c // 5}" for c, name in enumerate(noisy.names)]
    (noisy / "groups.csv").write_text("\n".join(["class,genus", *lines, "Raven,Corvus"]))
    sums = noisy.scores(images=noisy.given[1:]).reshape(-1, 6, 5).sum(2)
    options = "--groups", noisy / "groups.csv", "--summary", noisy / "counts.csv"
    rows = predictions(*noisy.given, *options)
    assert [row["group"] for row in rows] == [f"'=genus {g}" for g in sums.argmax(1)]
    np.testing.assert_allclose([float(row["group_score"]) for row in rows], sums.max(1), atol=1e-5)

    counts = list(csv.DictReader((noisy / "counts.csv").read_text().splitlines()))
    assert [row["basis"] for row in counts[30:]] == ["other"] + ["group"] * 6
    for part in counts[:31], counts[30:]:
        assert sum(float(row["count"]) for row in part) == pytest.approx(900, abs=2)
        assert sum(int(row["named"]) for row in part) == 900
    assert sum(float(row["low"]) <= 30 <= float(row["high"]) for row in counts[:30]) >= 26
    assert np.median([float(row["high"]) - float(row["low"]) for row in counts[:24]]) < 90
    assert "needs probabilities" in refusal("classify", *noisy.given, *options, "--raw")


@needs_photos
def test_photos_are_sorted_and_shown_without_being_touched(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    onnx.save(onnx.parser.parse_model(MEAN_COLOUR), "encoder.onnx")
    write_photos(tmp_path / "known", range(18), in_class_folders=True)
    paths = sorted(str(path) for path in Path("known").glob("*/*"))
    names = {"red": "../red", "green": "<b>green", "blue": "blue"}
    Path("labels.csv").write_text(
        "image,class\n" + "".join(f"{p},{names[Path(p).parent.name]}\n" for p in paths)
    )
    run(
        "train",
        "--photos=known",
        "--encoder=encoder.onnx",
        "--labels=labels.csv",
        "-o",
        "model.wac",
    )

    truth = write_photos(tmp_path / "batch/north #1", range(6)) | write_photos(
        tmp_path / "batch/south", range(6)
    )
    Path("batch/damaged.png").write_bytes(b"nothing")
    originals = {path: path.read_bytes() for path in Path("batch").rglob("*.png")}
    Path("pages").mkdir()
    given = "model.wac", "--photos=batch", "--closed"
    rows = predictions(*given, "--sort-into=sorted", "--sheet=pages/sheet.html")
    assert rows[-1]["image"] == "batch/damaged.png" and "damaged" in rows[-1]["problem"]
    assert {path: path.read_bytes() for path in Path("batch").rglob("*.png")} == originals

    links = list(Path("sorted").glob("*/*"))
    assert len(links) == 12 and {link.parent.name for link in links} == {
        "_._red",
        "<b>green",
        "blue",
    }
    for link in links:
        assert link.parent.name.endswith(truth[str(link.resolve().relative_to(tmp_path))])
    assert "in use" in refusal("classify", *given, "--sort-into=sorted")
    assert "within batch" in refusal("classify", *given, "--sort-into=batch/sorted")

    page = Path("pages/sheet.html").read_text()
    targets = [
        Path("pages", unquote(link)).resolve() for link in re.findall(r'href="([^"#]*)"', page)
    ]
    assert set(targets) == {path.resolve() for path in originals} and "<b>green" not in page
    for section in page.split("<section>")[1:]:
        scores = [int(score) for score in re.findall(r"<b>(\d+)%", section)]
        assert scores == sorted(scores)
