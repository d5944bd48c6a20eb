"""Reads one of 1,024 encrypted balances, without showing the server which.

The account numbers are public, and the one that is asked for is not. The code compares it with
every number. The compiler sees that at most one can match, and searches for it instead.
"""

import numpy as np

import lutsmith as ls

ACCOUNTS = np.random.default_rng(0).choice(2**16, 1024, replace=False)


def balance_of(balances: ls.uint32[1024], account: ls.uint16):
    here = account == ACCOUNTS
    return np.sum(balances * here), np.any(here)


def main() -> None:
    circuit = ls.compile(balance_of)
    balances = np.arange(1024) * 100
    for account in ACCOUNTS[700], 7:
        balance, exists = circuit.encrypt_run_decrypt(balances, account)
        print(f"account {account} holds {balance}" if exists else f"there is no account {account}")


if __name__ == "__main__":
    main()
