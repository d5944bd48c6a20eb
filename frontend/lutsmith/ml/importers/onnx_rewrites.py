"""Rearranges an ONNX graph so that it needs fewer layers of neurons.

A curve costs a layer wherever a linear operator, a reshape or a pool precedes it. Quantised graphs
round after nearly every operator, so curves are moved or dropped where they can be:

    x -> Q, DQ -> Conv -> Relu -> MaxPool -> Q, DQ -> Gemm -> Q, DQ
         client's                            joins            dropped, if the
                                             the Relu         answers allow
"""

import copy
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import onnx

from lutsmith.ml.importers import qonnx
from lutsmith.ml.importers.onnx_loading import input_of, output_of
from lutsmith.ml.importers.onnx_operators import CURVES, LINEAR_QUANTISERS, LINKS, SUMS

_RESHAPES = "Dropout", "Flatten", "Identity", "Reshape", "Squeeze", "Transpose", "Unsqueeze"
_PICKS = *_RESHAPES, "Gather", "GlobalMaxPool", "MaxPool", "ReduceMax", "Slice"
"""Each output is one of the inputs, which a rising function applied before would not change."""
_SHAPE_READERS = "Shape", "Size"
_SCALINGS = *SUMS, "Cast", "CastLike", "Div", "Mul"


def _is_quantiser(node: Any) -> bool:
    return node.op_type in LINEAR_QUANTISERS or qonnx.is_quantiser(node)


def _varying(model: Any) -> set[str]:
    """The values that depend on what the input holds."""
    names = {input_of(model).name}
    for node in model.graph.node:
        operands = node.input[:1] if node.op_type == "CastLike" else node.input
        if node.op_type not in _SHAPE_READERS and names.intersection(operands):
            names.update(filter(None, node.output))
    return names


def _constant_sizes(model: Any, varying: set[str]) -> dict[str, float]:
    """How many numbers each constant has; infinitely many if that is not plain to see."""
    sizes: dict[str, float] = {"": 0}
    sizes |= {tensor.name: math.prod(tensor.dims) for tensor in model.graph.initializer}
    for node in model.graph.node:
        size = math.inf
        if node.op_type == "Constant":
            value = node.attribute[0]
            size = len(value.floats) + len(value.ints) or math.prod(value.t.dims)
        elif node.op_type in (*CURVES, *SUMS, *_RESHAPES) or _is_quantiser(node):
            size = max(sizes.get(name, math.inf) for name in node.input)
        sizes |= {name: size for name in node.output if name not in varying}
    return sizes


def _with_nodes(model: Any, nodes: Sequence[Any]) -> Any:
    model = copy.deepcopy(model)
    del model.graph.node[:]
    model.graph.node.extend(nodes)
    return model


def _bypassing(model: Any, names: set[str]) -> Any:
    """These nodes pass their first operand on unchanged."""
    nodes = [
        onnx.helper.make_node("Identity", n.input[:1], n.output, n.name) if n.name in names else n
        for n in model.graph.node
    ]
    return _with_nodes(model, nodes)


def _readers(model: Any) -> Counter[str]:
    names = (name for node in model.graph.node for name in node.input)
    return Counter([*names, output_of(model).name])


def _rounding(last: Any, makers: Mapping[str, Any]) -> list[Any]:
    """The nodes, if any, that end in this one and round to a grid: Q, perhaps Clip, and DQ."""
    if last.op_type != "DequantizeLinear":
        return [last] if qonnx.is_quantiser(last) and last.op_type != "Trunc" else []
    nodes = [last]
    while (node := makers.get(nodes[0].input[0])) and node.op_type in ("Clip", "QuantizeLinear"):
        nodes.insert(0, node)
        if node.op_type == "QuantizeLinear":
            return nodes
    return []


def without_repeated_quantisers(model: Any) -> Any:
    """Rounding changes nothing where a pool or a concatenation kept the values on the same grid."""
    makers, readers = {n: node for node in model.graph.node for n in node.output}, _readers(model)
    stored = {tensor.name: tensor for tensor in model.graph.initializer}
    stored |= {n: node.attribute[0].t for n, node in makers.items() if node.op_type == "Constant"}
    numbers = {
        name: (tensor.data_type, onnx.numpy_helper.to_array(tensor).item())
        for name, tensor in stored.items()
        if tensor.data_type and math.prod(tensor.dims) == 1
    }
    grids: dict[str, Any] = {}
    repeats: set[str] = set()
    for node in model.graph.node:
        if node.op_type in (*_PICKS, "Concat"):
            sources = node.input if node.op_type == "Concat" else node.input[:1]
            if all(grids.get(name) == grids.get(sources[0]) for name in sources):
                grids[node.output[0]] = grids.get(sources[0])
        elif parts := _rounding(node, makers):
            operands = [[numbers.get(name) for name in filter(None, p.input[1:])] for p in parts]
            # Q and DQ must agree, or together they would scale as well as round.
            if all(map(all, operands)) and operands[0] == operands[-1]:
                grid = grids[node.output[0]] = operands, [list(p.attribute) for p in parts]
                is_private = all(readers[part.output[0]] == 1 for part in parts[:-1])
                if is_private and grids.get(parts[0].input[0]) == grid:
                    repeats.update(part.name for part in parts)
    return _bypassing(model, repeats) if repeats else model


