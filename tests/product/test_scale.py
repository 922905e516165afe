"""`auto` where it changes its ways: on many classes, and on features that it whitens in blocks."""

import numpy as np
import pytest
import scipy.linalg
import wac

PLAIN = {"class_kernel": "linear", "class_centring": False, "standardize": False, "hubness": 0}


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def problem(seen, unseen, per_class, features, seed):
    random = np.random.default_rng(seed)
    traits = random.standard_normal((seen + unseen, 6))
    labels = np.tile(np.arange(seen), per_class)
    noise = random.standard_normal((len(labels), features))
    noise += random.standard_normal((len(labels), 1))
    return (traits @ random.standard_normal((6, features)))[labels] + noise, labels, traits


def expected_scores(x, labels, traits, block, batch):
    """The posterior means' directions, from the formula of the manual."""
    x, seen = unit(x), labels.max() + 1
    means = x.reshape(-1, seen, x.shape[1]).mean(0)
    covariance = np.cov((x - means[labels]).T, bias=True)
    places = np.arange(len(covariance)) // block
    shrunk = covariance * (places[:, None] == places)
    shrunk += 2 * covariance.diagonal().mean() * np.eye(len(places))
    factor, centre = np.linalg.cholesky(shrunk), means.mean(0)
    whitened, images = (
        scipy.linalg.solve_triangular(factor, (rows - centre).T, lower=True).T
        for rows in (means, unit(batch))
    )
    kernel = unit(traits) @ unit(traits[:seen]).T
    noise = 8 * seen / len(x)
    weights = scipy.linalg.solve(kernel[:seen] + (0.3 + noise) * np.eye(seen), whitened)
    directions = np.vstack([whitened - noise * weights, kernel[seen:] @ weights])
    return images @ unit(directions).T / np.linalg.norm(whitened, axis=1).mean()


def fit(x, labels, traits, **settings):
    model = wac.ZeroShotClassifier(tune=False, settings=PLAIN | settings)
    return model.fit(x, labels, dict(enumerate(unit(traits))))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("seen", "unseen", "features", "block"),
    [(2100, 1100, 60, 60), (12, 3, 200, 200), (12, 3, 200, 67), (70, 5, 50, 1)],
)
def test_the_classifiers_follow_the_formula(seen, unseen, features, block):
    x, labels, traits = problem(seen, unseen, 3, features, seed=block)
    scores = fit(x, labels, traits, covariance_block=block).decision_function(x[:9], raw=True)
    np.testing.assert_allclose(scores, expected_scores(x, labels, traits, block, x[:9]), atol=2e-4)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("added", [40, 300])
def test_a_model_in_blocks_can_be_saved_added_to_and_refined(tmp_path, added):
    x, labels, traits = problem(20, 4, 30, 100, seed=1)
    fit(x[:-added], labels[:-added], traits, covariance_block=34).save(tmp_path / "model.wac")
    assert np.load(tmp_path / "model.wac")["scatter"].shape == (100, 34)
    model = wac.load(tmp_path / "model.wac").partial_fit(x[-added:], labels[-added:])
    expected = expected_scores(x, labels, traits, 34, x[:9])
    np.testing.assert_allclose(model.decision_function(x[:9], raw=True), expected, atol=2e-4)

    every, truth, traits = problem(24, 0, 30, 100, seed=1)
    batch, truth = every[truth >= 20], truth[truth >= 20]
    assert np.mean(model.predict(batch, "unseen", joint=True) == truth) > 0.95
