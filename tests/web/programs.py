"""Programs for the tests of the JavaScript client and of the page."""

import dataclasses
import enum

import numpy as np
import pandas as pd

import lutsmith as ls


class Colour(enum.Enum):
    RED = 1
    BLUE = 2


@dataclasses.dataclass
class Order:
    colour: Colour
    count: ls.uint3


def echo(
    wide: ls.uint(70),
    small: ls.int4,
    flag: ls.boolean,
    real: ls.fixed(3, 2),
    pair: ls.uint2[2],
    grid: ls.uint2[4, 4],
    word: ls.text(3),
    order: Order,
    maybe: ls.uint2 | None,
):
    return wide, small, flag, real, pair, grid[3, 2], word, order, maybe


class Votes:
    tally: ls.Store[str, ls.uint2]

    @ls.allow("voter")
    def vote(self, district: str, ballot: ls.boolean) -> None:
        self.tally[district] += ballot

    def count(self, district: str):
        return self.tally[district]


def patients(count=120):
    """Rows with text, gaps and numbers of several sizes, and a label for each."""
    random = np.random.default_rng(0)
    rows = pd.DataFrame(
        {
            "age": random.integers(18, 90, count).astype(float),
            "dose": random.lognormal(0, 1, count),
            "<i>level</i>": np.where(random.random(count) < 0.2, np.nan, random.normal(size=count)),
            "ward": random.choice(["north", "south", "007"], count).astype(object),
        }
    )
    risk = (rows["age"] - 50) / 20 + np.log(rows["dose"]) + (rows["ward"] == "north")
    return rows, np.array(["low", "mid", "high"])[np.digitize(risk, [-0.3, 1])]


def reviews():
    """Short texts, and a label for each."""
    labelled = {
        "007 is back": "<i>spy</i>",
        "007, très long": "<i>spy</i>",
        "a dull plot": "bad",
        "dull and long": "bad",
        "a fine plot": "good",
        "fine is back": "good",
    }
    return list(labelled), list(labelled.values())
