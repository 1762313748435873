"""Pretrained models: which there are, and how their files are fetched and checked."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from inspector.base.errors import Fault, InputError
from inspector.base.files import file_digest
from inspector.base.progress import Progress, part_of_job, silent
from inspector.base.spelling import command

FOLDER_VARIABLE = "INSPECTOR_MODELS"


@dataclass(frozen=True)
class ModelFile:
    """One file of a repository on the Hugging Face hub."""

    repository: str
    revision: str
    name: str
    sha256: str

    def path_in(self, folder: Path) -> Path:
        return folder / self.repository / self.name


RESNET = ModelFile(
    "timm/resnet18.a1_in1k",
    "491b427b45c94c7fb0e78b5474cc919aff584bbf",
    "model.safetensors",
    "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612",
)
_MINILM = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
MINILM = ModelFile(
    *_MINILM, "onnx/model.onnx", "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e"
)
MINILM_TOKENIZER = ModelFile(
    *_MINILM, "tokenizer.json", "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"
)
MODEL_FILES = [RESNET, MINILM, MINILM_TOKENIZER]


class ModelError(InputError):
    """A model's file cannot be had, or is damaged. A scan goes on without it, and states the hole."""


def model_path(model: ModelFile, progress: Progress = silent) -> Path:
    """The path of the file, whose SHA-256 has been checked. Raises ModelError.

    The file comes from the folder that INSPECTOR_MODELS names, and then the hub is never asked. Otherwise it
    comes from the hub's cache, to which it is downloaded on first use.
    """
    folder = os.environ.get(FOLDER_VARIABLE)
    return _from_folder(model, Path(folder)) if folder else _from_hub(model, progress)


def copy_models(folder: Path, progress: Progress = silent) -> None:
    """Fills a folder with every model from the hub, for INSPECTOR_MODELS. Sound files in it are kept."""
    for number, model in enumerate(MODEL_FILES):
        path = model.path_in(folder)
        if not _is_sound(model, path):
            share = 1 / len(MODEL_FILES)
            source = _from_hub(model, part_of_job(progress, number * share, share))
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, path)


def _from_folder(model: ModelFile, folder: Path) -> Path:
    path = model.path_in(folder)
    if _is_sound(model, path):
        return path
    state = "is damaged: its SHA-256 is wrong" if os.path.isfile(path) else "is missing"  # noqa: PTH113
    cause = f"The model {model.repository} in the folder that {FOLDER_VARIABLE} names {state}."
    raise ModelError(path, [Fault("", cause, f"Fill the folder with {command('models')}.")])


def _from_hub(model: ModelFile, progress: Progress) -> Path:
    from huggingface_hub.constants import HF_HUB_CACHE

    # This is the documented layout of the hub's cache. The hub's own lookup takes half a second to import.
    repository = Path(HF_HUB_CACHE, "--".join(["models", *model.repository.split("/")]))
    cached = repository / "snapshots" / model.revision / model.name
    if _is_sound(model, cached):
        return cached
    path = _download(model, progress, again=os.path.isfile(cached))  # noqa: PTH113 (never raises)
    if not _is_sound(model, path):
        cause = f"The download of the model {model.repository} is damaged: its SHA-256 is wrong."
        raise ModelError(path, [Fault("", cause, "Try again, which downloads it anew.")])
    return path


def _download(model: ModelFile, progress: Progress, again: bool) -> Path:
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    stage = f"Downloading the model {model.repository}"
    cancelled: list[Exception] = []

    class Bar(tqdm):  # type: ignore[misc]
        """Passes the hub's progress on, and prints nothing."""

        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(total=options.get("total"), initial=options.get("initial", 0), disable=True)

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            try:
                progress(stage, min(1, self.n / self.total) if self.total else None)
            except Exception as error:  # The caller cancels by raising, which is no failure of the hub.
                cancelled.append(error)
                raise

    progress(stage, 0)
    try:
        path = hf_hub_download(
            model.repository,
            model.name,
            revision=model.revision,
            force_download=again,
            token=False,
            tqdm_class=Bar,
        )
    except Exception as error:  # The hub, its HTTP client and the disk each raise their own types.
        if cancelled:
            raise cancelled[0] from None
        state = "is damaged in the cache, and cannot be downloaded again" if again else "cannot be downloaded"
        cause = f"The model {model.repository} {state} ({type(error.__cause__ or error).__name__})."
        hint = (
            f"Connect to the network, or fill a folder with {command('models')} on another machine and name"
            f" it in {FOLDER_VARIABLE}."
        )
        raise ModelError("", [Fault("", cause, hint)]) from error
    return Path(path)


def _is_sound(model: ModelFile, path: Path) -> bool:
    try:
        return path.is_file() and file_digest(path) == model.sha256
    except OSError:
        return False
