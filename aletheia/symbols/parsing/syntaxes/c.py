"""C, which is read like C++ but may use its keywords as names."""

from aletheia.symbols.parsing.syntaxes import cpp

SYNTAX = cpp.SYNTAX.replace(grammar="c")
