"""The range that a model states for top-1 accuracy among its text-only classes."""

import numpy as np
import pytest
import wac
from support import Guide, rbf, run

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

ATTRIBUTES = 16


class World:
    """Classes whose attributes explain part of their look."""

    def __init__(self, seen, written, seed=0, photos=12, unexplained=0.5):
        self.random = random = np.random.default_rng(seed)
        self.attributes = random.standard_normal((seen + written, ATTRIBUTES))
        looks = self.attributes @ random.standard_normal((ATTRIBUTES, 24)) / ATTRIBUTES**0.5
        looks += unexplained * random.standard_normal(looks.shape)
        labels = np.repeat(np.arange(seen + written), photos)
        features = looks[labels] + random.standard_normal((len(labels), 24)) + 3
        self.x, self.y = features[labels < seen], labels[labels < seen]
        self.new_x, self.new_y = features[labels >= seen], labels[labels >= seen]

    def fit(self, descriptions=None, **options):
        rows = self.attributes if descriptions is None else descriptions
        return wac.ZeroShotClassifier(threads=1, **options).fit(
            self.x, self.y, dict(enumerate(rows))
        )

    def accuracy(self, model):
        return np.mean(model.predict(self.new_x, "unseen") == self.new_y)


@pytest.mark.parametrize(
    ("method", "seen", "widest"),
    [("auto", 4, 0.4), ("auto", 12, 0.5), ("auto", 60, 0.2), ("eszsl", 60, 0.5)],
)
def test_the_range_holds_the_true_accuracy(method, seen, widest):
    held = 0
    for seed in range(20):
        world = World(seen, 40, seed)
        model = world.fit(method=method)
        low, high = model.expected_accuracy()
        assert 0 <= low < high <= low + widest
        held += low <= world.accuracy(model) <= high
    assert held >= 16


def test_descriptions_that_say_nothing_promise_little():
    world = World(60, 40)
    model = world.fit(world.random.permutation(world.attributes))
    assert model.expected_accuracy()[1] < 0.1


def test_fewer_rivals_give_a_higher_range():
    model = World(60, 200).fit()
    few, all_of_them = model.expected_accuracy(list(range(60, 66))), model.expected_accuracy()
    assert few[0] > all_of_them[0] and few[1] > all_of_them[1]
    assert model.expected_accuracy([60]) is None


def test_it_is_of_the_classes_actually_written():
    world = World(60, 40)
    model = world.fit()
    family = world.attributes[60] + 0.1 * world.random.standard_normal((40, ATTRIBUTES))
    model.write(dict(enumerate(family, 100)))
    crowded, scattered = (model.expected_accuracy(list(range(c, c + 40))) for c in (100, 60))
    assert crowded[1] < scattered[0]


@pytest.mark.parametrize("text", ["It has a crest and a mask.", "Nothing known, utterly foreign."])
def test_identical_texts_are_at_chance(tmp_path, text):
    guide = Guide(tmp_path, unseen=20)
    texts = guide.texts | dict.fromkeys(guide.names[guide.seen :].tolist(), text)
    low, high = wac.ZeroShotClassifier().fit(guide.x, guide.y, texts).expected_accuracy()
    assert 0 <= low <= 1 / 20 <= high < 0.12


@pytest.mark.parametrize("sign", [1, -1, 0])
def test_any_precomputed_kernel_gives_a_range(sign):
    world = World(20, 10)
    gram = rbf(world.attributes, world.attributes, 0.05)
    gram = np.where(np.eye(30), 1, sign * gram)
    low, high = world.fit(gram, class_kernel="precomputed").expected_accuracy()
    assert 0 <= low <= high <= 1


def test_samples_stand_for_many_classes():
    world = World(600, 5000, photos=4)
    model = world.fit(tune=False)
    low, high = model.expected_accuracy()
    assert low < world.accuracy(model) < high
    assert low + high < sum(model.expected_accuracy(list(range(600, 2600))))


def test_a_sampled_seen_class_may_have_a_kind_of_its_own():
    world = World(520, 30, photos=4)
    descriptions = [dict(enumerate(world.attributes)), {3: "The only class with a text."}]
    model = wac.ZeroShotClassifier(tune=False).fit(world.x, world.y, descriptions)
    assert model.expected_accuracy()[0] > 0.3


@pytest.mark.parametrize(("seen", "folds"), [(2, None), (3, None), (20, 0)])
def test_with_nothing_to_rehearse_it_cannot_tell(seen, folds):
    assert World(seen, 10).fit(tuning_folds=folds).expected_accuracy() is None


def test_the_command_states_the_saved_range(tmp_path):
    guide = Guide(tmp_path)
    given = *guide.images(), "--texts", guide / "all_texts", "-o", guide / "model.wac"
    notes = run("train", *given).stderr
    low, high = wac.load(guide / "model.wac").expected_accuracy()
    assert f"Expect {np.floor(100 * low):.0f}% to {np.ceil(100 * high):.0f}% top-1" in notes
