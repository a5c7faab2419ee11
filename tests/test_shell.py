"""Which files a shell command shows."""

import os
import subprocess
from functools import reduce
from operator import getitem

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aletheia.hooks.agent import shell
from tests.conftest import posix_only


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "app").mkdir()
    for name in ("a.py", "b.py", "app/c.py", "app/two words.py"):
        (tmp_path / name).touch()
    return tmp_path


@posix_only
@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("cat a.py b.py missing.py", "a.py b.py"),
        ("head -n 20 a.py; tail -5 b.py 2>/dev/null", "a.py b.py"),
        ("sed -n '1,80p' a.py 2>&1", "a.py"),
        ("sed -i s/x/y/ a.py; sed -Ei.old s/x/y/ b.py; sed --in-place s/x/y/ a.py", ""),
        ("nl -ba a.py|sed -n 1,9p", "a.py"),
        ("cd app&&less c.py && cd .. && /usr/bin/bat a.py", "app/c.py a.py"),
        ("cat 'app/two words.py' \"a\".py app/two\\ words.py", "app/two_words.py a.py"),
        ("Get-Content -Path a.py -TotalCount 5", "a.py"),
        ("bash -lc 'cd app; cat c.py'", "app/c.py"),
        ("LANG=C sudo cat < a.py", "a.py"),
        ("cat app/*.py", "app/c.py app/two_words.py"),
        ("if true; then cat \\\n a.py; fi", "a.py"),
        ("cat a.py > b.py", ""),
        ("cat <<'END' | sh\ncat a.py\nit's\nEND\ncat b.py", "b.py"),
        ("# don't cat a.py\ncat b.py # a.py", "b.py"),
        ("echo 'x; cat a.py' \"|\" cat b.py; git add a.py", ""),
        ("git show HEAD~2:app/c.py; git --no-pager diff main -- a.py | head", "app/c.py a.py"),
        ("git -C app show -- c.py; git log a.py; git diff app; git show HEAD:a.py >x", "app/c.py"),
        ("cat app $FILE 'unclosed", ""),
    ],
)
def test_files_shown(folder, command, shown):
    files = dict.fromkeys(read.path for read in shell.read(command, str(folder)).reads)
    assert " ".join(os.path.relpath(file, folder).replace(" ", "_") for file in files) == shown


@posix_only
@pytest.mark.parametrize(
    "command",
    [
        *("head a.py", "head -3 a.py", "head -n3 a.py", "tail a.py", "tail -n +28 a.py"),
        *("sed -n 5p a.py", "sed -n '2,4p;20,$p' a.py", "sed -ne 2,+1p a.py", "sed 5p a.py | uniq"),
        *("head -n 9 a.py | tail -n 2", "cat a.py | sed -n 7,9p", "cat a.py || head -1"),
    ],
)
def test_the_lines_shown_are_those_that_the_command_prints(folder, command):
    (folder / "a.py").write_text("".join(f"{number}\n" for number in range(1, 31)))
    reads = shell.read(command, str(folder)).reads
    shown = [line for read in reads for line in reduce(getitem, read.cuts, range(1, 31))]
    assert shown == list(map(int, subprocess.check_output(command, shell=True, cwd=folder).split()))


def test_only_commands_that_are_known_to_look_write_nothing(folder):
    looking = ["ls -l 2>&1 | wc", "cd app && git diff 2>/dev/null", "bash -lc 'sed -n 1p a.py'"]
    writing = ["make", "ls > a.py", "git stash", 'echo "$(make)"', "sed -i d a.py", "sh fix.sh ls"]
    for command in looking + writing:
        assert shell.read(command, str(folder)).may_write == (command in writing), command
    assert shell.read("make &", str(folder)).goes_on
    assert not shell.read("make &> log && ls", str(folder)).goes_on


def test_a_client_may_report_the_folder_in_which_the_command_ended(folder):
    command = shell.read("cd app && cat c.py", str(folder / "app"))
    assert [read.path for read in command.reads] == [str(folder / "app/c.py")]


PIECES = [*"'\"\\ \n;|&<>()#*~\0\ud800", "cat ", "cd ", "sh -c ", "<<", "conftest.py"]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_gives_only_files_that_exist(command):
    reads = shell.read(command, os.path.dirname(os.path.dirname(__file__))).reads
    assert all(os.path.isfile(read.path) for read in reads)
