"""Traces the methods of a class, each into a function on its arguments and the state."""

import functools
import inspect
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from lutsmith import types
from lutsmith.circuits import arguments
from lutsmith.circuits.attempts import trace_body
from lutsmith.circuits.classes import changes
from lutsmith.circuits.classes.declarations import Caller, roles_of
from lutsmith.circuits.classes.description import Method
from lutsmith.circuits.classes.fields import DeclaredClass, DeclaredField
from lutsmith.circuits.classes.in_python import Rows
from lutsmith.circuits.classes.needs import Call, Needs, question_type
from lutsmith.circuits.classes.public_text import Name
from lutsmith.errors import CompileError
from lutsmith.ir.function import Function
from lutsmith.ir.trace import Settings, current, refuse
from lutsmith.signatures import symbolic
from lutsmith.signatures.declared import Classes
from lutsmith.signatures.results import ChangedState, WithState
from lutsmith.values.operands import constant
from lutsmith.values.traced import Traced

_PUBLIC_KINDS = {str: "str", int: "int", Caller: "caller"}
_RESERVED_NAMES = ("idempotency_key", "evaluation_keys")
_NO_KEY = json.dumps(["constant", None])


def public_methods(kind: type) -> dict[str, Any]:
    entries = {name: x for base in reversed(kind.__mro__) for name, x in vars(base).items()}
    return {name: x for name, x in entries.items() if inspect.isfunction(x) and name[0] != "_"}


@dataclass(frozen=True)
class _Row:
    name: str
    field: DeclaredField
    key: str
    ports: list[str]
    """Their names as arguments."""


def _blank(field: DeclaredField, classes: Classes) -> Any:
    """What a row holds until it is assigned."""
    ports = [
        constant(field.initial(name), type.kind, type.fraction_bits)
        for name, type in field.ports.items()
    ]
    return symbolic.value_of(field.form, ports, classes)


