"""C, which is read like C++ but may use its keywords as names."""

from dataclasses import replace

from aletheia.code.languages import cpp
from aletheia.code.parsing.parsed_code import ParsedCode

SYNTAX = replace(cpp.SYNTAX, grammar="c")


def read(source: bytes) -> ParsedCode:
    return ParsedCode(SYNTAX, source)
