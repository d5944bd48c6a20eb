"""A key-value store whose server learns neither the keys nor the values, nor which was used.

To hide the key, each call must touch every slot. So the fields are arrays, and not an `ls.Store`.

python examples/services/hidden_store.py
"""

import tempfile
from pathlib import Path

import numpy as np

import lutsmith as ls

SLOTS = 8


class HiddenStore:
    keys: ls.uint16[SLOTS]
    values: ls.uint16[SLOTS]
    is_used: ls.boolean[SLOTS]

    def _slots_of(self, key):
        return self.is_used & (self.keys == key)

    def put(self, key: ls.uint16, value: ls.uint16) -> None:
        slot = self._slots_of(key)
        if not slot.any():
            if self.is_used.all():
                raise MemoryError("the store is full")
            slot = np.arange(SLOTS) == np.argmin(self.is_used)
        self.keys = np.where(slot, key, self.keys)
        self.values = np.where(slot, value, self.values)
        self.is_used |= slot

    def get(self, key: ls.uint16) -> ls.uint16 | None:
        slot = self._slots_of(key)
        return self.values[np.argmax(slot)] if slot.any() else None

    def delete(self, key: ls.uint16) -> None:
        self.is_used &= ~self._slots_of(key)


def main(database: Path) -> None:
    store = ls.compile(HiddenStore)
    store.keygen()
    client = store.client
    with store.server.open(database, client.evaluation_keys) as state:

        def call(method: str, *arguments: int) -> int | None:
            return client[method].decrypt(state[method].run(client[method].encrypt(*arguments)))

        for key, value in [(7, 1000), (42, 500), (8, 3), (7, 1999)]:
            call("put", key, value)
        call("delete", 8)
        print("; ".join(f"key {key}: {call('get', key)}" for key in (7, 42, 8)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder, "store.db"))
