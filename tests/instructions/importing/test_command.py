"""`aletheia import`: previews, repeats, merges, personal files and bad input."""

import errno
import os
import sys

import pytest

from aletheia import AletheiaError

NOTES = """\
# Shop

## Commands
- Run the tests with `npm test`.
- Run `npm run e2e` for the browser.

## Billing
Refunds take a week.

Never round money.
"""
BANK = "memory-bank/notes.md"
TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


def files_of(repo):
    return {file.name: file.read_bytes() for file in repo.root.glob(".aletheia/memories/*.md")}


def test_a_preview_writes_nothing_and_shows_what_apply_does(shop):
    shop.write(BANK, NOTES)
    shop.commit()
    preview = shop.json("import", code=0)
    assert shop.status() == ""
    assert shop.json("import", "--apply", code=0) == preview
    assert [entry["line"] for entry in preview] == [4, 5, 8, 10]
    assert shop.read(BANK) == NOTES
    for entry in preview:
        stored = shop.project.get(entry["id"])
        assert (stored.freshness, list(stored.doubts)) == (entry["freshness"], entry["doubts"])


def test_it_ends_with_what_to_cite_and_that_can_be_done(shop):
    shop.write(BANK, NOTES)
    printed = shop.aletheia("import", "--apply").stdout
    assert "saved 4 memories from 1 file: 2 [?], 1 [check], 1 [rule]" in printed
    [uncited] = [each for each in shop.project.verify() if "Refunds" in each.memory.claim]
    assert uncited.id in printed.splitlines()[-1]
    assert uncited.memory.expires
    shop.write("app/refund.py", "REFUND_DAYS = 7\n")
    shop.project.confirm(uncited.id, cite=["app/refund.py:1"])
    assert shop.freshness(uncited.id) == "verified"
    assert shop.project.get(uncited.id).memory.expires is None


def test_a_preview_needs_no_store_but_saving_does(repo):
    assert "found no memory bank" in repo.aletheia("import").stderr
    repo.write(BANK, "Refunds take a week.")
    assert "would save 1 memory" in repo.aletheia("import").stdout
    assert "aletheia init" in repo.aletheia("import", "--apply", code=1).stderr


def test_a_repeat_adds_nothing_whatever_became_of_the_memories(shop, imported):
    first, _, third, _ = imported(NOTES)
    shop.project.forget(first.id)
    shop.remember("Refunds take a day", supersedes=[third.id])
    before = files_of(shop)
    assert imported("\n\n<!-- moved down -->\n\n" + NOTES) == []
    assert imported(NOTES, "AGENTS.md") == []
    assert files_of(shop) == before


def test_what_was_remembered_by_hand_is_not_imported(shop, imported):
    shop.remember("Refunds take a week")
    assert len(imported(NOTES)) == 3


def test_what_a_file_no_longer_says_is_retired_or_doubted_until_it_is_back(shop, imported):
    cited, _, fact, rule = imported(NOTES)
    shop.project.confirm(cited.id, cite=["package.json:5"])
    imported(NOTES.replace("a week", "a month").replace("Never", "Always").replace("the t", "t"))
    standing = {each.id: each for each in shop.project.verify()}
    assert fact.id not in standing and rule.id not in standing
    assert "no longer says" in standing[cited.id].doubts[0]
    assert imported(NOTES) == []
    standing = {each.id: each.doubts for each in shop.project.verify()}
    assert len(standing) == 4
    assert standing[cited.id] == standing[fact.id] == standing[rule.id] == ()


def test_only_notes_that_no_client_loads_are_taken_unasked(shop):
    others = ["README.md", "memory-bank/README.md", ".claude/commands/ship.md"]
    others += [".claude/skills/pdf/SKILL.md", "memory-bank/loaded.md"]
    for path in (*others, BANK):
        shop.write(path, f"Notes are kept in {path}.")
    shop.write("CLAUDE.md", "@README.md\n@memory-bank/loaded.md\n\nRefunds take a week.")

    def sources(*named):
        return {each.file for each in shop.project.import_files(named).statements}

    assert sources() == {BANK}
    assert "CLAUDE.md" in shop.project.import_files().notes[0]
    assert sources(".") == {BANK, "CLAUDE.md", "memory-bank/loaded.md"}
    assert sources("README.md", ".claude/skills") == {"README.md", ".claude/skills/pdf/SKILL.md"}


def test_a_merge_conflict_is_refused_and_retires_nothing(shop, imported):
    imported(NOTES)
    conflict = "<<<<<<< HEAD\nRefunds take a day.\n=======\nRefunds take a year.\n>>>>>>> theirs"
    shop.edit("CLAUDE.md", "Refunds take a week.", conflict)
    outcome = shop.project.import_files(["CLAUDE.md"], apply=True)
    assert [each.line for each in outcome.with_action("refused")] == [8]
    assert outcome.with_action("new") == outcome.outdated == []


