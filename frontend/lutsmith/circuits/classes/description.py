"""What a program file says of the class that it was compiled from. It is the file's client data."""

import json
from dataclasses import asdict, dataclass
from typing import Any

from lutsmith import _runtime
from lutsmith.circuits.classes.expressions import Expression
from lutsmith.errors import FormatError


@dataclass(frozen=True)
class FieldPort:
    """One of the tensors that a field's value, or a row of a store, is kept in."""

    low: int
    high: int
    fraction_bits: int
    shape: list[int]
    within: list[str]
    """The forms around it, such as a list or an optional."""
    members: list[str]
    """What its numbers stand for, if it is the index of an enum."""
    initial: list[int]
    """One integer for all of its elements, or one for each."""


@dataclass(frozen=True)
class Field:
    type: str
    """For messages."""
    key: Any
    """Of a store: "str", "int" or a list of such. Otherwise None."""
    ports: dict[str, FieldPort]

    @staticmethod
    def read(stored: dict[str, Any]) -> "Field":
        ports = {name: FieldPort(**port) for name, port in stored["ports"].items()}
        return Field(stored["type"], stored["key"], ports)


@dataclass(frozen=True)
class Method:
    """Its function takes its own ports, then the answers to `questions`, and then `reads`.

    It returns its own ports, and then `writes`.
    """

    roles: list[str]
    parameters: list[str]
    public: dict[str, str]
    """The parameters that each call gives unencrypted, each "str", "int" or "caller"."""
    defaults: dict[str, Any]
    own_arguments: int
    own_results: int
    own_structure: str
    questions: list[Expression]
    rows: list[tuple[str, Expression]]
    """Each is a field and a key, which for a field that is no store is the constant None."""
    reads: list[tuple[int, str]]
    """Each is an index into `rows`, and a port."""
    writes: list[tuple[int, str]]


@dataclass(frozen=True)
class Description:
    name: str
    fields: dict[str, Field]
    methods: dict[str, Method]

    def serialize(self) -> bytes:
        return json.dumps({"service": asdict(self)}).encode()


def is_service(program: _runtime.ClientProgram) -> bool:
    return program.client_data.startswith(b'{"service')


def description_of(program: _runtime.ClientProgram) -> Description | None:
    """None if the program is no class's, or is only a client's half."""
    if not program.client_data.startswith(b'{"service"'):
        return None
    try:
        stored = json.loads(program.client_data)["service"]
        fields = {name: Field.read(field) for name, field in stored["fields"].items()}
        methods = {f.name: Method(**stored["methods"][f.name]) for f in program.functions}
        return Description(stored["name"], fields, methods)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise FormatError(f"the description of the class is damaged: {error!r}") from None


def half_for_clients(program: _runtime.ClientProgram) -> _runtime.ClientProgram:
    """Clients see a method's own ports, and nothing of the state."""
    if not (description := description_of(program)):
        return program
    methods = description.methods
    kept = [(m.own_arguments, m.own_results, m.own_structure) for m in methods.values()]
    public = {name: {"public": m.public, "defaults": m.defaults} for name, m in methods.items()}
    return program.with_only(kept, json.dumps({"service_client": public}).encode())
