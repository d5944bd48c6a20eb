"""Times Concrete ML, at its default failure probability of 2^-40: `concrete_models.py trees`."""

import json
import sys
import time

import numpy as np
import torch
from concrete.ml.sklearn import XGBClassifier
from concrete.ml.torch.compile import compile_torch_model
from sklearn import datasets
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier


def split(loader, scale=1):
    x, y = loader(return_X_y=True)
    return train_test_split((x / scale).astype(np.float32), y, test_size=0.25, random_state=0)


def trees():
    x, held_x, y, _ = split(datasets.load_breast_cancer)
    model = XGBClassifier(n_bits=6, n_estimators=50, max_depth=4, random_state=0).fit(x, y)
    return model.compile(x), model.quantize_input(held_x[:1])


def mlp():
    x, held_x, y, _ = split(datasets.load_digits, 16)
    fitted = MLPClassifier((32,), max_iter=1000, random_state=0).fit(x, y)
    network = torch.nn.Sequential(torch.nn.Linear(64, 32), torch.nn.ReLU(), torch.nn.Linear(32, 10))
    for layer, weights, bias in zip(network[::2], fitted.coefs_, fitted.intercepts_, strict=True):
        layer.weight.data, layer.bias.data = torch.tensor(weights.T), torch.tensor(bias)
    rounding = {"n_bits": 5, "method": "approximate"}
    module = compile_torch_model(network, x, n_bits=5, rounding_threshold_bits=rounding)
    return module.fhe_circuit, module.quantize_input(held_x[:1])


def print_seconds(circuit, row):
    circuit.keygen()
    encrypted = circuit.encrypt(row)
    start = time.perf_counter()
    circuit.run(encrypted)
    print(json.dumps({"seconds": time.perf_counter() - start}))


if __name__ == "__main__":
    print_seconds(*{"trees": trees, "mlp": mlp}[sys.argv[1]]())
