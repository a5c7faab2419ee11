"""The two stores that a command can reach: the project's, and the user's personal one."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cached_property

from aletheia.errors import AletheiaError, NoStore
from aletheia.store import personal
from aletheia.store.absence import StoreLeftOut
from aletheia.store.reader import id_of
from aletheia.workspace import Workspace


class Stores(ExitStack):
    """Each has a workspace of its own, which is opened when it is first needed."""

    def __init__(self, root: str, open_project: Callable[[], Workspace]) -> None:
        super().__init__()
        self._root = root
        self._open_project = open_project

    @cached_property
    def project(self) -> Workspace:
        return self.enter_context(self._open_project())

    @cached_property
    def personal(self) -> Workspace:
        return self.enter_context(Workspace(self._root, personal=True))

    def all(self) -> list[Workspace]:
        """Return those that there are, the project's first. Raises NoStore if there is neither."""
        if not personal.exist():
            return [self.project]
        try:
            return [self.project, self.personal]
        except StoreLeftOut:
            raise
        except NoStore:
            return [self.personal]

    def holding(self, prefix: str) -> Workspace:
        """Return the one that has this memory. If both have its id, that is the project's."""
        workspaces = self.all()
        files = {each: each.store.files_named(prefix) for each in workspaces}
        having = [each for each in workspaces if files[each]]
        exact = [each for each in having if id_of(files[each][0]) == prefix.strip().lower()]
        if len(having) > 1 and not exact:
            raise AletheiaError(f"{prefix!r} starts a personal id and a project's; give more")
        return (exact or having or workspaces)[0]

    def grouped(self, prefixes: Sequence[str]) -> dict[Workspace, list[str]]:
        """Return the ids by the workspace that holds them. Raises for one that none holds."""
        groups: dict[Workspace, list[str]] = {}
        for prefix in prefixes:
            workspace = self.holding(prefix)
            workspace.store.find(prefix)
            groups.setdefault(workspace, []).append(prefix)
        # The personal folder is the likelier to refuse a write, and then nothing has changed.
        return dict(sorted(groups.items(), key=lambda group: not group[0].store.is_personal))

    def to_save_in(self, is_personal: bool, supersedes: Sequence[str]) -> Workspace:
        """Return where a new memory goes. Raises if it is to retire one of the other store."""
        workspace = self.personal if is_personal else self.project
        for prefix in supersedes:
            having = [each for each in self.all() if each.store.files_named(prefix)]
            if having and workspace not in having:
                raise AletheiaError(
                    "a personal memory and a project's cannot supersede each other; "
                    f"save this one on its own, and run `aletheia forget {prefix}` if that is meant"
                )
        return workspace
