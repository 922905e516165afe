"""Inputs that meet by name, ordinary files, and work that must not be lost."""

import json
import os
import pickle
import shutil
import signal
import subprocess

import hdf5storage
import numpy as np
import onnx.parser
import pandas as pd
import pytest
import scipy.io
from PIL import Image
from support import WAC, needs_photos, predictions, refusal, run, run_json

COLOURS = {"red": (220, 20, 20), "green": (20, 220, 20), "blue": (20, 20, 220)}
MEAN_COLOUR = """
<ir_version: 8, opset_import: ["" : 13]>
mean (float[batch, 3, 16, 16] image) => (float[batch, 3] features) {
    pooled = GlobalAveragePool(image)
    features = Flatten(pooled)
}
"""
ENCODER = "--encoder", "encoder.onnx"
DESCRIBED = "--texts", "texts.json", "--no-tune", "-o", "model.wac"


@pytest.fixture(autouse=True)
def work_in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_photos(folder, numbers, in_class_folders=False):
    """Returns the class of each path."""
    truth = {}
    for number in numbers:
        name = list(COLOURS)[number % 3]
        path = folder / (name if in_class_folders else "") / f"IMG_{number}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (16, 16), tuple(c + number for c in COLOURS[name])).save(path)
        truth[os.path.relpath(path)] = name
    return truth


@pytest.fixture
def album(tmp_path):
    """Loose photos, and a table of their classes in an order that is not that of their paths."""
    onnx.save(onnx.parser.parse_model(MEAN_COLOUR), "encoder.onnx")
    (tmp_path / "texts.json").write_text(json.dumps({name: f"{name} all over" for name in COLOURS}))
    truth = write_photos(tmp_path / "photos", range(1, 19))
    rows = "".join(f"{os.path.basename(path)},{name}\n" for path, name in truth.items())
    (tmp_path / "labels.csv").write_text("image,class\n" + rows)
    return truth


def classes_of(*images, model="model.wac"):
    return {row["image"]: row["class"] for row in predictions(model, *images)}


def scores_after(guide, *inputs, images=None):
    run("train", *inputs, "--no-tune", "-o", "model.wac")
    return guide.scores(images=images)


def assert_same_scores(guide, *inputs, classes=("--texts", "all_texts")):
    expected = scores_after(guide, *guide.images(), *classes)
    np.testing.assert_allclose(scores_after(guide, *inputs), expected, atol=1e-4)


@needs_photos
@pytest.mark.parametrize("images", [("--photos", "photos", *ENCODER), ("--features", "all.npz")])
def test_labels_find_their_photos_by_name(album, images):
    run("embed", "--photos", "photos", *ENCODER, "-o", "all.npz")
    assert "warning" not in run("train", *images, "--labels", "labels.csv", *DESCRIBED).stderr
    assert classes_of("--photos", "photos") == album


@needs_photos
def test_unreadable_and_unlabelled_photos_shift_no_label(album, tmp_path):
    (tmp_path / "photos/IMG_10.png").write_bytes(b"damaged")
    (tmp_path / "photos/notes.txt").write_text("seen at dawn")
    del album["photos/IMG_10.png"]
    album |= write_photos(tmp_path / "photos", [0])
    given = "--photos", "photos", *ENCODER, "--labels", "labels.csv"
    messages = run("train", *given, *DESCRIBED).stderr
    assert "no label for 1 of the 19 images" in messages and "'photos/IMG_0.png'" in messages
    assert "cannot read photos/IMG_10.png" in messages and "on 17 images" in messages
    unreadable = {"photos/IMG_10.png": "unsure", "photos/notes.txt": "unsure"}
    assert classes_of("--photos", "photos") == album | unreadable


