"""Random Python expressions, with intervals that keep divisors, counts and indices valid."""

import math
import operator
from dataclasses import dataclass, replace

import numpy as np

COMPARISONS = ["<", "<=", ">", ">=", "==", "!="]
ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}


@dataclass(frozen=True)
class Expression:
    text: str
    low: int
    high: int
    shape: tuple = ()

    def __str__(self):
        return self.text

    @property
    def magnitude(self):
        return max(-self.low, self.high)

    @property
    def bits(self):
        return self.magnitude.bit_length()


def bounded_by(text, values, *operands):
    """`exact` keeps the oracle's NumPy from wrapping, and is the identity when compiled."""
    shape = np.broadcast_shapes(*(operand.shape for operand in operands))
    return Expression(f"exact({text})" if shape else f"({text})", min(values), max(values), shape)


def ends(*operands):
    return [end for operand in operands for end in (operand.low, operand.high)]


def corners(function, a, b):
    return [function(x, y) for x in ends(a) for y in ends(b)]


class Expressions:
    """Each kind of expression is a method that takes the shape and the depth that is left."""

    KINDS = (
        *("add", "add", "multiply", "scale", "divide", "divide_by_constant", "wrap", "compare"),
        *("bitwise", "xor", "shift", "shift_by_constant", "unary", "extremum", "select", "logic"),
        *("lookup", "lookup", "lookup_pair", "pick", "tabulate", "reduce", "product", "rearrange"),
        *("mix_words", "sum_of_fields", "masked_sum"),
    )

    def __init__(self, rng, bits, favourites):
        self.rng, self.bits, self.favourites = rng, bits, favourites
        self.variables = {}
        self.globals = []

    def chance(self, probability):
        return self.rng.random() > 1 - probability

    def integer(self, bits):
        power = 1 << self.rng.randint(0, bits)
        size = self.rng.choice([self.rng.randint(0, power), power, power - 1])
        return -size if self.chance(0.25) else size

    def array(self, shape, draw):
        values = [draw() for _ in range(math.prod(shape))]
        nested = np.array(values, dtype=object).reshape(shape).tolist()
        kind = ", dtype=object" if max(map(abs, values)) >= 2**63 else ""
        self.globals.append(f"C{len(self.globals)} = exact(np.array({nested}{kind}))")
        return Expression(f"C{len(self.globals) - 1}", min(values), max(values), shape)

    def constant(self, shape, draw):
        if shape and self.chance(0.5):
            return self.array(shape, draw)
        value = draw()
        return Expression(f"({value})", value, value)

    def variable(self, shape):
        found = self.rng.choice(list(self.variables.values())[::-1])
        if found.shape == shape:
            return found
        if not shape:
            index = ", ".join(str(self.rng.randint(-size, size - 1)) for size in found.shape)
            return replace(found, text=f"{found}[{index}]", shape=())
        if not found.shape:
            return self.apply(self.rng.choice("+-"), found, self.array(shape, self.small))
        indices = [self.rng.randrange(math.prod(found.shape)) for _ in range(math.prod(shape))]
        return replace(found, text=f"{found}.reshape(-1)[{indices}].reshape({shape})", shape=shape)

    def small(self):
        return self.integer(3)

    def any(self, shape, depth):
        if depth <= 0:
            return self.variable(shape)
        kind = self.rng.choice(self.favourites if self.chance(0.5) else self.KINDS)
        result = getattr(self, kind)(shape, depth - 1)
        limit = 2 * self.bits + 8
        return result if result.bits <= limit else self.confine(result, 0, 2**self.bits - 1)

    def pair(self, shape, depth):
        """Two operands that broadcast to the shape; one may be a constant."""
        first = self.any(shape, depth)
        if self.chance(0.25):
            second = self.constant(shape, lambda: self.integer(first.bits + 1))
        else:
            second = self.any(shape[1:] if self.chance(0.2) else shape, depth - self.chance(0.6))
        return (second, first) if self.chance(0.4) else (first, second)

    def confine(self, a, low, high):
        if low <= a.low and a.high <= high:
            return a
        if self.chance(0.25):
            clip = f"np.clip({a}, {low}, {high})" if a.shape else f"min(max({a}, {low}), {high})"
            return bounded_by(clip, [low, high], a)
        if self.chance(0.3) and (shift := a.bits - (high - low).bit_length()) > 0:
            a = bounded_by(f"{a} >> {shift}", [end >> shift for end in ends(a)], a)
        return bounded_by(f"{a} % {high - low + 1} + {low}", [low, high], a)

    def apply(self, symbol, a, b):
        return bounded_by(f"{a} {symbol} {b}", corners(ARITHMETIC[symbol], a, b), a, b)

    def add(self, shape, depth):
        return self.apply(self.rng.choice("+-"), *self.pair(shape, depth))

    def multiply(self, shape, depth):
        return self.apply("*", *self.pair(shape, depth))

    def scale(self, shape, depth):
        factor = self.constant(shape, lambda: self.integer(self.rng.choice([3, self.bits])))
        return self.apply("*", self.any(shape, depth), factor)

    def quotient(self, a, b, symbol):
        values = [-a.magnitude, a.magnitude] if symbol == "//" else [0, *ends(b)]
        return bounded_by(f"{a} {symbol} {b}", values, a, b)

    def divide(self, shape, depth):
        a, b = self.any(shape, depth), self.any(shape, depth - 1)
        symbol = self.rng.choice(["//", "%"])
        if b.low <= 0 <= b.high and not shape and self.chance(0.5):
            result = self.quotient(a, b, symbol)
            guard = self.rng.choice([f"{b} != 0", f"{b} > 0", f"{b} < 0", str(b)])
            return bounded_by(f"{result} if {guard} else 0", ends(result))
        if b.low <= 0 <= b.high:
            size = b.magnitude + 1
            text, values = self.rng.choice(
                [
                    (f"{'np.maximum' if shape else 'max'}({b}, 1)", [1, size]),
                    (f"abs({b}) + 1", [1, size]),
                    (f"-1 - abs({b})", [-size, -1]),
                ]
            )
            b = bounded_by(text, values, b)
        return self.quotient(a, b, symbol)

    def divide_by_constant(self, shape, depth):
        a = self.any(shape, depth)
        divisor = self.constant(shape, lambda: self.integer(a.bits) or 3)
        return self.quotient(a, divisor, self.rng.choice(["//", "%"]))

    def wrap(self, shape, depth):
        a = self.any(shape, depth)
        bits = self.rng.randint(2, max(2, min(a.bits, 256)))
        if self.chance(0.3):
            return bounded_by(f"ls.sint({bits})({a})", [-(1 << bits - 1), (1 << bits - 1) - 1], a)
        text = self.rng.choice([f"{a} % {1 << bits}", f"{a} & {(1 << bits) - 1}"])
        return bounded_by(text, [0, (1 << bits) - 1], a)

    def compare(self, shape, depth):
        a, b = self.pair(shape, depth)
        return bounded_by(f"{a} {self.rng.choice(COMPARISONS)} {b}", [0, 1], a, b)

    def bitwise(self, shape, depth, symbols="&|^"):
        a, b = self.pair(shape, depth)
        power = 1 << max(a.bits, b.bits)
        values = [-power if min(a.low, b.low) < 0 else 0, power - 1]
        return bounded_by(f"{a} {self.rng.choice(symbols)} {b}", values, a, b)

    def xor(self, shape, depth):
        return self.bitwise(shape, depth, "^")

    def mix_words(self, shape, depth):
        """Rotations, logic and sums modulo a power of two, as in a hash."""
        bits = max(self.bits, 2)
        mask = (1 << bits) - 1
        a, b, c = (self.confine(self.variable(shape), 0, mask) for _ in range(3))

        def turned():
            x, by = self.rng.choice([a, b, c]), self.rng.randrange(bits)
            return f"(({x} >> {by} | {x} << {bits - by}) & {mask})"

        terms = [
            f"({turned()} ^ {turned()} ^ {c} >> 1)",
            f"({a} & {b} ^ ~({a} + 0) & {c})",
            f"({a} & {b} ^ {a} & {c} ^ {b} & {c})",
            f"({self.rng.randint(0, mask)} + {self.any(shape, depth - 1)})",
        ]
        chosen = self.rng.sample(terms, self.rng.randint(1, 4))
        text = self.rng.choice([" + ", " + ", " - ", " ^ "]).join(f"({x} + 0)" for x in chosen)
        return bounded_by(f"({text}) % {mask + 1}", [0, mask], a)

    def sum_of_fields(self, shape, depth):
        """Adds neighbouring fields of a word, under masks that may or may not stop the carries."""
        a = self.confine(self.any(shape, depth - 1), 0, 255)
        for width, usual in (1, 0x55), (2, 0x33):
            mask = self.rng.choice([usual] * 4 + [self.rng.randint(1, 255)])
            a = bounded_by(f"({a} & {mask}) + ({a} >> {width} & {mask})", [0, 2 * mask], a)
        return a

    def masked_sum(self, shape, depth):
        count = self.rng.choice([3, 5, 9] if shape else [3, 5, 9, 70])
        values = self.variable((count, *shape))
        mask = self.compare((count, *shape), 0)
        if self.chance(0.5) and not shape:
            mask = f"({self.array((count,), self.small)} == {self.variable(())})"
        text = self.rng.choice([f"{values} * {mask}", f"np.where({mask}, {values} + 0, 0)"])
        least, most = min(0, count * values.low), max(0, count * values.high)
        return Expression(f"exact(np.sum({text}, axis=0))", least, most, shape)

    def shifted(self, a, count):
        symbol, function = self.rng.choice([(">>", operator.rshift), ("<<", operator.lshift)])
        return bounded_by(f"{a} {symbol} {count}", corners(function, a, count), a, count)

    def shift(self, shape, depth):
        a, low = self.any(shape, depth), self.rng.choice([0, 0, 1, 3])
        most = low + self.rng.randint(1, min(a.bits + 2, 17))
        return self.shifted(a, self.confine(self.any(shape, depth - 1), low, most))

    def shift_by_constant(self, shape, depth):
        a = self.any(shape, depth)
        return self.shifted(a, self.constant(shape, lambda: self.rng.randint(0, a.bits + 1)))

    def unary(self, shape, depth):
        a = self.any(shape, depth)
        power = self.rng.randint(2, 3) if a.bits <= 12 else 1
        text, values = self.rng.choice(
            [
                (f"-{a}", [-a.low, -a.high]),
                (f"~({a} + 0)", [~a.low, ~a.high]),
                (f"abs({a})", [0, a.magnitude]),
                (f"{a} ** {power}", [0, a.low**power, a.high**power]),
            ]
        )
        return bounded_by(text, values, a)

    def extremum(self, shape, depth):
        a, b = self.pair(shape, depth)
        function = self.rng.choice([min, max])
        name = f"np.{function.__name__}imum" if shape else function.__name__
        return bounded_by(f"{name}({a}, {b})", corners(function, a, b), a, b)

    def select(self, shape, depth):
        a, b = self.pair(shape, depth)
        if not shape:
            return bounded_by(f"{a} if {self.condition(depth - 1)} else {b}", ends(a, b))
        return bounded_by(f"np.where({self.compare(shape, depth - 1)}, {a}, {b})", ends(a, b), a, b)

    def condition(self, depth):
        return (self.logic if self.chance(0.2) else self.compare)((), depth)

    def logic(self, shape, depth):
        if shape:
            return self.compare(shape, depth)
        a, b, c = self.compare((), depth - 1), *self.pair((), depth - 1)
        text = self.rng.choice([f"{a} and {b}", f"{a} or {b}", f"not {b}", f"{a} <= {b} < {c}"])
        return bounded_by(text, [0, 1, *ends(b)])

    def entries(self):
        """Draws the entries of one table: noise, a few values, or mostly one."""
        bits = self.rng.choice([1, 2, 3, 4, self.rng.randint(1, self.bits + 4)])
        low = self.rng.choice([0, 0, -(1 << bits - 1), self.integer(bits + 2)])
        source, sparse = np.random.default_rng(self.rng.getrandbits(32)), self.chance(0.2)

        def draw():
            value = int.from_bytes(source.bytes(bits // 8 + 1), "little") % (1 << bits)
            return low if sparse and source.random() < 0.8 else low + value

        return draw

    def index(self, shape, depth, most):
        """An index, and the length of an axis that it fits."""
        a = self.any(shape, depth)
        if a.magnitude >= most and a.high - a.low < most:
            a = bounded_by(f"{a} - {a.low}", [0, a.high - a.low], a)
        elif a.magnitude >= most:
            a = self.confine(a, 0, self.rng.choice([most - 1, self.rng.randint(1, most - 1)]))
        return replace(a, text=f"index({a})"), max(a.high + 1, -a.low)

    def lookup(self, shape, depth):
        a, length = self.index(shape, depth, self.rng.choice([4, 8, 16, 16, 64, 256, 1024]))
        table = self.array((length,), self.entries())
        result = bounded_by(f"{table}[{a}]", ends(table), a)
        if self.chance(0.3):
            table = self.array((length,), self.entries())
            result = self.apply("+", result, bounded_by(f"{table}[{a}]", ends(table), a))
        return result

    def lookup_of_low_bits(self, shape, depth):
        a = self.reduce(shape, depth) if self.chance(0.5) else self.add(shape, depth)
        length = 1 << self.rng.randint(1, 4)
        table = self.array((length,), self.entries())
        return bounded_by(f"{table}[index({a} % {length})]", ends(table), a)

    def lookup_of_xor(self, shape, depth):
        length = 1 << self.rng.randint(1, 5)
        low = self.rng.choice([0, 0, -length // 2])
        terms = [
            self.confine(self.any(shape, depth), low, low + length - 1)
            for _ in range(self.rng.randint(2, 3))
        ]
        table = self.array((length,), self.entries())
        index = " ^ ".join(f"({term} + 0)" for term in terms)
        return bounded_by(f"{table}[index({index})]", ends(table), *terms)

    def lookup_pair(self, shape, depth):
        most = self.rng.choice([2, 4, 4, 16])
        (a, rows), (b, columns) = self.index(shape, depth, most), self.index(shape, 0, most)
        table = self.array((rows, columns), self.entries())
        return bounded_by(f"{table}[{a}, {b}]", ends(table), a, b)

    def pick(self, shape, depth):
        length = self.rng.choice([2, 3, 4, 5, 8, 11])
        table = self.any((length,), depth - 1)
        a = self.confine(self.any(shape, depth), self.rng.choice([0, -length]), length - 1)
        return bounded_by(f"{table}[index({a})]", ends(table), a)

    def tabulate(self, shape, depth):
        a = self.any(shape, depth)
        a = a if a.high - a.low <= 300 else self.confine(a, -20, 43)
        modulus = self.rng.randint(2, 40)
        function = f"lambda t: (t * t * {self.rng.randint(1, 9)} + t // 3) % {modulus} - 2"
        return bounded_by(f"ls.univariate({function})({a})", [-2, modulus - 3], a)

    def reduce(self, shape, depth):
        count = self.rng.choice([2, 3, 4] if shape else [2, 3, 4, 5, 9, 20])
        a = self.any((count, *shape), depth - (len(shape) > 1))
        name, values = self.rng.choice(
            [("sum", [count * a.low, count * a.high])] * 4
            + [(self.rng.choice(["min", "max"]), ends(a))] * (count < 9)
            + [(self.rng.choice(["argmin", "argmax"]), [0, count - 1])] * (count < 9)
            + [(self.rng.choice(["any", "all"]), [0, 1])]
        )
        return Expression(f"exact(np.{name}({a}, axis=0))", min(values), max(values), shape)

    def product(self, shape, depth):
        if len(shape) > 1:
            return self.multiply(shape, depth)
        count = self.rng.randint(2, 6)
        a = self.any((count,), depth)
        if self.chance(0.3):
            b = self.variable((count, *shape))
        else:
            b = self.array((count, *shape), lambda: self.integer(self.rng.choice([2, 7])))
        values = [count * value for value in corners(operator.mul, a, b)]
        return Expression(f"exact({a} @ {b})", min(values), max(values), shape)

    def rearrange(self, shape, depth):
        if not shape:
            return self.add(shape, depth)
        a, b = self.any(shape, depth), self.variable(shape)
        count, cut = shape[0], self.rng.randint(1, shape[0])
        text, values = self.rng.choice(
            [
                (f"np.concatenate([{a}[:{cut}], {b}[{cut}:]])", ends(a, b)),
                (f"np.stack([{a}, {b}], axis=-1).reshape(2, *{shape})[1]", ends(a, b)),
                (f"np.roll({a}, {cut})", ends(a)),
                (f"{a}[::-1]", ends(a)),
                (f"np.cumsum({a}, axis=0)", [*ends(a), count * a.low, count * a.high]),
                (f"np.sort({a}, axis=0)" if count <= 4 else f"np.flip({a})", ends(a)),
            ]
        )
        return bounded_by(text, values, a)
