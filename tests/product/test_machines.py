"""What differs between machines: cores, CUDA's toolkit and libraries, and the GPU bundle."""

import os
import re
import shutil
import subprocess
import sys

import pytest
import scipy.io
from support import BUILD, EMULATED, ROOT, needs_emulation, refusal, run_json


@pytest.mark.parametrize(("variable", "options"), [("1", []), ("1,2", []), ("2", ["--threads=1"])])
def test_omp_num_threads_sets_the_default(variable, options):
    cpu = run_json("devices", *options, env={"OMP_NUM_THREADS": variable})["devices"][0]
    assert re.search(r"\b1 thread", cpu["name"])


@needs_emulation
def test_the_cuda_module_counts_against_the_memory_limit(guide):
    guide.train()
    given = "classify", guide / "model.wac", "--features", guide / "new.npy", "--memory=128M"
    assert "needs at least" in refusal(*given, "--device=cuda", env=EMULATED)


@pytest.mark.skipif(not (BUILD / "lib/libwac_cuda.so").exists(), reason="nvcc is absent")
@pytest.mark.parametrize("wheel", ["cu13", "cublas"])
def test_the_cuda_module_finds_nvidias_wheels(tmp_path, wheel):
    def cublas_of(module):
        listing = subprocess.check_output(["ldd", module], text=True, env={"PATH": os.defpath})
        return re.search(r"(libcublas\.so\S*) => (\S+)", listing).groups()

    for folder in "wac/lib", f"nvidia/{wheel}/lib":
        (tmp_path / folder).mkdir(parents=True)
    module = shutil.copy(BUILD / "lib/libwac_cuda.so", tmp_path / "wac/lib")
    name, path = cublas_of(module)
    (tmp_path / f"nvidia/{wheel}/lib/{name}").symlink_to(path)
    assert f"nvidia/{wheel}/lib" in cublas_of(module)[1]


def test_a_part_that_was_left_out_is_named(guide, tmp_path):
    guide.train()
    for folder in "bare/bin", "bare/lib":
        (tmp_path / folder).mkdir(parents=True)
    program = shutil.copy(BUILD / "bin/wac", tmp_path / "bare/bin")
    (tmp_path / "bare/lib/libscipy_openblas.so").symlink_to(BUILD / "lib/libscipy_openblas.so")
    scipy.io.savemat(tmp_path / "x.mat", {"x": 1.0})
    (tmp_path / "x.onnx").write_bytes(b"never opened")
    model, new = guide / "model.wac", f"--features={guide / 'new.npy'}"
    traits = f"--class-features={guide / 'traits.csv'}"
    for part, arguments, environment in [
        ("MATLAB", ["inspect", "x.mat"], {}),
        ("ONNX export", ["export", model, "-o", "out.onnx"], {}),
        ("photos", ["embed", f"--photos={ROOT}/docs/demo.png", "--encoder=x.onnx", "-ox.npz"], {}),
        ("CUDA", ["classify", model, new, "--device=cuda"], {}),
        ("MPI", ["train", *guide.images(), traits, "-o", "out.wac"], {"PMI_RANK": "0"}),
    ]:
        result = subprocess.run(
            [program, *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert f"built without {part}" in result.stderr and result.returncode == 1


def test_parts_that_are_off_or_unusable_cost_only_their_modules(tmp_path):
    options = ["-DCMAKE_CUDA_COMPILER=/bin/false", f"-DPython_EXECUTABLE={sys.executable}"]
    options += [f"-DWAC_{part}=OFF" for part in ("CERES", "EXPORT", "MATLAB", "MPI", "PHOTOS")]
    command = "cmake", "-S", ROOT, "-B", tmp_path, "-GNinja", "-DWAC_TESTS=OFF", *options
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "/bin/false cannot be used" in result.stderr
    assert not re.search(r"libwac_\w+\.so", (tmp_path / "build.ninja").read_text())


@needs_emulation
def test_the_bundle_runs_on_the_emulation(tmp_path):
    shutil.copy(ROOT / "bench/gpu_bundle.sh", tmp_path / "run")
    (tmp_path / "bin").symlink_to(BUILD / "bin")
    (tmp_path / "COMMIT").touch()
    # The real one needs a GPU. This one finds a race.
    (tmp_path / "compute-sanitizer").write_text('#!/bin/sh\nseq 5000\n[ "$2" != racecheck ]\n')
    (tmp_path / "compute-sanitizer").chmod(0o755)
    result = subprocess.run(
        ["bash", "run", "--images=120", "--features=16", "--seen=8", "--unseen=2"],
        cwd=tmp_path,
        env=os.environ
        | EMULATED
        | {"PATH": f"{tmp_path}:{os.environ['PATH']}", "PYTHON": "false", "OUT": "results"},
        capture_output=True,
        text=True,
    )
    summary = (tmp_path / "results/summary.txt").read_text()
    assert result.stdout.endswith(summary) and len(result.stdout) < 3000
    assert len(list((tmp_path / "results").iterdir())) <= 8
    assert len(re.findall(r", s( +\d+\.\d+){3}$", summary, re.MULTILINE)) == 4
    assert re.search(r"upload rate( +\d\.\d+){2}", summary)
    assert re.findall(r"(\w+) +FAILED", summary) == ["racecheck"] and result.returncode == 1
