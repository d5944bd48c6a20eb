"""Serves the page that runs a program from a browser, and lets other origins in."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Response
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from lutsmith import _runtime
from lutsmith.errors import ArgumentError, ServerError

_FILES = Path(_runtime.__file__).parent / "web"
_POLICY = (
    "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; img-src 'self';"
    " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


class _Assets(StaticFiles):
    def file_response(self, *arguments: Any, **keywords: Any) -> Response:
        """A worker takes its policy from its own script's answer."""
        response = super().file_response(*arguments, **keywords)
        response.headers.update(_HEADERS)
        return response


def _page() -> Response:
    if not _FILES.is_dir():
        raise ServerError("this Lutsmith was built with LUTSMITH_WEB off, and so has no page", 404)
    return FileResponse(_FILES / "page" / "index.html", headers=_HEADERS)


def add_page(app: FastAPI) -> None:
    app.get("/", include_in_schema=False)(_page)
    if _FILES.is_dir():
        app.mount("/web", _Assets(directory=_FILES))


def _as_browsers_send(origin: str) -> str:
    plain = origin.lower().removesuffix("/")
    if not re.fullmatch(r"[a-z][a-z0-9+.-]*://([a-z0-9_.-]+|\[[0-9a-f:]+\])(:\d+)?", plain):
        raise ArgumentError(
            f"an origin is a scheme and a host, as https://a.example, not {origin!r}"
        )
    return plain.removesuffix(":443" if plain.startswith("https:") else ":80")


def allow_origins(app: FastAPI, origins: Collection[str]) -> None:
    app.add_middleware(
        CORSMiddleware,
        allow_origins=list(map(_as_browsers_send, origins)),
        allow_methods=["*"],
        allow_headers=["Authorization", "Idempotency-Key"],
    )