@needs_photos
def test_embeddings_of_different_photos_are_joined_by_rows(album, tmp_path):
    truth = {}
    for site, numbers in ("north", range(9)), ("south", range(9, 21)), ("crops", range(9)):
        truth[site] = write_photos(tmp_path / site, numbers, in_class_folders=True)
        run("embed", "--photos", site, *ENCODER, "-o", f"{site}.npz")
    both = "--features", "north.npz", "--features", "south.npz"
    assert "on 21 images" in run("train", *both, *DESCRIBED).stderr
    assert classes_of(*both) == truth["north"] | truth["south"]
    assert classes_of("--photos", "south") == truth["south"]

    for other in "north.npz", "crops.npz":
        assert "--join rows" in refusal("train", *both[:3], other, *DESCRIBED)
    for join, count in ("rows", 18), ("columns", 9):
        given = *both[:3], "crops.npz", "--join", join
        assert f"on {count} images" in run("train", *given, *DESCRIBED).stderr


@needs_photos
def test_a_model_knows_its_encoder_wherever_they_move(album, tmp_path):
    run("train", "--photos", "photos", *ENCODER, "--labels", "labels.csv", *DESCRIBED)
    run("embed", "--photos", "photos", *ENCODER, "--mean=0,0,0", "-o", "other.npz")
    for location in "other.npz", "other.npz:features":
        assert "trained with mean" in refusal("classify", "model.wac", "--features", location)
    (tmp_path / "moved").mkdir()
    shutil.move("encoder.onnx", "moved")
    assert "--encoder" in refusal("classify", "model.wac", "--photos", "photos")
    shutil.move("model.wac", "moved")
    assert classes_of("--photos", "photos", model="moved/model.wac") == album


@needs_photos
def test_mistakes_are_refused_before_any_photo_is_encoded(album, tmp_path):
    def early_refusal(*arguments):
        message = refusal(*arguments, "--photos", "sorted", *ENCODER)
        assert "damaged.png" not in message
        return message

    write_photos(tmp_path / "sorted", range(9), in_class_folders=True)
    (tmp_path / "sorted/README.txt").write_text("needs no class")
    (tmp_path / "sorted/red/damaged.png").write_bytes(b"only encoding finds this out")
    assert "damaged.png" in run("train", "--photos", "sorted", *ENCODER, *DESCRIBED).stderr

    (tmp_path / "list.txt").write_text("pink\n")
    (tmp_path / "red.txt").write_text("red all over")
    assert "no description of" in early_refusal(
        "train", "--texts=red.txt", "--method=dap", "-o", "m"
    )
    assert "pca is 9" in early_refusal("train", "--set=pca=9", *DESCRIBED)
    assert "memory" in early_refusal("train", "--memory=10M", *DESCRIBED)
    assert "--joint" in early_refusal(
        "evaluate", "--texts=texts.json", "--folds=3", "--method=dap", "--joint"
    )
    assert "has 1 labels" in early_refusal("add", "model.wac", "--labels=list.txt", "-o", "m")
    assert "in use" in early_refusal("classify", "model.wac", "--sort-into=photos")
    assert "has 1 labels" in early_refusal("train", "--labels", "list.txt", *DESCRIBED)
    assert "absent" in early_refusal("train", "--word-vectors", "absent", *DESCRIBED)
    assert "cannot write" in early_refusal("train", "--texts", "texts.json", "-o", "absent/m")
    assert "pink" in early_refusal("evaluate", "--texts", "texts.json", "--unseen", "list.txt")
    assert "overwrite" in early_refusal("classify", "model.wac", "--scores=a", "--sheet=a")
    write_photos(tmp_path / "sorted", [20])
    assert "not in a class's folder" in early_refusal("train", *DESCRIBED)


def test_feature_tables_and_labels_meet_by_id(guide):
    ids = pd.Index(1000 + 7 * np.arange(len(guide.x)), name="id")
    table = pd.DataFrame(guide.x, ids).add_prefix("f")
    table.iloc[:, :8].to_csv("left.csv")
    table.iloc[:, 8:].sample(frac=1, random_state=0).to_csv("right.csv")
    pd.Series(guide.y, ids, name="class").sample(frac=1, random_state=1).to_csv("labels.csv")
    for name, columns in ("left", slice(8)), ("right", slice(8, None)):
        np.save(f"{name}.npy", guide.x[:, columns])
    arrays = "--features", "left.npy", "--features", "right.npy"
    tables = "--features", "left.csv", "--features", "right.csv"
    texts = "--texts", "all_texts"
    np.testing.assert_allclose(
        scores_after(guide, *tables, "--labels", "labels.csv", *texts, images=tables),
        scores_after(guide, *arrays, "--labels", "seen.txt", *texts, images=arrays),
        atol=1e-3,
    )
    table.iloc[1:, 8:].to_csv("right.csv")
    assert "no row for '1000'" in refusal("classify", "model.wac", *tables)


