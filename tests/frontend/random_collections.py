"""Random programs on lists, text, dicts, sets and exceptions, with CPython as the oracle.

Usage: random_collections.py FIRST_SEED COUNT [--compile]
Without --compile it evaluates the trace; with it, it simulates the planned circuit.
"""

import linecache
import random
import sys
from collections import Counter

from values import assert_same, traced

import lutsmith as ls

TYPES = [ls.list(ls.integer(-1, 3), up_to=3), ls.text(3), ls.integer(-2, 3), ls.uint2 | None]
PRELUDE = """\
def helper(a, b):
    if a == b:
        raise KeyError(f"{a} is {b}")
    return a // b
def above(items, limit):
    for item in items:
        if item > limit:
            yield item
def function(v, s, n, o):
    w, t, m, d, e = [1], "a", 0, {1: 2}, {2}
"""

# A capital letter in braces stands for an expression: Integer, Boolean, List, Text or Character.
EXPRESSIONS = {
    "I": (
        ["n", "m", "0", "1", "2", "-1"],
        """({I} + {I}); ({I} - {I}); ({I} // {I}); ({I} % 3); len({L}); len({T}); {L}[{I}]; {L}[-1]
        sum({L}); max({L}); min({L}, default={I}); {L}.count({I}); {L}.index({I}); {T}.find({T})
        {T}.count({C}); {T}.rfind({C}); (ord({C}) % 4); d[{I}]; d.get({I}, {I}); len(d); len(e)
        ({I} if {B} else {I}); (o or {I}); (o + 1); helper({I}, {I}); int(str({I})); len(set({L}))
        sum(x for x in {L} if x != {I}); next((x for x in {L} if x > {I}), {I}); int({I} / 2)
        sum(d.values()); max(Counter({L}).values(), default=0); len({T}.split({C})); sum(e)
        max({L}, key=abs, default=0)""",
    ),
    "B": (
        ["(n > 0)", "(o is None)", "(m < 1)"],
        """({I} < {I}); ({I} == {I}); ({I} in {L}); ({I} in d); ({I} not in e); ({T} in {T})
        (not {L}); bool({T}); ({T} == {T}); ({T} < {T}); ({L} == {L}); ({L} <= {L}); {T}.isalpha()
        {T}.startswith({T}); {T}.endswith({T}); ({B} and {B}); ({B} or {B}); (o == {I})
        any(x == {I} for x in {L}); all({L}); ({I} in range({I}, {I})); (set({L}) <= e)""",
    ),
    "L": (
        ["v", "w", "[n, 1]"],
        """({L} + {L}); {L}[{I}:]; {L}[:{I}]; {L}[::-1]; {L}[{I}:{I}]; {L}[::2]; sorted({L})
        [x + 1 for x in {L} if x < {I}]; list(range({I} % 3)); list(reversed({L})); list(d)
        [a - b for a, b in zip({L}, {L})]; [i * x for i, x in enumerate({L})]; ([{I}] * ({I} % 3))
        list({L} if {B} else {L}); sorted(e); [*{L}, {I}]; list(above({L}, {I}))
        list(filter(None, {L})); [len(p) for p in {T}.split()]
        sorted({L}, key=lambda x: x % 2, reverse=True); list(range({I} % 3, -1, -1))""",
    ),
    "T": (
        ["s", "t", "'a'", "'ab'", "''"],
        """({T} + {T}); {T}[{I}:]; {T}[:{I}]; {T}[::-1]; {T}.upper(); {T}.strip(); {C}; str({I})
        {T}.replace({C}, {T}); ({T} if {B} else {T}); ''.join(c for c in {T} if c != {C})
        {T}.title(); '-'.join({T}.split()); f'{{{I}:2}}'; ({C} * ({I} % 3)); {T}.lstrip('a')
        ''.join(sorted({T}))""",
    ),
    "C": (["'a'", "' '"], "{T}[{I}]; {T}[0]; chr(97 + {I} % 2); 'ab '[{I}]"),
}
SIMPLE = """m = {I}; m += {I}; t = {T}; t += {C}; w = list({L}); w.append({I}); v.append({I})
    w.extend({L}[:2]); m = w.pop(); m = v.pop(0); w.insert({I}, {I}); w.remove({I}); w[{I}] = {I}
    v[{I}] += 1; w.sort(); v.reverse(); del w[{I}]; d[{I}] = {I}; d[{I}] += 1; m = d.pop({I}, 0)
    d.setdefault({I}, {I}); e.add({I}); e.discard({I}); assert {B}; m, *w = {L}; o = {I}; o = None
    w[{I}:] = [{I}]; u = {I}; m = u"""
