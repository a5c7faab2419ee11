"""A failed pattern is shown as it is stored, and is searched by the code that it spells."""

import pytest

from aletheia import AletheiaError
from aletheia.anchors.kinds import parse

LOG = r"""^([^'"\n]|".*"|'.*')*\blog\("""


@pytest.mark.parametrize(
    ("pattern", "code"),
    [
        (r"\bflush\(", "flush("),
        (r"^\s*MAX_TRIES = 5[,;]?\s*($|#)", "MAX_TRIES = 5"),
        ("mode:\\s*['\"]strict[\"']", 'mode: "strict"'),
        (r"a\\nb", r"a\nb"),
    ],
)
def test_the_code_of_a_pattern_has_no_escapes(pattern, code):
    assert parse(f"contains:a.py::{pattern}").kept_code().strip() == code


@pytest.mark.parametrize("line", ["PASSWORD=hunter2x9Qz", "password: 'hunter2x9Qz'"])
def test_a_credential_is_found_in_the_pattern_of_a_line(app, line):
    app.write("settings.conf", line + "\n")
    with pytest.raises(AletheiaError, match="credential"):
        app.remember("The database needs a login", "settings.conf:1")


@pytest.mark.parametrize(
    ("new", "ending"), [("pass", ""), ("pass  # log(attempt)", ", except in a comment")]
)
def test_a_reason_shows_the_pattern(app, new, ending):
    memory = app.remember("It is so", f"within:app/upload.py::Uploader.send::{LOG}")
    app.edit("app/upload.py", "log(attempt)", new)
    reason = f"Uploader.send in app/upload.py no longer matches `{LOG}`{ending}"
    assert app.project.get(memory).reasons == (reason,)
