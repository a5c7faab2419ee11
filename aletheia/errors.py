"""Failures that a user can act on. Each message gives the cause and, where one exists, a remedy."""


class AletheiaError(Exception):
    """The base of every error that the library raises on purpose."""


class NoStore(AletheiaError):
    """The project has no `.aletheia` folder."""


class Conflict(AletheiaError):
    """A new claim repeats or contradicts the active memory `existing_id`."""

    def __init__(self, message: str, existing_id: str) -> None:
        super().__init__(message)
        self.existing_id = existing_id


class GitError(AletheiaError):
    """Git could not answer: no repository, an unknown revision, missing history."""


class Unreadable(AletheiaError):
    """A file of the project cannot be examined, so nothing is known about its content."""


class Missing(Unreadable):
    """The file is known not to be there."""


class BeyondLimits(Unreadable):
    """The file is too large or defeats the parser, wherever and whenever it is read."""


class Withheld(Unreadable):
    """Git has the file only through a filter that cannot give it here, such as git-crypt or LFS."""


class OutOfTime(Exception):
    """The caller's deadline passed. It is no AletheiaError, so that none takes it for an answer."""