class MethodTracer:
    def __init__(self, owner: DeclaredClass, name: str, function: Any, classes: Classes) -> None:
        self._owner, self._name, self._function, self._classes = owner, name, function, classes
        self._location = arguments.location_of(function)
        signature = inspect.signature(function)
        if not signature.parameters:
            raise CompileError(f"{name} has no self", "make it a staticmethod", self._location)
        self._parameters = arguments.parameters_of(signature, 0)[1:]
        self._returns = arguments.evaluated(signature.return_annotation, function, self._location)
        self._public = dict(self._find_public())
        integers = {n: types.clear(types.sint(64)) for n, k in self._public.items() if k == "int"}
        typed = [p for p in self._parameters if p.name not in self._public]
        found = arguments.argument_types(function, typed, (), None)[0] | integers
        in_order = {p.name: found[p.name] for p in self._parameters if p.name in found}
        self._own = arguments.Arguments(function, self._parameters, in_order, classes)
        self._needs = Needs()
        self._written: list[tuple[int, str]] = []
        self._first_own_node = 0
        self.method: Method

    def _find_public(self) -> Iterator[tuple[str, str]]:
        for parameter in self._parameters:
            if parameter.name in _RESERVED_NAMES:
                cause = f"{parameter.name} is the name of an option of run"
                raise CompileError(cause, "rename the parameter", self._location)
            annotation = arguments.evaluated(parameter.annotation, self._function, self._location)
            for known, kind in _PUBLIC_KINDS.items():
                if annotation is known:
                    yield parameter.name, kind

    def _rows(self) -> list[_Row]:
        return [
            _Row(name, field, key, [f"self.{port}#{number}" for port in field.ports])
            for name, field in self._owner.fields.items()
            for number, key in enumerate(
                self._needs.keys.get(name, ()) if field.is_store else [_NO_KEY]
            )
        ]

    def _instance(self, call: Call, rows: list[_Row], values: list[Any]) -> Any:
        instance: Any = object.__new__(self._owner.kind)
        vars(instance).update(self._owner.constants)
        for name, field in self._owner.fields.items():
            own = [value for row, value in zip(rows, values, strict=True) if row.name == name]
            blank = functools.partial(_blank, field, self._classes)
            places_of = functools.partial(call.places_of, name, field.stored.key)
            # The last value stands for the rows that no trace had met yet.
            seen = Rows([*own, blank()], places_of, blank) if field.is_store else own[0]
            vars(instance)[name] = seen
        return instance

    def _plain_attributes(self, instance: Any) -> dict[str, Any]:
        shared = (x for base in self._owner.kind.__mro__[-2::-1] for x in vars(base).items())
        attributes = {k: x for k, x in shared if not k.startswith("__")} | vars(instance)
        return {
            k: changes.snapshot(x) for k, x in attributes.items() if k not in self._owner.fields
        }

    def _values_after(self, instance: Any, stores: dict[str, Rows]) -> Iterator[Any]:
        for name, field in self._owner.fields.items():
            if name not in vars(instance) or stores.get(name) not in (None, vars(instance)[name]):
                refuse(f"the field {name} is deleted or replaced", "assign to it, or to its rows")
            yield from stores[name].rows[:-1] if field.is_store else [vars(instance)[name]]

    def _body(self, names: list[str], rows: list[_Row], *ports: Traced) -> WithState:
        named, own = dict(zip(names, ports, strict=True)), self._own.ports.types
        clear = {name: named[name] for name, type in own.items() if type.clear and not type.shape}
        call = Call(self._needs, clear, [x for name, x in named.items() if name[0] == "?"])
        values = [
            symbolic.value_of(r.field.form, [named[p].copy() for p in r.ports], self._classes)
            for r in rows
        ]
        before = [
            [changes.snapshot(part) for _, part in changes.separate_parts(row.field.form, value)]
            for row, value in zip(rows, values, strict=True)
        ]
        instance = self._instance(call, rows, values)
        stores = {name: x for name, x in vars(instance).items() if type(x) is Rows}
        constants = self._plain_attributes(instance)
        self._first_own_node = current().graph.nodes[-1].start + 1

        texts = {n: Name(call, ["argument", n]) for n, k in self._public.items() if k != "int"}
        result = self._own.call(ports, texts, instance)

        for name, now in self._plain_attributes(instance).items():
            if constants.get(name) != now:
                refuse(
                    f"{self._name} changes {name}, which is no field, so the change would be lost",
                    f"annotate it in the class, as in {name}: ls.uint32",
                )
        changed, self._written = [], []
        for number, value in enumerate(self._values_after(instance, stores)):
            row = rows[number]
            found = changes.changed_ports(row.name, row.field, before[number], value, self._classes)
            for port, new in found.items():
                name, declared = list(row.field.ports.items())[port]
                changed.append(ChangedState(named[row.ports[port]], new, declared))
                self._written.append((number, name))
            if found and len(self._needs.keys.get(row.name, ())) > 1:
                self._needs.changed_stores.add(row.name)
        return WithState(result, changed)

    def _attempt(self, settings: Settings) -> Function:
        rows, ports = self._rows(), dict(self._own.ports.types)
        for number, text in enumerate(self._needs.questions):
            ports[f"?{number}"] = question_type(json.loads(text))
        for row in rows:
            ports |= zip(row.ports, row.field.ports.values(), strict=True)
        body: Callable[..., Any] = functools.partial(self._body, list(ports), rows)
        settings = replace(settings, prefers_tables=False)
        place = self._returns, self._location
        return trace_body(self._name, self._function, body, ports, *place, settings, self._classes)

    def _complete_trace(self, settings: Settings) -> Function:
        while True:
            known = self._needs.count()
            try:
                function = self._attempt(settings)
            except CompileError:
                if self._needs.count() == known:
                    raise
            else:
                if self._needs.count() == known:
                    return function

    def _without_unread_state(self, function: Function) -> Function:
        """Every field is at hand during a trace, but a call loads only those that are read."""
        live = {result.node for result in function.results} | {function.status.value}
        for node in reversed(function.nodes):
            if node.start >= self._first_own_node or node in live:
                live.update(node.operands, [node])
        kept = [x for x in function.arguments if not x[0].startswith("self.") or x[2] in live]
        nodes = [node for node in function.nodes if node in live]
        state = frozenset(name for name, *_ in kept if name.startswith("self."))
        return replace(function, arguments=kept, nodes=nodes, state=state)

    def trace(self, settings: Settings) -> Function:
        """Also sets `method`."""
        function = self._without_unread_state(self._complete_trace(settings))
        rows, own_arguments = self._rows(), len(self._own.ports.types)
        own_results = len(function.results) - len(self._written)
        parameters = [*map(list, self._own.forms.items())]
        self.method = Method(
            roles=roles_of(self._function),
            parameters=[
                p.name for p in self._parameters if p.name in (*self._own.forms, *self._public)
            ],
            public=self._public,
            defaults={
                p.name: p.default
                for p in self._parameters
                if self._public.get(p.name) == type(p.default).__name__
            },
            own_arguments=own_arguments,
            own_results=own_results,
            own_structure=json.dumps({"returns": function.structure, "parameters": parameters}),
            questions=list(map(json.loads, self._needs.questions)),
            rows=[(row.name, json.loads(row.key)) for row in rows],
            reads=[
                (number, port)
                for number, row in enumerate(rows)
                for port, name in zip(row.field.ports, row.ports, strict=True)
                if name in (function.state or ())
            ],
            writes=self._written,
        )
        others = [[x[0], at] for at, x in enumerate(function.arguments)][own_arguments:]
        returns = {"tuple": [function.structure, *range(own_results, len(function.results))]}
        return replace(function, structure={"returns": returns, "parameters": parameters + others})
