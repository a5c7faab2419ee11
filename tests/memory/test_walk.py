"""The one-key walk, in a real pseudo-terminal."""

import os
import select
import subprocess
import time

import pytest

from tests.conftest import SCRIPTS, posix_only

pytestmark = posix_only
KEYS = "[q]uit "


class Terminal:
    def __init__(self, app):
        self._master, slave = os.openpty()
        self._process = subprocess.Popen(
            [os.path.join(SCRIPTS, "aletheia"), "review"],
            cwd=app.root,
            env={**os.environ, "NO_COLOR": "1", "TERM": "dumb"},
            stdin=slave,
            stdout=slave,
            stderr=slave,
            start_new_session=True,
        )
        os.close(slave)
        self._unread = ""

    def read_until(self, text):
        while text not in self._unread:
            assert select.select([self._master], [], [], 60)[0], self._unread
            self._unread += os.read(self._master, 4096).decode(errors="replace")
        shown, _, self._unread = self._unread.partition(text)
        return shown

    def answer(self, prompt, keys):
        """Return what was shown before the prompt."""
        import termios

        shown = self.read_until(prompt)
        # What is typed before the terminal goes over to single keys is thrown away.
        for _ in range(1_000):
            if not termios.tcgetattr(self._master)[3] & termios.ICANON:
                break
            time.sleep(0.005)
        os.write(self._master, keys.encode())
        return shown

    def finish(self, summary):
        self.read_until(summary)
        assert self._process.wait(60) == 0

    def close(self):
        self._process.kill()
        self._process.wait()
        os.close(self._master)


@pytest.fixture
def walk(app):
    terminals = []

    def start():
        terminals.append(Terminal(app))
        return terminals[-1]

    yield start
    for terminal in terminals:
        terminal.close()


def test_one_key_confirms_rewords_forgets_or_skips(app, walk):
    claims = ["Sums wrap around", "Digests fit in a byte", "Zeros are ignored", "Order is lost"]
    ids = sorted(app.remember(claim, cite=["app/upload.py:20"], tags=["math"]) for claim in claims)
    app.edit("app/upload.py", "% 251", "% 257")
    terminal = walk()
    shown = terminal.answer(KEYS, "c")
    assert all(part in shown for part in ("(1/4)", ids[0], "% 251", "% 257"))
    assert f"confirmed {ids[0]} [ok]" in terminal.answer(KEYS, "r")
    terminal.answer("claim: ", "\x15The result is below 257\n")
    terminal.answer(KEYS, "f")
    terminal.answer(KEYS, "s")
    terminal.finish("1 confirmed, 1 reworded, 1 forgotten, 1 skipped")

    assert [concern.verdict.id for concern in app.project.review()] == [ids[3]]
    new = app.project.get(app.project.get(ids[1]).memory.superseded_by)
    assert (new.memory.claim, new.memory.tags) == ("The result is below 257", ("math",))
    assert (new.freshness, new.basis) == ("verified", "code")
    assert app.project.get(ids[2]).memory.archived


def test_the_walk_asks_for_what_a_key_alone_cannot_settle(app, walk):
    app.remember("Never print", r"absent:app/**::print\(", kind="rule")
    app.remember("There is a limit", "contains:app/upload.py::MAX_TRIES")
    app.remember("Deploys are manual")
    app.remember("Deploys are manual", force=True)
    app.edit("app/upload.py", "MAX_TRIES = 5", "LIMIT = print(5)")
    terminal = walk()
    terminal.answer(KEYS, "c")
    terminal.answer("for good? [y/n] ", "y")
    terminal.answer(KEYS, "c")
    terminal.answer("or none): ", "app/upload.py:3\n")
    terminal.answer(KEYS, "c")
    terminal.answer("as well? [y/n] ", "y")
    terminal.finish("3 confirmed")
    assert app.project.review() == []


def test_an_interrupt_leaves_the_walk(app, walk):
    app.remember("Sums wrap around", cite=["app/upload.py:20"])
    app.edit("app/upload.py", "% 251", "% 257")
    terminal = walk()
    terminal.answer(KEYS, "\x03")
    terminal.finish("nothing was changed")


def test_code_that_changes_while_it_is_shown_is_shown_again(app, walk):
    memory_id = app.remember("Sums wrap around", cite=["app/upload.py:20"])
    app.edit("app/upload.py", "% 251", "% 257")
    terminal = walk()
    terminal.read_until("% 257")
    app.edit("app/upload.py", "% 257", "* 257")
    terminal.answer(KEYS, "c")
    assert "* 257" in terminal.answer(KEYS, "s")
    terminal.finish("1 skipped")
    assert app.project.get(memory_id).doubts


def test_rewording_asks_as_confirming_does(app, walk):
    rule = app.remember("Never print", r"absent:app/**::print\(", kind="rule")
    app.remember("There is a limit", "contains:app/upload.py::MAX_TRIES", "symbol:checksum")
    app.edit("app/upload.py", "MAX_TRIES = 5", "LIMIT = print(5)")
    terminal = walk()
    terminal.answer(KEYS, "r")
    terminal.answer("claim: ", " anything\n")
    terminal.answer("for good? [y/n] ", "n")
    terminal.answer(KEYS, "s")
    terminal.answer(KEYS, "r")
    terminal.answer("claim: ", " somewhere\n")
    terminal.answer("or none): ", "app/upload.py:3\n")
    terminal.finish("1 skipped, 1 reworded")
    assert [concern.verdict.id for concern in app.project.review()] == [rule]
    [fact] = app.project.list(kind="fact")
    assert "LIMIT = print(5)" in fact.memory.anchors[-1] + fact.memory.anchors[-2]
