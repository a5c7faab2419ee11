"""Renames between commits and up to the work tree."""

from aletheia.repo.git.command import Git
from aletheia.repo.git.log import renamed_files


def test_follows_committed_and_staged_renames(repo):
    repo.write("first.txt", "one\ntwo\nthree\n")
    repo.commit()
    repo.move("first.txt", "zweite ü.txt")
    repo.commit()
    repo.git("mv", "zweite ü.txt", "third.txt")
    git = Git(str(repo.root))

    assert renamed_files(git, "HEAD~", "HEAD") == {"first.txt": "zweite ü.txt"}
    assert renamed_files(git, "HEAD~") == {"first.txt": "third.txt"}


def test_a_revision_is_never_an_option(repo):
    repo.commit()
    assert renamed_files(Git(str(repo.root)), "--output=written") == {}
    assert not (repo.root / "written").exists()