ERRORS = ["IndexError", "KeyError", "ZeroDivisionError", "ValueError", "LookupError", "Exception"]


def _options(text):
    return [part.strip() for line in text.splitlines() for part in line.split(";")]


class Writer:
    def __init__(self, rng):
        self.rng = rng

    def filled(self, template, depth=2):
        for kind in EXPRESSIONS:
            template = template.replace("{" + kind + "}", f"\0{kind}\0")
        parts = template.replace("{{", "{").replace("}}", "}").split("\0")
        parts[1::2] = [self.expression(kind, depth) for kind in parts[1::2]]
        return "".join(parts)

    def expression(self, kind, depth):
        leaves, compounds = EXPRESSIONS[kind]
        if not depth or self.rng.random() < 0.55:
            return self.rng.choice(leaves)
        template = self.rng.choice(_options(compounds))
        # Before Python 3.12, an f-string cannot hold its own kind of quotes.
        return self.filled(template, 0 if template.startswith("f'") else depth - 1)

    def block(self, depth, in_loop):
        count = self.rng.randint(1, 3 if depth == 2 else 2)
        lines = [line for _ in range(count) for line in self.statement(depth, in_loop)]
        if depth < 2 and self.rng.random() < 0.25:
            jumps = ["return {I}, w, t", "raise ValueError({I})", *["break", "continue"] * in_loop]
            lines.append(self.filled(self.rng.choice(jumps)))
        return ["    " + line for line in lines]

    def statement(self, depth, in_loop):
        rng, kind = self.rng, self.rng.random()
        if not depth or kind < 0.5:
            return [self.filled(rng.choice(_options(SIMPLE)))]

        def clause(head, in_loop=in_loop):
            return [self.filled(head), *self.block(depth - 1, in_loop)]

        if kind < 0.7:
            return clause("if {B}:") + clause("else:") * (rng.random() < 0.5)
        if kind < 0.85:
            heads = ["for m in {L}[:3]:", "for t in {T}[:2]:", "for m in range({I} % 3):"]
            return clause(rng.choice(heads), True) + clause("else:") * (rng.random() < 0.2)
        handlers = [clause(f"except {error}:") for error in rng.sample(ERRORS, rng.randint(1, 2))]
        lines = clause("try:") + [line for handler in handlers for line in handler]
        return lines + clause("else:") * (rng.random() < 0.3)


def random_function(seed):
    body = Writer(random.Random(seed)).block(2, in_loop=False)
    ending = ["    if n == 9: u = 0", "    return m, v, w, t, list(d.items()), e, o", ""]
    text, name = PRELUDE + "\n".join(body + ending), f"<random collections {seed}>"
    linecache.cache[name] = len(text), None, text.splitlines(keepends=True), name
    namespace = {"Counter": Counter}
    exec(compile(text, name, "exec"), namespace)
    return namespace["function"], text


def random_calls(seed, count):
    rng = random.Random(seed)
    for _ in range(count):
        items = [rng.randint(-1, 3) for _ in range(rng.randint(0, 3))]
        text = "".join(rng.choices("aab B", k=rng.randint(0, 3)))
        yield items, text, rng.randint(-2, 3), rng.choice([None, 0, 1, 3])


def check(seed, compiles=False):
    """Returns whether the program was accepted. One that raises for all arguments is refused."""
    function, text = random_function(seed)
    try:
        compiled = ls.compile(function, *TYPES).simulate if compiles else traced(function, *TYPES)
    except ls.CompileError:
        calls = list(random_calls(seed, 30))
        if all(raises(function, arguments) for arguments in calls):
            return False
        print(text[len(PRELUDE) :])
        raise
    try:
        assert_same(compiled, function, random_calls(seed, 30))
    except AssertionError:
        print(text[len(PRELUDE) :])
        raise
    return True


def raises(function, arguments):
    try:
        function(*arguments)
    except Exception:
        return True
    return False


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:3])
    accepted = sum(check(seed, "--compile" in sys.argv) for seed in range(first, first + count))
    print(f"{accepted} of {count} programs agree with Python; the others always raise")