def test_tables_joined_by_rows_follow_their_headings(guide):
    table = pd.DataFrame(guide.x).add_prefix("f")
    table[:100].to_csv("top.csv")
    table[100:].iloc[:, ::-1].to_csv("bottom.csv")
    parts = "--features", "top.csv", "--features", "bottom.csv", "--join", "rows"
    assert_same_scores(guide, *parts, "--labels", "seen.txt", "--texts", "all_texts")


def test_given_scores_meet_their_labels_and_classes_by_name(guide):
    ids = pd.Index([f"{row}.jpg" for row in range(len(guide.labels))], name="image")
    scores = pd.DataFrame(guide.labels[:, None] == guide.names, ids, guide.names, dtype=float)
    scores.iloc[:, ::-1].to_csv("scores.csv")
    pd.Series(guide.labels, ids, name="class").sample(frac=1, random_state=0).to_csv("truth.csv")
    (guide / "names.txt").write_text("\n".join(guide.names))
    given = "--scores", "scores.csv", "--labels", "truth.csv", "--unseen", "unseen.txt"
    for names in (), ("--class-names", "names.txt"):
        report = run_json("evaluate", *given, *names)
        assert report["results"][0]["mean"]["mau"] == pytest.approx(1)


@pytest.mark.parametrize("traits", ["traits.txt", "traits.npy", "pandas.csv"])
def test_a_benchmarks_numbered_lists_and_bare_matrices(guide, traits):
    order = np.random.default_rng(0).permutation(len(guide.names))
    names = list(guide.names[order])
    np.savetxt("features.txt", guide.x)
    np.savetxt("traits.txt", guide.traits[order], fmt="%6.2f")
    np.save("traits.npy", guide.traits[order])
    pd.DataFrame(guide.traits).assign(species=guide.names, habitat="wood").to_csv("pandas.csv")
    (guide / "classes.txt").write_text("".join(f"{n + 1} {c}\n" for n, c in enumerate(names)))
    rows = (f"{row + 1} {names.index(label) + 1}\n" for row, label in enumerate(guide.y))
    (guide / "image_class_labels.txt").write_text("".join(rows))
    assert_same_scores(
        guide,
        *("--features", "features.txt", "--labels", "image_class_labels.txt"),
        *("--class-features", traits, "--class-names", "classes.txt"),
        classes=("--class-features", "traits.csv"),
    )


def test_matlab_7_3_from_python(guide):
    variables = {"features": guide.x, "labels": guide.y.astype(object)[:, None]}
    hdf5storage.savemat("seen.mat", variables, store_python_metadata=False)
    assert_same_scores(guide, "--features", "seen.mat", "--texts", "all_texts")


def test_a_benchmark_with_sentence_splits(guide):
    rows = np.arange(1, 301)[:, None]
    numbers = np.searchsorted(guide.names, guide.labels)[:, None] + 1
    scipy.io.savemat("res101.mat", {"features": guide.features.T, "labels": numbers})
    splits = {"trainval_loc": rows[1:240], "test_seen_loc": rows[:1], "test_unseen_loc": rows[240:]}
    scipy.io.savemat("sent_splits.mat", splits | {"att": guide.traits.T})
    for dataset in ".", "sent_splits.mat":
        report = run_json("evaluate", "--dataset", dataset, "--no-tune")
        assert report["results"][0]["mean"]["mau"] > 0.8


