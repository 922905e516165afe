"""`auto` with a vision-language encoder: names, texts and photos together."""

import json
import pickle
import shutil

import numpy as np
import onnxruntime
import pytest
import wac
from PIL import Image
from support import METHODS, needs_photos, predictions, refusal, run, run_json, unit
from world import WIDTH, World

pytestmark = [needs_photos, pytest.mark.filterwarnings("ignore::UserWarning")]


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    return World(tmp_path_factory.mktemp("world"))


@pytest.fixture
def files(world, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    seen = (world.numbers < 36) & (world.rank < 8)
    np.save("seen.npy", world.x[seen])
    np.save("all.npy", world.x)
    np.savetxt("seen.txt", world.names[world.numbers[seen]], "%s")
    np.savetxt("all.txt", world.names[world.numbers], "%s")
    np.savetxt("names.txt", world.names, "%s")
    np.savetxt("unseen.txt", world.names[36:], "%s")
    np.save("embeddings.npy", world.name_vectors)
    (tmp_path / "texts.json").write_text(json.dumps(world.described(world.names)))
    return "--features", "seen.npy", "--labels", "seen.txt"


def test_names_alone_rank_as_the_encoders_own_cosines_do(world):
    model = world.fit(world.names, seen=0, has_texts=False, prompts="{}")
    scores = model.decision_function(world.x, raw=True)
    cosines = unit(world.x) @ world.name_vectors.T
    np.testing.assert_allclose(scores / 106 + 0.04, cosines, atol=1e-3)
    assert len(model.seen_classes_) == 0 and model.expected_accuracy() is None
    assert model.explain(world.names[0])["sources"] == [
        {"name": "name", "weight": pytest.approx(1)}
    ]


@pytest.mark.parametrize("seen", [0, 1, 3, 25, 44])
def test_an_unrelated_image_is_of_no_class(world, seen):
    model = world.fit(world.names, seen)
    other = model.predict_other(np.r_[world.unrelated, world.x])
    assert other[:20].min() > 0.5 and np.median(other[20:]) < 0.2


def test_a_written_class_need_not_look_like_any_photographed_one(world):
    vectors = wac.ClassEmbeddings(zip(world.names, world.name_vectors, strict=True))
    model = wac.ZeroShotClassifier().fit(world.x, world.names[world.numbers], vectors)
    strange = -world.x[:1]
    assert model.predict_other(strange) > 0.9
    model.write(wac.ClassEmbeddings(alien=strange[0] + 9 * np.eye(WIDTH)[1]))
    assert model.predict(strange, min_confidence=0.5) == "alien"
    assert model.remove("alien").predict_other(strange) > 0.9


@pytest.mark.parametrize("seen", [1, 2, 3, 5, 12, 36, 44])
def test_photos_of_any_number_of_classes_cost_the_others_little(world, seen):
    def overall(model):
        return world.accuracy(model.set_params(priors="equal"), world.names, 0, "all")

    assert overall(world.fit(world.names, seen)) > overall(world.fit(world.names, 0)) - 0.06


def test_a_batch_of_mostly_text_only_classes_keeps_its_photographed_ones(world):
    rows = (world.numbers < 8) & (world.rank >= 8)
    model = world.fit(world.names, 8)
    right = [
        np.mean(
            model.set_params(priors=priors).predict(world.x)[rows]
            == world.names[world.numbers[rows]]
        )
        for priors in ("batch", "equal")
    ]
    assert right[0] >= right[1] - 0.04


def test_joint_helps_photos_that_have_most_in_common(world):
    model = world.fit(world.names, 0, has_texts=False)
    images = world.x + 3 * np.eye(WIDTH)[0]
    right = [
        np.mean(model.predict(images, joint=j) == world.names[world.numbers]) for j in (False, True)
    ]
    assert right[1] > right[0] + 0.05


def test_trust_follows_what_the_encoder_knows(world):
    known, unknown = world.fit(world.names), world.fit(world.codes)
    without = world.fit(world.codes, text_side=False)
    assert world.accuracy(known, world.names) > world.accuracy(without, world.codes) + 0.1
    assert world.accuracy(unknown, world.codes) > world.accuracy(without, world.codes) - 0.03

    def share(model, name):
        return {s["name"]: s["weight"] for s in model.explain(name)["sources"]}

    assert share(known, world.names[40])["name"] > 0.3 > share(unknown, world.codes[40])["name"]
    assert sum(share(known, world.names[40]).values()) == pytest.approx(1)


def test_the_prompt_that_works_is_trusted_and_a_fixed_trust_stays(world):
    muddle = " ".join(world.names[:20]) + " {}"
    for prompts in ["{}", muddle], [muddle, "{}"]:
        model = world.fit(world.names, has_texts=False, prompts=prompts, passages_trust=0)
        parameters = model.manifest()["parameters"]
        trust = dict(zip(prompts, (parameters[f"prompt_{n}_trust"] for n in (1, 2)), strict=True))
        assert trust["{}"] > 25 and parameters["passages_trust"] == 0
        assert world.accuracy(model, world.names) > 0.75


@pytest.mark.parametrize("steps", [[36], [1, 2, 5, 36]])
def test_a_model_of_names_grows_into_the_one_trained_at_once(world, steps):
    model = world.fit(world.names, seen=0, has_texts=False).write(world.described(world.names))
    for first, last in zip([0, *steps], steps, strict=False):
        rows = (world.numbers >= first) & (world.numbers < last) & (world.rank < 8)
        model = pickle.loads(pickle.dumps(model))
        model.partial_fit(world.x[rows], world.names[world.numbers[rows]])
    whole = world.fit(world.names)
    assert np.mean(model.predict(world.x) == whole.predict(world.x)) > 0.97
    model.remove(list(world.names[:36]))
    assert world.accuracy(model, world.names) > 0.75


def test_writing_later_equals_describing_at_once(world):
    rows = (world.numbers < 36) & (world.rank < 8)
    texts = world.described(world.names)
    model = wac.ZeroShotClassifier(encoder=world.encoder)
    model.fit(world.x[rows], world.names[world.numbers[rows]], dict(list(texts.items())[:36]))
    model.write(list(world.names[36:])).write(texts)
    expected = world.fit(world.names).predict_proba(world.x)
    np.testing.assert_allclose(model.predict_proba(world.x), expected, atol=1e-4)


@pytest.mark.parametrize("seen", [0, 1, 36, 44])
def test_an_exported_model_gives_the_same_probabilities(world, tmp_path, seen):
    model = world.fit(world.names, seen, priors="equal")
    classes = model.export(tmp_path / "model.onnx")
    images = np.r_[world.x, world.unrelated]
    session = onnxruntime.InferenceSession(tmp_path / "model.onnx")
    probabilities, other = session.run(None, {"features": images})
    np.testing.assert_allclose(other[:, 0], model.predict_other(images), atol=1e-4)
    np.testing.assert_array_equal(
        np.array(classes)[probabilities.argmax(1)][:-20], model.predict(world.x)
    )


def test_the_commands_give_pythons_answers(world, files):
    run("train", *files, "--texts=texts.json", "--encoder", world.encoder, "-o", "model.wac")
    found = [row["class"] for row in predictions("model.wac", "--features", "all.npy")]
    assert found == list(world.fit(world.names).predict(world.x))
    assert "What carries it" in run("explain", "model.wac", world.names[40]).stdout

    given = "--features=all.npy", "--labels=all.txt", "--unseen=unseen.txt", "--joint"
    result = run_json("evaluate", *given, "--encoder", world.encoder)["results"]
    labels, unseen = world.names[world.numbers], world.names[36:]
    own = wac.evaluate(world.x, labels, None, unseen=unseen, encoder=world.encoder, joint=True)
    assert [r["mean"] for r in result] == [r["mean"] for r in own["results"]]
    assert result[1]["mean"]["mau"] >= result[0]["mean"]["mau"] > 0.75


def test_from_names_to_photos_in_two_commands(world, files, tmp_path):
    run("train", "--names=names.txt", "--encoder", world.encoder, "-o", "model.wac")
    for command in ["classify", "--features=all.npy"], ["export", "-o", "model.onnx"]:
        assert "no seen classes yet" in refusal(
            command[0], "model.wac", *command[1:], "--among=seen"
        )
    pixels = np.clip(128 + 100 * world.x[-1] * (np.arange(WIDTH) > 1), 0, 255).reshape(3, 4, 4)
    Image.fromarray(pixels.transpose(1, 2, 0).astype(np.uint8)).save("photo.png")
    features = wac.embed("photo.png", world.encoder).features
    [row] = predictions("model.wac", "--photos", "photo.png")
    assert row["class"] == world.names[(features @ world.name_vectors.T).argmax()]
    measured = run_json(
        "evaluate", "model.wac", "--features=all.npy", "--labels=all.txt", "--joint"
    )
    assert measured["results"][1]["mean"]["mau"] >= measured["results"][0]["mean"]["mau"] > 0.5


def test_class_embeddings_need_no_encoder_and_no_photos(world, files):
    given = "--class-embeddings=embeddings.npy", "--class-names=names.txt"
    run("train", *given, "-o", "model.wac")
    found = [row["class"] for row in predictions("model.wac", "--features", "all.npy")]
    assert found == list(world.names[(world.x @ world.name_vectors.T).argmax(1)])

    embeddings = wac.ClassEmbeddings(zip(world.names, 5 * world.name_vectors, strict=True))
    model = wac.ZeroShotClassifier().fit(descriptions=embeddings)
    assert list(model.predict(world.x)) == found
    written = run_json("train", *files, *given, "--texts=texts.json", "-o", "model.wac")["written"]
    assert {source["name"] for source in written[0]["sources"]} == {"embedding", "seen classes"}


def test_a_class_with_no_embedding_among_matched_ones_is_refused(world, files):
    def rows(name, kept):
        np.savez(name, features=world.name_vectors[kept], classes=world.names[kept])
        return f"--class-embeddings={name}"

    train = "train", *files, "--texts=texts.json", "-o", "model.wac"
    for lacking in 0, -1:  # a seen class, and an unseen one
        given = rows("some.npz", np.delete(np.arange(len(world.names)), lacking))
        assert f"no embedding for '{world.names[lacking]}'" in refusal(*train, given)
    run(*train, given, "--set=matching=false")
    run(*train, rows("all.npz", slice(None)))
    with open("new.json", "w") as file:
        json.dump({"new": world.texts[0] + " Again."}, file)
    write = "write", "model.wac", "--texts=new.json", "-o", "model.wac"
    assert "no embedding for 'new'" in refusal(*write)


def test_evaluation_asks_for_images(world, files):
    message = refusal("evaluate", "--names=names.txt", "--encoder", world.encoder)
    assert "evaluate needs labelled images" in message


@pytest.mark.parametrize("method", METHODS)
def test_every_method_takes_an_encoders_vectors(world, method):
    for encoders in {}, {"encoder": None, "text_encoder": world.encoder}:
        model = world.fit(world.names, method=method, tune=False, **encoders)
        assert world.accuracy(model, world.names) > 2 / 12


def test_a_sentence_encoder_reads_past_its_window(world):
    texts = {n: "Nothing here. " * 300 + text for n, text in world.described(world.names).items()}
    model = wac.ZeroShotClassifier(text_encoder=world.encoder, text_weight=0, colour_weight=0)
    rows = world.numbers < 36
    model.fit(world.x[rows], world.names[world.numbers[rows]], texts)
    assert world.accuracy(model, world.names) > 0.4


def test_a_moved_encoder_is_needed_only_for_new_names(world, files):
    shutil.copytree(world.encoder, "first")
    run("train", *files, "--encoder=first", "-o", "model.wac")
    shutil.move("first", "second")
    write = "write", "model.wac", "--names=unseen.txt", "-o", "model.wac"
    run("remove", "model.wac", world.names[0], "-o", "model.wac")
    assert "first is missing" in refusal(*write)
    assert len(run_json(*write, "--encoder=second")["written"]) == 12


def test_what_cannot_be_matched_is_refused(world, files):
    encoder, output = f"--encoder={world.encoder}", "-omodel.wac"
    np.save("narrow.npy", world.name_vectors[:, :20])
    np.save("zeros.npy", world.name_vectors * (np.arange(48) != 3)[:, None])
    embeddings = "--class-names=names.txt", "--class-embeddings"
    for arguments, message in [
        ([*files, "--names=names.txt"], "need an encoder with a text side"),
        ([*files, *embeddings, "narrow.npy"], "have 20 numbers and the images' features 48"),
        ([*files, *embeddings, "zeros.npy"], f"'{world.names[3]}' is all zeros"),
        (["--features=narrow.npy", "--labels=names.txt", encoder], "has 20 columns"),
        ([*files, encoder, "--set=pca=8"], "matching=false"),
        ([*files, encoder, "--prompt=a photo"], "has no {}"),
        (["--names=names.txt", encoder, "--method=eszsl"], "at least 2 classes"),
    ]:
        assert message in refusal("train", *arguments, output)
