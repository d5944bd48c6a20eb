"""Restates a model's steps for the JavaScript client, which lacks Python's libraries.

Most steps are plain arithmetic, and JavaScript reads them as they are. The others lean on something
that only Python has, so the server asks that for its answers, and writes them down as data.

    characters  Python's Unicode rules, as classes of characters
    patterns    Python's regular expressions, as JavaScript's
    loops       tensor arithmetic, as loops over strided arrays
    operators   ONNX's operators, in such arithmetic
    graphs      a whole ONNX graph, as loops

A step that cannot be restated becomes the step `refused`, which gives the reason.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from lutsmith import _runtime
from lutsmith.circuits.extras import requires_extra
from lutsmith.deploy.javascript import characters, patterns
from lutsmith.errors import Error

_Steps = Sequence[Sequence[Any]]


def _analysis(settings: Mapping[str, Any]) -> dict[str, Any]:
    """How a vectoriser turns a text into terms."""
    has_words, accents = settings["analyzer"] == "word", settings["strip_accents"]
    return {
        **{name: settings[name] for name in ("analyzer", "binary", "ngram_range", "stop_words")},
        "lowering": characters.lowering() if settings["lowercase"] else None,
        "stripping": characters.stripping(accents) if accents else None,
        "token": patterns.translated(settings["token_pattern"]) if has_words else None,
        "space": characters.class_where(str.isspace),
    }


def _graph(graph: str, shape: Sequence[int], width: int, **checks: Any) -> _Steps:
    with requires_extra("ml"):
        from lutsmith.deploy.javascript.graphs import lowered

        return [("run_loops", checks | lowered(graph, shape, width))]


def _markers(marker: Any) -> list[Any]:
    """In format 1, a marker also stood for its nearest float32."""
    return [marker, float(np.float32(marker))] if isinstance(marker, float) else [marker]


_RESTATEMENTS: dict[str, Callable[..., _Steps]] = {
    "join": lambda branches, **rest: [("join", rest | {"branches": list(map(restated, branches))})],
    "count_words": lambda settings, **rest: [("count_terms", rest | _analysis(settings))],
    "hash_words": lambda settings, **rest: [("hash_terms", rest | _analysis(settings))],
    "run_graph": _graph,
    # Those that `lutsmith.ml.migration` keeps. All that they see is dense, and in doubles.
    "rows_1": lambda is_sparse: [],
    "scale_1": lambda by, plus: [("multiply", {"factors": by}), ("add", {"terms": plus})],
    "project_1": lambda matrix: [("project", {"matrix": matrix, "dtype": "float64"})],
    "products_1": lambda powers: [("products", {"powers": powers})],
    "normalise_1": lambda order: [("normalise", {"order": order, "least": 0})],
    "replace_1": lambda marker, values: [
        ("fill", {"marker": own, "values": values}) for own in reversed(_markers(marker))
    ],
    "flag_1": lambda marker: [
        ("fill", {"marker": _markers(marker)[-1], "values": [marker]}),
        ("flag", {"marker": marker}),
        ("to_floats", {}),
    ],
}


def restated(steps: _Steps) -> _Steps:
    """
    >>> restated([["select", {"columns": [1]}], ["scale_1", {"by": 2, "plus": 1}]])
    [('select', {'columns': [1]}), ('multiply', {'factors': 2}), ('add', {'terms': 1})]
    """
    found: list[Sequence[Any]] = []
    for name, parameters in steps:
        restate = _RESTATEMENTS.get(name)
        try:
            found += restate(**parameters) if restate else [(name, parameters)]
        except Error as error:
            found.append(("refused", {"reason": str(error)}))
    return found


def for_javascript(half: _runtime.ClientProgram) -> _runtime.ClientProgram:
    """Only a model's client changes."""
    document = json.loads(half.client_data or b"{}")
    if not (codec := document.get("codec")):
        return half
    codec["encoding"] = restated(codec["encoding"])
    ports = [(len(own.arguments), len(own.results), own.structure) for own in half.functions]
    return half.with_only(ports, json.dumps(document).encode())
