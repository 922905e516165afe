"""Accuracy on third-party data, which is not part of the project."""

import numpy as np
from support import SHARED, needs_photos, needs_shared, predictions, refusal, run, run_json

pytestmark = needs_shared
BIRDS = SHARED / "birds"


def test_birds_easy_split():
    images = "--features", BIRDS / "features.npy", "--labels", BIRDS / "labels.txt"
    classes = "--texts", BIRDS / "wikipedia", "--unseen", BIRDS / "splits/easy.txt"
    report = run_json("evaluate", *images, *classes, "--method=auto,eszsl,dt-kernel", "--joint")
    auto, joint, eszsl, kernel = (result["mean"] for result in report["results"])
    assert abs(eszsl["mau"] - 0.313) < 0.015 and kernel["mau"] > 0.3
    assert joint["mau"] > auto["mau"] > eszsl["mau"]
    assert auto["harmonic_mean"] > 0.33 and auto["calibration_error"] < 0.08


@needs_photos
def test_photos_and_articles_give_a_model_in_one_command(tmp_path):
    folders = sorted((BIRDS / "photos").iterdir())[::25]
    for folder in folders:
        (tmp_path / "photos" / folder.name).mkdir(parents=True)
        for photo in sorted(folder.iterdir())[:6]:
            (tmp_path / "photos" / folder.name / photo.name).symlink_to(photo)
    (tmp_path / "photos" / folders[0].name / "broken.jpg").write_text("not a photo")
    photos, model = ("--photos", tmp_path / "photos"), tmp_path / "model.wac"
    encoder = "--encoder", SHARED / "encoder/mobilenet_v2.onnx"
    assert (
        "broken.jpg"
        in run("train", *photos, *encoder, "--texts", BIRDS / "wikipedia", "-o", model, "-q").stderr
    )

    rows = predictions(model, *photos, "--among=seen", "--sheet", tmp_path / "sheet.html")
    assert np.mean([row["class"] in row["image"] for row in rows]) > 0.9
    assert "broken.jpg" in rows.pop()["image"]
    assert (tmp_path / "sheet.html").read_text().count("data:image/jpeg") == len(rows) == 48
    run("embed", *photos, *encoder, "-o", tmp_path / "same.npz")
    assert predictions(model, "--features", tmp_path / "same.npz", "--among=seen") == rows
    run("embed", *photos, *encoder, "--mean=0.4,0.4,0.4", "-o", tmp_path / "other.npz")
    assert "mean" in refusal("classify", model, "--features", tmp_path / "other.npz")
