"""What a client does to its rows before encrypting, described as plain data.

A step is `[name, {parameters}]` and holds only what JSON can, so a client's file runs no code. The
name is that of a function from a table to a table. A row passes through three kinds, in order:

- `preprocessing`, `distributions` and `text` do what the pipeline's transformers do;
  `graphs` runs the first layers of a hybrid model;
- `reading` rounds the features, marks the missing ones and finds the codes of categories, as the
  model's library does;
- `encoding` and `sparse_encoding` turn them into the integers that the circuit takes.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from lutsmith.ml import migration
from lutsmith.ml.inputs.tables import Form, Table
from lutsmith.ml.steps import (
    distributions,
    encoding,
    graphs,
    preprocessing,
    reading,
    sparse_encoding,
    text,
)

Step: TypeAlias = Sequence[Any]


def step(name: str, **parameters: Any) -> Step:
    return [name, {key: _plain(value) for key, value in parameters.items()}]


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value


def apply(steps: Sequence[Step], table: Table) -> Table:
    """
    >>> row = Table.of(np.array([[5, 7]]))
    >>> apply([step("select", columns=[1]), step("multiply", factors=2)], row).cells
    array([[14.]])
    """
    with np.errstate(all="ignore"):
        for name, parameters in steps:
            table = _STEPS[name](table, **parameters)
    return table


def join(table: Table, branches: Sequence[Sequence[Step]], form: Form | None = None) -> Table:
    return preprocessing.side_by_side([apply(branch, table) for branch in branches], form)


_MODULES = reading, preprocessing, distributions, text, graphs, encoding, sparse_encoding, migration
_STEPS: dict[str, Callable[..., Table]] = {"join": join} | {
    function.__name__: function for module in _MODULES for function in module.STEPS
}
