"""Times encrypted runs."""

import time
from collections.abc import Callable

from lutsmith.circuits.circuit import Circuit
from lutsmith.circuits.ports import from_integers
from lutsmith.signatures.plain import decoded

_SECONDS = 0.3
"""For each function that is measured. An exploration measures dozens."""
_WANTED_RUNS = 3
"""Even past the deadline, unless that would take as many times as long."""


def prepared(circuit: Circuit) -> Callable[[], object]:
    """One run of the circuit's function. The time of a run does not depend on the values."""
    function = circuit.client._function
    ports = [from_integers(type, [type.low] * type.size) for _, type in function.arguments]
    least = [(own, decoded(own.form, ports, {})) for own in function.parameters]
    values = circuit.encrypt(*(value for parameter, value in least if not parameter.is_clear))
    clear = {parameter.name: value for parameter, value in least if parameter.is_clear}
    return lambda: circuit.run(values, **clear)


def fastest(
    run: Callable[[], object], seconds: float, clock: Callable[[], float] = time.perf_counter
) -> float:
    """Repeats for about `seconds`. Other work on the machine only ever adds time."""
    run()  # The first run makes and expands the keys.
    times: list[float] = []
    deadline = time.perf_counter() + seconds
    while time.perf_counter() < deadline or (
        len(times) < _WANTED_RUNS and sum(times) < _WANTED_RUNS * seconds
    ):
        start = clock()
        run()
        times.append(clock() - start)
    return min(times)


def measured(circuit: Circuit) -> float:
    """Of each function in turn, if none is chosen, as in its `stats`."""
    return sum(
        fastest(prepared(circuit[function.name]), _SECONDS) for function in circuit._chosen()
    )
