"""Does the work of `wac get-encoder`, which passes NAME DIR IS_JSON IS_QUIET."""

import json
import logging
import os
import shlex
import signal
import sys

from . import get_encoder

PACKAGES = "huggingface_hub ml_dtypes onnx safetensors"


def report(message: str, status: int) -> int:
    print("wac:", "".join(c if c.isprintable() else " " for c in message), file=sys.stderr)
    return status


def main(name: str, folder: str, is_json: str, is_quiet: str) -> int:
    for number in signal.SIGHUP, signal.SIGINT, signal.SIGTERM:
        if signal.getsignal(number) != signal.SIG_IGN:
            # Unwinding removes the unfinished folder.
            signal.signal(number, lambda number, _: sys.exit(128 + number))
    log = logging.getLogger("wac")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.WARNING if is_quiet == "1" else logging.INFO)
    if is_quiet == "1" or not sys.stderr.isatty():
        os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"
    try:
        result = get_encoder(name, folder or None)
    except ModuleNotFoundError as error:
        install = f"{shlex.quote(sys.executable)} -m pip install {PACKAGES}"
        other = "set WAC_PYTHON to a Python that has them"
        return report(f"get-encoder needs the package {error.name}. Run `{install}`, or {other}", 1)
    except Exception as error:
        return report(f"cannot get {name}: {error}", 2 if isinstance(error, ValueError) else 1)
    if is_json == "1":
        print(json.dumps({"encoder": str(result)}))
    return 0


sys.exit(main(*sys.argv[1:]))
