"""Prometheus metrics, and a log of requests. Neither holds a token, a handle or an argument."""

import json
import logging
import time
from collections.abc import Callable, Iterable

import prometheus_client as prometheus
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lutsmith.deploy.jobs import Job

_LOG = logging.getLogger("lutsmith.server")
_SECONDS = (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000)
_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "HEAD")


class Metrics:
    def __init__(self, active: Callable[[], Iterable[Job]]) -> None:
        own = self._registry = prometheus.CollectorRegistry()
        prometheus.ProcessCollector(registry=own)
        self.requests = prometheus.Counter(
            "lutsmith_requests", "Requests answered.", ["method", "route", "status"], registry=own
        )
        self._calls = prometheus.Counter(
            "lutsmith_calls", "Calls ended.", ["function", "state"], registry=own
        )
        self._seconds = prometheus.Histogram(
            "lutsmith_call_seconds", "Of calls done.", ["function"], buckets=_SECONDS, registry=own
        )
        gauge = prometheus.Gauge("lutsmith_jobs", "Calls in hand.", ["state"], registry=own)

        def counting(state: str) -> Callable[[], float]:
            return lambda: sum(job.state == state for job in active())

        for state in ("waiting", "running"):
            gauge.labels(state).set_function(counting(state))

    def count_call(self, job: Job) -> None:
        self._calls.labels(job.function, job.state).inc()
        if job.state == "done" and job.started is not None:
            self._seconds.labels(job.function).observe(time.monotonic() - job.started)

    def exposition(self) -> tuple[bytes, str]:
        """The text, and its media type."""
        return prometheus.generate_latest(self._registry), prometheus.CONTENT_TYPE_LATEST


class RequestLog:
    """Middleware that counts each request, and logs it as one line of JSON."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        start, status = time.monotonic(), 500

        async def noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, noting_status)
        finally:
            # The route's pattern stands for the path, which holds whatever the client wrote.
            route = getattr(scope.get("route"), "path", "other")
            method = scope["method"] if scope["method"] in _METHODS else "other"
            self._metrics.requests.labels(method, route, status).inc()
            noted = {key: scope.get("state", {}).get(key) for key in ("user", "function")}
            seconds = round(time.monotonic() - start, 3)
            line = {"method": method, "route": route, "status": status, "seconds": seconds}
            _LOG.info("%s", json.dumps(line | noted))
