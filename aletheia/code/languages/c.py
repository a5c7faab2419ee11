"""C, which is read like C++ but may use its keywords as names."""

from dataclasses import replace

from aletheia.code.languages import cpp

SYNTAX = replace(cpp.SYNTAX, grammar="c")
