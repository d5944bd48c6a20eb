"""The evaluation keys that a server holds: all in its database, and the latest also in memory."""

import threading
import time
from collections import OrderedDict
from dataclasses import dataclass

from lutsmith.circuits.state.key_sets import SERVICE, KeySets, Upload, handle_of
from lutsmith.circuits.state.state import State
from lutsmith.circuits.stored import EvaluationKeys
from lutsmith.deploy.settings import Limits
from lutsmith.deploy.tokens import User
from lutsmith.errors import ServerError

_NOTING_SECONDS = 60
"""A use is written to the disk only so often, which spares each run a commit."""


@dataclass
class _Loaded:
    keys: EvaluationKeys
    last_use: float
    last_noted: float


class KeyStore:
    """A program without state has keys for each user. A service has only its owner's."""

    def __init__(self, sets: KeySets, state: State | None, limits: Limits) -> None:
        self._sets, self._state, self._limits = sets, state, limits
        self.size = sets.size
        self._loaded: OrderedDict[tuple[str, str], _Loaded] = OrderedDict()
        self._lock = threading.RLock()

    def holder(self, user: User) -> str:
        if not self._state:
            return user.name
        if not user.is_owner:
            raise ServerError("only the owner may give a service its keys", 403)
        return SERVICE

    def _make_room(self, holder: str, handle: str) -> None:
        uses = dict(self._sets.by_last_use(holder))
        if self._state and self._state._key_set and handle not in uses:
            raise ServerError("the service has its keys already, and keeps them for good", 409)
        if handle in uses or len(uses) < self._limits.max_keys:
            return
        uses |= {key: x.last_use for (own, key), x in self._loaded.items() if own == holder}
        oldest = min(uses, key=uses.__getitem__)
        # Until a service has its keys, all that it holds are uploads that have not ended.
        if not self._state and time.time() - uses[oldest] < self._limits.idle_seconds:
            cause = f"the server already holds its limit of {self._limits.max_keys} key sets"
            raise ServerError(f"{cause} for this user", 507)
        self._forget(holder, oldest)

    def _forget(self, holder: str, handle: str) -> None:
        self._sets.delete(holder, handle)
        self._loaded.pop((holder, handle), None)

    def _keep(self, holder: str, handle: str, keys: EvaluationKeys) -> None:
        if self._state:
            return self._state._adopt_keys(keys, uploaded_as=handle)
        with self._lock:
            self._loaded[holder, handle] = _Loaded(keys, time.time(), time.time())
            if len(self._loaded) > self._limits.max_keys:
                self._loaded.popitem(last=False)

    def _finished(self, holder: str, handle: str, upload: Upload) -> Upload:
        """A server may have stopped between the last part and this."""
        is_waiting = self._state and not self._state._key_set
        if upload.received == self.size and (is_waiting or not upload.is_complete):
            self._keep(holder, handle, self._sets.complete(holder, handle, upload))
            return upload._replace(is_complete=True)
        return upload

    def progress(self, user: User, handle: str) -> Upload:
        upload = self._sets.find(holder := self.holder(user), handle)
        return self._finished(holder, handle, upload) if upload else Upload(0, 0, False)

    def append(self, user: User, handle: str, start: int, part: bytes) -> Upload:
        holder = self.holder(user)
        with self._lock:
            self._make_room(holder, handle)
            upload = self._sets.append(holder, handle, start, part)
        return self._finished(holder, handle, upload)

    def add(self, user: User, file: bytes) -> str:
        holder, keys = self.holder(user), self._sets.checked(file)
        with self._lock:
            self._make_room(holder, handle_of(file))
            handle = self._sets.add(holder, file)
        self._keep(holder, handle, keys)
        return handle

    def require(self, user: User, handle: str) -> Upload:
        upload = self._sets.find(user.name, handle)
        if not (upload and upload.is_complete):
            raise ServerError("the server does not hold these keys: upload them again", 410)
        return upload

    def delete(self, user: User, handle: str) -> None:
        if self._state:
            raise ServerError("a service keeps its keys for good", 409)
        with self._lock:
            self._forget(user.name, handle)

    def use(self, user: User, handle: str) -> EvaluationKeys:
        upload = self.require(user, handle)
        with self._lock:
            if loaded := self._loaded.get((user.name, handle)):
                self._loaded.move_to_end((user.name, handle))
        if not loaded:
            self._keep(user.name, handle, keys := self._sets.load(upload))
            self._sets.note_use(upload)
            return keys
        loaded.last_use = time.time()
        if loaded.last_use - loaded.last_noted > _NOTING_SECONDS:
            loaded.last_noted = loaded.last_use
            self._sets.note_use(upload)
        return loaded.keys
