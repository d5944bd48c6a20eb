"""Times Concrete ML on the data of a large model: `concrete_large_models.py NAME FILE`.

It trains its own trees and linear models, on integers, and runs at its default of 2^-40.
"""

import sys

import numpy as np
import torch
from concrete.ml.sklearn import LogisticRegression, RandomForestClassifier
from concrete.ml.torch.compile import compile_torch_model
from concrete_models import print_seconds

CALIBRATION_ROWS = 200


def fitted(model, data):
    rows = data["rows"]
    model.fit(rows, data["targets"].astype(int))
    return model.compile(rows[:CALIBRATION_ROWS]), model.quantize_input(rows[:1])


def forest(data):
    return fitted(RandomForestClassifier(n_bits=6, n_estimators=100, random_state=0), data)


def logistic(data):
    return fitted(LogisticRegression(n_bits=8, C=10), data)


def mnist_float(data):
    layers = []
    for weights, bias in [(data[f"arr_{i}"], data[f"arr_{i + 3}"]) for i in range(3)]:
        layer = torch.nn.Linear(*weights.shape)
        layer.weight.data, layer.bias.data = torch.Tensor(weights.T), torch.Tensor(bias)
        layers += [layer, torch.nn.ReLU()]
    rows, rounding = data["rows"], {"n_bits": 6, "method": "approximate"}
    module = compile_torch_model(
        torch.nn.Sequential(*layers[:-1]),
        rows[:CALIBRATION_ROWS],
        n_bits=6,
        rounding_threshold_bits=rounding,
    )
    return module.fhe_circuit, module.quantize_input(rows[:1])


def main(name, path):
    builders = {build.__name__: build for build in (forest, logistic, mnist_float)}
    print_seconds(*builders[name](np.load(path)))


if __name__ == "__main__":
    main(*sys.argv[1:])
