"""Whether this developer has turned a model on for a project, and where that model is.

The work tree's state holds only a name. The model is in the developer's home, so no file
that arrives with a clone can have a model of its own loaded.
"""

import os

from aletheia.repo.atomic import read_disposable
from aletheia.repo.state import CHOSEN_MODEL, cache_folder, state_file

GRAPH, TOKENIZER = "model.ort", "tokenizer.json"
# This ends the name of a model that gives a text its first token's vector, not the mean of all.
CLS_MARK = "cls"


def chosen_folder(root: str) -> str | None:
    """Return the folder of the model that is turned on, be it there or not."""
    name = read_disposable(state_file(root, CHOSEN_MODEL)).strip()
    return folder_of_model(name.decode()) if name.isalnum() else None


def vectors_file(root: str) -> str:
    return os.path.join(cache_folder(root), "vectors")


def folder_of_model(name: str) -> str:
    # Not XDG_CACHE_HOME: agents start hooks and servers with little of the environment but HOME.
    return os.path.join(os.path.expanduser("~"), ".cache", "aletheia", "models", name)
