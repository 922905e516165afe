"""`get-encoder` against a hub on this machine, which serves tiny random models."""

import hashlib
import json
import os
import signal
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub.constants
import ml_dtypes
import numpy as np
import onnxruntime
import pytest
import safetensors.numpy
import wac
from support import BUILD, needs_photos, refusal, run, run_json
from tiny_models import CLIP_END, LENGTH, SIZE, WORDS, Bert, Clip, Dinov2, Siglip, Vit
from wac._encoders import graph, int8

pytestmark = needs_photos

RANDOM = np.random.default_rng(0)
IS_WORD = np.arange(LENGTH) < np.array([[3], [6], [9]])
INPUTS = {
    "pixel_values": RANDOM.normal(size=(3, 3, SIZE, SIZE)).astype(np.float32),
    "input_ids": np.where(IS_WORD, RANDOM.integers(WORDS, size=IS_WORD.shape), CLIP_END),
    "attention_mask": IS_WORD.astype(np.int64),
    "token_type_ids": RANDOM.integers(2, size=IS_WORD.shape),
}


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        parts = self.path.partition("?")[0].removeprefix("/api/models").split("/", 5)
        files = self.server.models.get("/".join(parts[1:3]))
        if files is None:
            body = b""
        elif parts[3] == "tree":
            entries = [{"type": "file", "path": name, "size": 1, "oid": "0"} for name in files]
            body = json.dumps(entries).encode()
        else:
            body = files[parts[5]]
            self.server.asked.add(parts[5])
        self.send_response(404 if files is None else 200)
        if files is None:
            self.send_header("X-Error-Code", "RepoNotFound")
        self.send_header("X-Repo-Commit", hashlib.sha1(repr(files).encode()).hexdigest())
        self.send_header("ETag", hashlib.sha1(body).hexdigest())
        self.send_header("Content-Length", len(body))
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.models, server.asked = {}, set()
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    for name, value in {
        "HF_ENDPOINT": address,
        "HF_HOME": tmp_path / "hf",
        "HF_HUB_CACHE": tmp_path / "hf",
        "HF_HUB_OFFLINE": 0,
        "HF_HUB_DISABLE_IMPLICIT_TOKEN": 1,
        "no_proxy": "127.0.0.1",
        "XDG_CACHE_HOME": tmp_path,
        "WAC_PYTHON": sys.executable,
    }.items():
        monkeypatch.setenv(name, str(value))
    # In this process, the client has already read its environment.
    for name, value in {
        "ENDPOINT": address,
        "HUGGINGFACE_CO_URL_TEMPLATE": address + "/{repo_id}/resolve/{revision}/{filename}",
        "HF_HUB_CACHE": tmp_path / "hf",
        "HF_HUB_OFFLINE": False,
        "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
    }.items():
        monkeypatch.setattr(huggingface_hub.constants, name, value)
    assert huggingface_hub.hf_hub_url("some/model", "config.json").startswith(address)
    assert huggingface_hub.HfApi().endpoint == address
    yield server
    server.shutdown()
    server.server_close()


def drawn(kind):
    model = kind()
    model(**INPUTS)
    return model


def files_of(model, **settings):
    return {
        "config.json": json.dumps(model.config | settings).encode(),
        "preprocessor_config.json": json.dumps({"size": 16, "crop_size": SIZE}).encode(),
        "model.safetensors": safetensors.numpy.save(model.weights),
    }


def infer(path, output, rows=slice(None)):
    session = onnxruntime.InferenceSession(path)
    return session.run([output], {x.name: INPUTS[x.name][rows] for x in session.get_inputs()})[0]


def cosines(a, b):
    return (a * b).sum(-1) / np.linalg.norm(a, axis=-1) / np.linalg.norm(b, axis=-1)


