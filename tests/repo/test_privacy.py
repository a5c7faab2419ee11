import shutil

from aletheia.workspace import Workspace
from tests.conftest import posix_only


def private(repo, *paths, folder="."):
    (repo.root / folder / ".aletheia").mkdir(exist_ok=True)
    return Workspace(str(repo.root / folder)).tree.private_paths(paths)


@posix_only
def test_what_a_teammate_would_not_get(repo, scratch_home):
    repo.write(".gitignore", "*.env\nkeys/\n")
    repo.write(".gitattributes", "*.key filter=git-crypt\n*.bin filter=nothing\n*.bin filter=lfs\n")
    repo.write(".git/info/exclude", "mine.txt\n")
    repo.write(scratch_home / ".config/git/ignore", "*.swp\n")
    shared = ["a.py", "a1.env", "keys/public", "big.bin"]
    hidden = ["a[1].env", ":b.env", "keys/x/y", "mine.txt", "a.swp", "prod.key", "own.ini"]
    for path in shared + hidden:
        repo.write(path, "text\n")
    repo.git("add", "-f", "a.py", "a1.env", "keys/public", "own.ini")
    repo.git("update-index", "--skip-worktree", "own.ini")
    links = {"to-a": "a.py", "to-mine": "mine.txt", "k": "keys", "g": ".git", "out": ".."}
    for link, target in links.items():
        (repo.root / link).symlink_to(target)
    repo.git("init", "-q", "inner")
    repo.write("inner/.gitignore", "local\n")
    shared += ["to-a", "k/public", "inner/a.env", "new.py", "."]
    hidden += ["to-mine", "k/x/y", "g/config", ".git/config", "out/x", "inner/local"]
    assert private(repo, *shared, *hidden) == set(hidden)


def test_without_a_repository_of_its_own_the_ignore_files_decide(repo):
    repo.write(".gitignore", "*\n")
    repo.write("p/.gitignore", "keys/\n")
    repo.write("p/a/.gitignore", "*.env\n")
    paths = ("a/b.env", "keys/a", "a/b.py", "b.env")
    assert private(repo, *paths, folder="p") == {"a/b.env", "keys/a"}
    shutil.rmtree(repo.root / ".git")
    assert private(repo, *paths, folder="p") == {"a/b.env", "keys/a"}


def test_all_is_private_when_git_fails(repo):
    repo.write(".git/index", "damaged")
    assert private(repo, "a.py") == {"a.py"}
