"""With no anchor given, the claim's own words say which declarations it is about."""

import pytest

from aletheia.anchors.kinds import anchors_of


def pinned(repo, claim, *anchors):
    saved = repo.project.remember(claim, anchors, pin=True, force=True)
    anchors = anchors_of(saved.verdict.memory)
    places = [f"{a.path}::{a.name}" for a in anchors if a.kind in ("symbol", "quote")]
    return list(dict.fromkeys(places)), saved


@pytest.mark.parametrize(
    "claim",
    [
        "Uploader.send retries 5 times",
        "send retries 5 times",
        "Failed uploads are retried by send, at most 5 times",
        "The send method of Uploader tries 5 times",
        "Uploader's send has a timeout of 30",
        "`Uploader#send` calls log",
        "app.upload.Uploader.send() calls log",
        "`send(blob, timeout=30)` gives up in the end",
        "Never call Uploader.send from a handler",
        "上传由Uploader.send负责，最多重试5次",
    ],
)
def test_the_subject_is_found_however_it_is_named(app, claim):
    assert pinned(app, claim)[0] == ["app/upload.py::Uploader.send"]


def test_what_the_subject_uses_is_pinned_in_it_and_not_anchored(app):
    app.write("app/log.py", "def log(x):\n    pass\n\n\ndef post(x):\n    pass\n\n\ntimeout = 9\n")
    symbols, _ = pinned(app, "Uploader.send has a `timeout` of 30 and hands off to `post`")
    assert symbols == ["app/upload.py::Uploader.send"]


def test_each_subject_gets_its_own_values(app):
    app.write("app/limits.py", "LOW_MARK = 3\nHIGH_MARK = 5\n")
    symbols, saved = pinned(app, "LOW_MARK is 5 and HIGH_MARK is 3")
    assert symbols == ["app/limits.py::LOW_MARK", "app/limits.py::HIGH_MARK"]
    assert sum("WARNING" in note for note in saved.notes) == 2


def test_a_test_double_gives_way(app):
    app.write("tests/test_upload.py", "class Uploader:\n    def send(self):\n        pass\n")
    assert pinned(app, "Uploader.send retries 5 times")[0] == ["app/upload.py::Uploader.send"]


def test_a_prototype_gives_way(app):
    app.write("src/io.h", "int read_all(int fd);\n")
    app.write("src/io.c", "int read_all(int fd) { return fill(fd); }\n")
    assert pinned(app, "read_all calls fill")[0] == ["src/io.c::read_all"]


def test_an_ambiguous_subject_is_named_with_its_candidates(app):
    app.write("app/mail.py", "class Mailer:\n    def send(self):\n        pass\n")
    symbols, saved = pinned(app, "`send` retries 5 times, like checksum")
    assert symbols == []
    assert "send, which is ambiguous" in saved.notes[0]
    assert "symbol:app/mail.py::Mailer.send" in saved.notes[0]
    assert pinned(app, "`send` in mail.py does nothing")[0] == ["app/mail.py::Mailer.send"]


@pytest.mark.parametrize("setting", ["In the gateway crate, ", "gateway's "])
def test_an_ambiguous_word_beside_a_full_name_is_no_obstacle(app, setting):
    for path in ("one.py", "two.py"):
        app.write(path, "def gateway():\n    send(5)\n")
    symbols, _ = pinned(app, f"{setting}Uploader.send retries 5 times")
    assert symbols == ["app/upload.py::Uploader.send"]


def test_an_ordinary_word_is_not_taken_for_a_declaration(app):
    symbols, saved = pinned(app, "We send release notes on Fridays")
    assert symbols == []
    assert "could not pin anything" in saved.notes[0]


def test_a_constant_is_followed_to_another_file(app):
    app.write("app/settings.py", "PAGE_SIZE = 50\n")
    app.write("app/pages.py", "import settings\n\ndef list_all():\n    fetch(settings.PAGE_SIZE)\n")
    symbols, saved = pinned(app, "list_all has a page_size of 50")
    assert symbols == ["app/pages.py::list_all"]
    assert "fact:app/pages.py::list_all::passes 50 to fetch\nvia app/settings.py" in (
        saved.verdict.memory.anchors
    )
    again = app.project.reseal(saved.verdict.id, pin=True)
    assert again.verdict.memory.anchors == saved.verdict.memory.anchors
    app.edit("app/settings.py", "50", "500")
    assert app.freshness(saved.verdict.id) == "stale"


def test_a_parameter_hides_the_constant_of_its_name(app):
    app.write("app/pages.py", "size = 50\n\ndef list_all(size):\n    fetch(size)\n")
    saved = pinned(app, "list_all fetches 50 rows")[1]
    assert not [anchor for anchor in saved.verdict.memory.anchors if anchor.startswith("fact:")]


def test_pins_travel_with_a_move(app):
    _, saved = pinned(app, "Uploader.send retries 5 times")
    app.move("app/upload.py", "app/transfer.py")
    assert app.freshness(saved.verdict.id) == "moved"
