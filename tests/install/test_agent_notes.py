import pytest

from aletheia.errors import AletheiaError
from aletheia.install.agent_notes import BEGIN, BLOCK, END, add, add_unless_imported, remove


@pytest.mark.parametrize("text", ["", "# 说明\n", "a\r\n\r\nb\r\n", "a\n\n\n", "a\r\nb\nc\n"])
def test_adding_twice_and_removing_gives_the_text_back(text):
    added = add(text)
    assert added.startswith(text)
    assert add(added) == added
    assert added.count(BEGIN) == 1
    assert remove(added) == text


def test_the_block_takes_the_files_line_ends():
    assert add("a\r\n") == ("a\n\n" + BLOCK).replace("\n", "\r\n")


def test_an_old_block_is_updated_where_it_stands_and_a_copy_is_dropped():
    old = f"{BEGIN}\n  run `aletheia verify ID --reseal`.\n{END}\n"
    assert add(f"top\n\n{old}\nmiddle\n\n{old}") == f"top\n\n{BLOCK}\nmiddle\n"


def test_text_after_the_block_survives_removal():
    assert remove(add("top\n") + "\n## Later\n") == "top\n\n## Later\n"
    assert remove(add("top\n") + "later\n") == "top\n\nlater\n"
    assert remove(add("") + "\n## Later\n") == "## Later\n"


def test_a_marker_inside_a_sentence_is_no_marker():
    text = f"Leave `{BEGIN}` alone.\n"
    assert remove(add(text)) == text


@pytest.mark.parametrize("markers", [[BEGIN], [END], [BEGIN, BEGIN, END], [END, BEGIN]])
def test_a_lone_marker_is_refused_with_its_line(markers):
    with pytest.raises(AletheiaError, match=r"line 2: .* no matching marker"):
        add("top\n" + "\nmine\n".join(markers))


def test_only_a_real_import_takes_the_block_out_of_claude_md():
    assert add_unless_imported(add("@AGENTS.md\n")) == "@AGENTS.md\n"
    for text in ("`@AGENTS.md`\n", "```\n@AGENTS.md\n```\n", "@docs/AGENTS.md\n"):
        assert add_unless_imported(text) == add(text)


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_what_the_user_wrote_inside_the_block_moves_below_it(end):
    inside = BLOCK.replace("- Save what", "- Ask Ann first.\n- Save what")
    text = inside.replace(END, f"### Ours\n\n    make all\n{END}").replace("\n", end)
    mine = "- Ask Ann first.\n\n### Ours\n\n    make all\n"
    assert add(text) == f"{BLOCK}\n{mine}".replace("\n", end)
    assert remove(text) == mine.replace("\n", end)


def test_a_block_that_was_wrapped_anew_is_still_ours():
    assert remove(BLOCK.replace(", ", ",\n  ")) == ""
