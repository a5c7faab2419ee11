"""Spells one small program, written in a neutral notation, in each language that has a grammar."""

import re
from dataclasses import dataclass


@dataclass
class Dialect:
    extension: str
    function: str  # a function's heading, of its name and its parameters
    local: str  # the declaration of a local, of its name and its value
    exits: tuple  # statements that leave a function early
    loop: str = "while (more()) {"
    parameter: str = "{}"
    type: str = "class {} {{"  # empty if functions stand alone
    type_end: str = "}"
    condition: str = "if ({}) {{"
    otherwise: str = "} else {"
    end: str = "}"
    semicolon: str = ";"
    sigil: str = ""
    comment: str = "//"
    opening: str = ""
    next_round: str = "continue;"
    conditionals: tuple = ()  # ways to make the statement `@` run only sometimes, or never
    respellings: tuple = ()  # pairs of text that mean the same

    def spell(self, program):
        lines = (self._line(line) for line in program.splitlines())
        return self.opening + "".join(f"{line}\n" for line in lines)

    def _line(self, line):
        word, _, rest = line.strip().partition(" ")
        indent = line[: len(line) - len(line.lstrip())]
        if not self.type:
            indent = indent[4:]
        if word == "RAW":
            return indent + rest
        if word == "TYPE":
            return self.type.format(rest)
        if word == "ENDTYPE":
            return self.type_end if self.type else ""
        if word == "FUNC":
            name, *parameters = rest.split()
            return indent + self._heading(name, [each[1:] for each in parameters])
        fixed = {"END": self.end, "ELSE": self.otherwise, "LOOP": self.loop}
        if word in fixed:
            return indent + fixed[word]
        if word == "ENDIF":
            return indent + self._end_of("if")
        if word == "ENDLOOP":
            return indent + self._end_of("loop")
        if word == "IF":
            return indent + self.condition.format(self._code(rest))
        if word == "NOTE":
            return f"{indent}{self.comment} {self._code(rest)}"
        if word == "LET":
            name, _, value = rest.partition(" = ")
            return indent + self.local.format(name[1:], self._code(value)) + self.semicolon
        return indent + self._code(line.strip()) + self.semicolon if word else ""

    def _heading(self, name, parameters):
        return self.function.format(name, ", ".join(map(self.parameter.format, parameters)))

    def _end_of(self, block):
        return self.end

    def _code(self, code):
        return code.replace("$", self.sigil)


class Shell(Dialect):
    def _heading(self, name, parameters):
        named = " ".join(f"{each}=${place}" for place, each in enumerate(parameters, 1))
        return f"{name}() {{\n    local {named}"

    def _end_of(self, block):
        return {"if": "fi", "loop": "done"}[block]

    def _code(self, code):
        if call := re.fullmatch(r"(\w+)\((.*)\)", code):
            return f"{call[1]} {call[2].replace(', ', ' ')}"
        return f"$(( {code} ))"


JAVASCRIPT = {
    "local": "const {} = {}",
    "exits": ("return;", "throw new Error();", "process.exit(1);", "assert(job);"),
    "conditionals": (
        "ready && @;",
        "ready ? @ : null;",
        "cached ?? @;",
        "if (ready) @;",
        "const later = () => @;",
        "`@`;",
        "/* @; */",
        "try { run(); } catch (error) { @; }",
        "switch (mode) { case 1: @; }",
        "queue?.add(@);",
    ),
}
TYPESCRIPT = {
    **JAVASCRIPT,
    "function": "{}({}): void {{",
    "parameter": "{}: number",
    "respellings": (
        ('"slow"', "'slow'"),
        ("job: number", "job"),
        (": void", ": unknown"),
        ("const delay", "let delay: number"),
    ),
}
C = {
    "function": "void {}({}) {{",
    "parameter": "int {}",
    "local": "int {} = {}",
    "respellings": (("int delay", "const int delay"), ("int limit", "long limit")),
}
C_CONDITIONALS = (
    "ready && @;",
    "ready ? @ : 0;",
    "if (ready) @;",
    "\n#if 0\n@;\n#endif",
    "\n#ifdef DEBUG\n@;\n#endif",
    "/* @; */",
    "switch (mode) { case 1: @; }",
)