def test_the_items_of_one_list_are_no_rivals(shop, imported):
    imported(
        "The generator writes these files:\n\n- `a.ts`: `useA` hooks\n- `b.ts`: `useB` hooks\n"
    )
    assert shop.project.review() == []


def test_two_branches_that_import_merge_cleanly(shop, imported, monkeypatch):
    monkeypatch.setattr("time.time", lambda: 1_999_000_000)
    shop.write("CLAUDE.md", NOTES)
    shop.commit()
    shop.git("checkout", "-qb", "theirs")
    imported("\n" + NOTES + "\nInvoices go out monthly.\n")
    shop.commit()
    shop.git("checkout", "-q", "main")
    monkeypatch.setattr("time.time", lambda: 2_000_000_000)
    imported(NOTES)
    shop.commit()
    shop.git("merge", "--no-edit", "theirs")
    assert len(shop.project.verify()) == 5


def test_auto_memory_is_local_and_its_index_is_not_imported(shop, scratch_home):
    folder = scratch_home / ".claude/projects/-shop/memory"
    folder.mkdir(parents=True)
    (folder / "MEMORY.md").write_text(
        "# Memory\n- [Mocks](mocks.md) — real database in tests\n- [Freeze](freeze.md) — date\n"
    )
    (folder / "mocks.md").write_text(
        "---\nname: mocks\ndescription: real database in tests\ntype: feedback\n---\n"
        "Tests hit a real database.\n\n**Why:** mocks hid a broken migration.\n"
        "**How to apply:** whenever a test needs rows.\n"
    )
    (folder / "freeze.md").write_text("---\ntype: project\n---\nMerges freeze on Thursday.\n")
    assert shop.project.import_files().statements == []
    by_index = shop.project.import_files([str(folder / "MEMORY.md")]).statements
    saved = shop.project.import_files([str(folder)], apply=True).statements
    assert {each.id for each in by_index} == {each.id for each in saved}
    freeze, mocks = (shop.project.get(each.id).memory for each in saved)
    assert (freeze.kind, freeze.local, mocks.kind, mocks.local) == ("fact", True, "rule", True)
    assert mocks.source == "~/.claude/projects/-shop/memory/mocks.md"
    assert "broken migration" in mocks.body
    assert shop.status() == ""
    assert shop.project.import_files([str(folder)], apply=True).with_action("new") == []


def test_what_git_ignores_stays_local(shop):
    shop.write(".gitignore", ".serena/\n")
    shop.write(".serena/memories/notes.md", "Staging lags by a day.\n\nRefunds take a week.")
    shop.write("CLAUDE.local.md", "My sandbox is on the second host.")
    shop.write("memory-bank/context.md", "Refunds take a week.")
    shop.project.import_files(apply=True)
    shop.project.import_files(["CLAUDE.local.md"], apply=True)
    assert {each.memory.claim: each.memory.local for each in shop.project.verify()} == {
        "Staging lags by a day.": True,
        "My sandbox is on the second host.": True,
        "Refunds take a week.": False,
    }


def test_bad_statements_and_files_do_not_stop_the_others(shop):
    too_long = "word " * 500
    shop.write(
        "CLAUDE.md", f"@CLAUDE.md\n\n- The token is {TOKEN}\n- {too_long}\n- Refunds are slow"
    )
    shop.write("AGENTS.md", b"\x00\x01\x02" * 50)
    shop.write("GEMINI.md", "Far too much. " * 100_000)
    done = shop.aletheia("import", ".", "--apply")
    for message in ("CLAUDE.md imports itself", "AGENTS.md is not text", "GEMINI.md is over 1 MiB"):
        assert message in done.stderr
    assert "line 3 is refused: it seems to hold a credential" in done.stdout
    assert "line 4 is refused" in done.stdout
    assert TOKEN not in done.stdout + shop.aletheia("import", ".", "--json").stdout
    assert [each.memory.claim for each in shop.project.verify()] == ["Refunds are slow"]


def test_a_full_disk_loses_nothing_and_a_second_run_completes(shop, monkeypatch):
    shop.write(BANK, NOTES)

    def fill_up(_descriptor):
        if len(files_of(shop)) == 2:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patched:
        patched.setattr(os, "fsync", fill_up)
        with pytest.raises(AletheiaError, match="No space left"):
            shop.project.import_files(apply=True)
    assert len(shop.project.import_files(apply=True).with_action("new")) == 2
    assert [each.stale for each in shop.project.verify()] == [False] * 4


def test_a_kill_loses_nothing_and_a_second_run_completes(shop):
    shop.write(BANK, NOTES)
    shop.commit()
    dies_in_the_third_write = (
        "import os, aletheia; writes = []\n"
        "os.fsync = lambda _: writes.append(1) or len(writes) < 3 or os._exit(9)\n"
        "aletheia.Project.open().import_files(apply=True)"
    )
    shop.run(sys.executable, "-c", dies_in_the_third_write, code=9)
    assert len(shop.project.import_files(apply=True).with_action("new")) == 2
    assert [each.stale for each in shop.project.verify()] == [False] * 4
    assert ".tmp" not in shop.status()
