"""Finds the rows that a method touches, and the questions that it asks about public values.

Each is an argument of the traced function, so it must be known before the trace starts. A trace
that meets a new one notes it, goes on with a blank in its place, and is then thrown away.
"""

import json
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lutsmith import types
from lutsmith.circuits.classes import expressions
from lutsmith.circuits.classes.expressions import Expression
from lutsmith.ir.graph import IDENTITIES, Node
from lutsmith.ir.trace import refuse
from lutsmith.values.stand_ins import PublicText
from lutsmith.values.traced import Traced, builtin

MAX_ROWS = 1000
"""That one call touches."""
MAX_QUESTIONS = 10_000
_MAX_KEY_OPERATIONS = 100
_KEY_ADVICE = (
    "make it of the method's str and int parameters; to hide a key, keep the values in an array"
)


def question_type(question: Expression) -> types.Type:
    counted: types.Type = types.clear(types.uint(32) if question[0] == "len" else types.boolean)
    return counted


@dataclass
class Needs:
    """What the traces so far have found. Each expression is there as JSON."""

    keys: dict[str, list[str]] = field(default_factory=dict)
    """By store."""
    questions: list[str] = field(default_factory=list)
    changed_stores: set[str] = field(default_factory=set)
    """Only in these does it matter that two keys are equal."""

    def count(self) -> int:
        return sum(map(len, self.keys.values())) + len(self.questions) + len(self.changed_stores)


class Call:
    """The public side of one trace."""

    def __init__(self, needs: Needs, arguments: dict[str, Traced], answers: list[Traced]) -> None:
        """`arguments` are the method's clear numbers, by their ports' names."""
        self._needs = needs
        self._keys = {name: list(keys) for name, keys in needs.keys.items()}
        self._answers = dict(zip(needs.questions, answers, strict=False))
        self._sources = {value.node(): ["argument", name] for name, value in arguments.items()}
        self._sources |= {x.node(): json.loads(text) for text, x in self._answers.items()}

    def ask(self, question: Expression) -> Any:
        if (text := json.dumps(question)) in self._answers:
            return builtin(self._answers[text].copy())
        if len(self._needs.questions) >= MAX_QUESTIONS:
            refuse(
                f"the method compares public text or keys more than {MAX_QUESTIONS:,} times",
                "touch fewer rows in one call",
            )
        if text not in self._needs.questions:
            self._needs.questions.append(text)
        return 0 if question[0] == "len" else False

    def _of_node(self, node: Node, budget: list[int]) -> Expression | None:
        budget[0] -= 1
        if node in self._sources:
            return self._sources[node]
        if node.size != 1 or node.real or budget[0] < 0:
            return None
        if node.name == "constant":
            return ["constant", node.interval[0]]
        if node.name in IDENTITIES:
            return self._of_node(node.operands[0], budget)
        if node.name not in expressions.INTEGER_OPERATIONS:
            return None
        operands = [self._of_node(operand, budget) for operand in node.operands]
        return None if None in operands else [node.name, *operands]

    def _expression(self, store: str, key_type: Any, key: Any) -> Expression:
        kind = type(key)
        if isinstance(key_type, list) and issubclass(kind, tuple) and len(key) == len(key_type):
            parts = zip(key_type, key, strict=True)
            return ["tuple", *(self._expression(store, *part) for part in parts)]
        if key_type == "str" and issubclass(kind, PublicText):
            return key.expression  # type: ignore[no-any-return]
        if key_type == "str" and issubclass(kind, str):
            return ["constant", str.__str__(key)]
        if key_type == "int" and issubclass(kind, int | np.integer):
            return ["constant", int(key)]
        is_integer = key_type == "int" and kind is Traced and not key.ndim and key.kind != "fixed"
        if is_integer and (found := self._of_node(key.node(), [_MAX_KEY_OPERATIONS])):
            return found
        shown = "tuple" if isinstance(key_type, list) else key_type
        refuse(f"this key of {store} is not a public {shown} of its type", _KEY_ADVICE)

    def places_of(self, store: str, key_type: Any, key: Any) -> list[tuple[Any, int]]:
        """The rows that the key may name, each with its condition. The first that holds counts."""
        expression = self._expression(store, key_type, key)
        text, known = json.dumps(expression), self._keys.get(store, [])
        if text not in known:
            if sum(map(len, self._needs.keys.values())) >= MAX_ROWS:
                refuse(f"the method touches more than {MAX_ROWS:,} rows", "split it into several")
            if text not in (wanted := self._needs.keys.setdefault(store, [])):
                wanted.append(text)
            return [(True, len(known))]
        place = known.index(text)
        earlier = map(json.loads, known[:place] if store in self._needs.changed_stores else ())
        is_fixed = expressions.is_constant(expression)
        aliases = [
            (self.ask(["equal", other, expression]), at)
            for at, other in enumerate(earlier)
            if not (is_fixed and expressions.is_constant(other))
        ]
        return [*aliases, (True, place)]
