"""Files of the project in which Aletheia owns one part and the user owns the rest."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from aletheia.errors import AletheiaError
from aletheia.install import json_text
from aletheia.repo.atomic import make_ignored_folder, remove_drafts, write_atomically
from aletheia.repo.git.command import Git
from aletheia.repo.paths import find_top, folders_above
from aletheia.repo.state import BEFORE_INIT, state_file, state_folder
from aletheia.text.decoding import UTF8, decode_losslessly

LARGEST_FILE = 2 << 20
A_PROGRAM = "\0"  # stands for the text of a hook that is too large to be a script
_LONGEST_LINK = 4096
_MOST_LINKS = 40
_SYMLINK_MODE = "120000"


@dataclass(frozen=True)
class Part:
    """What one flag of `init` keeps in one file."""

    path: str
    title: str
    flag: str
    add: Callable[[str], str]
    remove: Callable[[str], str]
    # One that does not name us might be the user's own, and is removed only if `init` added it.
    is_marked: bool = True


class SharedFile:
    """A part's file as it is now; a missing one is empty. Links are followed, so they survive."""

    def __init__(self, root: Path, part: Part) -> None:
        self.root = root
        self.part = part
        self.target = followed(root, part.path)
        try:
            if self.target.exists() and not self.target.is_file():
                raise AletheiaError(f"{part.path} is not a regular file; move it out of the way")
            if self.target.stat().st_size > LARGEST_FILE:
                raise AletheiaError(f"{part.path} is over the limit of 2 MiB; shorten or move it")
            self._bom, self.text, self._encoding = decode_losslessly(self.target.read_bytes())
        except FileNotFoundError:
            self._bom, self.text, self._encoding = b"", "", UTF8
        except (OSError, UnicodeError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise AletheiaError(f"{part.path} cannot be read: {cause}; mend or move it") from None

    @property
    def is_outside(self) -> bool:
        """Tell whether a link leads out of the project, or into git's own folder."""
        top = Path(find_top(str(self.root)) or self.root)
        return not self.target.is_relative_to(top) or self.target.is_relative_to(top / ".git")

    @property
    def may_hold_part(self) -> bool:
        return "aletheia" in self.text if self.part.is_marked else self._receipt().is_file()

    @property
    def has_part(self) -> bool:
        return self.without_part() != self.text

    def with_part(self) -> str:
        new = self._edited(self.part.add, self.text)
        is_indented = "\n " in self.text or "\n\t" in self.text
        if is_indented or self.target.suffix != ".json":
            return new
        # New lines must suit the project's formatter, whose indentation package.json shows.
        manifest = read_head(self.root / "package.json").decode(errors="replace")
        return json_text.indented_like(manifest, new)

    def without_part(self) -> str:
        return self._edited(self.part.remove, self.text)

    def install(self) -> bool:
        """Add or update the part, and return whether anything changed."""
        new = self.with_part()
        remove_drafts(str(self.target))
        if new == self.text:
            return False
        undone = self._edited(self.part.remove, new)
        if not self.has_part:
            # Removal cannot tell an empty file or section that we made from one that was there.
            if self.target.exists() and (undone != self.text or not self.text):
                self._record(self._original(undone), self._encoded(self.text))
            else:
                self._original(undone).unlink(missing_ok=True)
        if not self.part.is_marked:
            self._record(self._receipt(), b"")
        write_atomically(str(self.target), self._encoded(new))
        return True

    def uninstall(self) -> bool:
        """Remove the part, and the file and folder if they held nothing else."""
        new = self.without_part()
        if new == self.text:
            return False
        original = self._original(new)
        if original.is_file():
            write_atomically(str(self.target), original.read_bytes())
            original.unlink()
        elif new:
            write_atomically(str(self.target), self._encoded(new))
        else:
            self.target.unlink()
        self._receipt().unlink(missing_ok=True)
        remove_if_empty(original.parent)
        for folder in reversed(folders_above(self.part.path)):
            remove_if_empty(self.root / folder)
        return True

    def _edited(self, edit: Callable[[str], str], text: str) -> str:
        try:
            return edit(text)
        except AletheiaError as error:
            remedy = "nothing was changed, so mend the file and try again"
            raise AletheiaError(f"{self.part.path}: {error}; {remedy}") from None

    def _encoded(self, text: str) -> bytes:
        return self._bom + text.encode(self._encoding, "surrogateescape")

    def _original(self, text: str) -> Path:
        """Return where the earlier bytes are kept of a file that removal would leave as `text`."""
        digest = hashlib.sha256(self.part.path.encode() + b"\0" + self._encoded(text)).hexdigest()
        return Path(state_file(str(self.root), BEFORE_INIT), digest[:16])

    def _receipt(self) -> Path:
        return Path(state_file(str(self.root), BEFORE_INIT), self.part.title.replace(" ", "-"))

    def _record(self, file: Path, data: bytes) -> None:
        make_ignored_folder(state_folder(str(self.root)))
        write_atomically(str(file), data, private=True)


def followed(root: Path, path: str) -> Path:
    """Resolve a path, also through links that git has checked out as text, as on Windows."""
    place, ahead, links = root, list(Path(path).parts), 0
    while ahead:
        place = Path(os.path.realpath(place / ahead.pop(0)))
        if link := _link_as_text(root, place):
            place, links = place.parent, links + 1
            ahead[:0] = Path(link).parts
        if links > _MOST_LINKS:
            raise AletheiaError(f"{path} is a link that leads in a circle; replace it with a file")
    return place


def _link_as_text(root: Path, place: Path) -> str:
    top = find_top(str(root))
    text = read_head(place, _LONGEST_LINK)
    if not top or not text or b"\n" in text or b"\0" in text or not place.is_relative_to(top):
        return ""
    entry = Git(top).text("ls-files", "--stage", "--", place.relative_to(top).as_posix())
    return os.fsdecode(text) if entry.startswith(_SYMLINK_MODE) else ""


def read_head(path: Path, size: int = LARGEST_FILE) -> bytes:
    """Return the start of a regular file, or nothing if there is none to read."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return b""
    with path.open("rb") as file:
        return file.read(size)


def read_script(path: Path) -> str:
    if not path.is_file():
        return ""
    if path.stat().st_size > LARGEST_FILE:
        return A_PROGRAM
    return path.read_bytes().decode("utf-8", "surrogateescape")


def write_script(path: Path, script: str) -> None:
    write_atomically(str(path.resolve()), script.encode("utf-8", "surrogateescape"))


def remove_if_empty(folder: Path) -> None:
    if folder.is_dir() and not folder.is_symlink() and not any(folder.iterdir()):
        folder.rmdir()
