"""Downloading an archive. A login or a query in its URL serves for this run alone."""

import base64
import re
from collections.abc import Callable
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError, URLError
from urllib.parse import quote, unquote, urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

from mosaic_install.errors import MosaicError
from mosaic_install.release.tree import check_limits
from mosaic_install.sources.programs import without_credentials

_SECONDS_OF_SILENCE = 60
_THIS_MACHINE = r"localhost|127(\.\d+){3}|::1"


def download(url: str, name: str, location: str, progress: Callable[[str, int, int], None]) -> None:
    """`name` is the URL as it may be printed."""
    try:
        opener = build_opener(_Redirects)
        with (
            opener.open(_request(url), timeout=_SECONDS_OF_SILENCE) as reply,
            open(location, "wb") as stream,
        ):
            expected = int(reply.headers.get("Content-Length") or 0)
            check_limits(name, size=expected)
            while chunk := reply.read(2**16):
                stream.write(chunk)
                check_limits(name, size=stream.tell())
                progress("Downloading the source, in KiB:", stream.tell() >> 10, expected >> 10)
            if stream.tell() < expected:
                raise URLError("the download was cut short")
    except (OSError, HTTPException, ValueError) as error:
        raise _failure(name, error) from None  # the error may hold the whole URL


def _request(url: str) -> Request:
    _refuse_plain(url)
    parts = urlsplit(url)
    login, _, host = parts.netloc.rpartition("@")
    bare = parts._replace(netloc=host, path=quote(parts.path, "/%+@:~,=;"), fragment="")
    request = Request(bare.geturl(), headers={"User-Agent": "mosaic"})
    if login:
        user, _, password = map(unquote, login.partition(":"))
        token = base64.b64encode(f"{user}:{password}".encode()).decode()
        request.add_unredirected_header("Authorization", f"Basic {token}")
    return request


class _Redirects(HTTPRedirectHandler):
    def redirect_request(self, *arguments: Any, **keywords: Any) -> Request | None:
        request = super().redirect_request(*arguments, **keywords)
        if request:
            _refuse_plain(request.full_url)
        return request


def _refuse_plain(url: str) -> None:
    """Nothing else vouches for an archive, so it crosses a network only under TLS."""
    parts = urlsplit(url)
    is_local = parts.scheme == "http" and re.fullmatch(_THIS_MACHINE, parts.hostname or "")
    if parts.scheme != "https" and not is_local:
        raise URLError("it leads to an address that is not https")


def _failure(name: str, error: Exception) -> MosaicError:
    advice = "Check the address and the connection, then run this again."
    if isinstance(error, HTTPError):
        cause = f"HTTP {error.code}"
        if error.code in (401, 403):
            advice = "mosaic stores no password or token: give a valid one in the source's URL."
    elif isinstance(error, OSError):
        cause = without_credentials(str(error.reason if isinstance(error, URLError) else error))
    else:
        cause = type(error).__name__
    return MosaicError("unreachable", f"{name} cannot be fetched ({cause}). {advice}")
