"""Substitutes that replace the general ones only where a size, a key or a place is encrypted."""

from collections.abc import Callable
from typing import Any

from lutsmith.base.extension import Function
from lutsmith.rewriting.calling import calls, data
from lutsmith.rewriting.language import (
    keyed,
    logic,
)
from lutsmith.rewriting.language.iteration import may_vary
from lutsmith.rewriting.library import arguments, containers
from lutsmith.values.items import is_variable

Test = Callable[..., Any]
GENERAL = arguments.SUBSTITUTES | containers.SUBSTITUTES


def is_first_variable(container: Any, /, *args: Any, **kwargs: Any) -> bool:
    return is_variable(container)


def any_varies(*args: Any, **kwargs: Any) -> bool:
    return is_variable(args[0]) or any(map(may_vary, args[1:]))


def has_secret_key(container: Any, /, *args: Any, **kwargs: Any) -> bool:
    return is_variable(container) or any(map(keyed.is_secret, args[:1]))


def any_is_secret(*args: Any, **kwargs: Any) -> bool:
    return any(map(may_vary, args)) or data.holds_encrypted(*args)


def rewritten(function: Function) -> Function:
    return lambda *args, **kwargs: calls.callee(function)(*args, **kwargs)


def comparing(
    function: Function, kind: Any, swaps: bool = False, negates: bool = False
) -> Function:
    def method(a: Any, b: Any, /) -> Any:
        if not isinstance(b, kind):
            return NotImplemented
        result = calls.callee(function)(*((b, a) if swaps else (a, b)))
        return logic.negation(result) if negates else result

    return method


def special_case(native: Any, test: Test, special: Function) -> dict[Any, Function]:
    general = GENERAL.get(native) or calls.unrewritten(native)

    def function(*args: Any, **kwargs: Any) -> Any:
        return (special if test(*args, **kwargs) else general)(*args, **kwargs)

    return {native: function}


def special_methods(
    kinds: tuple[type, ...], methods: dict[str, tuple[Test, Function]]
) -> dict[Any, Function]:
    """Each class gets those that it defines itself."""
    substitutes: dict[Any, Function] = {}
    for kind in kinds:
        for name in methods.keys() & vars(kind):
            substitutes |= special_case(vars(kind)[name], *methods[name])
    return substitutes