def test_another_encoding_is_read_once_it_is_named(guide):
    guide.train(texts="seen_texts")
    text = f"class,text\nÉmeu,{guide.texts['kind 029']}\n"
    (guide / "new.csv").write_text(text, encoding="windows-1252")
    write = "write", "model.wac", "--texts", "new.csv", "-o", "model.wac"
    assert "--encoding windows-1252" in refusal(*write)
    assert run_json(*write, "--encoding", "windows-1252")["classes"][-1] == "Émeu"


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (pickle.dumps([1.0]), "pickle"),
        (b"PK\x03\x04" + bytes(26) + b"archive/data.pkl", "torch.load"),
        (b"\x02" + bytes(7) + b"{}", "safetensors.numpy"),
    ],
)
def test_other_formats_are_named(guide, content, advice):
    (guide / "features.bin").write_bytes(content)
    assert advice in refusal("train", "--features=features.bin", "--texts=all_texts", "-o", "m")


def test_simultaneous_writes_keep_every_class(guide):
    guide.train(texts="seen_texts")
    writers = [
        subprocess.Popen([WAC, "write", "model.wac", "--texts", text, "-o", "model.wac", "-q"])
        for text in (guide / "new_texts").iterdir()
    ]
    assert [writer.wait() for writer in writers] == [0] * guide.unseen
    assert sorted(np.load("model.wac")["classes"]) == list(guide.names)


@pytest.mark.parametrize("stream", ["full", "closed", "broken"])
def test_train_saves_whatever_becomes_of_its_messages(guide, stream):
    def spoil_standard_error():
        if stream == "closed":
            os.close(2)
        elif stream == "full":
            os.dup2(os.open("/dev/full", os.O_WRONLY), 2)
        else:
            reader, writer = os.pipe()
            os.close(reader)
            os.dup2(writer, 2)

    guide.train(preexec_fn=spoil_standard_error)
    assert guide.accuracy() > 0.8


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL, None])
def test_an_interrupted_run_leaves_no_file(guide, stop):
    if stop == signal.SIGKILL:
        try:
            os.close(os.open(".", os.O_TMPFILE | os.O_WRONLY))
        except OSError:
            pytest.skip("this file system has no nameless files")
    guide.train()
    before = set(guide.folder.iterdir())
    # The predictions overfill the pipe, so the run waits with its scores unfinished.
    command = WAC, "classify", "model.wac", "--features=all.npy", "--top=30", "--scores=s.npz"
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert process.stdout.readline().startswith(b"image,class,score,")
        process.send_signal(stop) if stop else process.stdout.close()
        assert process.wait() == (-stop if stop else 128 + signal.SIGPIPE)
        assert process.stderr.read() == b""
    assert set(guide.folder.iterdir()) == before


def test_control_characters_are_never_printed(guide):
    name = "kind\x1b[2J\x9b\u202e"
    (guide / "texts.json").write_text(json.dumps(guide.texts | {name: "unlike anything"}))
    (guide / f"{name}.txt").write_text("kind 028\nkind 029\n")
    classify = "classify", "model.wac", "--features", "new.npy", "--top=31"
    evaluate = "evaluate", *guide.images("all"), "--texts", "all_texts", "--no-tune"
    for result in [
        run("train", *guide.images(), *DESCRIBED, "--json"),
        run(*classify),
        run(*classify, "--json"),
        run("explain", "model.wac", name),
        run("inspect", "texts.json", "model.wac", f"{name}.txt"),
        run(*evaluate, "--unseen", f"{name}.txt"),
        run("inspect", name, status=2),
        run("methods", name, status=2),
    ]:
        assert not set("\x1b\x9b\u202e") & set(result.stdout + result.stderr)
    assert name in {row["class"] for row in run_json(*classify)}


@pytest.mark.parametrize("space", ["\u00a0", "\u202f"])
def test_a_no_break_space_in_a_name_changes_no_score(guide, space):
    guide.train("--class-features", guide / "traits.csv")
    expected = guide.scores()
    table = (guide / "traits.csv").read_text()
    (guide / "traits.csv").write_text(table.replace("kind 000", f"kind{space}000"))
    (guide / "all_texts/kind 000.txt").rename(guide / f"all_texts/kind{space}000.txt")
    assert guide.train("--class-features", guide / "traits.csv")["classes"] == list(guide.names)
    np.testing.assert_array_equal(guide.scores(), expected)
