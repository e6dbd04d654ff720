"""Finds an ONNX model on this machine, or downloads it once."""

import logging
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

log = logging.getLogger(__name__)

Listing = dict[str, Any]
"""What fastembed knows of a model that it lists."""

POOLING = "1_Pooling/config.json"
_WEIGHTS = ("onnx/model.onnx", "model.onnx", "model_optimized.onnx", "onnx/model_quantized.onnx")
_CONFIGS = ("config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json")


class ModelFiles:
    """A folder, a name that fastembed lists, or any Hugging Face repository with ONNX weights."""

    def __init__(self, name: str, models_folder: Path, kind: str, meanwhile: str) -> None:
        self._name, self._kind, self._meanwhile = name, kind, meanwhile
        self._download_folder = models_folder / re.sub(r"[^\w-]+", "--", name)
        self._announced = False

    def listing(self, models: Sequence[Listing]) -> Listing | None:
        return next((m for m in models if m["model"].lower() == self._name.lower()), None)

    def find(self) -> Path | None:
        """The model's folder, or None if it has yet to be downloaded."""
        folder = Path(self._name).expanduser()
        if folder.is_dir():
            return folder
        if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", self._name, re.ASCII):
            raise FileNotFoundError(self._name)
        return self._download_folder if (self._download_folder / ".complete").exists() else None

    def download(self, listed: Listing | None) -> Path:
        # fastembed's own download prints, sleeps between retries and uses threads that block exit.
        from huggingface_hub import hf_hub_download, list_repo_files
        from huggingface_hub.utils.tqdm import disable_progress_bars

        logging.getLogger("huggingface_hub").setLevel(logging.CRITICAL)
        disable_progress_bars()
        if not self._announced:
            self._announced = True
            log.warning(
                "Downloading the %s %s%s from Hugging Face, once; %s.",
                self._kind,
                self._name,
                f" ({listed['size_in_GB'] * 1000:.0f} MB)" if listed else "",
                self._meanwhile,
            )
        repository = listed["sources"]["hf"] if listed else self._name
        present = list_repo_files(repository)
        if listed:
            weights = [listed["model_file"], *listed["additional_files"]]
        else:
            graph = _weights(present)
            weights = [name for name in present if name.startswith(graph)]
        for name in [*(name for name in (*_CONFIGS, POOLING) if name in present), *weights]:
            hf_hub_download(repository, name, local_dir=self._download_folder)
        (self._download_folder / ".complete").touch()
        return self._download_folder


def silence_libraries() -> None:
    """Call before importing fastembed: these libraries read their switches on import."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime  # type: ignore[import-untyped]

    onnxruntime.disable_telemetry_events()
    onnxruntime.set_default_logger_severity(4)


def weights_in(folder: Path) -> str:
    return _weights([file for file in _WEIGHTS if (folder / file).exists()])


def _weights(present: Sequence[str]) -> str:
    for name in _WEIGHTS:
        if name in present:
            return name
    raise FileNotFoundError("no ONNX weights")
