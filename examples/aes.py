"""Transciphering: turns AES-128 counter-mode ciphertext into TFHE ciphertext of the message.

The client encrypts only its AES key under TFHE. Its data travel as AES, with no expansion.
"""

import numpy as np

import lutsmith as ls


def double(x):
    """Multiplication by 2 in GF(256)."""
    return (x << 1) ^ (x >> 7) * 0x11B


def substitution_box():
    powers = [1]  # Of 3, which generates the field.
    while len(powers) < 255:
        powers.append(powers[-1] ^ double(powers[-1]))
    inverse = np.zeros(256, int)
    inverse[powers] = np.roll(powers[::-1], 1)
    spread = inverse ^ inverse << 1 ^ inverse << 2 ^ inverse << 3 ^ inverse << 4
    return (spread ^ spread >> 8 ^ 0x63) & 0xFF


SBOX = substitution_box()
DOUBLE = double(np.arange(256))
SHIFT_ROWS = np.arange(16) * 5 % 16


def next_round_key(key, constant):
    word = SBOX[np.roll(key[12:], -1)] ^ [constant, 0, 0, 0]
    words = []
    for previous in key.reshape(4, 4):
        word = word ^ previous
        words.append(word)
    return np.concatenate(words)


def mix_columns(state):
    a, b, c, d = (np.roll(state.reshape(-1, 4, 4), -i, axis=-1) for i in range(4))
    return (DOUBLE[a ^ b] ^ b ^ c ^ d).reshape(state.shape)


def encrypt_blocks(key, blocks):
    state, constant = blocks ^ key, 1
    for round in range(1, 11):
        key, constant = next_round_key(key, constant), double(constant)
        state = SBOX[state[..., SHIFT_ROWS]]
        if round < 10:
            state = mix_columns(state)
        state = state ^ key
    return state


def transcipher(key, counters, ciphertext):
    return encrypt_blocks(key, counters) ^ ciphertext


def compile_for(blocks: int) -> ls.Circuit:
    public = ls.clear(ls.uint8[blocks, 16])
    return ls.compile(transcipher, ls.uint8[16], public, public)


def to_blocks(data: bytes):
    return np.array(list(data)).reshape(-1, 16)


def counters_from(first: int, blocks: int):
    return to_blocks(b"".join(((first + i) % 2**128).to_bytes(16, "big") for i in range(blocks)))


def main() -> None:
    # The first block of NIST SP 800-38A, F.5.2.
    key = bytes.fromhex("2b7e151628aed2a6abf7158809cf4f3c")
    counters = counters_from(0xF0F1F2F3F4F5F6F7F8F9FAFBFCFDFEFF, 1)
    ciphertext = to_blocks(bytes.fromhex("874d6191b620e3261bef6864990db6ce"))

    circuit = compile_for(blocks=1)
    message = circuit.run(circuit.encrypt(list(key)), counters=counters, ciphertext=ciphertext)
    print(bytes(circuit.decrypt(message).ravel().tolist()).hex())


if __name__ == "__main__":
    main()
