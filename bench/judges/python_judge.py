"""Python's declarations, by `ast`."""

import ast
import hashlib
import json
import warnings

from judges.declared import Declared

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
ASSIGNMENTS = (ast.Assign, ast.AnnAssign)


def declarations(sources):
    return {path: _in_file(source) for path, source in sources.items()}


def _in_file(source):
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(source)
    except (SyntaxError, ValueError):
        return None
    for node in ast.walk(module):
        if isinstance(node, ast.Constant):
            node.kind = None  # u"text" is "text"
        elif isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            node.body = [each for each in node.body if not _is_docstring(each)]
    return list(_in_scope(module, ""))


def _is_docstring(node):
    return isinstance(node, ast.Expr) and isinstance(getattr(node.value, "value", None), str)


def _in_scope(scope, prefix):
    for node in ast.iter_child_nodes(scope):
        if isinstance(node, FUNCTIONS):
            yield _declared(prefix + node.name, "function", node, _function_facts(node))
        elif isinstance(node, ast.ClassDef):
            bases = (
                getattr(b, "value", b) if isinstance(b, ast.Subscript) else b for b in node.bases
            )
            yield _declared(prefix + node.name, "type", node, _named("base", bases))
            yield from _in_scope(node, f"{prefix}{node.name}.")
        elif isinstance(node, ASSIGNMENTS):
            for target in getattr(node, "targets", None) or [node.target]:
                value = _literal(node.value) if isinstance(target, ast.Name) else None
                facts = [("value", "", value)] if value else []
                for name in _bound(target):
                    yield _declared(prefix + name, "field" if prefix else "value", node, facts)
        elif not isinstance(node, ast.expr):
            yield from _in_scope(node, prefix)


def _bound(target):
    if isinstance(target, ast.Starred):
        return _bound(target.value)
    if isinstance(target, ast.Name):
        return [target.id]
    return [name for element in getattr(target, "elts", []) for name in _bound(element)]


def _declared(name, kind, node, facts):
    start = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
    shape = hashlib.sha1(ast.dump(node).encode()).hexdigest()
    return Declared(name, kind, start, node.end_lineno, shape, frozenset(facts))


def _function_facts(function):
    arguments = function.args
    positional = reversed(arguments.posonlyargs + arguments.args)
    defaults = [
        *zip(positional, reversed(arguments.defaults), strict=False),
        *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True),
    ]
    for argument, default in defaults:
        if value := _literal(default):
            yield "default", argument.arg, value
    for node in (node for statement in function.body for node in ast.walk(statement)):
        if isinstance(node, ast.Call):
            yield from _named("call", [node.func])
        elif isinstance(node, ast.Raise) and node.exc:
            yield from _named("raise", [_class_raised(node.exc)])


def _class_raised(node):
    node = getattr(node, "func", node)
    return _class_raised(node.value) if getattr(node, "attr", "") == "with_traceback" else node


def _named(kind, nodes):
    return [(kind, "", name) for node in nodes if (name := _dotted(node))]


def _dotted(node):
    """`a.b.c`, or `.c` where what comes before is no plain name."""
    if isinstance(node, ast.Attribute):
        return f"{_dotted(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def _literal(node):
    """A number, a string, True, False or None as a claim would write it; else nothing."""
    try:
        value = ast.literal_eval(node)
    except (ValueError, TypeError):
        return None
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return repr(value) if value is None or isinstance(value, int | float) else None
