"""Parses a .flow file, and checks its names."""

import graphlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import lark

from lutsmith.base import limits
from lutsmith.errors import CompileError, Location
from lutsmith.languages.parsing import SourceFile, parser

Tree: TypeAlias = lark.Tree[Any]


@dataclass(frozen=True)
class Definition:
    names: list[lark.Token]
    value: Tree


@dataclass(frozen=True)
class Circuit:
    name: lark.Token
    inputs: list[tuple[lark.Token, Tree]]
    outputs: list[tuple[lark.Token, Tree | None]]
    definitions: list[Definition]
    """Each comes after those that it uses."""


def _uses(*trees: Any) -> list[lark.Token]:
    found = (part for tree in trees if tree for part in tree.iter_subtrees_topdown())
    return [part.children[0] for part in found if part.data == "name"]


def _expected(names: Iterable[str]) -> str:
    patterns = {terminal.name: terminal.pattern for terminal in parser("flow.lark").terminals}
    literal = (name for name in names if name in patterns and patterns[name].type == "str")
    words = [f"a {name.lower()}" for name in ("NAME", "NUMBER") if name in names]
    return ", ".join(words + sorted(f"'{patterns[name].value}'" for name in literal))


class Program(SourceFile):
    """The tables and circuits of a file, in which every name is defined once and without cycles."""

    def __init__(self, text: str, file: str, builtins: Collection[str]) -> None:
        self.file = file
        tree = self._parse(text)
        self._check_nesting(tree)
        items: list[Any] = tree.children
        self._globals = {*builtins, *self.unique(item.children[0] for item in items)}
        tables = [item.children for item in items if item.data == "table"]
        self.circuits: dict[str, Circuit] = {}
        needs = {name: self._check_defined(_uses(value), ()) for name, value in tables}
        for item in items:
            if item.data == "circuit":
                needs[item.children[0]] = self._add_circuit(*item.children)
        if not self.circuits:
            raise CompileError("the file has no circuit", "", Location(file, 1))
        values = dict(tables)
        self.tables = [Definition([n], values[n]) for n in self._ordered(needs) if n in values]
        called = {name for names in needs.values() for name in names}
        self.roots = [name for name in self.circuits if name not in called]

    def _parse(self, text: str) -> Tree:
        try:
            return parser("flow.lark").parse(text)
        except lark.UnexpectedCharacters as error:
            self.fail(error, f"syntax error: unexpected character {error.char!r}")
        except lark.UnexpectedToken as error:
            found = repr(str(error.token)) if error.token.type != "$END" else "end of file"
            expected = _expected(error.accepts or error.expected)
            self.fail(error, f"syntax error: unexpected {found}", f"write one of {expected}")

    def _check_nesting(self, tree: Tree) -> None:
        level = [tree]
        for _ in range(limits.SOURCE_NESTING):
            level = [child for t in level for child in t.children if isinstance(child, lark.Tree)]
        if level:
            cause = f"the expression nests more than {limits.SOURCE_NESTING} deep"
            self.fail(level[0], cause, "give names to its parts")

    def unique(self, names: Iterable[lark.Token]) -> dict[str, lark.Token]:
        found: dict[str, lark.Token] = {}
        for name in names:
            if (first := found.setdefault(name, name)) is not name:
                self.fail(name, f"'{name}' is defined twice; first on line {first.line}")
        return found

    def _check_defined(self, uses: list[lark.Token], own: Collection[str]) -> list[lark.Token]:
        """Returns those that refer to tables, circuits and builtins."""
        outer = [name for name in uses if name not in own]
        for name in outer:
            if name not in self._globals:
                self.fail(name, f"'{name}' is not defined")
        return outer

    def _ordered(self, needs: Mapping[lark.Token, list[lark.Token]]) -> list[lark.Token]:
        try:
            return [n for n in graphlib.TopologicalSorter(needs).static_order() if n in needs]
        except graphlib.CycleError as error:
            cycle = error.args[1][::-1]
            defined = next(name for name in needs if name == cycle[0])
            self.fail(defined, f"'{defined}' depends on itself, in the cycle {' -> '.join(cycle)}")

    def _add_circuit(self, name: Any, inputs: Any, outputs: Any, *body: Any) -> list[lark.Token]:
        """Returns the outer names that the circuit uses."""
        arguments = [(item.children[0], item.children[1]) for item in inputs.children]
        results = [(item.children[0], [*item.children, None][1]) for item in outputs.children]
        definitions = [Definition(item.children[:-1], item.children[-1]) for item in body]
        targets = [target for definition in definitions for target in definition.names]
        own = self.unique([argument for argument, _ in arguments] + targets)
        for result, _ in results:
            if result not in own:
                self.fail(result, f"the result '{result}' is not defined")
        outer = self._check_defined(_uses(*(d.value for d in definitions)), own)
        outer += self._check_defined(_uses(*(type for _, type in arguments + results)), ())
        owners = {target: definition for definition in definitions for target in definition.names}
        order = self._ordered({target: _uses(d.value) for target, d in owners.items()})
        ordered = {id(owners[target]): owners[target] for target in order}
        self.circuits[str(name)] = Circuit(name, arguments, results, list(ordered.values()))
        return outer
