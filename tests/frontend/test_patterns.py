"""`match` statements."""

from oracle import case, refusal

import lutsmith as ls

U4 = ls.uint4


@case(U4, ls.uint2)
def test_match(x, operation):
    match operation:
        case 0 | 3:
            return x + 1
        case 1 if x > 4:
            x = -x
        case _:
            x = 0
    return x


@case(U4)
def test_patterns_bind_encrypted_values(x):
    match {"size": 3, "on": True, "value": x}:
        case {"size": int(size), "on": True, "value": value}:
            return size * value


@refusal("pattern cannot test the type", U4)
def test_a_nested_pattern_cannot_test_a_flag(x):
    match {"on": x > 3}:
        case {"on": True}:
            return 1
    return 0


@refusal("pattern cannot test the type", U4)
def test_a_nested_pattern_cannot_test_a_class(x):
    match {"value": x}:
        case {"value": int(value)}:
            return value
    return 0
