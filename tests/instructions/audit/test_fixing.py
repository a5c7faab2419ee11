import pytest

from aletheia import Project

CODE = "def old_sum(blob, seed):\n    return sum(map(ord, blob), seed) % 251\n"
BEFORE = """\
# «Shop» \t
See [`app/send.py`](./app/send.py#L3), `send.py:12` and `old_sum()`. <!-- app/send.py -->
Compare https://example.com/app/send.py, and `app/gone.py`, which is heirless.

`app/send.py` is kept. <!-- aletheia:ignore -->

Both `app/send.py` <!-- aletheia:ignore --> and more.

Use `app/send.py`. Once `app/send.py` was renamed.

```
app/
`-- send.py
```
`python -m app.send`"""
AFTER = BEFORE.replace(
    "[`app/send.py`](./app/send.py#L3), `send.py:12` and `old_sum()`",
    "[`net/post.py`](./net/post.py#L3), `net/post.py:12` and `new_sum()`",
)


@pytest.fixture
def moved(repo):
    repo.write("app/send.py", "print('sent')\n")
    repo.write("app/gone.py", "x = 1\n")
    repo.write("app/sums.py", CODE)
    repo.write("CLAUDE.md", BEFORE)
    repo.commit()
    repo.move("app/send.py", "net/post.py")
    repo.git("rm", "-q", "app/gone.py")
    repo.edit("app/sums.py", "old_sum", "new_sum")
    repo.commit()
    return repo


@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8-sig", "\r\n"), ("utf-16", "\n"), ("cp1252", "\r")]
)
def test_only_certain_successors_are_written_and_every_other_byte_stays(moved, encoding, line_end):
    moved.write("CLAUDE.md", BEFORE.replace("\n", line_end).encode(encoding))
    reports = Project.around(moved.root).audit(fix=True).reports
    assert (moved.root / "CLAUDE.md").read_bytes() == AFTER.replace("\n", line_end).encode(encoding)
    assert {report.line for report in reports if report.fixed} == {2}
    assert {report.line for report in reports if not report.fixed} == {3, 9, 13, 15}


def test_the_command_passes_once_all_is_fixed(moved):
    moved.git("rm", "-q", "CLAUDE.md")
    moved.write("app/AGENTS.md", "See [it](send.py) and `app/send.py`\n")
    assert "--fix rewrites 1" in moved.aletheia("audit", code=1).stdout
    assert "; 1 rewritten" in moved.aletheia("audit", "--fix").stdout
    assert moved.read("app/AGENTS.md") == "See [it](../net/post.py) and `net/post.py`\n"
    assert moved.json("audit", code=0) == []


# Each of these is left as it is, even if it was written while the old name was good.
ABOUT_THE_NAME = [
    "Edit `app/cli.py`, not `app/old_cli.py`.",
    "Never add `app/old_cli.py` back.",
    "_Never_ import `old_sum()`.",
    "| Old | New |\n|-|-|\n| `app/old_cli.py` | `app/cli.py` |",
    "| Ennen | Nyt |\n|-|-|\n| `old_sum()` | `new_sum()` |",
    "| Path | State |\n|-|-|\n| `app/old_cli.py` | dead |",
    "- Vanha: `app/old_cli.py`\n- Uusi: `cli.py`",
    "## Forbidden\n\nSee `app/old_cli.py`.",
    "Do not touch these:\n\n- `app/old_cli.py`",
    "Use `app/old_cli.py`. That advice is wrong.",
    "~~Run `app/old_cli.py`~~",
    "TODO: rename `old_sum()`.",
    "```sh\ngit log -- app/old_cli.py\n```",
    "```sh\n# this must find nothing\nls app/old_cli.py\n```",
    "```diff\n- app/old_cli.py\n```",
    "Lege `app/old_cli.py` nie wieder an.",
    "N'ajoutez jamais `app/old_cli.py`.",
    "Usiongeze `app/old_cli.py` tena.",
    "请勿使用 `app/old_cli.py`。",
    "Не трогайте `app/old_cli.py`.",
    "Spell paths out, as in `load(foo, 'app/old_cli.py')`.",
    "Jobs are in `app/jobs.py`.",  # which went to attic/
]
# No list has these words, so only their date tells what they mean.
UNCLEAR = [
    "The first line of `app/old_cli.py` prints.",
    "- `app/old_cli.py`: the commands",
    "## Our ghosts\n\nSee `app/old_cli.py`.",
    "Agents swear by these:\n\n- Call `old_sum()`.",
    "| The ghosts |\n|-|\n| `app/old_cli.py` |",
    "```sh\npython app/old_cli.py\n```",
]
PLAIN = [
    "The CLI lives in `app/old_cli.py`.",
    "# Shop\n\n## Layout\n\n- Call `old_sum()` for a digest.",
    "See [the commands](app/old_cli.py).",
]


def fixed_after_a_rename(repo, texts, is_older):
    """Put each text in a file of its own, and return those that --fix rewrites."""
    files = {f"notes/{number}.md": text + "\n" for number, text in enumerate(texts)}
    repo.write("app/old_cli.py", "print('commands')\n")
    repo.write("app/jobs.py", "QUEUE = []\n")
    repo.write("app/sums.py", CODE)
    for file, text in files.items():
        repo.write(file, text if is_older else "See `app/old_cli.py` and `old_sum()`.\n")
    repo.commit()
    repo.move("app/old_cli.py", "app/cli.py")
    repo.move("app/jobs.py", "attic/jobs.py")
    repo.edit("app/sums.py", "old_sum", "new_sum")
    for file, text in files.items():
        repo.write(file, text)
    repo.commit()
    repo.aletheia("audit", "--fix", "notes", code=1)
    return [text.strip() for file, text in files.items() if repo.read(file) != text]


def test_words_from_before_the_rename_are_fixed_unless_they_may_mean_the_name(repo):
    assert fixed_after_a_rename(repo, ABOUT_THE_NAME + UNCLEAR + PLAIN, True) == UNCLEAR + PLAIN


def test_later_words_are_fixed_only_if_they_just_point(repo):
    assert fixed_after_a_rename(repo, ABOUT_THE_NAME + UNCLEAR + PLAIN, False) == PLAIN


def test_a_heading_that_came_later_counts(moved):
    moved.write("CLAUDE.md", BEFORE.replace("Shop", "Things we regret"))
    assert not any(report.fix for report in Project.around(moved.root).audit().reports)


def test_the_summary_counts_the_files_that_have_reports(moved):
    moved.write("CLAUDE.md", "See `app/gone.py`.\n")
    moved.write("AGENTS.md", "Be brief.\n")
    assert moved.aletheia("audit", code=1).stdout.endswith("1 stale reference in 1 file\n")