DIALECTS = [
    Dialect(
        "py",
        "def {}(self, {}):",
        "{} = {}",
        ("return", "raise Halt()", "sys.exit(1)", "exit(1)", "os._exit(1)", "assert job"),
        loop="while more():",
        type="class {}:",
        type_end="",
        condition="if {}:",
        otherwise="else:",
        end="",
        semicolon="",
        comment="#",
        next_round="continue",
        conditionals=(
            "ready and @",
            "@ if ready else None",
            "if False: @",
            "later = lambda: @",
            "def later(): @",
            "'''@'''",
            "[@ for _ in waiting]",
        ),
        respellings=(
            ('"slow"', "'slow'"),
            ("delay =", "delay: int ="),
            ("job, limit):", "job: Job, limit: int) -> None:"),
        ),
    ),
    Dialect(
        "go",
        "func {}({}) {{",
        "{} := {}",
        ("return", 'panic("no")', "os.Exit(1)", 'log.Fatal("no")', "goto done"),
        loop="for more() {",
        parameter="{} int",
        type="",
        condition="if {} {{",
        semicolon="",
        opening="package app\n",
        conditionals=("_ = ready && @", "later := func() { @ }", "defer @", "go @", "_ = `@`"),
        respellings=(("limit int", "limit int64"), ('"slow"', "`slow`")),
    ),
    Dialect(
        "js",
        "{}({}) {{",
        **JAVASCRIPT,
        respellings=(('"slow"', "'slow'"), ("const delay", "let delay"), (";", "")),
    ),
    Dialect("ts", **TYPESCRIPT),
    Dialect("tsx", **TYPESCRIPT),
    Dialect(
        "rs",
        "fn {}({}) {{",
        "let {} = {}",
        (
            "return;",
            'panic!("no");',
            "check(job)?;",
            'bail!("no");',
            "assert!(job > 0);",
            "std::process::exit(1);",
            "let Some(first) = job.first() else { return };",
            "unreachable!();",
            "todo!();",
            'ensure!(job > 0, "no");',
        ),
        loop="while more() {",
        parameter="{}: u32",
        type="impl {} {{",
        condition="if {} {{",
        conditionals=(
            "ready && @;",
            "let later = || @;",
            "#[cfg(test)] @;",
            "match mode { 1 => @, _ => () }",
            "if let Some(x) = y { @; }",
        ),
        respellings=(("let delay", "let delay: u64"), ("limit: u32", "limit: u64")),
    ),
    Dialect(
        "java",
        **{**C, "respellings": (("int delay", "final var delay"), ("int limit", "long limit"))},
        exits=(
            "return;",
            "throw new Halt();",
            "System.exit(1);",
            "assert job > 0;",
            "Preconditions.checkArgument(job > 0);",
            "Objects.requireNonNull(job);",
        ),
        conditionals=("if (ready) @;", "Runnable later = () -> @;", "done = ready && @;"),
    ),
    Dialect(
        "cs",
        **{**C, "respellings": (("int delay", "var delay"), ("int limit", "long limit"))},
        exits=(
            "return;",
            "throw new Halt();",
            "Environment.Exit(1);",
            "var kept = job ?? throw new Halt();",
            "ArgumentNullException.ThrowIfNull(job);",
            "yield break;",
        ),
        conditionals=("if (ready) @;", "Action later = () => @;", "\n#if false\n@;\n#endif"),
    ),
    Dialect(
        "c",
        **C,
        exits=("return;", "exit(1);", "abort();", "goto done;", "assert(job);"),
        type="",
        conditionals=C_CONDITIONALS,
    ),
    Dialect(
        "cpp",
        **C,
        exits=("return;", "throw Halt();", "std::exit(1);", "std::terminate();", "co_return;"),
        type="struct {} {{",
        type_end="};",
        conditionals=(*C_CONDITIONALS, "auto later = [&] { @; };"),
    ),
    Dialect(
        "rb",
        "def {}({})",
        "{} = {}",
        ("return", "raise Halt", 'fail "no"', "exit 1", "return unless job", "job or return"),
        loop="while more()",
        type="class {}",
        type_end="end",
        condition="if {}",
        otherwise="else",
        end="end",
        semicolon="",
        comment="#",
        next_round="next",
        conditionals=(
            "@ if ready",
            "@ unless ready",
            "ready && @",
            "ready ? @ : nil",
            "later = -> { @ }",
            "waiting.each { @ }",
            "\n=begin\n@\n=end",
        ),
        respellings=(('"slow"', "'slow'"),),
    ),
    Dialect(
        "php",
        "function {}({}) {{",
        "${} = {}",
        ("return;", "throw new Halt();", "exit(1);", 'die("no");', "exit;", "$job or die();"),
        parameter="${}",
        sigil="$",
        opening="<?php\n",
        conditionals=("$ready && @;", "if ($ready) @;", "$later = fn() => @;"),
        respellings=(('"slow"', "'slow'"), ("$job, $limit) {", "Job $job, int $limit): void {")),
    ),
    Dialect(
        "kt",
        "fun {}({}) {{",
        "val {} = {}",
        (
            "return",
            "throw Halt()",
            "val kept = job ?: return",
            "require(job > 0)",
            "check(job > 0)",
            'error("no")',
            "exitProcess(1)",
            "job?.let { return }",
        ),
        parameter="{}: Int",
        semicolon="",
        conditionals=("if (ready) @", "ready && @", "job?.let { @ }", "cached ?: @"),
        respellings=(("val delay", "val delay: Long"), ("limit: Int", "limit: Long")),
    ),
    Dialect(
        "swift",
        "func {}({}) {{",
        "let {} = {}",
        (
            "return",
            "throw Halt()",
            "guard job > 0 else { return }",
            "fatalError()",
            "precondition(job > 0)",
            "try check(job)",
        ),
        loop="while more() {",
        parameter="_ {}: Int",
        condition="if {} {{",
        semicolon="",
        conditionals=("let later = { @ }", "defer { @ }", "\n#if DEBUG\n@\n#endif"),
        respellings=(("let delay", "let delay: Int"), ("limit: Int", "limit: Int64")),
    ),
    Dialect(
        "scala",
        "def {}({}): Unit = {{",
        "val {} = {}",
        ("return", "throw new Halt()", "require(job > 0)", "sys.exit(1)", 'sys.error("no")'),
        parameter="{}: Int",
        semicolon="",
        next_round="break()",
        conditionals=("if (ready) @", "ready && @", "waiting.foreach { _ => @ }"),
        respellings=(("val delay", "val delay: Long"), ("limit: Int", "limit: Long")),
    ),
    Shell(
        "sh",
        "",
        "local {}={}",
        ("return", "exit 1", "check || return 1", "[ -f x ] && exit 0", 'exec other "$job"'),
        loop="while more; do",
        type="",
        condition="if {}; then",
        otherwise="else",
        semicolon="",
        comment="#",
        next_round="continue",
        conditionals=("ready && @", "ready || @", ": '@'", "cat <<END\n@\nEND"),
        respellings=(('"slow"', "'slow'"),),
    ),
    Dialect(
        "lua",
        "function {}({})",
        "local {} = {}",
        ("do return end", 'error("no")', "os.exit(1)", "assert(job)", "goto done"),
        loop="while more() do",
        type="",
        condition="if {} then",
        otherwise="else",
        end="end",
        semicolon="",
        comment="--",
        next_round="break",
        conditionals=("_ = ready and @", "local later = function() @ end", "--[[ @ ]]"),
        respellings=(('"slow"', "'slow'"),),
    ),
]
