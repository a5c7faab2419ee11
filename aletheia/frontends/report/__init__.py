"""The report: an overview drawn as one HTML page that needs nothing outside itself.

Text from the project reaches the page only through Jinja's escaping or as JSON, which the script
shows as text nodes. The page's policy then lets nothing run or load but that script and the styles.
"""

import base64
import hashlib
from importlib import resources

import jinja2

from aletheia import __version__
from aletheia.clock import timestamp
from aletheia.frontends.report.page_data import page_data
from aletheia.memory.overview import Overview


def page(overview: Overview) -> bytes:
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    style, script = _package_file("page.css"), _package_file("page.js")
    html = environment.from_string(_package_file("page.html")).render(
        overview=overview,
        data=page_data(overview),
        written=timestamp(overview.time),
        version=__version__,
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
    )
    return html.encode("utf-8", "replace")


def _package_file(name: str) -> str:
    return resources.files(__name__).joinpath(name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
