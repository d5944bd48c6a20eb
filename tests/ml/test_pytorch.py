"""A PyTorch module, against PyTorch's own answers.

PyTorch comes from conda-forge, whose CPU build is far smaller than PyPI's. It needs a newer C++
library than the system's, which pytest has loaded by now, so the check is a process of its own.
"""

import subprocess
import sys
from pathlib import Path

PROVISION = Path(__file__).parents[2] / "cmake" / "provision.py"
PACKAGES = "lib/python{}.{}/site-packages".format(*sys.version_info)


def test_a_module_keeps_its_answers():
    command = [sys.executable, PROVISION, "pytorch"]
    prefix = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()
    subprocess.run([sys.executable, __file__, Path(prefix, PACKAGES)], check=True)


def check():
    import torch
    from torch import nn
    from torch.ao import quantization

    # isort: split
    import base64
    import pickle
    from unittest import mock

    import numpy as np
    import pytest

    from lutsmith import ArgumentError, CompileError, ml
    from lutsmith.ml.importers import import_model

    torch.manual_seed(0)
    module = nn.Sequential(
        nn.Conv2d(2, 4, 3, padding=1), nn.BatchNorm2d(4), nn.ReLU(), nn.MaxPool2d(2),
        nn.Conv2d(4, 4, 2), nn.SiLU(), nn.AvgPool2d(2), nn.Flatten(), nn.Dropout(),
        nn.Linear(4, 6), nn.GELU(), nn.Linear(6, 3),
    )  # fmt: skip
    rows = torch.tensor(np.random.default_rng(1).normal(size=(24, 2, 6, 6)), dtype=torch.float32)
    with mock.patch("lutsmith.ml.estimator._circuit"):  # The planner has tests of its own.
        found = ml.compile(module, rows, bits=10).predict(rows)
    assert module.training
    wanted = module.eval()(rows).detach().numpy()
    assert np.abs(found - wanted).max() < 0.02 * np.ptp(wanted, axis=0).max()

    text = nn.Sequential(nn.Embedding(9, 4), nn.LayerNorm(4), nn.Flatten(), nn.Linear(12, 3))
    tokens = torch.randint(9, (40, 3))
    with pytest.raises(CompileError, match=r"(?s)embedding.*ml\.Hybrid"):
        ml.compile(text, tokens)
    hybrid = ml.compile(ml.Hybrid(text[:2], text[2:]), tokens, sanitize=False)
    found = pickle.loads(pickle.dumps(hybrid)).predict(tokens)
    assert found == pytest.approx(text(tokens).detach().numpy(), abs=1e-3)
    graph = base64.b64decode(hybrid.client._codec.encoding[0][1]["graph"])
    assert b".py" not in graph
    assert text[3].bias.detach().numpy().tobytes() not in graph
    with pytest.raises(ArgumentError, match="no token is negative"):
        hybrid.predict([[0, -1, 2]])

    trained = nn.Sequential(quantization.QuantStub(), nn.Flatten(), nn.Linear(72, 4), nn.ReLU())
    trained.qconfig = quantization.get_default_qat_qconfig()
    trained = quantization.prepare_qat(trained)
    trained(rows)
    found = import_model(trained, rows).scores(rows)
    wanted = trained.apply(quantization.disable_observer)(rows).detach().numpy()
    assert found == pytest.approx(wanted, abs=1e-5)


def check_own_layers():
    import pickle

    import numpy as np
    import pytest
    import torch

    from lutsmith import ArgumentError, CompileError, ml

    nn = ml.nn
    torch.manual_seed(0)
    rows = torch.rand(64, 2, 6, 6)
    targets = (rows[:, 0, :3].mean((1, 2)) > rows[:, 0, 3:].mean((1, 2))).long()
    new_rows = 3 * torch.randn(32, 2, 6, 6)

    def trained(*layers):
        model = nn.Sequential(*layers)
        optimiser = torch.optim.Adam(model.parameters(), 0.01)
        for _ in range(40):
            optimiser.zero_grad()
            torch.nn.functional.cross_entropy(model(rows), targets).backward()
            optimiser.step()
        return model.eval().requires_grad_(False)

    dense = trained(
        nn.Input(bits=1), torch.nn.Flatten(), nn.Linear(72, 12, nn.Sine()),
        nn.Linear(12, 6, nn.ReLU(bits=2)), nn.Output(6, 2, sum_bits=6),
    )  # fmt: skip
    assert (dense(rows).argmax(axis=1) == targets).float().mean() > 0.8
    assert dense.layers[3].integer_weights().abs().sum(axis=1).max() * 3 < 2**4
    private = ml.compile(dense, rows, sanitize=False)
    assert private.circuit.stats.blind_rotations <= 12 + 6
    assert np.array_equal(pickle.loads(pickle.dumps(private)).predict(new_rows), dense(new_rows))
    assert np.array_equal(private.predict(new_rows[:1], fhe="execute"), dense(new_rows[:1]))

    convolution = trained(
        nn.Input(bits=2, low=[[[-1]], [[0]]], high=2), nn.Conv2d(2, 3, 3, nn.ReLU(), padding=1),
        torch.nn.MaxPool2d(2, stride=1), nn.Conv2d(3, 4, (2, 3), nn.Sine(bits=1), (1, 2), (0, 1)),
        nn.SumPool2d(2), torch.nn.Flatten(), torch.nn.Dropout(), nn.Output(8, 2),
    )  # fmt: skip
    private = ml.compile(convolution.train(), rows, sanitize=False)
    wanted = convolution.eval()(new_rows)
    assert np.array_equal(private.predict(new_rows), wanted)
    assert np.array_equal(private.predict(new_rows[:2], fhe="simulate"), wanted[:2])

    with pytest.raises(ArgumentError, match="layer 1, a Tanh"):
        nn.Sequential(nn.Input(1), torch.nn.Tanh(), nn.Output(4, 2))
    with pytest.raises(ArgumentError, match="cannot hold even one level of 5 bits"):
        nn.Sequential(nn.Input(5), nn.Linear(4, 4, nn.ReLU()), nn.Output(4, 2))
    with pytest.raises(CompileError, match=r"layer 2 \(Linear\) cannot take \(36,\)"):
        ml.compile(dense, rows[:, :1])
    with pytest.raises(CompileError, match=r"must be a lutsmith\.ml\.nn\.Sequential"):
        ml.compile(torch.nn.Sequential(torch.nn.Tanh(), dense), rows)


if __name__ == "__main__":
    sys.path.append(sys.argv[1])  # Last, so that every other package is the one that is tested.
    check()
    check_own_layers()
