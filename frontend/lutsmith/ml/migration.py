"""Brings what an earlier Lutsmith stored up to date, as it loads. Nothing else knows old formats.

A stored model must keep giving the answers that it gave, and a feature's last bit can decide its
level. So the steps whose arithmetic has since changed live on here, and old ones are renamed to
them. A joblib file also names the classes of the codec and of the integer model, so those must keep
their names and their fields, and their modules must be found where they were.

Format 1 (Lutsmith 0.1.0) computed on dense doubles, whatever the rows were.
"""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from lutsmith.base.numeric import Array
from lutsmith.errors import ArgumentError, FormatError
from lutsmith.ml.inputs.tables import Table

FORMAT = 2
_MOVED_MODULES = {
    "heads": "models.heads",
    "networks": "models.networks",
    "integer_forests": "quantisation.integer_forests",
    "integer_networks": "quantisation.integer_networks",
}


def alias_moved_modules() -> None:
    """Unpickling imports the package before a module in it, which is when this must run."""
    for old, new in _MOVED_MODULES.items():
        sys.modules[f"{__package__}.{old}"] = sys.modules[f"{__package__}.{new}"]


def rows_1(table: Table, is_sparse: bool | None) -> Table:
    if is_sparse not in (None, table.is_sparse):
        raise ArgumentError(
            f"the rows must be {'sparse' if is_sparse else 'dense'}, as the calibration rows were;"
            " compile this model again, and it will take both"
        )
    return Table([table.cells if table.cells.dtype == object else table.doubles()], table.names)


def scale_1(table: Table, by: Any, plus: Any) -> Table:
    return table.holding(table.doubles() * by + plus)


def project_1(table: Table, matrix: Any) -> Table:
    return Table.of(table.doubles() @ np.array(matrix))


def products_1(table: Table, powers: Any) -> Table:
    return Table.of(np.stack([np.prod(table.doubles() ** row, axis=1) for row in powers], axis=1))


def normalise_1(table: Table, order: float) -> Table:
    norms = np.linalg.norm(table.doubles(), order, axis=1, keepdims=True)
    return table.holding(table.doubles() / np.where(norms == 0, 1, norms))


def _is_marker(cells: Array, marker: Any) -> Any:
    """Since the rows' type was lost, a marker also stood for its nearest float32."""
    if marker is None or marker != marker:
        return cells != cells
    rounded = float(np.float32(marker)) if isinstance(marker, float) else marker
    return (cells == marker) | (cells == rounded)


def replace_1(table: Table, marker: Any, values: Any) -> Table:
    cells = table.cells
    return table.holding(np.where(_is_marker(cells, marker), np.array(values, object), cells))


def flag_1(table: Table, marker: Any) -> Table:
    return table.holding(_is_marker(table.cells, marker).astype(float))


STEPS = rows_1, scale_1, project_1, products_1, normalise_1, replace_1, flag_1


def _renamed(steps: Sequence[Any]) -> list[Any]:
    kept = {step.__name__.removesuffix("_1"): step.__name__ for step in STEPS}
    return [
        ["join", {"branches": list(map(_renamed, parameters["branches"]))}]
        if name == "join"
        else [kept.get(name, name), parameters]
        for name, parameters in steps
    ]


def codec_fields(stored: dict[str, Any]) -> dict[str, Any]:
    """Takes them with their `format`, which joblib files of format 1 lack."""
    fields = dict(stored)
    version = fields.pop("format", 1)
    if version not in (1, FORMAT):
        raise FormatError(f"it has format {version}, and this Lutsmith reads formats 1 to {FORMAT}")
    if version == 1:
        first = ["rows_1", {"is_sparse": fields.pop("is_sparse")}]
        fields["encoding"] = [first, *_renamed(fields["encoding"])]
    return fields


def estimator_state(stored: dict[str, Any]) -> dict[str, Any]:
    """Format 1 had no `clip`, measured no agreement, and gave its scores as its decisions."""
    fitted = {"agreement_": None, "decision_factor_": 1} if "compiled_" in stored else {}
    return {"clip": None, **fitted, **stored}
