"""The current format, and the migration of format 1."""

import json
import re
import zipfile

import numpy as np
import pytest
import wac
from support import ROOT, predictions, refusal, run, unit

# Made by release 0.1.0 from Guide(seen=8, per_class=4), and never regenerated. `auto` and `svm-dt`
# have only the seen classes, and the others the first three unseen ones too. For each, the scores
# are those that the release gave once all six were written.
OLD = ROOT / "tests/product/format_1"
TEXTS, TRAITS = ("--texts", OLD / "texts.json"), ("--class-features", OLD / "traits.csv")
OLD_MODELS = {
    "auto": TEXTS,
    "svm-dt": TEXTS,
    "auto-attributes": TRAITS,
    "auto-word-vectors": (*TEXTS, "--word-vectors", OLD / "vectors.txt"),
    "dap-clsi-pca": TEXTS,
    "conse-double": TRAITS,
    "dt-kernel-gram": ("--class-gram", OLD / "gram.csv"),
}
OLD_TEXT = "It has a patch and a ring and a web."  # of "kind 000"
IMAGES = "--features", f"{OLD}/scores.npz:features"


@pytest.mark.parametrize("name", OLD_MODELS)
def test_models_of_format_1_take_write_and_rank_as_before(guide, name):
    model = guide / "model.wac"
    run("write", OLD / f"{name}.wac", *OLD_MODELS[name], "-o", model)
    assert json.loads(np.load(model)["manifest.json"])["format_version"] == 2
    expected = (dict(np.load(OLD / "scores.npz")) | dict(np.load(OLD / "more_scores.npz")))[name]
    for among, columns in ("seen", slice(8)), ("unseen", slice(8, None)):
        theirs = expected[:, columns].astype(float)
        ours = guide.scores("--among", among, "--closed", images=IMAGES)
        if name.startswith("auto"):
            known = theirs.max(1) > 1e-25  # it rounded smaller probabilities up
            theirs, ours = theirs[known] / theirs[known].sum(1, keepdims=True), ours[known]
        np.testing.assert_allclose(ours, theirs, atol=1e-3)
    assert "retrain" in refusal("add", model, *guide.images(), "-o", model) or name[:4] != "auto"


def test_a_model_of_format_1_opens_whole(guide):
    old = OLD / "auto-attributes.wac"
    written = json.loads(np.load(old)["manifest.json"])["written"]
    wac.load(old).save(guide / "model.wac")
    for model in wac.load(old), wac.load(guide / "model.wac"):
        assert model.manifest()["written"] == written
        features = np.load(OLD / "scores.npz")["features"]
        assert np.isfinite(model.predict_proba(np.tile(features, (2, 1)), joint=True)).all()
    assert len(predictions(old, *IMAGES)) == len(features)


def test_format_1_notices_a_changed_seen_text(guide):
    write = "write", OLD / "auto.wac", "--texts", guide / "kind 000.txt", "-o", guide / "model.wac"
    (guide / "kind 000.txt").write_text(OLD_TEXT)
    assert "1 of the 1 descriptions are as the model has them" in run(*write).stderr
    (guide / "kind 000.txt").write_text("A web and a spur.")
    assert "retrain" in refusal(*write)


def test_the_manifest_does_not_grow_with_the_classes(guide):
    model = wac.ZeroShotClassifier().fit(
        guide.x, guide.y, dict(zip(guide.names, guide.traits, strict=True))
    )
    model.save(guide / "few.wac")
    many = unit(np.random.default_rng(0).random((3000, 12)))
    model.write({f"new {i}": row for i, row in enumerate(many)}).save(guide / "many.wac")
    assert (
        np.load(guide / "few.wac")["manifest.json"] == np.load(guide / "many.wac")["manifest.json"]
    )


@pytest.mark.parametrize("method", ["auto", "svm-dt", "dap"])
def test_every_member_and_key_is_documented(guide, method):
    guide.train("--method", method, "--class-features", guide / "traits.csv")
    manual = (ROOT / "docs/model-file.md").read_text()
    with np.load(guide / "model.wac") as model:
        names = [*model, *json.loads(model["manifest.json"])]
    for name in names:
        general = re.sub(
            r"_\d+$",
            "_0",
            name.rsplit("/", 1)[0] + "/"
            if name.startswith(("vectors/", "described_by/"))
            else name.split("/")[-1],
        )
        assert re.search(rf"[`/]{re.escape(general)}(`|KIND)", manual), name


def test_a_model_put_together_wrongly_is_refused(guide):
    guide.train("--class-features", guide / "traits.csv")
    with zipfile.ZipFile(guide / "model.wac") as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    random, refused = np.random.default_rng(0), 0
    for victim in members:
        with zipfile.ZipFile(guide / "wrong.wac", "w") as archive:
            for name, content in members.items():
                archive.writestr(
                    name, members[random.choice(list(members))] if name == victim else content
                )
        try:
            model = wac.load(guide / "wrong.wac")
            model.partial_fit(guide.new_x, guide.new_y).predict_proba(guide.x, joint=True)
        except ValueError:
            refused += 1
    assert refused > len(members) / 2
