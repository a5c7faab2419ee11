"""Pygit2 and the `git` command read a repository alike."""

import os

import pytest

from aletheia.errors import Unreadable
from aletheia.repo.git.backends import CommandBackend, LibraryBackend, open_backend
from aletheia.repo.git.command import Git
from aletheia.repo.git.diff import LINK_MODE, SUBMODULE_MODE, committed_changes
from aletheia.repo.git.objects import Objects
from tests.conftest import posix_only


@posix_only
def test_both_back_ends_give_the_same_answers(repo):
    for path in ("kept", "edited", "removed", "to link", "to folder", "ü/deep/file"):
        repo.write(path, f"{path}\n\n")
    repo.commit()
    git = Git(str(repo.root))
    first = git.commit("HEAD")
    for path in ("removed", "to link", "to folder"):
        os.remove(repo.root / path)
    os.symlink("kept", repo.root / "to link")
    repo.write("to folder/file", "")
    repo.write("edited", "new\n").chmod(0o755)
    repo.git("add", "-A")
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},module")
    repo.git("commit", "-qm", "second")
    second = git.commit("HEAD")
    library, command = open_backend(git), CommandBackend(git)

    assert isinstance(library, LibraryBackend)
    changed = ["edited", "module", "removed", "to folder", "to folder/file", "to link"]
    assert sorted(each.path for each in committed_changes(git, first, second)) == changed
    top = library.top_folder(second)
    assert top == command.top_folder(second)
    entries = library.folder(top)
    assert entries == command.folder(top)
    assert (entries["to link"].mode, entries["module"].mode) == (LINK_MODE, SUBMODULE_MODE)
    assert library.read(entries["kept"].id) == command.read(entries["kept"].id) == b"kept\n\n"


@pytest.mark.parametrize("object_format, length", [("sha1", 40), ("sha256", 64)])
@pytest.mark.parametrize("method", ["read", "folder", "top_folder"])
def test_a_missing_object_is_noted_as_a_gap(repo, object_format, length, method):
    repo.git("init", "-q", f"--object-format={object_format}", "inner")
    objects = Objects(Git(str(repo.root / "inner")))
    with pytest.raises(Unreadable, match="git fetch"):
        getattr(objects, method)("1" * length)
    assert objects.gap
