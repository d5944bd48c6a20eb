"""A function that has been traced."""

from dataclasses import dataclass
from typing import Any

from lutsmith.errors import Location
from lutsmith.ir.graph import Node
from lutsmith.ir.trace import Status
from lutsmith.types import Kind, Type


@dataclass(frozen=True)
class Result:
    node: Node
    shape: tuple[int, ...]
    kind: Kind
    fraction_bits: int
    declared: Type | None
    is_state: bool = False


@dataclass(frozen=True)
class Function:
    name: str
    location: Location
    arguments: list[tuple[str, Type, Node]]
    nodes: list[Node]
    results: list[Result]
    structure: Any
    """The forms of its results and its arguments; see Function in program.fbs."""
    status: Status
    inferred: frozenset[str] = frozenset()
    """The arguments whose types were chosen to fit samples."""
    state: frozenset[str] | None = None
    """Of a method: the arguments that are the server's state."""
    varies: bool = False
    """Whether it has an encrypted branch or size, a choice among forms, or an exception."""
    needs_proof: bool = False
    """Whether it has an unchecked step that the compiler must prove cannot raise."""
