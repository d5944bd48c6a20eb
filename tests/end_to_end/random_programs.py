"""Random Python functions, as source text, with their types and options."""

import contextlib
import itertools
import linecache
import re
import textwrap
from dataclasses import dataclass, replace

import numpy as np
from harness import assert_agrees, inputs, plain, rolling_short_loops, samples
from random_expressions import Expression, Expressions, ends

import lutsmith as ls

TABLES = ("lookup", "lookup_pair", "tabulate")
CARRIES = ("add", "wrap", "compare", "extremum")
OCCASIONS = {
    "accumulate": (("reduce", "product"), 8),
    "automaton": ((*CARRIES, "divide_by_constant", "select"), 40),
    "automorphism": (TABLES, 3),
    "barrel-shift": (("shift",), 16),
    "bit-slice": (("lookup_of_low_bits",), 6),
    "bit-heap": (("mix_words", "add"), 24),
    "chain": (CARRIES, 40),
    "classic-circuit-bootstrap": ((*TABLES, "compare"), 8),
    "clear-index": (("pick",), 8),
    "clear-weights": (("multiply", "scale", "product"), 16),
    "cmux-division": (("divide",), 10),
    "cmux-select": (("select", "extremum", "masked_sum"), 24),
    "delayed-carry": (("add", "reduce", "scale"), 40),
    "digitwise": (("bitwise",), 40),
    "extended-pbs": (TABLES, 7),
    "fdfb-chain": ((*TABLES, "wrap"), 5),
    "fdfb-pubmux": ((*TABLES, "wrap"), 5),
    "fdfb-tensor": ((*TABLES, "wrap"), 4),
    "field-sum": (("sum_of_fields",), 8),
    "fused-automaton": ((*CARRIES, "mix_words", "select"), 34),
    "ggsw-bootstrap": ((*TABLES, "pick"), 7),
    "hybrid-lut": (("lookup_of_xor",), 5),
    "logic-cuts": (("bitwise", "mix_words"), 34),
    "long-division": (("divide",), 10),
    "long-multiply": (("multiply",), 16),
    "many-lut": (("lookup",), 3),
    "many-lut-blocks": (("lookup",), 3),
    "mvb": (("lookup",), 4),
    "parallel-prefix": (CARRIES, 70),
    "quarter-square": (("multiply",), 4),
    "radix-division": (("divide",), 14),
    "reciprocal": (("divide_by_constant",), 24),
    "ring-key-switch": ((*TABLES, *CARRIES), 6),
    "ripple-carry": (CARRIES, 40),
    "seeded-key-switch": ((*TABLES, *CARRIES), 6),
    "select-tree": (("pick",), 8),
    "subroutine": (Expressions.KINDS, 9),
    "tbsr": (("add", "reduce", "multiply"), 6),
    "tensor-product": (("multiply",), 4),
    "tree": (TABLES, 10),
    "unfolded": ((*TABLES, *CARRIES), 4),
    "unfolded-mvb": ((*TABLES, "pick"), 7),
    "wopbs": ((*TABLES, "pick"), 12),
    "xor-add": (("xor", "lookup"), 12),
}
"""The kinds of expression, and the most bits, that give a strategy something to do."""

ONE_WORD = (
    "pbs",
    "clear-weights",
    "accumulate",
    "quarter-square",
    "tensor-product",
    "hybrid-lut",
    "field-sum",
)
"""Insisting on these may need a ciphertext finer than any parameters allow."""

FUSING = ["logic-cuts", "fused-automaton", "bit-heap", "field-sum", "cmux-select"]

_serial = itertools.count()


@dataclass(frozen=True)
class Program:
    source: str
    types: list
    options: dict
    rolls: bool = True

    def __repr__(self):
        return f"{self.source}\ntypes = {self.types}\noptions = {self.options}"

    def function(self, **helpers):
        name = f"<random program {next(_serial) % 64}>"
        linecache.cache[name] = len(self.source), None, self.source.splitlines(True), name
        namespace = {"np": np, "ls": ls, **helpers}
        exec(compile(self.source, name, "exec"), namespace)
        return namespace["program"]

    def compile(self):
        function = self.function(exact=_identity, index=_as_integer)
        with rolling_short_loops(self.rolls):
            return ls.compile(function, *self.types, **self.options)

    def without_fusing(self):
        """With its loops unrolled, and with no strategy that lowers several operations at once."""
        options = {name: self.options[name] for name in ("threads", "composable")}
        return replace(self, options={**options, "forbid": FUSING}, rolls=False)

    def check(self, circuit, encrypted=False):
        function = self.function(exact=_unbounded, index=lambda i: np.asarray(i, np.int64)[()])

        def oracle(*arguments):
            return function(*map(_unbounded, arguments))

        assert_agrees(circuit.simulate, oracle, inputs(self.types, 12, self.source))
        if encrypted:
            points = list(samples(self.types, 2, self.source))
            assert_agrees(circuit.encrypt_run_decrypt, oracle, [points[0], points[-1]])

    def may_be_refused(self, error):
        """Only a demand that cannot be met excuses a refusal."""
        if "prefer" in self.options and "applies nowhere" in error.cause:
            return True
        if self.options.get("prefer") in ONE_WORD and re.search("no parameters|keys", error.cause):
            return True
        return "forbid" in self.options and "forbid" in error.cause + error.suggestion


