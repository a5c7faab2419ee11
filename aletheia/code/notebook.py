"""The code in a Jupyter notebook, read where it stands so that its lines are those of the file."""

import re

_STRING = rb'"(?:[^"\\\n]|\\.)*+"'
_LINES = rb"\[(?:\s*%s,?)*+" % _STRING
# Jupyter writes a cell's type before its source. A quote within a string is escaped.
_CELL_KEY = re.compile(
    rb'"cell_type"\s*:\s*"(?P<type>\w+)"|"source"\s*:\s*(?P<source>%s|%s)' % (_STRING, _LINES)
)
_MARKS = {b'"': b"\r", b"\\n": b" \r"}
_BLANK = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


def is_notebook(source: bytes) -> bool:
    return source.startswith(b"{") and b'"nbformat"' in source


def code_cells(source: bytes) -> bytes:
    """Return a notebook with all but its code blanked out. A CR starts each line of a cell."""
    code = bytearray(source.translate(_BLANK))
    cell_type = b""
    for match in _CELL_KEY.finditer(source):
        cell_type = match["type"] or cell_type
        if match["source"] and cell_type == b"code":
            text = re.sub(rb'"|\\.', lambda mark: _MARKS.get(mark[0], b"  "), match["source"])
            code[match.start("source") : match.end("source")] = text
    return bytes(code)
