"""What is asked of history, and said, about anything that is lost."""

import re
from collections.abc import Callable, Iterator
from functools import cache, cached_property

from aletheia.clock import day_of
from aletheia.documents.markdown import parse
from aletheia.errors import Unreadable
from aletheia.history.tracing.git_history import GitHistory, NotFetched
from aletheia.history.tracing.renames import Renames
from aletheia.instructions.audit.references import Reference, Sentence, sentences_of
from aletheia.instructions.manifests import ManifestEntry, entries_in, is_manifest
from aletheia.repo.git.log import Commit, FileChange, raw_diff, read_log
from aletheia.text.decoding import decode
from aletheia.workspace import Workspace

_MOST_MANIFESTS = 1000  # old versions that are read, the most recent first

DatedChange = tuple[Commit | None, FileChange]  # one that is uncommitted has no commit
LostEntry = tuple[ManifestEntry, str]  # with the words for when it went


class LossHistory(GitHistory):
    """Every change that led to the work tree, newest first. With no history there are none."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.renames = Renames(self)
        self._lacked_old_files = False
        self._entries_before = cache(self._read_entries)
        self.sentences_at = cache(self._read_sentences)

    @cached_property
    def changes(self) -> list[DatedChange]:
        git, head = self.git, self.head
        if head is None:
            return []
        committed = [(commit, each) for commit in read_log(git, head) for each in commit.changes]
        uncommitted = raw_diff(git, "diff-index", "--relative", "HEAD", "--")
        return [*((None, change) for change in uncommitted), *committed]

    def gaps(self) -> Iterator[str]:
        """Yield a note for each way in which the history has fallen short."""
        if self.head is None:
            lack = "has no commit yet" if self.git.in_repository else "is not a git repository"
            yield f"this {lack}, so only what is sure without history is reported"
        elif self.is_shallow:
            yield "this clone is shallow, so older losses may be missed; `git fetch --unshallow`"
        if self._lacked_old_files:
            yield "this partial clone lacks some old files, so lost names may be missed"

    def old_content(self, change: FileChange) -> bytes:
        """Return a file as it was before a change, or nothing if this clone lacks that."""
        try:
            return self.objects.read_file(change.path, change.old)
        except (NotFetched, Unreadable):
            self._lacked_old_files = True
            return b""

    def last_entry(self, word: str, fits: Callable[[ManifestEntry], bool]) -> LostEntry | None:
        """Return the most recent entry that fits, in a manifest that had `word`."""
        sought = word.lower().encode()
        whole = re.compile(rb"(?<!\w)%s(?!\w)" % re.escape(sought))
        for (commit, change), lowered in self._old_manifests:
            if sought in lowered and whole.search(lowered):
                for entry in filter(fits, self._entries_before(change)):
                    return entry, describe_fate(commit)
        return None

    def was_written_before(self, reference: Reference, commit: Commit | None) -> bool | None:
        """Return whether the document had the reference before the loss; None if git lacks it."""
        if commit is None:
            return True
        text = self._text_at(commit.parents[0], reference.sentence.file)
        if text is not None:
            return reference.text in text
        was_added_later = self._text_at(str(self.head), reference.sentence.file) is not None
        return False if was_added_later else None

    def _read_entries(self, change: FileChange) -> list[ManifestEntry]:
        return entries_in(change.path, decode(self.old_content(change)))

    def _read_sentences(self, commit: str, file: str) -> list[Sentence]:
        """Return what a document said at a commit, if git has that."""
        return list(sentences_of(parse(file, self._text_at(commit, file) or "")))

    def _text_at(self, commit: str, file: str) -> str | None:
        try:
            return decode(self.tree(commit).read(file))
        except (Unreadable, NotFetched):
            return None

    @cached_property
    def _old_manifests(self) -> list[tuple[DatedChange, bytes]]:
        """Each old version, with its lines that no later one has, in lower case."""
        tree = self.workspace.tree
        paths = {change.path for _, change in self.changes}
        paths = {path for path in paths if is_manifest(path) and not tree.is_vendored(path)}
        versions = [pair for pair in self.changes if pair[1].old and pair[1].path in paths]
        seen: set[bytes] = set()
        manifests = []
        for commit, change in versions[:_MOST_MANIFESTS]:
            lines = set(self.old_content(change).lower().split(b"\n")) - seen
            seen |= lines
            manifests.append(((commit, change), b"\n".join(lines)))
        return manifests


def describe_fate(commit: Commit | None, successor: str | None = None) -> str:
    """Return the words for when something went and, if it has a successor, where to."""
    when = f"{commit.id[:10]} ({day_of(commit.time)})" if commit else "an uncommitted change"
    return f"changed in {when} and is now {successor}" if successor else f"was removed in {when}"
