"""The estimator's contract with scikit-learn, pandas and their kin."""

import pickle

import ml_dtypes
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import wac
from sklearn.metrics import get_scorer, roc_auc_score
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import Guide

EXEMPT = {
    "check_fit_score_takes_y": "callers already name the arguments `features` and `labels`",
}


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks(
    [wac.ZeroShotClassifier()], expected_failed_checks=lambda _: EXEMPT, xfail_strict=True
)
def test_check_estimator(estimator, check):
    check(estimator)


def numbered(guide):
    return np.searchsorted(guide.names, guide.y), dict(enumerate(guide.texts.values()))


def test_columns_follow_the_sorted_labels(guide):
    numbers, texts = numbered(guide)
    # The unseen classes fall between the seen ones, and 10 sorts after 9.
    relabel = np.random.default_rng(0).permutation(30)
    model = wac.ZeroShotClassifier().fit(
        guide.x, relabel[numbers], {relabel[c]: t for c, t in texts.items()}
    )
    truth = relabel[np.searchsorted(guide.names, guide.labels)]
    probabilities = model.predict_proba(guide.features)
    assert list(model.classes_) == list(range(30))
    assert list(model.unseen_classes_) == sorted(relabel[24:]) == list(model.classes("unseen"))
    np.testing.assert_array_equal(probabilities.argmax(1), model.predict(guide.features))
    assert roc_auc_score(truth, probabilities, multi_class="ovr") > 0.98
    assert get_scorer("top_k_accuracy")(model, guide.features, truth) > 0.9


def test_two_classes_suit_the_binary_scorers(guide):
    x, y = guide.x[:20], guide.y[:20]
    assert cross_val_score(wac.ZeroShotClassifier(), x, y, cv=2, scoring="roc_auc").min() > 0.9


def test_labels_keep_their_type_through_edits_and_files(guide):
    numbers, texts = numbered(guide)
    model = wac.ZeroShotClassifier().fit(guide.x, numbers, {c: texts[c] for c in range(24)})
    model.write({100: texts[24], "101": texts[25]}).save(guide / "model.wac")
    for each in model, wac.load(guide / "model.wac"), pickle.loads(pickle.dumps(model)):
        assert each.predict(guide.new_x[[0, 10]], "unseen").tolist() == [100, 101]
        assert each.score(guide.x, numbers) > 0.9
    assert list(model.classes({101, 3})) == [3, 101]
    assert model.predict_proba(guide.x, [101, 3]).shape == (240, 2)
    assert None in model.predict(guide.x[:1], min_confidence=1)


def test_predictions_are_spelt_as_the_labels_are(guide):
    shouted = {name.upper().replace(" ", "_"): text for name, text in guide.texts.items()}
    model = wac.ZeroShotClassifier().fit(guide.x, guide.y, shouted).write(shouted)
    model.save(guide / "model.wac")
    for each in model, wac.load(guide / "model.wac"):
        assert each.score(guide.x, guide.y) > 0.9
    assert "kind 024" in model.partial_fit(guide.new_x[:3], guide.new_y[:3]).seen_classes_


@pytest.mark.parametrize("scoring", [None, wac.class_fold_scorer])
def test_a_grid_search_on_class_folds_finds_the_better_setting(tmp_path, scoring):
    guide = Guide(tmp_path, seen=40)
    pipeline = make_pipeline(StandardScaler(), wac.ZeroShotClassifier(tune=False))
    grid = {"zeroshotclassifier__pca": [1, 0]}
    search = GridSearchCV(pipeline, grid, cv=GroupKFold(3), scoring=scoring)
    search.fit(guide.x, guide.y, groups=guide.y, zeroshotclassifier__descriptions=guide.texts)
    poor, good = search.cv_results_["mean_test_score"]
    assert search.best_index_ == 1 and good > max(0.5, poor + 0.2)


def test_settings_are_parameters(guide):
    model = wac.ZeroShotClassifier(shrinkage=5, settings={"shrinkage": 1, "hubness": 0.1})
    used = model.set_params(photo_noise=3).fit(guide.x, guide.y, guide.texts).manifest()
    assert [used["parameters"][key] for key in ("shrinkage", "hubness", "photo_noise")] == [
        5,
        0.1,
        3,
    ]
    assert "shrinkage" not in used["tuned"]
    with pytest.raises(TypeError, match="shrinkge"):
        wac.ZeroShotClassifier(shrinkge=5)


def test_frames_are_joined_by_name(guide):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(guide.x, index=[f"photo {i}" for i in range(240)]).add_prefix("f")
    labels = pd.Series(guide.y, frame.index)
    traits = pd.DataFrame(guide.traits, guide.names).add_prefix("trait ")
    expected = wac.ZeroShotClassifier().fit(guide.x, guide.y, traits).predict_proba(guide.x)

    model = wac.ZeroShotClassifier().fit(frame, labels.iloc[random.permutation(240)], traits[:24])
    model.write(traits[24:][random.permutation(traits.columns)]).save(guide / "model.wac")
    for each in model, wac.load(guide / "model.wac"):
        shuffled = frame[random.permutation(frame.columns)]
        np.testing.assert_allclose(each.predict_proba(shuffled), expected, atol=1e-4)
    with pytest.raises(ValueError, match="'f3'"):
        model.predict(frame.rename(columns={"f3": "other"}))
    with pytest.raises(ValueError, match="'image_id' of features is no feature"):
        model.fit(frame.assign(image_id=range(240)), labels, traits)


def test_ordinary_containers_give_the_same_model(guide):
    x = guide.x.astype(ml_dtypes.bfloat16)
    plain = x.astype(np.float32)
    expected = wac.ZeroShotClassifier().fit(plain, guide.y, guide.texts).predict_proba(plain)
    texts = pd.Series(guide.texts)
    for features, labels, described in (
        (x, list(guide.y), texts),
        (scipy.sparse.csr_matrix(plain), pd.Series(guide.y, dtype="category"), texts.to_frame()),
        (pd.DataFrame(plain).convert_dtypes(), pd.Series(guide.y), [guide.texts]),
    ):
        model = wac.ZeroShotClassifier().fit(features, labels, described)
        np.testing.assert_allclose(model.predict_proba(features), expected, atol=1e-4)


def test_what_is_missing_is_named(guide):
    model = wac.ZeroShotClassifier()
    with pytest.raises(ValueError, match="'kind 003' is missing"):
        model.fit(guide.x, guide.y, guide.texts | {"kind 003": np.nan})
    with pytest.raises(ValueError, match="name is missing"):
        model.fit(guide.x, [None, *guide.y[1:]], guide.texts)
    with pytest.raises(ValueError, match="cross_val_predict"):
        cross_val_predict(
            model, guide.x, guide.y, method="predict_proba", params={"descriptions": guide.texts}
        )
