"""The key with which anyone can encrypt arguments."""

from typing import Any

from lutsmith import _runtime
from lutsmith.circuits.ports import Signature, check_name
from lutsmith.circuits.stored import Stored, Value, one_or_all
from lutsmith.errors import ArgumentError


class PublicKey(Stored):
    """Lets anyone encrypt arguments, though not decrypt them. See `Client.public_key`."""

    _NATIVE = _runtime.PublicKey

    def __init__(self, native: _runtime.PublicKey) -> None:
        super().__init__(native)
        self._functions = {f.name: f for f in Signature.all_of(native.program)}

    def __getitem__(self, name: str) -> "PublicKey":
        """The same key, for one of the program's functions."""
        check_name(name, self._functions)
        return PublicKey(self._native.only(self._functions[name].index))

    def _taking(self, names: set[str]) -> Signature:
        functions = list(self._functions.values())
        found = [f for f in functions if names <= {p.name for p in f.parameters}]
        if not names or not found:
            raise ArgumentError(f"give arguments by name, of {'; '.join(map(str, functions))}")
        if len(found) > 1:
            raise ArgumentError(f"choose a function, as in public_key[{found[0].name!r}]")
        return found[0]

    def encrypt(self, /, **arguments: Any) -> Any:
        """Encrypts an argument, or one element or row of it, as in `encrypt(bids=1200)`.

        Several give a tuple, in the order of the function's parameters.
        """
        function, values = self._taking(set(arguments)), []
        for parameter in function.parameters:
            if parameter.name in arguments:
                ports, indices = function.part(parameter, arguments[parameter.name])
                own = [
                    self._native.encrypt(function.index, *port, indices) for port in ports.items()
                ]
                values.append(one_or_all(list(map(Value, own))))
        return one_or_all(values)
