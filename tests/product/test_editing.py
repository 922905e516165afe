"""add, write and remove, and several kinds of description."""

import json

import numpy as np
import pytest
import wac
from support import EMULATED, Guide, needs_emulation, refusal, run, run_json, unit


def fit(guide, rows=slice(None), texts=None, **options):
    texts = guide.texts if texts is None else texts
    return wac.ZeroShotClassifier(**options).fit(guide.x[rows], guide.y[rows], texts)


def raw(model, guide):
    return model.decision_function(guide.features, raw=True)


def save_photos(guide, name, rows):
    np.save(guide / f"{name}.npy", guide.features[rows])
    (guide / f"{name}.txt").write_text("\n".join(guide.labels[rows]) + "\n")
    return guide.images(name)


@pytest.mark.parametrize("seed", range(6))
def test_photos_added_in_any_order_give_the_model_of_all(tmp_path, seed):
    guide = Guide(tmp_path, per_class=30, width=60)  # too wide for near-copies by chance
    random = np.random.default_rng(seed)
    order = random.permutation(720) if seed % 2 else np.roll(np.arange(720), 17 * seed)
    first, *rest = np.split(order, np.sort(random.choice(np.arange(90, 500), 3, replace=False)))
    model = fit(guide, first)
    for rows in rest:
        model.partial_fit(guide.x[rows], guide.y[rows])
    whole = fit(guide)
    np.testing.assert_allclose(raw(model, guide), raw(whole, guide), atol=1e-4)
    np.testing.assert_allclose(
        model.predict_proba(guide.new_x), whole.predict_proba(guide.new_x), atol=1e-3
    )


def test_auto_is_the_posterior_mean_of_a_gaussian_process(guide):
    counts = np.arange(24) % 10 + 1
    rows = np.concatenate([10 * c + np.arange(n) for c, n in enumerate(counts)])
    options = {
        "hubness": 0,
        "class_kernel": "linear",
        "class_centring": False,
        "standardize": False,
    }
    traits = dict(zip(guide.names, guide.traits, strict=True))
    model = fit(guide, rows, traits, tune=False, precision="double", photo_noise=5, **options)

    x, y = unit(guide.x[rows].astype(float)), np.repeat(range(24), counts)
    means = np.array([x[y == c].mean(0) for c in range(24)])
    covariance = np.cov((x - means[y]).T, bias=True)
    whiten = np.linalg.inv(
        np.linalg.cholesky(covariance + 2 * np.trace(covariance) / 20 * np.eye(20))
    )
    prior = guide.traits @ guide.traits[:24].T / (guide.traits[:24] ** 2).sum(1).mean()
    prior[:24] += 0.3 * np.eye(24)
    observed = (means - means.mean(0)) @ whiten.T
    posterior = prior @ np.linalg.solve(prior[:24] + np.diag(5 / counts), observed)
    expected = (unit(guide.features) - means.mean(0)) @ whiten.T @ unit(posterior).T
    ours = raw(model, guide)
    np.testing.assert_allclose(ours / ours.std(), expected / expected.std(), atol=1e-4)


def test_the_commands_need_no_old_photos(guide):
    guide.train(texts="seen_texts")
    for name in "seen.npy", "seen.txt":
        (guide / name).unlink()
    model = guide / "model.wac"
    few = save_photos(guide, "few", [0, 240, 241, 250])
    result = run("add", model, *few, "--texts", guide / "new_texts", "-o", model)
    assert (
        "already has 1 of the 4 photos" in result.stderr and "26 seen and 4 unseen" in result.stderr
    )
    assert list(np.load(model)["photo_counts"][[0, 24, 25, 26]]) == [10, 2, 1, 0]

    before = model.read_bytes()
    assert "already has 4 of the 4" in run("add", model, *few, "-o", model).stderr
    assert model.read_bytes() == before
    (guide / "few.txt").write_text("kind 001\n" * 4)
    assert "has some of them as 'kind 000'" in run("add", model, *few, "-o", model).stderr

    left = run_json("remove", model, "KIND_003", "kind 029", "-o", model)["classes"]
    assert left == [name for name in guide.names if name not in ("kind 003", "kind 029")]
    assert "'Raven'" in refusal("remove", model, "Raven", "-o", model)
    assert "at least 2" in refusal("remove", model, *left[1:], "-o", model)


def test_removing_a_class_leaves_the_others_nearly_as_training_without_it(guide):
    model = fit(guide, tune=False).remove(["kind 000", "kind 027"])
    texts = {name: guide.texts[name] for name in model.classes_}
    fresh = fit(guide, slice(10, None), texts, tune=False)
    assert len(model.classes_) == 28
    np.testing.assert_allclose(raw(model, guide), raw(fresh, guide), atol=0.1)


@pytest.mark.parametrize("name", ["kind 003", "kind 027"])
def test_write_replaces_a_changed_text_and_says_which(guide, name):
    (guide / "wrong.json").write_text(json.dumps(guide.texts | {name: "A web and a spur."}))
    guide.train("--no-tune", texts="wrong.json")
    model = guide / "model.wac"
    notes = run("write", model, "--texts", guide / "all_texts", "-o", model).stderr
    assert f"Replaced the description of '{name}'\n" in notes and "29 of the 30" in notes
    corrected = guide.scores("--raw")
    guide.train("--no-tune")
    np.testing.assert_allclose(corrected, guide.scores("--raw"), atol=1e-5)


