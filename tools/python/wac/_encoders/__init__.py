"""Gets encoders from the Hugging Face hub. It also runs without the rest of the package."""

import os
from pathlib import Path


def get_encoder(name: str, folder: str | os.PathLike[str] | None = None) -> Path:
    """Downloads an encoder, converts it to ONNX if need be, and returns its folder.

    `name` is "siglip", "dinov2", "minilm" or a Hugging Face id. The default `folder` is in the
    user's cache, where `wac` finds it by that name. An encoder that is already there is kept.
    Raises ValueError if the model or the folder cannot be used.
    """
    from .hub import fetch  # slow to import

    return fetch(name, folder)
