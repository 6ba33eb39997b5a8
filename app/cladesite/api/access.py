"""Who may call what. It is decided before a byte of the body is read."""

import functools
import hmac
import re
from ipaddress import ip_address

from fastapi import Response
from pydantic import SecretStr
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from cladesite.api.problems import problem
from cladesite.settings import Settings

# Whatever is not listed here needs the full key.
_OPEN = re.compile(r"(GET|HEAD) /(|health|ready|docs|openapi\.json|favicon\.ico|(static|docs/assets)/.*)")
_PREDICTING = re.compile(r"(GET|POST) /predict/.*|GET /(metrics|models(/[^/]+(/versions/[^/]+(/logos)?)?)?)")
_HOST = re.compile(r"(?:\[(?P<ipv6>[0-9a-f:.]+)\]|(?P<name>[a-z0-9.-]+))(?::[0-9]+)?")


@functools.lru_cache(16)
def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class AccessControl:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._settings = settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None
        if scope["type"] == "http":
            headers = Headers(scope=scope)
            call = f"{scope['method']} {scope['path']}"
            refusal = self._check_key(call, headers) if self._settings.api_key else _check_local(headers)
        await (refusal or self._app)(scope, receive, send)

    def _check_key(self, call: str, headers: Headers) -> Response | None:
        scheme, _, offered = headers.get("authorization", "").partition(" ")

        def holds(key: SecretStr | None) -> bool:
            if key is None or scheme.lower() != "bearer":
                return False
            return hmac.compare_digest(offered.strip().encode("latin-1"), key.get_secret_value().encode())

        if _OPEN.fullmatch(call) or holds(self._settings.api_key):
            return None
        if not holds(self._settings.predict_key):
            detail = (
                "The key is wrong." if offered else "Send this server's key as 'Authorization: Bearer KEY'."
            )
            return problem(401, detail, headers={"WWW-Authenticate": "Bearer"})
        if _PREDICTING.fullmatch(call):
            return None
        return problem(403, "This key can only predict and look at models.")


def _check_local(headers: Headers) -> Response | None:
    """With no key, refuses calls from other websites' pages, directly or through DNS rebinding."""
    host = headers.get("host", "").lower()
    parts = _HOST.fullmatch(host)
    if not parts or not is_loopback(parts["ipv6"] or parts["name"]):
        return problem(403, "Without CLADESITE_API_KEY, this server answers only as localhost or 127.0.0.1.")
    if headers.get("origin", "").lower() not in ("", f"http://{host}", f"https://{host}"):
        return problem(403, "Without CLADESITE_API_KEY, this server refuses pages from another origin.")
    return None
