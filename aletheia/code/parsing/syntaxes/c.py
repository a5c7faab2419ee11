"""C, which is read like C++ but may use its keywords as names."""

from dataclasses import replace

from aletheia.code.parsing.syntaxes import cpp

SYNTAX = replace(cpp.SYNTAX, grammar="c")
