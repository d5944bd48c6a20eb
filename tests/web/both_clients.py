"""Runs a client's steps and heads in both languages, with no circuit and no keys."""

import json

import numpy as np
import pytest

from lutsmith.deploy.javascript import restated
from lutsmith.ml import steps
from lutsmith.ml.inputs.rows import as_table

_SCRIPT = """
    const { parse } = await import(new URL("json.js", import.meta.resolve("lutsmith")));
    const attempt = (work) => {
        try {
            return work();
        } catch (error) {
            if (!(error instanceof ls.LutsmithError)) throw error;
            return `${error.name}: ${error.message}`;
        }
    };
    show(parse(given.cases).map(([codec, method, inputs]) => attempt(() => {
        const model = new ls.Model({ program: { data: { format: 2, codec } } });
        const answer = (x) => method === "encode" ? model.encode(x).map(String) : model.decode(x);
        return inputs.map((input) => attempt(() => answer(input)));
    })));
"""


def in_javascript(node, cases):
    """Each case is a codec, a method of `Model` and its inputs. An error comes as its text."""
    return node(_SCRIPT, cases=json.dumps(cases))


def encoding(own_steps, shape, rows, names=None):
    """A case for `in_javascript`."""
    codec = {"shape": shape, "names": names, "encoding": restated(own_steps), "head": {}}
    if hasattr(rows, "columns"):
        rows = rows.astype(object).where(rows.notna(), None).to_dict("records")
    return codec, "encode", rows.tolist() if isinstance(rows, np.ndarray) else rows


def check_features(node, cases, tolerance=1e-12):
    """Each case has a name, and the arguments of `encoding`. One Node runs them all."""
    answers = in_javascript(node, [encoding(*case) for case in cases.values()])
    for (name, (own, shape, rows, *names)), found in zip(cases.items(), answers, strict=True):
        assert all(isinstance(row, list) for row in found), f"{name}: {found}"
        expected = steps.apply(own, as_table(rows, shape, *names)).doubles()
        close = pytest.approx(expected, rel=tolerance, abs=tolerance, nan_ok=True)
        assert np.array(found, float) == close, name
