"""Turning recall by meaning on and off. The program's only use of the network is here."""

import hashlib
import json
import logging
import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from aletheia.clock import Deadline
from aletheia.errors import AletheiaError
from aletheia.repo.atomic import make_ignored_folder, remove, write_atomically
from aletheia.repo.state import CHOSEN_MODEL, state_file
from aletheia.store.semantic import choice
from aletheia.store.semantic.choice import CLS_MARK, GRAPH, TOKENIZER
from aletheia.workspace import Workspace

MODEL = "Xenova/all-MiniLM-L6-v2"
# The thresholds of recall were fitted to exactly these files.
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_PUBLISHED_GRAPH = "onnx/model_quantized.onnx"
_SHA256 = {
    _PUBLISHED_GRAPH: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
}
_POOLING = "1_Pooling/config.json"
_GRAPHS_IN_A_FOLDER = (_PUBLISHED_GRAPH, "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_EXTRA = ("huggingface_hub", "numpy", "onnxruntime", "tokenizers")
_INSTALL_EXTRA = (
    'in a clone of Aletheia, run `uv tool install --force ".[semantic]"`, '
    'or `pip install ".[semantic]"` if you installed it with pip'
)
_WORDS_SERVE = "recall by words works as before"


def turn_on(root: Path, source: Path | None, progress: Callable[[int, int], None] | None) -> None:
    """Prepare the model, from `source` or else Hugging Face, and embed the store's memories."""
    if not all(map(find_spec, _EXTRA)):
        raise AletheiaError(f"--semantic needs the semantic extra; {_INSTALL_EXTRA}")
    folder = _copied(source) if source else _downloaded()
    chosen = state_file(str(root), CHOSEN_MODEL)
    make_ignored_folder(os.path.dirname(chosen))
    write_atomically(chosen, f"{folder.name}\n".encode(), private=True)

    from aletheia.store.semantic.vectors import Vectors

    with Workspace(str(root)) as workspace:
        Vectors(workspace.root, workspace.store, str(folder)).catch_up(Deadline(), progress)


def turn_off(root: Path) -> str | None:
    """Return the folder of the model that was on. It stays, since other projects may use it."""
    folder = choice.chosen_folder(str(root))
    if folder:
        remove(state_file(str(root), CHOSEN_MODEL))
        remove(choice.vectors_file(str(root)))
    return folder


def problem_with(folder: str) -> tuple[str, str] | None:
    """Return why the chosen model does not run and the remedy, or None if it does."""
    again = "run `aletheia init --semantic`"
    if not all(map(find_spec, _EXTRA)):
        return "the semantic extra is missing", _INSTALL_EXTRA
    if not Path(folder, GRAPH).is_file():
        return f"the model is missing from {folder}", again
    try:
        _try_out(folder)
    except Exception as error:  # onnxruntime's errors have no base of their own
        return f"the model in {folder} does not load ({error})", again
    return None


def _copied(source: Path) -> Path:
    graphs = [source / name for name in _GRAPHS_IN_A_FOLDER if (source / name).is_file()]
    if not graphs or not (source / TOKENIZER).is_file():
        wanted = f"{TOKENIZER} and one of {', '.join(_GRAPHS_IN_A_FOLDER)}"
        raise AletheiaError(f"{source} holds no model; give a folder with {wanted}")
    return _prepared(graphs[0], source / TOKENIZER, _pools_by_cls(source))


def _pools_by_cls(source: Path) -> bool:
    """Tell whether the folder's sentence-transformers settings ask for the first token's vector."""
    file = source / _POOLING
    if not file.is_file():
        return False
    try:
        settings = json.loads(file.read_bytes())
        flags = [key for key, is_on in settings.items() if is_on is True and "pooling_mode_" in key]
        mode = settings.get("pooling_mode") or " and ".join(flags).replace("pooling_mode_", "")
    except (OSError, ValueError, AttributeError) as error:
        raise AletheiaError(f"{file} cannot be read ({error}); copy the model again") from error
    if mode not in ("mean", "mean_tokens", "cls", "cls_token"):
        raise AletheiaError(f"{file} asks for pooling by {mode!r}; give a model with mean or cls")
    return mode in ("cls", "cls_token")


def _downloaded() -> Path:
    """Use Hugging Face's copy on this machine, and download only if there is no sound one."""
    with suppress(AletheiaError):
        return _prepared(*_published_files(download=False))
    return _prepared(*_published_files(download=True))


def _published_files(download: bool) -> tuple[Path, Path]:
    # Unless this is set before it loads, it tells the hub which agent is running it.
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download

    # It would warn of each retry, and of a token that a public model does not need.
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)

    options: dict[str, Any] = {"force_download": True} if download else {"local_files_only": True}

    def fetch(name: str) -> Path:
        file = Path(hf_hub_download(MODEL, name, revision=REVISION, token=False, **options))
        if hashlib.sha256(file.read_bytes()).hexdigest() != _SHA256[name]:
            raise AletheiaError(f"{name} does not have the expected SHA-256")
        return file

    try:
        return fetch(_PUBLISHED_GRAPH), fetch(TOKENIZER)
    except Exception as error:  # those of the hub, of its HTTP client and of the disk
        raise AletheiaError(
            f"could not download {MODEL} ({error.__cause__ or error}); {_WORDS_SERVE}. Run "
            "`aletheia init --semantic` again, or add `--model FOLDER` with a copy of the model"
        ) from error


def _prepared(graph: Path, tokenizer: Path, pools_by_cls: bool = False) -> Path:
    """Return the model's folder, named by its content. Nothing goes there until it has run."""
    try:
        from aletheia.store.semantic.encoder import optimise

        name = hashlib.sha256(graph.read_bytes() + tokenizer.read_bytes()).hexdigest()[:16]
        folder = Path(choice.folder_of_model(name + CLS_MARK if pools_by_cls else name))
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as draft:
            optimise(str(graph), draft)
            shutil.copyfile(tokenizer, Path(draft, TOKENIZER))
            _try_out(draft)
            folder.mkdir(exist_ok=True)
            for file in (TOKENIZER, GRAPH):
                Path(draft, file).replace(folder / file)
    except OSError as error:
        raise AletheiaError(
            f"cannot set the model up ({error}); {_WORDS_SERVE}. Check space and permissions"
        ) from error
    except Exception as error:
        raise AletheiaError(
            f"{graph} does not run as a sentence-embedding model ({error}); {_WORDS_SERVE}. "
            f"Give --model a whole copy of {MODEL}, or leave it out to download one"
        ) from error
    return folder


def _try_out(folder: str) -> None:
    from aletheia.store.semantic.encoder import Encoder

    Encoder(folder).vector("Does the model run?")