def listing(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def assert_exact(folder, model):
    for (stem, output), expected in model(**INPUTS).items():
        np.testing.assert_allclose(infer(folder / f"onnx/{stem}.onnx", output), expected, atol=5e-5)


@pytest.mark.parametrize("kind", [Siglip, Clip, Dinov2, Vit, Bert])
def test_a_converted_model_equals_numpy(hub, tmp_path, kind):
    model = drawn(kind)
    hub.models["some/model"] = files_of(model)
    folder = wac.get_encoder("some/model")
    assert folder == tmp_path / "wac/encoders/some/model"
    assert_exact(folder, model)
    for (stem, output), expected in model(**INPUTS).items() if kind is not Bert else ():
        for variant, least in ("fp16", 0.9999), ("cpu", 0.998):
            path = folder / f"onnx/{stem}_{variant}.onnx"
            result = infer(path, output)
            assert result.dtype == np.float32
            assert cosines(result, expected).min() > least
        np.testing.assert_allclose(infer(path, output, [1]), result[[1]], atol=1e-5)


def test_weights_may_be_sharded_prefixed_in_bfloat16_and_too_large_for_one_file(hub, monkeypatch):
    monkeypatch.setattr(graph, "PROTOBUF_LIMIT", 1000)
    model = drawn(Vit)
    model.weights = {name: w.astype(ml_dtypes.bfloat16) for name, w in model.weights.items()}
    files = hub.models["some/model"] = files_of(model)
    del files["model.safetensors"]
    for shard in 0, 1:
        part = {f"vit.{name}": w for name, w in list(model.weights.items())[shard::2]}
        files[f"model-0000{shard + 1}-of-00002.safetensors"] = safetensors.numpy.save(part)
    folder = wac.get_encoder("some/model")
    assert {"onnx/model.onnx_data", "onnx/model_cpu.onnx_data"} < listing(folder)
    assert_exact(folder, model)


def test_a_variant_that_loses_the_accuracy_is_left_out(hub, caplog):
    model = drawn(Vit)
    # One channel dwarfs the rest, and the norms undo that: 8 bits cannot hold both.
    model.weights["embeddings.position_embeddings"][..., :2] = 3000, -3000
    for name, gain in model.weights.items():
        if "layernorm" in name and name.endswith("weight"):
            gain[:2], gain[2:] = 0, 1000 * gain[2:]
    hub.models["some/model"] = files_of(model)
    assert listing(wac.get_encoder("some/model") / "onnx") == {"model.onnx", "model_fp16.onnx"}
    assert "Left out model_cpu.onnx" in caplog.text


@pytest.mark.parametrize("inputs", [1, 2, 7, 64])
def test_no_pair_of_8_bit_products_overflows_16_bits(inputs):
    weight = np.random.default_rng(inputs).standard_cauchy((500, inputs)).astype(np.float32)
    weight[0], weight[1], weight[2] = 0, 1, -1
    levels, steps = int8.quantize(weight)
    assert (abs(levels * steps - weight.T) <= 0.501 * steps).all()
    for sign in 1, -1:
        worst = 255 * (sign * levels.astype(int)).clip(0)
        assert (worst[: inputs // 2 * 2 : 2] + worst[1::2] < 2**15).all()


@pytest.mark.parametrize(
    ("config", "taken"),
    [
        ({}, ["onnx/model.onnx", "onnx/model.onnx_data"]),
        ({"vision_config": {}}, ["onnx/text_model.onnx", "onnx/vision_model.onnx"]),
    ],
)
def test_only_the_needed_files_of_the_hub_are_taken(hub, config, taken):
    names = """onnx/model.onnx onnx/model.onnx_data onnx/model_quantized.onnx onnx/model_fp16.onnx
        onnx/text_model.onnx onnx/vision_model.onnx model.safetensors README.md"""
    settings = ["vocab.txt", "preprocessor_config.json", "1_Pooling/config.json"]
    files = {name: name.encode() for name in names.split() + settings}
    hub.models["Xenova/all-MiniLM-L6-v2"] = files | {"config.json": json.dumps(config).encode()}
    folder = wac.get_encoder("minilm")
    assert folder.name == "minilm"
    assert listing(folder) - {"source.json"} == hub.asked == {"config.json", *settings, *taken}
    assert all((folder / name).read_bytes() == files[name] for name in taken + settings)
    hub.models.clear()
    assert wac.get_encoder("minilm") == folder


@pytest.mark.parametrize(
    ("settings", "changes", "message"),
    [
        ({"model_type": "resnet"}, {}, "resnet, is not one that wac converts"),
        ({"hidden_act": "relu"}, {}, "relu, cannot be converted"),
        ({"use_swiglu_ffn": True}, {}, "SwiGLU"),
        ({"num_hidden_layers": 3}, {}, "lack encoder.layer.2"),
        ({}, {"model.safetensors": b"cut short"}, "model.safetensors is damaged"),
        ({}, {"model.safetensors": None}, "neither an ONNX encoder nor model.safetensors"),
        ({}, {"preprocessor_config.json": None}, "no preprocessor_config.json"),
        ({}, {"config.json": None}, "no config.json"),
        ({}, {"config.json": b"{"}, "config.json is not JSON"),
        ({}, {"modules.json": b'[{"type": "models.Dense"}]'}, "Dense module"),
    ],
)
def test_a_refused_model_leaves_nothing(hub, tmp_path, settings, changes, message):
    files = files_of(drawn(Dinov2), **settings) | changes
    hub.models["some/model"] = {name: data for name, data in files.items() if data}
    with pytest.raises(ValueError, match=message):
        wac.get_encoder("some/model", tmp_path / "out/encoder")
    assert not list(tmp_path.glob("out/*"))


def test_a_folder_in_use_is_left_alone(hub, tmp_path):
    hub.models["some/model"] = hub.models["other/model"] = files_of(drawn(Bert))
    for name in "empty", "mine":
        (tmp_path / name).mkdir()
    (tmp_path / "mine/notes.txt").write_text("mine")
    wac.get_encoder("other/model", tmp_path / "empty")
    for place in "mine", "mine/notes.txt", "empty":
        with pytest.raises(ValueError, match="is in use"):
            wac.get_encoder("some/model", tmp_path / place)
    assert listing(tmp_path / "mine") == {"notes.txt"}


def test_the_command_gets_an_encoder(hub, tmp_path):
    model = drawn(Dinov2)
    hub.models["facebook/dinov2-small"] = files_of(model)
    (tmp_path / "json.py").write_text("raise SystemExit('the working folder was searched')")
    folder = tmp_path / "my encoder"
    result = run_json("get-encoder", "dinov2", "-o", folder.name, cwd=tmp_path)
    assert result == {"encoder": str(folder)}
    assert_exact(folder, model)
    assert "it is not siglip, dinov2, minilm or a model" in refusal("get-encoder", "no/such")
    assert "cannot get ../up" in refusal("get-encoder", "../up")


def test_the_installed_command_gets_an_encoder(hub, tmp_path):
    subprocess.run(["cmake", "--install", BUILD, "--prefix", tmp_path / "prefix"], check=True)
    hub.models["some/model"] = files_of(drawn(Bert))
    command = [tmp_path / "prefix/bin/wac", "get-encoder", "some/model", "--quiet"]
    result = subprocess.run(command, env=os.environ | {"PYTHONPATH": ""}, capture_output=True)
    assert (result.returncode, result.stdout, result.stderr) == (0, b"", b"")
    assert (tmp_path / "wac/encoders/some/model/onnx/model.onnx").exists()


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_an_interrupted_run_leaves_nothing_that_looks_fetched(hub, tmp_path, number, status):
    hub.models["some/model"] = files_of(drawn(Vit))
    (tmp_path / "sitecustomize.py").write_text(
        f"import os; os.fsync = lambda _: os.kill(os.getpid(), {int(number)})"
    )
    folder = tmp_path / "out/encoder"
    run("get-encoder", "some/model", "-o", folder, status=status, env={"PYTHONPATH": str(tmp_path)})
    assert not folder.exists()
    assert number == signal.SIGKILL or not list(folder.parent.iterdir())
    assert "onnx/model_cpu.onnx" in listing(wac.get_encoder("some/model", folder))


def test_a_missing_python_or_package_is_named(hub, tmp_path):
    def failure(python):
        return run("get-encoder", "siglip", status=1, env={"WAC_PYTHON": str(python)}).stderr

    assert f"cannot start {tmp_path}/bare/bin/python" in failure(tmp_path / "bare/bin/python")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    assert "bare/bin/python -m pip install huggingface_hub" in failure(tmp_path / "bare/bin/python")