def _unbounded(value):
    """The same numbers, in a form whose arithmetic never wraps."""
    return np.array(plain(value), dtype=object) if np.ndim(value) else int(value)


def _identity(value):
    return value


def _as_integer(value):
    """NumPy would take booleans for a mask."""
    return value + 0


class Statements(Expressions):
    """Each kind of statement is a method that returns its lines."""

    def __init__(self, rng, bits, favourites, shapes, size):
        super().__init__(rng, bits, favourites)
        self.shapes = shapes
        self.depths = [[1, 1, 1, 2], [1, 1, 2], [1, 1, 1, 2, 2, 3]][size]
        count = rng.choice([1, 1, 2, 3]) if size == 2 else 1
        self.results = [rng.choice(shapes) for _ in range(count)]
        self.names = (f"v{i}" for i in itertools.count())

    def value(self, shape=()):
        return self.any(shape, self.rng.choice(self.depths))

    def define(self, values, shape=()):
        name = next(self.names)
        self.variables[name] = Expression(name, min(values), max(values), shape)
        return name

    def statement(self):
        kinds = [self.assign] * 4 + [self.branch, self.branch, self.early_return, self.store]
        return self.rng.choice(
            [*kinds, self.for_loop, self.while_loop, self.long_loop, self.calls]
        )()

    def assign(self):
        value = self.value(self.rng.choice(self.shapes))
        return [f"{self.define(ends(value), value.shape)} = {value}"]

    @contextlib.contextmanager
    def guard(self):
        """Gives a condition, and what it proves about the variables while inside."""
        outside = dict(self.variables)
        scalars = [v for v in outside.values() if not v.shape and v.text.isidentifier()]
        if not scalars or self.chance(0.3):
            yield str(self.condition(1))
        elif len(scalars) > 1 and self.chance(0.3):
            a, b = self.rng.sample(scalars, 2)
            self.variables["difference"] = Expression(f"({a} - {b})", 0, max(0, a.high - b.low))
            yield f"{a} >= {b}"
        else:
            a = self.rng.choice(scalars)
            low = self.rng.choice([min(max(0, a.low), a.high), self.rng.randint(a.low, a.high)])
            high = min(a.high, low + abs(self.integer(a.bits)))
            del self.variables[a.text]
            self.variables[a.text] = replace(a, low=low, high=high)
            yield self.rng.choice([f"{low} <= {a} <= {high}", f"{a} >= {low} and {a} < {high + 1}"])
        self.variables = outside

    def branch(self):
        shape, lines, values = self.rng.choice(self.shapes), [], []
        for keyword in ["if", "elif"][: self.rng.randint(1, 2)]:
            with self.guard() as condition:
                inner = self.statement() if self.chance(0.15) else []
                values.append(self.value(shape))
                lines += [f"{keyword} {condition}:", *_indent([*inner, f"RESULT = {values[-1]}"])]
        values.append(self.any(shape, self.rng.randint(0, 1)))
        name = self.define(ends(*values), shape)
        lines += ["else:", f"    RESULT = {values[-1]}"]
        return [line.replace("RESULT", name) for line in lines]

    def early_return(self):
        with self.guard() as condition:
            return [f"if {condition}:", *_indent(self.finish())]

    def finish(self):
        return ["return " + ", ".join(str(self.value(shape)) for shape in self.results)]

    def store(self):
        length = self.rng.randint(2, 5)
        array, new = self.variable((length,)), self.value()
        index = self.confine(self.variable(()), 0, length - 1)
        name = self.define(ends(array, new), (length,))
        return [f"{name} = {array} + 0", f"{name}[index({index})] = {new}"]

    def for_loop(self):
        items, first = self.variable((self.rng.randint(2, 4),)), self.variable(())
        outside = dict(self.variables)
        high = self.rng.choice([2**self.bits - 1, self.rng.randint(1, 2**self.bits)])
        first = self.confine(first, 0, high)
        state, item = self.define([0, high]), self.define(ends(items))
        exit = [f"if {self.condition(0)}:", f"    {self.rng.choice(['break', 'continue'])}"]
        step = self.apply("+", self.any((), 1), self.variables[self.rng.choice([state, item])])
        body = [*exit * self.chance(0.5), f"{state} = {self.confine(step, 0, high)}"]
        self.variables = {**outside, state: self.variables[state]}
        return [f"{state} = {first}", f"for {item} in {items}:", *_indent(body)]

    def long_loop(self):
        """Long enough to be rolled. It carries a bounded value, and a count that grows."""
        turns, shape = self.rng.randint(16, 21), self.rng.choice(self.shapes)
        high = self.rng.choice([2**self.bits - 1, self.rng.randint(1, 2**self.bits)])
        first, outside = self.confine(self.variable(shape), 0, high), dict(self.variables)
        items = self.rng.choice([None, None, self.variable((turns,))])
        state, count = self.define([0, high], shape), next(self.names)
        item = self.define(ends(items) if items else [0, turns]) if self.chance(0.5) else "_"
        step = self.apply(self.rng.choice("+-"), self.any(shape, 1), self.variables[state])
        body = [f"{state} = {self.confine(step, 0, high)}"]
        body += [f"if {self.condition(0)}:", f"    {count} += 1"] * self.chance(0.5)
        self.variables = {**outside, count: Expression(count, 0, turns)}
        self.variables[state] = Expression(state, 0, high, shape)
        loop = f"for {item} in {items or f'range({turns})'}:"
        return [f"{state}, {count} = {first} + 0, 0", loop, *_indent(body)]

    def calls(self):
        """A few turns, each with a constant of its own, for the compiler to roll as calls."""
        turns, shape = self.rng.randint(3, 7), self.rng.choice(self.shapes)
        high = self.rng.choice([2**self.bits - 1, self.rng.randint(1, 2**self.bits)])
        first, outside = self.confine(self.variable(shape), 0, high), dict(self.variables)
        keys = [self.integer(self.bits) for _ in range(turns)]
        items = self.variable((turns,))
        state, key, item = (
            self.define([0, high], shape),
            self.define(keys),
            self.define(ends(items)),
        )
        step = self.apply("+", self.variables[state], self.variables[key])
        step = self.apply(self.rng.choice("+-"), self.any(shape, 1), step)
        self.variables = {**outside, state: self.variables[state]}
        loop = f"for {key}, {item} in zip({keys}, {items}):"
        return [f"{state} = {first} + 0", loop, f"    {state} = {self.confine(step, 0, high)}"]

    def while_loop(self):
        start, rounds = self.variable(()), self.rng.randint(1, 3)
        shift, floor = start.bits // rounds + 1, abs(self.small())
        rest, count = self.define([0, *ends(start)]), self.define([0, rounds])
        return [
            f"{rest}, {count} = {start}, 0",
            f"while ls.bounded({rounds}) and {rest} > {floor}:",
            *_indent([f"{rest} >>= {shift}", f"{count} += 1"]),
        ]


