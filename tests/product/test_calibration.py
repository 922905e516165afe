"""Probabilities on batches unlike a benchmark's."""

import numpy as np
import pytest
import wac
from support import METHODS, Guide, predictions, refusal, run, run_json


@pytest.fixture
def field(tmp_path):
    """40 photographed classes, 10 with only a text, and 10 that are not listed."""
    guide = Guide(tmp_path, seen=40, unseen=20, per_class=30, width=60, noise=2.5)
    guide.listed = {name: guide.texts[name] for name in guide.names[:50]}
    guide.trains = np.arange(1200) % 30 < 15
    guide.common = guide.x[~guide.trains], guide.y[~guide.trains]
    guide.rare = guide.new_x[:300], guide.new_y[:300]
    guide.unrelated = 5 * np.random.default_rng(1).standard_normal((60, 60))
    return guide


def fit(field, method="auto", **options):
    return wac.ZeroShotClassifier(method, **options).fit(
        field.x[field.trains], field.y[field.trains], field.listed
    )


def open_scores(model, x, **options):
    return model.predict_proba(x, **options).max(1) * (1 - model.predict_other(x))


@pytest.mark.parametrize("method", METHODS)
def test_every_method_is_calibrated_and_knows_unrelated_photos(field, method):
    model = fit(field, method, tune=False)
    x = np.vstack(
        [
            field.common[0],
            field.rare[0][::8],
            field.new_x[300::5],
            field.unrelated,
            np.zeros((1, 60)),
        ]
    )
    truth = np.r_[field.common[1], field.rare[1][::8], [""] * 121]
    right, scores = model.predict(x) == truth, open_scores(model, x)
    assert -0.05 < right.mean() - scores.mean() < 0.15
    assert scores[-61:].max() < 0.1
    assert right[:600].mean() > np.mean(model.predict(x[:600], "seen") == truth[:600]) - (
        0.02 if method == "auto" else 0.2
    )


def test_the_shares_follow_the_batch_and_one_photo_is_treated_cautiously(field):
    model = fit(field)

    def text_only(x):
        return model.predict_proba(x)[:, 40:].sum(1)

    assert text_only(field.common[0]).mean() < 0.1 and text_only(field.rare[0]).mean() > 0.7
    alone = np.array([text_only(x[None])[0] for x in field.rare[0][::10]])
    assert 0.2 < alone.mean() < text_only(field.rare[0])[::10].mean() - 0.1


def test_fixed_priors_make_answers_independent_and_obey_bayes(field):
    even = dict.fromkeys(field.listed, 1.0)
    model = fit(field)
    for priors in "equal", even:
        model.set_params(priors=priors)
        np.testing.assert_allclose(
            model.predict_proba(field.new_x)[:3], model.predict_proba(field.new_x[:3]), atol=1e-5
        )
    abundances = np.random.default_rng(0).lognormal(size=50)
    expected = model.predict_proba(field.new_x) * abundances
    model.set_params(priors=dict(zip(field.listed, abundances, strict=True)))
    np.testing.assert_allclose(
        model.predict_proba(field.new_x), expected / expected.sum(1, keepdims=True), atol=1e-4
    )

    model.save(field / "model.wac")
    rows = [f"{name},{n}" for name, n in zip(field.listed, abundances, strict=True)]
    (field / "priors.csv").write_text("\n".join(["species,count", *rows[::-1], "Raven,3"]))
    given = "--priors", field / "priors.csv"
    np.testing.assert_allclose(
        field.scores(*given, "--closed"), model.predict_proba(field.new_x), atol=1e-6
    )
    classify = "classify", field / "model.wac", "--features", field / "new.npy"
    assert "fixed by --priors" in run(*classify, *given).stderr
    assert "estimated from the batch" in run(*classify).stderr
    (field / "priors.csv").write_text("\n".join(rows[1:]))
    assert "no abundance for 'kind 000'" in refusal(*classify, *given)


def test_a_streamed_batch_gets_the_answers_of_a_held_one(field):
    model = fit(field)
    x = np.vstack([field.common[0], field.rare[0]])
    held, streamed = (model.predict_proba(np.tile(x, (copies, 1)))[:900] for copies in (9, 80))
    np.testing.assert_allclose(streamed, held, atol=0.03)


