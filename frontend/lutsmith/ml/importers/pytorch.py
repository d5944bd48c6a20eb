"""Exports PyTorch modules to ONNX."""

import copy
import os
import tempfile
import warnings
from typing import Any

import numpy as np
import onnx

from lutsmith.base.numeric import Array
from lutsmith.errors import CompileError
from lutsmith.ml.importers.imported import library_errors


def _refuse_brevitas(module: Any) -> None:
    """PyTorch's own exporter would lose the meaning of its quantisers."""
    for name, part in module.named_modules():
        if type(part).__module__.partition(".")[0] == "brevitas":
            raise CompileError(
                f"the layer {name or type(part).__name__!r} needs Brevitas's own export",
                "compile the file that brevitas.export.export_qonnx(module, example_rows[:1],"
                ' "model.onnx", dynamo=False) writes',
            )


def _refuse_own_layers(module: Any) -> None:
    """Exported, they would lose their bounds."""
    for name, part in module.named_modules():
        if type(part).__module__.startswith("lutsmith.ml.nn."):
            raise CompileError(
                f"the layer {name or type(part).__name__!r} is from lutsmith.ml.nn,"
                " so the whole model must be a lutsmith.ml.nn.Sequential",
                "put the layers before it on the client, with ml.Hybrid(front, sequential)",
            )


def _example(module: Any, row: Array) -> Any:
    """Floats, unless the module fails on them and the row could be tokens."""
    import torch

    floats = torch.tensor(row[None], dtype=torch.float32)
    try:
        module(floats.clone())
    except Exception:
        if np.any(row % 1):
            raise
        return torch.tensor(row[None], dtype=torch.int64)
    return floats


def export(module: Any, row: Array) -> Any:
    """In evaluation mode and in float32, for a batch of one row."""
    import torch
    from torch.ao import quantization

    with (
        library_errors("PyTorch cannot export the module"),
        tempfile.TemporaryDirectory() as folder,
        warnings.catch_warnings(),
    ):
        _refuse_brevitas(module)
        _refuse_own_layers(module)
        frozen = copy.deepcopy(module).float().cpu().eval()
        options: dict[str, Any] = {"verbose": False}
        for part in frozen.modules():
            if isinstance(part, quantization.FakeQuantizeBase):
                # Even in evaluation mode, an observer moves its scale with each row.
                part.disable_observer()
                if isinstance(part, quantization.FusedMovingAvgObsFakeQuantize):
                    part.__class__ = quantization.FakeQuantize  # The same, but it can be exported.
                # Only the older exporter knows fake quantisation.
                options["dynamo"] = False
                warnings.simplefilter("ignore")
        path = os.path.join(folder, "model.onnx")
        torch.onnx.export(frozen, (_example(frozen, row),), path, **options)
        return onnx.load(path)
