"""A neuron with a sigmoid, on 16-bit fixed-point numbers. Its output can feed another."""

import numpy as np

import lutsmith as ls

Number = ls.fixed(8, 8)
WEIGHTS = 0.75, -0.59375


def neuron(a: Number, b: Number) -> Number:
    total = np.clip(WEIGHTS[0] * a + WEIGHTS[1] * b, -6, 6)
    return ls.univariate(sigmoid)(Number(total))


def sigmoid(x: float) -> float:
    return 1 / (1 + np.exp(-x))


def main() -> None:
    print(ls.compile(neuron).encrypt_run_decrypt(0.5, -1))


if __name__ == "__main__":
    main()