def test_classes_left_out_by_among_count_as_other(field):
    model = fit(field)
    other = model.predict_other(field.common[0], field.names[:20])
    assert other[:300].mean() < 0.25 and other[300:].mean() > 0.7


def test_unrelated_photos_do_not_pull_the_joint_centroids(field):
    model = fit(field, priors="equal")
    model.save(field / "model.wac")
    junk = 5 * np.random.default_rng(2).standard_normal(60) + field.unrelated.repeat(5, 0) / 3
    alone = model.predict(field.rare[0], "unseen", joint=True)
    np.save(field / "mixed.npy", np.vstack([field.rare[0], junk]))
    rows = predictions(
        field / "model.wac",
        "--features",
        field / "mixed.npy",
        "--joint",
        "--among=unseen",
        "--priors=equal",
    )
    assert np.mean([row["class"] for row in rows[:300]] == alone) > 0.98
    assert max(float(row["score"]) for row in rows[300:]) < 0.1


def test_features_of_another_encoder_are_other_with_a_warning(field):
    model = fit(field)
    rotation = np.linalg.qr(np.random.default_rng(0).standard_normal((60, 60)))[0]
    with pytest.warns(UserWarning, match="another encoder"):
        assert model.predict_other(field.common[0] @ rotation).min() > 0.9


@pytest.mark.parametrize("method", ["auto", "eszsl"])
def test_bursts_do_not_make_it_overconfident(field, method):
    rows = np.flatnonzero(np.arange(1200) % 30 < 4).repeat(4)
    random = np.random.default_rng(0)
    rows = random.permutation(rows)
    bursts = field.x[rows] + 0.2 * random.standard_normal((len(rows), 60))
    model = wac.ZeroShotClassifier(method).fit(bursts, field.y[rows], field.listed)
    assert model.manifest()["calibration"]["shots"] == 160
    x, y = field.common
    assert model.predict_proba(x).max(1).mean() < model.score(x, y) + 0.06


def test_photos_that_do_not_belong_do_not_make_the_others_copies(guide):
    guide.x[4::5] = np.random.default_rng(0).standard_normal((48, 20))
    assert wac.ZeroShotClassifier().fit(guide.x, guide.y).manifest()["calibration"]["shots"] == 240


def test_evaluate_keeps_copies_on_one_side(field):
    def seen_accuracy(copies):
        x, y = field.features.repeat(copies, 0), field.labels.repeat(copies)
        return wac.evaluate(x, y, field.texts, unseen=field.names[40:])["results"][0]["mean"][
            "seen"
        ]

    assert seen_accuracy(3) == pytest.approx(seen_accuracy(1))


@pytest.mark.parametrize("seen", [2, 3, 5, 9])
def test_few_seen_classes_give_modest_answers_on_new_ones(field, seen):
    texts = {name: field.texts[name] for name in (*field.names[:seen], *field.names[40:50])}
    model = wac.ZeroShotClassifier().fit(field.x[: 30 * seen], field.y[: 30 * seen], texts)
    x, y = field.rare
    assert np.mean((model.predict(x) != y) & (open_scores(model, x) >= 0.9)) <= 0.03


def test_a_saved_model_is_evaluated_on_new_photos_only(field):
    model = fit(field, priors="equal")
    model.save(field / "model.wac")
    given = "evaluate", field / "model.wac", *field.images("all")
    messages = run(*given).stderr
    assert (
        "600 of the 1800 images are training photos" in messages
        and "300 images count as unlisted" in messages
    )
    means = run_json(*given)["results"][0]["mean"]
    assert means["seen"] == pytest.approx(model.score(*field.common))
    assert means["mau"] == pytest.approx(wac.class_fold_scorer(model, *field.rare))
    assert means["unlisted"] == pytest.approx(np.mean(open_scores(model, field.new_x[300:]) < 0.5))

    only_seen = model.evaluate(*field.common)["results"][0]["mean"]
    assert only_seen["seen"] == means["seen"] and only_seen["mau"] is None
    assert "excludes" in refusal(*given, "--method=eszsl")