def _indent(lines):
    return [textwrap.indent(line, "    ") for line in lines]


def _type(writer, shape):
    rng = writer.rng
    bits = rng.choice([writer.bits, writer.bits, rng.randint(1, writer.bits)])
    low, span = rng.choice([0, 0, -(1 << bits - 1)]), (1 << bits) - 1
    if writer.chance(0.3) and bits < 250:
        low, span = rng.choice([0, writer.integer(bits + 2)]), rng.randint(1, span)
    type = ls.integer(low, low + span)
    return type[shape] if shape else type


def _options(rng, strategy):
    options = {"threads": rng.choice([8, 1]), "composable": rng.random() > 0.6}
    if strategy and rng.random() < 0.8:
        options["prefer"] = strategy
    if rng.random() > 0.8:
        others = [name for name in ls.strategies() if name != options.get("prefer")]
        options["forbid"] = rng.sample(others, rng.randint(1, 3))
    if rng.random() > 0.85:
        options[rng.choice(["sanitize", "public_key"])] = True
    return options


def random_program(rng, most_bits=256, size=2, strategy=None):
    """`size` is 0 for one short expression, 1 for a statement more, and 2 for several.

    Most programs suit and prefer some strategy, which is `strategy` if that is given.
    """
    if strategy is None and rng.random() > 0.4:
        strategy = rng.choice(ls.strategies())
    if strategy in OCCASIONS:
        favourites, bits = OCCASIONS[strategy]
    else:
        favourites = Expressions.KINDS
        bits = rng.choice([4] * 12 + [8] * 16 + [16] * 7 + [34] * 2 + [70] * 2 + [256])
    bits = rng.randint(1, min(bits, most_bits))
    if bits > 40:
        favourites = (*CARRIES, "bitwise", "shift_by_constant")
    shapes = rng.choice([[()]] * 5 + [[(), (3,)], [(), (2,), (5,)], [(4,)], [(2, 3), (3,), ()]])
    if bits > 20:
        shapes, size = [()], min(size, 1)
    writer = Statements(rng, bits, favourites, shapes, size)
    if bits > 36:
        writer.KINDS = tuple(kind for kind in writer.KINDS if kind != "divide")

    types = [_type(writer, rng.choice(writer.shapes)) for _ in range(rng.choice([1, 2, 2, 3]))]
    names = [writer.define([type.low, type.high], type.shape) for type in types]
    types[1:] = [ls.clear(type) if writer.chance(0.15) else type for type in types[1:]]
    count = rng.choice([[0], [0, 0, 1], [0, 0, 1, 1, 1, 2, 3]][size])
    body = [line for _ in range(count) for line in writer.statement()]
    body += (writer.calls() if strategy == "subroutine" else []) + writer.finish()
    lines = [*writer.globals, f"def program({', '.join(names)}):", *_indent(body)]
    return Program("\n".join(lines) + "\n", types, _options(rng, strategy))
