"""What the default method adds: calibration, joint refinement, warnings and explanations."""

import numpy as np
import pytest
import wac
from support import Guide, predictions, refusal, run, run_json


@pytest.fixture
def noisy(tmp_path):
    return Guide(tmp_path, seen=40, unseen=12, per_class=60, noise=2)


def test_probabilities_are_calibrated_and_unseen_classes_can_win(noisy):
    given = *noisy.images("all"), "--texts", noisy / "all_texts", "--unseen", noisy / "unseen.txt"
    means = run_json("evaluate", *given)["results"][0]["mean"]
    assert means["calibration_error"] < 0.1
    assert means["unseen"] > 0.3 and means["seen"] > 0.3
    noisy.train()
    for among in "all", "unseen", noisy / "unseen.txt":
        np.testing.assert_allclose(noisy.scores("--closed", "--among", among).sum(1), 1, atol=1e-4)


def test_joint_helps_vague_descriptions_and_spares_tiny_batches(tmp_path):
    guide = Guide(tmp_path, seen=40, unseen=12, per_class=60, noise=1)
    blurred = guide.traits + 0.5 * np.random.default_rng(0).standard_normal(guide.traits.shape)
    model = wac.ZeroShotClassifier().fit(
        guide.x, guide.y, dict(zip(guide.names, blurred, strict=True))
    )

    def accuracy(rows, joint):
        return np.mean(model.predict(guide.new_x[rows], "unseen", joint=joint) == guide.new_y[rows])

    assert accuracy(slice(None), True) > accuracy(slice(None), False) + 0.03
    draws = [np.random.default_rng(seed).permutation(12)[:8] for seed in range(20)]
    zipf = [
        np.concatenate([60 * c + np.arange(60 // rank) for rank, c in enumerate(d, 1)])
        for d in draws
    ]
    assert np.mean([accuracy(rows, True) - accuracy(rows, False) for rows in zipf]) >= 0
    for count in 1, 20:
        few = guide.new_x[:count]
        np.testing.assert_array_equal(
            model.predict_proba(few, joint=True), model.predict_proba(few)
        )


def test_scaling_the_features_changes_no_prediction(noisy):
    def predict(scale):
        model = wac.ZeroShotClassifier().fit(scale * noisy.x, noisy.y, noisy.texts)
        return model.predict(scale * noisy.new_x)

    np.testing.assert_array_equal(predict(1000), predict(1))


def test_unsure_below_the_chosen_confidence(noisy):
    noisy.train()
    rows = predictions(noisy / "model.wac", "--features", noisy / "new.npy", "--min-confidence=0.5")
    assert {(row["class"] == "unsure", float(row["score"]) < 0.5) for row in rows} == {
        (True, True),
        (False, False),
    }
    noisy.train("--method=eszsl")
    assert "auto" in refusal(
        "classify", noisy / "model.wac", "--features", noisy / "new.npy", "--joint"
    )


def test_an_alien_description_is_flagged_and_a_usual_one_explained(guide):
    guide.train(texts="seen_texts")
    (guide / "new_texts/soup.txt").write_text("Simmer the lentils and season with cumin.")
    warnings = run(
        "write",
        guide / "model.wac",
        "--texts",
        guide / "new_texts",
        "-o",
        guide / "model.wac",
        "-q",
    ).stderr
    assert "'soup' is too unlike" in warnings and "kind" not in warnings

    explanation = run_json("explain", guide / "model.wac", "Kind_029")
    assert explanation["words"][0]["name"] in guide.texts["kind 029"]
    overlaps = dict(zip(guide.names, guide.traits @ guide.traits[29], strict=True))
    assert overlaps[explanation["seen_classes"][0]["name"]] > np.median(list(overlaps.values()))
    assert "seen class" in refusal("explain", guide / "model.wac", "kind 000")


@pytest.mark.parametrize(
    "method", ["auto", "dt-kernel", "svm-dt", "regression-dt", "eszsl", "conse", "dap"]
)
@pytest.mark.parametrize(("seen", "per_class"), [(2, 1), (3, 2), (5, 1), (5, 3), (9, 4)])
def test_very_small_training_sets(tmp_path, method, seen, per_class):
    guide = Guide(tmp_path, seen=seen, per_class=per_class)
    guide.train("--method", method)
    assert np.isfinite(guide.scores()).all()
