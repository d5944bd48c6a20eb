"""Pay statistics of eight employees, each of whom encrypts their own salary and group.

Only the results are decrypted. The gap is withheld where a group is small enough to give a
salary away.
"""

import math
import statistics

import numpy as np

import lutsmith as ls

STAFF = 8
SMALLEST_GROUP = 3


def payroll(salary: ls.uint8[STAFF], woman: ls.boolean[STAFF]):
    """Salaries are in thousands, and every figure is rounded down."""
    women, gap = woman.sum(), 0
    if SMALLEST_GROUP <= women <= STAFF - SMALLEST_GROUP:
        gap = salary.sum(where=~woman) // (STAFF - women) - salary.sum(where=woman) // women
    spread = STAFF * np.sum(salary**2) - salary.sum() ** 2
    return {
        "mean": salary.sum() // STAFF,
        "median": statistics.median_low(salary),
        "deviation": math.isqrt(max(spread, 0)) // STAFF,
        "gap": gap,
    }


def main() -> None:
    circuit = ls.compile(payroll, public_key=True)
    circuit.keygen()
    key = circuit.client.public_key
    staff = zip([52, 61, 48, 75, 58, 120, 44, 66], [1, 0, 1, 0, 1, 0, 1, 0], strict=True)
    sealed = [key.encrypt(salary=salary, woman=woman) for salary, woman in staff]
    print(circuit.decrypt(circuit.run(*map(ls.stack, zip(*sealed, strict=True)))))


if __name__ == "__main__":
    main()
