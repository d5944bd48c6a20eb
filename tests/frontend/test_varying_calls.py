"""The clock and random numbers never become constants unasked."""

import datetime
import random
import secrets
import time
import uuid

import numpy as np
import pytest
from oracle import agrees

import lutsmith as ls

OLDER = np.random.default_rng(0)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x + int(time.time()),
        lambda x: x + time.localtime().tm_hour,
        lambda x: x + int(time.strftime("%H")),
        lambda x: x + datetime.date.today().day,
        lambda x: x + datetime.datetime.today().day,
        lambda x: x + datetime.datetime.now(datetime.timezone.utc).day,
        lambda x: x + secrets.randbelow(9),
        lambda x: x + secrets.randbits(3),
        lambda x: x + uuid.uuid4().int % 9,
        lambda x: x + random.randint(0, 9),
        lambda x: x + int(random.random() * 9),
        lambda x: x + random.Random().randint(0, 9),
        lambda x: x + np.random.randint(9),
        lambda x: x + np.random.default_rng().integers(9),
        lambda x: x + np.random.Generator(np.random.PCG64()).integers(9),
        lambda x: x + int(np.random.sample() * 9),
        lambda x: x + OLDER.integers(9),
    ],
)
def test_what_would_differ_in_each_call_is_refused(function):
    with pytest.raises(ls.CompileError, match="every run would get that same answer"):
        ls.compile(function, ls.uint2)


def seeding_the_modules(x):
    random.seed(1)
    np.random.seed(1)
    return x + random.randint(0, 99) + np.random.randint(99)


def seeding_later(x):
    generator, state = random.Random(), np.random.get_state()
    generator.seed(4)
    np.random.set_state(state)
    return x + generator.randint(0, 99)


class Dice(random.Random):
    pass


@pytest.mark.parametrize(
    "function",
    [
        seeding_the_modules,
        seeding_later,
        lambda x: x + random.Random(3).randint(0, 99) + Dice(4).randint(0, 99),
        lambda x: x + np.random.default_rng(seed=3).integers(99),
        lambda x: x + np.random.RandomState(3).randint(99),
        lambda x: x + np.random.default_rng(3).spawn(2)[1].integers(99),
        lambda x: x + time.gmtime(86400).tm_mday + datetime.date(2020, 2, 3).weekday(),
    ],
)
def test_what_is_the_same_in_each_call_is_a_constant(function):
    agrees(function, ls.uint2)
