"""The fields that a database holds, and whether another version of the class can take them over.

No stored value is ever converted: each records its own range, and a program widens a narrower one.
"""

import json
from dataclasses import asdict, replace

from lutsmith.circuits.classes.description import Field, FieldPort
from lutsmith.errors import StateError


def serialize(fields: dict[str, Field]) -> str:
    return json.dumps({name: asdict(field) for name, field in fields.items()}, sort_keys=True)


def _holds(new: FieldPort, old: FieldPort) -> bool:
    return (
        new.low <= old.low <= old.high <= new.high
        and (new.shape, new.fraction_bits, new.within) == (old.shape, old.fraction_bits, old.within)
        and new.members[: len(old.members)] == old.members
    )


def _taking_over(name: str, new: Field, old: Field) -> Field:
    for port, stored in old.ports.items():
        if new.key != old.key or port not in new.ports or not _holds(new.ports[port], stored):
            part = f" in {port}" if port != name else ""
            raise StateError(
                f"the field {name} is stored as {old.type}, and {new.type} cannot read all of"
                f" that{part}: keep its type or widen its range, or add a new field beside it"
            )
    # What was never assigned keeps the value that it has had until now.
    kept = {port: replace(new.ports[port], initial=x.initial) for port, x in old.ports.items()}
    return replace(new, ports=new.ports | kept)


def upgraded(stored: str | None, fields: dict[str, Field]) -> dict[str, Field]:
    """The class's fields, if they hold all that is stored. Otherwise it raises StateError."""
    try:
        before = {name: Field.read(x) for name, x in json.loads(stored or "{}").items()}
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise StateError(f"the database's list of fields is damaged: {error!r}") from None
    for name in before:
        if name not in fields:
            raise StateError(
                f"the database holds the field {name}, which this class lacks and would lose:"
                f" keep {name}: {before[name].type} in it"
            )
    return fields | {name: _taking_over(name, fields[name], old) for name, old in before.items()}