def test_a_method_that_cannot_update_changes_nothing(guide):
    guide.train("--method=eszsl")
    model = guide / "model.wac"
    before = model.read_bytes()
    (guide / "kind 003.txt").write_text("A web and a spur.")
    for edit in (
        ("add", *guide.images("new")),
        ("remove", "kind 003"),
        ("write", "--texts", guide / "kind 003.txt"),
    ):
        assert "train again" in refusal(edit[0], model, *edit[1:], "-o", model)
    assert model.read_bytes() == before

    estimator = wac.load(model)
    scores = raw(estimator, guide)
    with pytest.raises(ValueError, match="train again"):
        estimator.write({"new": "A crest.", "kind 003": "A web."})
    np.testing.assert_array_equal(
        raw(estimator.remove("kind 025"), guide), np.delete(scores, 25, 1)
    )


def test_classes_may_have_photos_and_no_description(guide):
    texts = {name: guide.texts[name] for name in guide.names[3:27]}
    with pytest.warns(UserWarning, match="no description of 'kind 000', 'kind 001' and 'kind 002'"):
        model = fit(guide, texts=texts)
    with pytest.warns(UserWarning, match="no description of 'kind 029'"):
        model.partial_fit(guide.features[290:295], guide.labels[290:295])
    assert model.score(guide.x[:30], guide.y[:30]) > 0.9
    assert model.score(guide.features[295:], guide.labels[295:]) >= 0.8
    assert np.mean(model.predict(guide.new_x[:30], "unseen") == guide.new_y[:30]) > 0.8
    with pytest.raises(ValueError, match="two ways"):
        model.partial_fit(guide.new_x[:1], ["kinds 024"])

    plain = wac.ZeroShotClassifier().fit(guide.x, guide.y)
    with pytest.raises(ValueError, match="no two photographed classes"):
        plain.write({"kind 024": guide.texts["kind 024"]})
    np.testing.assert_allclose(
        raw(plain.write(guide.texts), guide), raw(fit(guide), guide), atol=1e-5
    )


def test_first_photos_improve_on_a_vague_description(tmp_path):
    guide = Guide(tmp_path, seen=40, unseen=12, per_class=40, noise=1.5)
    blurred = guide.traits + 0.6 * np.random.default_rng(0).standard_normal(guide.traits.shape)
    model = fit(guide, texts=dict(zip(guide.names, blurred, strict=True)))
    place, accuracies = np.arange(480) % 40, []
    for start, stop in (0, 1), (1, 3), (3, 10), (10, 11):
        best = model.predict(guide.new_x[place > 10], guide.names[40:])
        accuracies.append(np.mean(best == guide.new_y[place > 10]))
        rows = (start <= place) & (place < stop)
        model.partial_fit(guide.new_x[rows], guide.new_y[rows])
    assert np.all(np.diff(accuracies) > 0.03)


@pytest.mark.parametrize("method", ["auto", "eszsl"])
def test_kinds_of_description_are_weighted_on_class_folds(tmp_path, method):
    guide = Guide(tmp_path, seen=48, unseen=30, noise=1.2)
    noise = np.random.default_rng(0).standard_normal((78, 12))
    useless = dict(zip(guide.names, noise, strict=True))
    assert (
        fit(guide, texts=[guide.texts, useless], method=method).manifest()["tuned"][
            "attribute_weight"
        ]
        < 1
    )

    # Each kind knows some of the traits.
    halves = [
        {
            name: "Plain " + text.replace("crest", "").replace("stripe", "").replace("spot", "")
            for name, text in guide.texts.items()
        },
        dict(zip(guide.names, guide.traits[:, :3] + 0.01 * noise[:, :3], strict=True)),
    ]
    alone, _, both = (
        wac.class_fold_scorer(fit(guide, texts=texts, method=method), guide.new_x, guide.new_y)
        for texts in (*halves, halves)
    )
    assert both > alone


def test_attributes_are_written_by_their_headings(guide):
    def table(name, classes, columns):
        lines = [["class", *(f"trait {c}" for c in columns)]]
        lines += [[guide.names[r], *map(str, guide.traits[r, columns])] for r in classes]
        (guide / name).write_text("\n".join(map(",".join, lines)))
        return "--class-features", guide / name

    guide.train(*table("all.csv", range(30), np.arange(12)))
    expected = guide.scores()
    guide.train(*table("seen.csv", range(24), np.arange(12)), texts="seen_texts")
    write = "write", guide / "model.wac", "--texts", guide / "new_texts", "-o", guide / "model.wac"
    assert "'trait 11'" in refusal(*write, *table("new.csv", range(24, 30), np.arange(11)))
    run(*write, *table("new.csv", range(24, 30), np.arange(12)[::-1]))
    np.testing.assert_allclose(guide.scores(), expected, atol=1e-4)


@needs_emulation
@pytest.mark.parametrize("count", [5, 300])
def test_adding_on_emulated_cuda(tmp_path, count):
    guide = Guide(tmp_path, per_class=50)
    guide.train()
    more = save_photos(guide, "more", 1200 + np.arange(count))
    scores = []
    for place in "--device=cpu", "--device=cuda":
        run("add", guide / "model.wac", *more, "-o", guide / "more.wac", place, env=EMULATED)
        scores.append(guide.scores(model="more.wac"))
    np.testing.assert_allclose(*scores, atol=1e-3)
