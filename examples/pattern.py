"""Counts a motif in encrypted DNA with an automaton. Occurrences may overlap."""

import lutsmith as ls

BASES = "ACGT"


def counter_of(motif: str):
    """State n means that the text so far ends with n letters of the motif, and no more."""

    def matched(text: str) -> int:
        return max(n for n in range(len(motif) + 1) if text.endswith(motif[:n]))

    next_state = [[matched(motif[:n] + base) for base in BASES] for n in range(len(motif) + 1)]
    weight = [[state == len(motif) for state in row] for row in next_state]
    return ls.automaton(next_state, weight)


def encode(dna: str) -> list[int]:
    return [BASES.index(base) for base in dna]


def main() -> None:
    dna = "GCTATATAAGGCTATACCGATTACATATAGCT"
    circuit = ls.compile(counter_of("TATA"), ls.uint2[len(dna)])
    print(f"TATA occurs {circuit.encrypt_run_decrypt(encode(dna))} times")


if __name__ == "__main__":
    main()
