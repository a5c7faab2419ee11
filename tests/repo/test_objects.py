"""Pygit2 and the `git` command read a repository alike."""

import os

import pytest

from aletheia.errors import Unreadable
from aletheia.repo.git.command import Git
from aletheia.repo.git.log import LINK_MODE, SUBMODULE_MODE, committed_changes
from aletheia.repo.git.objects import Objects
from tests.conftest import posix_only

FORMAT = "%(objectmode) %(objectname) %(path)"


@posix_only
@pytest.mark.parametrize("has_pygit2", [True, False])
def test_objects_are_read_as_git_lists_them(repo, has_pygit2):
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
    changed = ["edited", "module", "removed", "to folder", "to folder/file", "to link"]
    assert sorted(each.path for each in committed_changes(git, first, second)) == changed

    objects = Objects(git)
    if not has_pygit2:
        objects._database = None
    assert (objects._database is not None) == has_pygit2
    top = objects.top_folder(second)
    assert top == git.text("rev-parse", "HEAD^{tree}")
    entries = objects.folder(top)
    listed = {f"{entry.mode:06o} {entry.id} {name}" for name, entry in entries.items()}
    assert listed == set(git.fields("ls-tree", "-z", f"--format={FORMAT}", "HEAD"))
    assert (entries["to link"].mode, entries["module"].mode) == (LINK_MODE, SUBMODULE_MODE)
    assert objects.read(entries["kept"].id) == b"kept\n\n"


@pytest.mark.parametrize("object_format, length", [("sha1", 40), ("sha256", 64)])
@pytest.mark.parametrize("method", ["read", "folder", "top_folder"])
def test_a_missing_object_is_noted_as_a_gap(repo, object_format, length, method):
    repo.git("init", "-q", f"--object-format={object_format}", "inner")
    objects = Objects(Git(str(repo.root / "inner")))
    with pytest.raises(Unreadable, match="git fetch"):
        getattr(objects, method)("1" * length)
    assert objects.gap
