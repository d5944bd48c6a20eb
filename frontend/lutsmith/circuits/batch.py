"""What the rows of a run have in common."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from lutsmith import _runtime
from lutsmith.circuits.stored import EvaluationKeys, Value


def _restore(program: bytes, *rest: Any) -> "Batch":
    return Batch(_runtime.Program.deserialize(program), *rest)


@dataclass(frozen=True)
class Batch:
    program: _runtime.Program
    function: int
    keys: EvaluationKeys
    clear: list[Any]
    """The integers of each argument, or None if it is encrypted."""

    def run(
        self, rows: Sequence[Sequence[Value]], report: Callable[[float], None] | None = None
    ) -> list[list[Value]]:
        arguments = [
            [next(values)._native if given is None else given for given in self.clear]
            for values in map(iter, rows)
        ]
        results = self.program.run_many(self.function, arguments, self.keys._native, report)
        return [list(map(Value, row)) for row in results]

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self.program.serialize(), self.function, self.keys, self.clear)
