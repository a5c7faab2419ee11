"""What a language's own parser says about a file. Nothing here uses the package being measured."""

import subprocess

from judges import go_judge, python_judge
from judges.declared import Declared

__all__ = ["SUFFIXES", "Declared", "declarations", "declarations_at", "git"]

SUFFIXES = {".py": python_judge, ".go": go_judge}
_by_blob = {}


def declarations(sources):
    """From {path: bytes} to {path: [Declared]}, with None for a file that does not parse."""
    found = {}
    for suffix, judge in SUFFIXES.items():
        if own := {path: text for path, text in sources.items() if path.endswith(suffix)}:
            found |= judge.declarations(own)
    return found


def declarations_at(clone, revision):
    """As `declarations`, for every Python and Go file of a commit. A blob is parsed only once."""
    blobs = {}
    for entry in git(clone, "ls-tree", "-rz", revision).decode().split("\0")[:-1]:
        about, _, path = entry.partition("\t")
        if about.startswith("100") and path.endswith(tuple(SUFFIXES)):
            blobs[path] = about.split()[2] + path[-3:]
    new = [blob for blob in dict.fromkeys(blobs.values()) if blob not in _by_blob]
    _by_blob.update(dict.fromkeys(new) | declarations(_contents(clone, new)))
    return {path: _by_blob[blob] for path, blob in blobs.items()}


def git(clone, *arguments, stdin=None):
    command = ["git", "-C", str(clone), *arguments]
    return subprocess.run(command, input=stdin, capture_output=True, check=True).stdout


def _contents(clone, blobs):
    wanted = "".join(blob[:-3] + "\n" for blob in blobs).encode()
    output, at, contents = git(clone, "cat-file", "--batch", stdin=wanted), 0, {}
    for blob in blobs:
        start = output.index(b"\n", at) + 1
        size = output[at:start].split()[-1]
        at = start
        if size != b"missing":
            contents[blob] = output[start : start + int(size)]
            at += int(size) + 1
    return contents
