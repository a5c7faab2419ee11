"""Which of a project's files are somebody else's, or a build's output.

A name such as `vendor` or `dist` only raises the question, since people use those for their own
code too. What lies in the folder or beside it settles it, and .gitattributes has the last word.
"""

import os
import re
from functools import cached_property

from aletheia.errors import GitError
from aletheia.repo import roles
from aletheia.repo.atomic import read_disposable
from aletheia.repo.git.command import Git
from aletheia.repo.paths import base_name, folder_of
from aletheia.repo.tree import Tree

_MANIFEST = (
    r"(?:(?:package|composer|bower)\.json|(?:cargo|pyproject)\.toml|setup\.py|go\.mod|pom\.xml"
    r"|cmakelists\.txt|gemfile|mix\.exs|[^/]+\.(?:gemspec|podspec|csproj))"
)
# Searched for in each path from the folder. A manifest at its top makes it a package of our own.
_EVIDENCE = (
    r"(?i)(?:^|/)(?:(?:un)?licen[cs]e|copying|copyright)(?:[.-](?:md|txt|rst|mit|apache|bsd))*$"
    rf"|/{_MANIFEST}$|^(?:modules\.txt|vendor\.txt|autoload\.php|manifest\.lock)$|\.dist-info/"
    r"|\.(?:min\.(?:js|css)|(?:js|css)\.map|class|o|pyc)$"
)
_SAYS_THIRD_PARTY = r"(?i)(?:third|3rd)[_-]?party"
_STATED = {"set": True, "true": True, "unset": False, "false": False}


class Vendoring:
    """Judges paths by the work tree, whichever tree they come from, so that all trees agree."""

    def __init__(self, tree: Tree, git: Git, tracked: set[str]) -> None:
        self._tree = tree
        self._git = git
        self._tracked = tracked
        self._folders = {"": False}

    def is_vendored(self, path: str) -> bool:
        stated = self.stated.get(path)
        return self._is_vendored_folder(folder_of(path)) if stated is None else stated

    @cached_property
    def stated(self) -> dict[str, bool]:
        """Whether each file that `linguist-vendored` or `linguist-generated` speaks of is so."""
        if self._git.top is None:
            return {}
        files = self._tree.files()
        sources = [os.path.join(self._git.top, ".gitattributes")]
        sources += [path for path in files if path.endswith(".gitattributes")]
        texts = (read_disposable(os.path.join(self._git.root, source)) for source in sources)
        if not any(b"linguist-" in text for text in texts):
            return {}
        try:
            asked = files + self._tree.nested_files()
            answers = self._git.attributes(asked, "linguist-vendored", "linguist-generated")
        except GitError:
            return {}
        stated = {}
        for path, attributes in answers.items():
            if said := [_STATED[value] for value in attributes.values() if value in _STATED]:
                stated[path] = any(said)
        return stated

    def _is_vendored_folder(self, folder: str) -> bool:
        if folder not in self._folders:
            is_inside_one = self._is_vendored_folder(folder_of(folder))
            self._folders[folder] = is_inside_one or self._starts_here(folder)
        return self._folders[folder]

    def _starts_here(self, folder: str) -> bool:
        name, parent = base_name(folder), folder_of(folder)
        is_at_top = roles.is_output_at_top(folder) and not roles.is_output_at_top(parent)
        if not is_at_top and name.lower() not in roles.VENDORED_NAMES:
            return False
        if name.lower() in roles.NEVER_OWN_FOLDERS:
            return True
        inside = self._files_in(folder)
        lead = f"{name}/" if is_at_top and parent else ""  # `deps/zlib` is itself a dependency
        if any(re.search(_EVIDENCE, lead + path) for path in inside):
            return True
        if any(path.startswith(folder + "/") for path in self._tree.nested_files()):
            return True
        beside = (path for path in self._files_in(parent) if "/" not in path)
        is_in_a_package = any(re.fullmatch(_MANIFEST, path.lower()) for path in beside)
        if is_in_a_package and name == "dist":
            return True
        if not is_in_a_package and parent and not is_at_top:
            return False
        is_tracked = any(f"{folder}/{path}" in self._tracked for path in inside)
        return not is_tracked or re.fullmatch(_SAYS_THIRD_PARTY, name) is not None

    def _files_in(self, folder: str) -> list[str]:
        """Return the files under the folder, as seen from it."""
        if not folder:
            return self._tree.files()
        paths = self._tree.files_from(folder)
        return [path[len(folder) + 1 :] for path in paths if path.startswith(folder + "/")]
