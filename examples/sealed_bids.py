"""The auction with eight separate bidders, none of whom can read another's bid.

The seller holds the secret key and sees only the results. The auctioneer sees only ciphertexts,
and must not pass a bid on to the seller. Nothing but bytes passes between the parties.
"""

from auction import auction

import lutsmith as ls

BIDS = [1200, 4100, 950, 5300, 4800, 0, 3000, 2750]


def bidder(public_key: bytes, bid: int) -> bytes:
    return ls.PublicKey.deserialize(public_key).encrypt(bids=bid).serialize()


def auctioneer(server: ls.Server, evaluation_keys: bytes, sealed: list[bytes]) -> list[bytes]:
    bids = ls.stack(ls.Value.deserialize(bid) for bid in sealed)
    results = server.run(bids, evaluation_keys=ls.EvaluationKeys.deserialize(evaluation_keys))
    return [result.serialize() for result in results]


def main() -> None:
    circuit = ls.compile(auction, public_key=True)
    seller = circuit.client
    seller.keygen()
    public_key = seller.public_key.serialize()

    sealed = [bidder(public_key, bid) for bid in BIDS]
    results = auctioneer(circuit.server, seller.evaluation_keys.serialize(), sealed)

    winner, price = seller.decrypt([ls.Value.deserialize(result) for result in results])
    print(f"bidder {winner} wins, and pays {price}")


if __name__ == "__main__":
    main()
