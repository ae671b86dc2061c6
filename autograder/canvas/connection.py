"""Send requests to Canvas. This is the only code that holds the token."""

import os
import re
import time
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

import requests

from autograder.errors import AutograderError

TOKEN = "CANVAS_TOKEN"
CARRIES_ON = "The same command carries on."
_LOOPBACK = "127.0.0.1", "::1", "localhost"
_TIMEOUT = 60  # Seconds of silence.


class Refused(AutograderError):
    """Canvas will not do this one thing, though it may do others."""


class Connection(requests.Session):
    """It adds the token to each request for Canvas's own address, and to no other."""

    def __init__(self, url: str, wait_seconds: float) -> None:
        super().__init__()
        self.url, self._wait_seconds = _address(url), wait_seconds
        self._token = os.environ.get(TOKEN, "").strip()
        if not re.fullmatch(r"[!-~]+", self._token):
            raise AutograderError(
                f"Put an access token, and nothing else, in the variable {TOKEN}. "
                "Canvas makes one under Account, Settings, New Access Token."
            )

    def send(
        self, request: requests.PreparedRequest, **options: Any
    ) -> requests.Response:
        """Every request comes through here, and so does each step of a redirect."""
        url = request.url or ""
        if not _is_private(url):
            raise Refused("Canvas gave a link that is not https.")
        request.headers.pop("Authorization", None)
        if is_own := url.startswith(f"{self.url}/"):
            request.headers["Authorization"] = f"Bearer {self._token}"
        options["timeout"] = _TIMEOUT
        if url.startswith("http:"):  # A proxy could read it.
            options["proxies"] = {}
        if is_api := url.startswith(f"{self.url}/api/"):
            options["allow_redirects"] = False
        for _ in pauses(self._wait_seconds):
            response = super().send(request, **options)
            if not _is_busy(response):
                break
        else:
            raise AutograderError(f"Canvas is too busy to answer. {CARRIES_ON}")
        if is_api and response.is_redirect:
            raise AutograderError(
                f"{self.url} sends its requests elsewhere. Set url in [canvas] to the "
                "address at which you see the course."
            )
        _check(response, is_own)
        return response


def pauses(seconds: float) -> Iterator[None]:
    """Yield at once, and then after ever longer pauses, until the time is up."""
    end, pause = time.monotonic() + seconds, 0.1
    yield
    while (left := end - time.monotonic()) > 0:
        time.sleep(min(pause, left))
        pause = min(2 * pause, 10)
        yield


def _address(url: str) -> str:
    """Return it as `requests` spells it."""
    found = re.fullmatch(r"(https?://([a-z0-9.-]+|\[::1])(:\d+)?)/?", url.lower())
    if not found or not _is_private(found[1]):
        raise AutograderError(
            "url in [canvas] must be an https address with nothing after the host, "
            'such as "https://canvas.example.edu".'
        )
    return found[1]


def _is_private(url: str) -> bool:
    parts = urlsplit(url)
    is_local = parts.scheme == "http" and parts.hostname in _LOOPBACK
    return parts.scheme == "https" or is_local


def _is_busy(response: requests.Response) -> bool:
    """Canvas throttles with 403 or 429. A write that timed out may have been done."""
    status = response.status_code
    if status in (502, 503, 504):
        return response.request.method == "GET"
    return status == 429 or (status == 403 and "Rate Limit Exceeded" in response.text)


def _check(response: requests.Response, is_own: bool) -> None:
    """No message quotes a reply or a query, since either may hold a secret."""
    status, request = response.status_code, response.request
    what = f"{request.method} {urlsplit(request.url or '').path} (status {status})"
    if status == 401 and is_own and "WWW-Authenticate" in response.headers:
        raise AutograderError(
            f"Canvas does not accept the token in {TOKEN}: it has expired, or is "
            f"wrong. Make a new one under Account, Settings. {CARRIES_ON}"
        )
    if status >= 500:
        raise AutograderError(f"Canvas failed at {what}. {CARRIES_ON}")
    if status >= 400:
        raise Refused(
            f"Canvas refused {what}. Check the ids in [canvas], that the token's owner "
            "may grade there, and that the grading period is open."
        )
