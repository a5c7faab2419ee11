"""A throwaway checkout of a clone, with a store, and the judges' view of its commits."""

import os
import subprocess
import tempfile
from contextlib import contextmanager

from judges import declarations_at, git

from aletheia import Project


@contextmanager
def scratch_project(clone):
    with tempfile.TemporaryDirectory() as folder:
        git(clone, "clone", "-q", "--shared", "--no-checkout", ".", folder)
        os.environ["ALETHEIA_PERSONAL"] = f"{folder}/.git/personal"  # none, and not the user's
        yield Project.init(folder)


def check_out(project, revision):
    # A clone may lack a large file or two; the rest is still checked out.
    command = ["git", "-C", project.root, "checkout", "-q", "--force", "--detach", revision]
    subprocess.run(command, capture_output=True, check=False)


def outline_at(clone, revision):
    """{path: {name: its overloads}}, with None for a file that the judge cannot parse."""
    return {path: _by_name(found) for path, found in declarations_at(clone, revision).items()}


def short(clone, revision):
    return git(clone, "log", "-1", "--format=%h (%as)", revision).decode().strip()


def _by_name(declarations):
    if declarations is None:
        return None
    names = {}
    for declared in declarations:
        names.setdefault(declared.name, []).append(declared)
    return names
