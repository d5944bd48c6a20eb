"""A bank that approves withdrawals without seeing the balance or the amount."""

import sys
import time

import lutsmith as ls


def withdraw(balance: ls.uint16, amount: ls.uint8) -> tuple[ls.uint16, ls.boolean]:
    if amount > balance:
        return balance, False
    return balance - amount, True


def main() -> None:
    circuit = ls.compile(withdraw)
    print(circuit, end="\n\n")
    circuit.keygen()
    for arguments in [(1000, 250), (100, 250)]:
        encrypted = circuit.encrypt(*arguments)
        start = time.perf_counter()
        results = circuit.run(*encrypted)
        milliseconds = (time.perf_counter() - start) * 1000
        decrypted = circuit.decrypt(*results)
        print(f"withdraw{arguments} = {decrypted}, computed encrypted in {milliseconds:.0f} ms")
        if decrypted != withdraw(*arguments):
            sys.exit(f"wrong: Python gives {withdraw(*arguments)}")


if __name__ == "__main__":
    main()
