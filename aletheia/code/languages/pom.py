"""Maven's pom.xml: elements by their dotted path, in which a dependency goes by its artifact."""

import contextlib
from dataclasses import dataclass, field
from xml.parsers import expat

from aletheia.code.parsing.entries import DataEntry, ParsedEntries, comments_in

_NAMING_TAGS = ("artifactId", "id")
_NAMED_BY_TAG = ("project", "parent")


@dataclass
class _Element:
    tag: str
    start: int
    end: int = 0
    text: str = ""
    children: list["_Element"] = field(default_factory=list)

    @property
    def name(self) -> str:
        names = [child.text.strip() for child in self.children if child.tag in _NAMING_TAGS]
        return names[0] if names and self.tag not in _NAMED_BY_TAG else self.tag


def read(source: bytes) -> ParsedEntries:
    entries = []
    pending = [("", child) for project in _parse(source).children for child in project.children]
    while pending:
        prefix, element = pending.pop()
        name = prefix + element.name
        if element.end:
            value = " ".join(element.text.split())
            entries.append(DataEntry(name, element.start, element.end, value))
        pending += [(f"{name}.", child) for child in element.children]
    return ParsedEntries(source, entries, comments_in(source, rb"(?s:<!--.*?-->)", quoted=rb"(?!)"))


def _parse(source: bytes) -> _Element:
    """Return the document, as far as it is well formed."""
    parser = expat.ParserCreate("utf-8")
    open_elements = [_Element("", 0)]

    def start(tag: str, _attributes: object) -> None:
        element = _Element(tag, parser.CurrentByteIndex)
        open_elements[-1].children.append(element)
        open_elements.append(element)

    def end(tag: str) -> None:
        element, at = open_elements.pop(), parser.CurrentByteIndex
        has_end_tag = source.startswith(f"</{tag}".encode(), at)
        element.end = source.index(b">", at) + 1 if has_end_tag else at

    def text(data: str) -> None:
        open_elements[-1].text += data

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = text
    with contextlib.suppress(expat.ExpatError):
        parser.Parse(source, True)
    return open_elements[0]
