"""TypeScript with JSX, which needs its own grammar since `<T>x` means two things."""

from dataclasses import replace

from aletheia.code.languages import typescript
from aletheia.code.parsing.parsed_code import ParsedCode

SYNTAX = replace(typescript.SYNTAX, grammar="tsx")


def read(source: bytes) -> ParsedCode:
    return ParsedCode(SYNTAX, source)
