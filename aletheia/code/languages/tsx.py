"""TypeScript with JSX, which needs its own grammar since `<T>x` means two things."""

from dataclasses import replace

from aletheia.code.languages import typescript

SYNTAX = replace(typescript.SYNTAX, grammar="tsx")
