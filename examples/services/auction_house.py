"""Sealed-bid auctions, in which the highest bidder pays the second-highest bid.

Bidders need only the public key. The seller learns the winner and the price, and no other bid.

python examples/services/auction_house.py
"""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import lutsmith as ls

BIDS = {"ann": 1200, "bo": 1450, "cy": 900}


@dataclass
class Lot:
    highest: ls.uint16
    second: ls.uint16
    bids: ls.uint8
    leader: ls.uint8
    """The number of the highest bid."""
    is_closed: bool


class AuctionHouse:
    lots: ls.Store[str, Lot]
    bid_numbers: ls.Store[tuple[str, str], ls.uint8]

    @ls.allow("bidder")
    def bid(self, caller: ls.Caller, item: str, amount: ls.uint16) -> None:
        lot = self.lots[item]
        if lot.is_closed or self.bid_numbers[item, caller]:
            raise ValueError("too late, or a second bid")
        lot.bids += 1
        self.bid_numbers[item, caller] = lot.bids
        if amount > lot.highest:
            lot.highest, lot.second, lot.leader = amount, lot.highest, lot.bids
        elif amount > lot.second:
            lot.second = amount

    def close(self, item: str) -> ls.uint16:
        self.lots[item].is_closed = True
        return self.lots[item].second

    def has_won(self, item: str, bidder: str) -> ls.boolean:
        lot = self.lots[item]
        return lot.is_closed and lot.leader > 0 and self.bid_numbers[item, bidder] == lot.leader


def main(database: Path) -> None:
    house = ls.compile(AuctionHouse, public_key=True)
    house.keygen()
    seller = house.client
    with house.server.open(database, seller.evaluation_keys) as state:
        for bidder, amount in BIDS.items():
            sealed = seller.public_key["bid"].encrypt(amount=amount)
            state["bid"].run(sealed, caller=bidder, item="clock")

    with house.server.open(database) as state:  # It may be days later.
        price = seller["close"].decrypt(state["close"].run(item="clock"))
        for bidder in BIDS:
            if seller["has_won"].decrypt(state["has_won"].run(item="clock", bidder=bidder)):
                print(f"{bidder} wins the clock, and pays {price}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder, "auctions.db"))
