"""TypeScript with JSX, which needs its own grammar since `<T>x` means two things."""

from aletheia.symbols.parsing.syntaxes import typescript

SYNTAX = typescript.SYNTAX.replace(grammar="tsx")
