"""An import-linter contract: the top-level packages of one root use each other only through plain names.

Types are not inferred. An attribute counts as another package's when that package defines it and the user's does not.
"""

from __future__ import annotations

import ast
import importlib.util
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple, cast

from grimp import ImportGraph
from importlinter import Contract, ContractCheck, fields, output

_ATTRIBUTE_FUNCTIONS = ("getattr", "hasattr", "setattr", "delattr")


class Violation(NamedTuple):
    file: str
    line: int
    message: str


class _Module(NamedTuple):
    """``folder`` is the dotted name that its relative imports start from, and ``package`` its top-level package."""

    file: str
    folder: str
    package: str
    tree: ast.Module


class PackageFaces(Contract):
    """``open_packages`` have a leading underscore themselves, and yet their plainly named modules are open to all."""

    container = fields.StringField()
    open_packages = fields.SetField(subfield=fields.StringField(), required=False)

    def check(self, graph: ImportGraph, verbose: bool, **_: Any) -> ContractCheck:
        spec = importlib.util.find_spec(str(self.container))
        assert spec is not None and spec.origin is not None, f"{self.container} is not an importable package"
        found = violations(Path(spec.origin).parent, cast("set[str] | None", self.open_packages) or ())
        return ContractCheck(kept=not found, metadata={"violations": found})

    def render_broken_contract(self, check: ContractCheck) -> None:
        for file, line, message in check.metadata["violations"]:
            output.print_error(f"{file}:{line}: {message}", bold=False)
        output.new_line()
        output.print("Offer what is needed under a plain name, in that package's `internal` module.")


def violations(root: Path, open_packages: Collection[str]) -> list[Violation]:
    """Modules directly in the root are its face, and count as one more package."""
    modules = [_read(root, path) for pattern in ("*.py", "*.pyi") for path in root.rglob(pattern)]
    owners: defaultdict[str, set[str]] = defaultdict(set)
    for module in modules:
        for name in _definitions(module.tree):
            owners[name].add(module.package)
    found = set()
    for module in modules:
        for line, name in _imports(module):
            top, package, *inner = [*name.split("."), ""]
            hidden = [*inner, *([] if package in open_packages else [package])]
            if top == root.name and package != module.package and any(map(_is_private, hidden)):
                found.add(Violation(module.file, line, f"imports {name}"))
        for line, name in _attributes(module.tree):
            if _is_private(name) and owners[name] and module.package not in owners[name]:
                message = f"uses .{name}, which belongs to {' or '.join(sorted(owners[name]))}"
                found.add(Violation(module.file, line, message))
    return sorted(found)


def _read(root: Path, path: Path) -> _Module:
    file = path.relative_to(root.parent)
    folders = file.parent.parts
    return _Module(file.as_posix(), ".".join(folders), folders[:2][-1], ast.parse(path.read_bytes(), str(path)))


def _is_private(name: str) -> bool:
    """Python's ``__special__`` names, and the ``_special_`` ones of enums and notebooks, are not."""
    return name.startswith("_") and not name.endswith("_")


def _imports(module: _Module) -> Iterator[tuple[int, str]]:
    for node in ast.walk(module.tree):
        if isinstance(node, ast.Import):
            yield from ((node.lineno, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = importlib.util.resolve_name("." * node.level + (node.module or ""), module.folder)
            yield from ((node.lineno, f"{source}.{alias.name}") for alias in node.names)


def _attributes(tree: ast.Module) -> Iterator[tuple[int, str]]:
    """Attributes that are read or written, and keyword arguments, which can set a record's fields."""
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(attr=name) | ast.keyword(arg=str(name)):
                yield node.lineno, name
            case ast.MatchClass(kwd_attrs=names):
                yield from ((node.lineno, name) for name in names)
            case ast.Call(func=ast.Name(id=function), args=[_, ast.Constant(value=str(name)), *_]):
                if function in _ATTRIBUTE_FUNCTIONS:
                    yield node.lineno, name


def _definitions(tree: ast.Module) -> Iterator[str]:
    """Names bound in the body of the module or of a class, parameters, and attributes set on ``self`` or ``cls``."""
    for node in ast.walk(tree):
        match node:
            case ast.Module(body=body) | ast.ClassDef(body=body):
                for statement in body:
                    yield from _bound(statement)
            case ast.Attribute(value=ast.Name(id="self" | "cls"), ctx=ast.Store(), attr=name) | ast.arg(arg=name):
                yield name


def _bound(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
            yield name
        case ast.Name(id=name, ctx=ast.Store()):
            yield name
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _bound(child)
