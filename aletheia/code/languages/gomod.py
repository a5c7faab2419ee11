"""go.mod: `module`, `go` and `toolchain`, and each module as `require.PATH` or `replace.PATH`."""

from aletheia.code.parsing.entries import ParsedEntries, comments_in, lines_in, unquoted

_SETTINGS = ("module", "go", "toolchain")


def read(source: bytes) -> ParsedEntries:
    comments = comments_in(source, rb"//[^\n]*")
    entries = []
    group = ""
    for line in lines_in(source, comments):
        if line.text.endswith("("):
            group = line.text[:-1].strip()
        elif line.text == ")":
            group = ""
        else:
            directive, *words = f"{group} {line.text}".split()
            if directive in _SETTINGS:
                entries.append(line.entry(directive, unquoted(" ".join(words))))
            elif words:
                name = f"{directive}.{unquoted(words[0])}"
                entries.append(line.entry(name, " ".join(words[1:])))
    return ParsedEntries(source, entries, comments)
