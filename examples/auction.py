"""A sealed-bid auction: the highest bidder wins, and pays the second-highest bid."""

import numpy as np

import lutsmith as ls


def auction(bids: ls.uint16[8]) -> tuple[ls.uint3, ls.uint16]:
    """The winner and the price. Of equal bids, the first wins."""
    winner = np.argmax(bids)
    return winner, np.max(np.where(np.arange(8) == winner, 0, bids))


def main() -> None:
    bids = [1200, 4100, 950, 5300, 4800, 0, 3000, 2750]
    winner, price = ls.compile(auction).encrypt_run_decrypt(bids)
    print(f"bidder {winner} wins, and pays {price}")


if __name__ == "__main__":
    main()
