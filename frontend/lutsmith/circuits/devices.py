"""What a plan must avoid to suit a GPU, and where a call runs."""

from typing import Any

from lutsmith.circuits.ports import Signature
from lutsmith.errors import ArgumentError, CompileError

_BLOCKS_AT_ONCE = 264
"""Of an H100, with the shared memory that a block takes."""
_SLOW_ON_A_GPU = ("unfolded", "unfolded-mvb")
"""Against a rotation in blocks, a lone one took an H100 twice as long as its price says."""
_EXTENDED_ROTATION = {"name": "extended_rotation", "parts": 30_000}
"""Likewise this took 1.4 to 4 times as long, since a GPU transforms each part more often."""


def suited_to(device: str | None, options: dict[str, Any], has_keys: bool) -> dict[str, Any]:
    """The compiler's options, changed to suit the device."""
    if device not in (None, "cpu", "cuda"):
        raise CompileError(f"device must be 'cpu' or 'cuda', not {device!r}")
    if device != "cuda":
        return options
    # Keys that exist, or that are pinned, may have no other way.
    is_free = not (has_keys or options["parameters"] or options["prefer"])
    return options | {
        "threads": _BLOCKS_AT_ONCE,
        "forbid": [*options["forbid"], *(_SLOW_ON_A_GPU if is_free else ())],
        "calibration": options["calibration"] or [_EXTENDED_ROTATION],
    }


def take_device(function: Signature, keywords: dict[str, Any]) -> str:
    """Removes `device` from a call's keywords, unless it is one of the clear arguments."""
    if any(own.is_clear and own.name == "device" for own in function.parameters):
        return ""
    if not isinstance(device := keywords.pop("device", None) or "", str):
        raise ArgumentError(f"the device must be 'cpu' or 'cuda', not {device!r}")
    return device
