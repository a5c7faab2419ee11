"""How many of the functions and types that Universal Ctags lists can be anchored at their lines.

    python bench/ctags_coverage.py CLONE[:LANGUAGE] ... [--misses N]

A tag is covered when its file has a declaration of that name whose range holds the tag's line
and, where ctags reports an end, ends on that line. Anonymous tags are left out, and so are those
that ctags itself places inside a function. For several languages ctags cannot tell what is local:
tags that the syntax tree puts in the body of a function or closure are shown as "local", and the
share is given both without and with them. Ctags has no parser for Swift or Scala, so DEFINITIONS
gives it patterns.
"""

import argparse
import json
import re
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

from tree_sitter_language_pack import get_parser

from aletheia.code.languages import language_of
from aletheia.code.worker import read
from aletheia.text.decoding import to_source

# Our language, the ctags parser, and the kinds that are functions or types.
JUDGES = {
    "bash": ("Sh", "function"),
    "c": ("C", "function struct union enum typedef"),
    "cpp": ("C++", "function class struct union enum typedef"),
    "csharp": ("C#", "method class struct interface enum"),
    "go": ("Go", "func methodSpec type struct interface talias"),
    "java": ("Java", "method class interface enum annotation"),
    "javascript": ("JavaScript", "function generator method getter setter class"),
    "kotlin": ("Kotlin", "method class interface object typealias"),
    "lua": ("Lua", "function"),
    "php": ("PHP", "function class interface trait"),
    "python": ("Python", "function member class"),
    "ruby": ("Ruby", "method singletonMethod class module"),
    "rust": ("Rust", "function method struct enum interface typedef macro"),
    "scala": ("PatternScala", "function type"),
    "swift": ("PatternSwift", "function type"),
    "typescript": ("TypeScript", "function generator method class interface enum alias"),
}
ALSO_READS = {"c": "header", "cpp": "header", "typescript": "tsx"}
FUNCTION_KINDS = {"function", "func", "method", "member", "singletonMethod", "generator"}
FUNCTION_NODES = r"function|method|lambda|constructor|initializer|computed_|do_block"

_LEAD = r"^[ \t]*(@?[a-zA-Z]+(\([^)]*\)|\[[a-zA-Z]+\])? +)*"
_NAME = r" +`?([A-Za-z_][A-Za-z0-9_]*)"
_SWIFT_TYPE = "(class|struct|enum|protocol|actor|typealias)"
DEFINITIONS = [
    "--langdef=PatternSwift",
    rf"--regex-PatternSwift=/{_LEAD}(func){_NAME}/\4/f,function/{{exclusive}}",
    rf"--regex-PatternSwift=/{_LEAD}{_SWIFT_TYPE} +([A-Z][A-Za-z0-9_]*)/\4/t,type/",
    "--langdef=PatternScala",
    rf"--regex-PatternScala=/{_LEAD}(def){_NAME}/\4/f,function/{{exclusive}}",
    rf"--regex-PatternScala=/{_LEAD}(class|trait|object|enum|type){_NAME}/\4/t,type/",
]


def run(command, clone, stdin=None):
    done = subprocess.run(command, cwd=clone, input=stdin, capture_output=True, check=True)
    return done.stdout.decode(errors="replace")


def source_files(clone):
    by_language = defaultdict(list)
    for path in run(["git", "ls-files", "-z"], clone).split("\0"):
        if (language := language_of(path)) and (clone / path).is_file():
            by_language[language.name].append(path)
    return by_language


def list_tags(clone, language, paths):
    parser, kinds = JUDGES[language]
    options = [*DEFINITIONS, f"--language-force={parser}", "--fields=+neKZE", "--sort=no"]
    listing = run(
        ["ctags", "--options=NONE", *options, "--output-format=json", "-L", "-"],
        clone,
        "\n".join(paths).encode(),
    )
    by_file = defaultdict(list)
    for tag in map(json.loads, listing.splitlines()):
        is_named = "anonymous" not in tag.get("extras", "") and tag["name"] != "<lambda>"
        if tag.get("kind") in kinds.split() and is_named:
            by_file[tag["path"]].append(tag)
    return {path: outside_functions(tags) for path, tags in by_file.items()}


def outside_functions(tags):
    bodies = [(t["line"], t["end"]) for t in tags if t["kind"] in FUNCTION_KINDS and "end" in t]
    return [
        tag
        for tag in tags
        if tag.get("scopeKind") not in FUNCTION_KINDS
        and not any(start < tag["line"] < end for start, end in bodies)
    ]


def last_name(name):
    name = re.sub(r"(?<=\w)(?<!operator)<.*>", "", name.replace(" ", "").strip("`"))
    return re.split(r"\.|::", name)[-1]


def is_local(tag, root, lines):
    row = tag["line"] - 1
    column = max(lines[row].find(last_name(tag["name"]).encode()), 0)
    node = root.descendant_for_point_range((row, column), (row, column + 1))
    while node and node.parent:
        is_body = node == node.parent.child_by_field_name("body") or "statements" in node.type
        is_closure = node.type == "block" and node.parent.type.endswith(
            ("call_expression", "infix_expression")
        )
        if is_closure or (is_body and re.search(FUNCTION_NODES, node.parent.type)):
            return True
        node = node.parent
    return False


def judge(tag, declarations, root, lines):
    around = [each for each in declarations if each.start <= tag["line"] <= each.end]
    named = [each for each in around if last_name(each.name) == last_name(tag["name"])]
    if any(each.end == tag.get("end", each.end) for each in named):
        return "covered"
    if named:
        return "wrong end"
    return "local" if is_local(tag, root, lines) else "missing"


def measure(clone, language, misses):
    files = source_files(clone)
    language = language or max(JUDGES, key=lambda name: len(files[name]))
    paths = files[language] + files[ALSO_READS.get(language)]
    counts, examples = Counter(), []
    for path, tags in list_tags(clone, language, paths).items():
        name, source = language_of(path).name, to_source((clone / path).read_bytes())
        declarations = read(name, source).outline()
        root = get_parser("cpp" if name == "header" else name).parse(source).root_node
        lines = source.split(b"\n")
        for tag in tags:
            verdict = judge(tag, declarations, root, lines)
            counts[verdict] += 1
            if verdict not in ("covered", "local"):
                examples.append(f"    {verdict}: {path}:{tag['line']} {tag['kind']} {tag['name']}")
    total, covered = counts.total(), counts["covered"]
    commit = run(["git", "rev-parse", "--short", "HEAD"], clone).strip()
    print(
        f"{language:<11}{clone.name + ' ' + commit:<28}{total:>6} tags {counts['local']:>4} local"
        f"{covered / max(total - counts['local'], 1):>8.1%}"
        f"{covered / max(total, 1):>8.1%} with the local ones"
    )
    for example in examples[:: max(len(examples) // max(misses, 1), 1)][:misses]:
        print(example)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("clones", nargs="+", metavar="CLONE[:LANGUAGE]")
    parser.add_argument("--misses", type=int, default=0, help="show so many of the missed tags")
    arguments = parser.parse_args()
    for argument in arguments.clones:
        folder, _, language = argument.rpartition(":")
        if language not in JUDGES:
            folder, language = argument, None
        measure(Path(folder).resolve(), language, arguments.misses)


if __name__ == "__main__":
    main()
