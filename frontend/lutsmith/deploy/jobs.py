"""Runs computations on threads, fairly among users. All else here happens on the event loop.

A user's calls first wait for one of that user's own places, and only then for one of the server's.
So however many one user sends, only a few stand before another's.
"""

import asyncio
import secrets
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from lutsmith.circuits.progress import Report
from lutsmith.deploy.settings import Limits
from lutsmith.errors import ServerError

Computation = Callable[[Report], bytes]


class Job:
    task: "asyncio.Task[bytes]"

    def __init__(self, user: str, function: str) -> None:
        self.name, self.user, self.function = secrets.token_hex(16), user, function
        self.started: float | None = None
        self.progress = 0.0
        self._is_cancelled = False

    def report(self, fraction: float) -> None:
        """Runs on the computation's thread, and stops it by raising."""
        if self._is_cancelled:
            raise ServerError("the call was cancelled, and changed nothing", 409)
        self.progress = max(self.progress, fraction)

    def cancel(self) -> None:
        """A call that has committed by now still ends as done."""
        self._is_cancelled = True
        if self.started is None:
            self.task.cancel()

    @property
    def state(self) -> str:
        if not self.task.done():
            return "waiting" if self.started is None else "running"
        if not (self.task.cancelled() or self.task.exception()):
            return "done"
        return "cancelled" if self._is_cancelled else "failed"

    def result(self) -> bytes:
        if not self.task.done():
            raise ServerError(f"the job is still {self.state}", 409)
        if self.task.cancelled():
            self.report(0)
        return self.task.result()


class Jobs:
    def __init__(self, limits: Limits, on_end: Callable[[Job], None]) -> None:
        self._limits, self._on_end = limits, on_end
        self._queued: Counter[str] = Counter()
        self._own_places: defaultdict[str, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(limits.max_running)
        )
        self._places = asyncio.Semaphore(2 * limits.max_running)
        self._threads = ThreadPoolExecutor(2 * limits.max_running)
        self.active: set[Job] = set()
        self._kept: dict[str, dict[str, Job]] = {}

    def _leave_queue(self, user: str) -> None:
        self._queued[user] -= 1
        if not self._queued[user]:
            del self._queued[user]
            self._own_places.pop(user, None)

    @contextmanager
    def place_in_queue(self, user: str) -> Iterator[None]:
        if self._queued[user] >= self._limits.max_queue:
            raise ServerError(f"your queue of {self._queued[user]} is full: try again later", 503)
        self._queued[user] += 1
        try:
            yield
        finally:
            self._leave_queue(user)

    async def _run(self, job: Job, compute: Computation) -> bytes:
        async with self._own_places[job.user], self._places:
            job.started = time.monotonic()
            return await asyncio.wrap_future(self._threads.submit(compute, job.report))

    def start(self, user: str, function: str, compute: Computation) -> Job:
        """It takes over the place in the queue that its request is about to leave."""
        job = Job(user, function)
        job.task = asyncio.create_task(self._run(job, compute))
        self._queued[user] += 1
        self.active.add(job)

        def end(_: object) -> None:
            self._leave_queue(user)
            self.active.remove(job)
            self._on_end(job)

        job.task.add_done_callback(end)
        return job

    def keep(self, job: Job) -> None:
        """It can then be asked about, until `idle_seconds` after its end or room is needed."""
        own = self._kept.setdefault(job.user, {})
        ended = [name for name, other in own.items() if other.task.done()]
        for name in ended[: max(0, len(own) + 1 - self._limits.max_queue)]:
            del own[name]
        own[job.name] = job
        later, name = asyncio.get_running_loop().call_later, job.name
        job.task.add_done_callback(lambda _: later(self._limits.idle_seconds, own.pop, name, None))

    def find(self, user: str, name: str) -> Job:
        if name not in self._kept.get(user, ()):
            raise ServerError("there is no such job; a server forgets its jobs when it stops", 404)
        return self._kept[user][name]

    async def stop(self) -> None:
        if self.active:
            await asyncio.wait([job.task for job in self.active], timeout=self._limits.stop_seconds)
        for job in self.active:
            job.cancel()
        await asyncio.to_thread(self._threads.shutdown)
