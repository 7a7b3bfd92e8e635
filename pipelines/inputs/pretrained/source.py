"""Find a pretrained model's files. Neither code nor pickled weights are ever fetched or loaded."""

import hashlib
import json
import os
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pipelines.errors import InputError
from pipelines.inputs.pretrained.record import Pretrained

EXTRA = ("huggingface_hub", "onnxruntime", "torch", "transformers")
DESCRIPTIONS = ["*.json", "vocab.txt", "merges.txt", "*.model"]
WEIGHTS = (
    ["model*.safetensors"],
    ["model.onnx", "model.onnx_data"],
    ["onnx/model.onnx", "onnx/model.onnx_data"],
)


@dataclass(frozen=True)
class Source:
    model: Pretrained
    folder: Path
    weights: list[Path]

    def settings(self, file: str) -> dict[str, Any]:
        """One of the model's JSON files, if it has it."""
        return json.loads((self.folder / file).read_bytes()) if (self.folder / file).exists() else {}


def find_model(name: str, embeds: str) -> Source:
    """`name` is a folder, or a name on Hugging Face with `@REVISION` if you like."""
    if not all(map(find_spec, EXTRA)):
        raise InputError(
            'Pretrained models are an optional extra: run pip install ".[models]" in the labelaudit folder.'
        )
    own = Path(name).expanduser()
    for patterns in WEIGHTS:
        folder = own if own.is_dir() else _download(name, patterns)
        if weights := [path for pattern in patterns for path in sorted(folder.glob(pattern))]:
            if own.is_dir():  # a report has no business with the server's paths
                return Source(
                    Pretrained(embeds, own.resolve().name, f"SHA-256 {_sha256(weights)}"), own, weights
                )
            return Source(
                Pretrained(embeds, name.partition("@")[0], f"revision {folder.name}"), folder, weights
            )
    raise InputError(f"The model {name!r} has no model.safetensors or model.onnx. Pickles can run code.")


def _download(name: str, patterns: list[str]) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    from huggingface_hub import snapshot_download

    repository, _, revision = name.partition("@")
    try:
        return Path(
            snapshot_download(repository, revision=revision or None, allow_patterns=DESCRIPTIONS + patterns)
        )
    except Exception as error:  # the hub's errors have no common parent
        raise InputError(
            f"The model {name!r} is no folder, and fetching it from Hugging Face failed: {first_line(error)}"
        ) from error


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:300]


def _sha256(weights: list[Path]) -> str:
    digest = hashlib.sha256()
    for path in weights:
        with path.open("rb") as file:
            while block := file.read(2**20):
                digest.update(block)
    return digest.hexdigest()
