"""Holds many random programs against Python. Program n of a campaign is the same everywhere.

python tests/end_to_end/campaign.py --first 0 --count 20000
python tests/end_to_end/campaign.py --count 200 --bits 5 --size 1 --encrypt-under 0.5
python tests/end_to_end/campaign.py --count 0 --free-choice
"""

import argparse
import json
import os
import random
import sys
from collections import Counter
from dataclasses import replace

import free_choice
from random_programs import random_program

import lutsmith as ls

SLOW_SECONDS = 10


def compile_or_relax(program):
    """If the program's demands cannot be met, it is compiled without them."""
    try:
        return program.compile()
    except ls.CompileError as error:
        if "compatible_with" in program.options or not program.may_be_refused(error):
            raise
    options = {name: program.options[name] for name in ("threads", "composable")}
    return replace(program, options=options).compile()


def small_programs():
    """Their keys have no selectors, and differ in their digits."""
    types = ls.boolean, ls.uint3, ls.uint32
    sums = [ls.compile(lambda a, b: a + b, type, type, composable=True) for type in types]
    boundaries = [{"digit_bits": bits, "precision": bits} for bits in (1, 5, 6)]
    return sums + [
        ls.compile(lambda a: a * a % 2, ls.uint2, parameters={"boundary": boundary})
        for boundary in boundaries
    ]


def is_worth_encrypting(stats, under_seconds):
    return stats.seconds < under_seconds and stats.blind_rotations + stats.cmuxes > 0


def try_program(program, encrypt_under, tally):
    before = os.times().children_user
    circuit = compile_or_relax(program)
    seconds = os.times().children_user - before
    stats = circuit.stats
    encrypted = is_worth_encrypting(stats, encrypt_under)
    program.check(circuit, encrypted)
    tally.update(["simulated", *["encrypted"] * encrypted, *stats.strategies])
    assert seconds < SLOW_SECONDS, f"compiling took {seconds:.0f} s"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--first", type=int, default=0, help="the seed of the first program")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--bits", type=int, default=256, help="of the widest argument")
    parser.add_argument("--size", type=int, choices=[0, 1, 2], default=2, help="0 is the quickest")
    parser.add_argument("--strategy", choices=ls.strategies(), help="the one to favour")
    parser.add_argument(
        "--encrypt-under",
        type=float,
        default=0,
        metavar="SECONDS",
        help="also run encrypted what is predicted to take less",
    )
    parser.add_argument("--free-choice", action="store_true", help="also run free_choice.py")
    parser.add_argument(
        "--also-unfused",
        action="store_true",
        help="compile each again, with loops unrolled and each operation on its own",
    )
    parser.add_argument(
        "--compatible",
        action="store_true",
        help="compile each for the keys of a small program, which must take it",
    )
    options = parser.parse_args()
    firsts = small_programs() if options.compatible else []
    for name in free_choice.PROGRAMS if options.free_choice else ():
        free_choice.check(name)
    tally = Counter()
    for seed in range(options.first, options.first + options.count):
        program = random_program(random.Random(seed), options.bits, options.size, options.strategy)
        if firsts:
            keys = {"compatible_with": firsts[seed % len(firsts)], "sanitize": False}
            program = replace(program, options={"threads": 1, "composable": True, **keys})
        try:
            try_program(program, options.encrypt_under, tally)
            if options.also_unfused:
                try_program(program.without_fusing(), 0, tally)
        except Exception as error:
            tally["faults"] += 1
            print(f"=== seed {seed}: {type(error).__name__}: {error}\n{program}", flush=True)
    print(json.dumps(tally, sort_keys=True))
    sys.exit(tally["faults"] > 0)


if __name__ == "__main__":
    main()