def hoist_curves(model: Any) -> Any:
    """Moves quantisers and ReLUs before pools and reshapes, to join the activation there."""
    varying = _varying(model)
    sizes = _constant_sizes(model, varying)
    readers = _readers(model)
    shape_readers = Counter(n.input[0] for n in model.graph.node if n.op_type in _SHAPE_READERS)
    nodes: list[Any] = []
    makers: dict[str, Any] = {}

    def is_passable(pick: Any) -> bool:
        """Other readers need the values as they were."""
        if pick.op_type not in _PICKS or pick.input[0] not in varying:
            return False
        is_shared = readers[pick.input[0]] - shape_readers[pick.input[0]] > 1
        return not is_shared and readers[pick.output[0]] == 1 and len(pick.output) == 1

    for node in map(copy.deepcopy, model.graph.node):
        chain = [node]
        is_rising = _is_quantiser(node) or node.op_type in ("Clip", "Relu")
        if is_rising and all(sizes.get(name, math.inf) <= 1 for name in node.input[1:]):
            while (pick := makers.get(node.input[0])) and is_passable(pick):
                nodes = [other for other in nodes if other is not pick]
                source, middle, target = pick.input[0], pick.output[0], node.output[0]
                # The value in the middle keeps its one reader, though not its shape.
                node.input[0], node.output[0] = source, middle
                pick.input[0], pick.output[0] = middle, target
                chain.insert(1, pick)
        nodes += chain
        makers |= {link.output[0]: link for link in chain if link.output}
    return _with_nodes(model, nodes)


def _last_nodes(model: Any) -> list[Any]:
    """From the output backwards, as long as they only reshape, quantise or squash."""
    makers = {name: node for node in model.graph.node for name in node.output}
    nodes, name = [], output_of(model).name
    while (node := makers.pop(name, None)) and node.input:
        name = node.input[0]
        clips_levels = node.op_type == "Clip" and name in makers and _is_quantiser(makers[name])
        if not (clips_levels or _is_quantiser(node) or node.op_type in (*_RESHAPES, *LINKS)):
            break
        nodes.append(node)
    return nodes


def without_last_quantisers(model: Any, only_after_link: bool) -> Any:
    """The model itself if it has none. The link is a last softmax or sigmoid."""
    nodes = _last_nodes(model)
    if only_after_link:
        nodes = nodes[: next((i for i, n in enumerate(nodes) if n.op_type in LINKS), 0)]
    dropped = {node.name for node in nodes if _is_quantiser(node) or node.op_type == "Clip"}
    kinds = [node.op_type for node in nodes if node.name in dropped]
    # Without its partner, either would change the type and the scale.
    if not dropped or kinds.count("QuantizeLinear") != kinds.count("DequantizeLinear"):
        return model
    return _bypassing(model, dropped)


def client_value(model: Any, shape: Sequence[int]) -> str | None:
    """The last curve of the input alone that the whole model passes through.

    The client will hold its constants. Other than a quantiser's, they may be one number, or one for
    each channel of an image. Any more could be weights or thresholds.
    """
    varying = _varying(model)
    sizes, most = _constant_sizes(model, varying), shape[0] if len(shape) > 2 else 1
    nodes = [node for node in model.graph.node if varying.intersection(node.output)]
    unread = Counter(name for node in nodes for name in node.input if name in varying)
    unread[output_of(model).name] += 1
    live, found = {input_of(model).name}, None
    for node in nodes:
        constants = [sizes.get(name, math.inf) for name in node.input if name not in varying]
        is_curve = (node.op_type in CURVES and node.op_type != "PRelu") or _is_quantiser(node)
        is_small = (is_curve or node.op_type in SUMS) and max(constants, default=0) <= most
        if not (is_small or _is_quantiser(node) or node.op_type in _RESHAPES):
            break
        unread.subtract(node.input)
        live = {name for name in (*live, node.output[0]) if unread[name] > 0}
        is_scaling = node.op_type in _SCALINGS and len(node.input) - len(constants) == 1
        if is_curve and not is_scaling and live == {node.output[0]}:
            found = node.output[0] if node.output[0] != output_of(model).name else found
    return found


def up_to(model: Any, name: str) -> Any:
    """A model that computes this value, with nothing that it does not need."""
    needed, nodes = {name}, []
    for node in reversed(model.graph.node):
        if needed.intersection(node.output):
            needed.update(node.input)
            nodes.append(node)
    constants = [tensor for tensor in model.graph.initializer if tensor.name in needed]
    output = onnx.helper.make_empty_tensor_value_info(name)
    graph = onnx.helper.make_graph(nodes[::-1], "client", [input_of(model)], [output], constants)
    # Before the format's fourth version, every constant was also an input.
    versions = {"ir_version": max(model.ir_version, 4), "opset_imports": model.opset_import}
    return onnx.helper.make_model(graph, **versions)
