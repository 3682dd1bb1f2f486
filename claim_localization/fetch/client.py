"""Polite HTTP to one service: one request at a time, paced, with time-outs and back-off."""

import json
import logging
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from time import sleep
from typing import Any

import requests

from claim_localization import __version__

logger = logging.getLogger(__name__)

ATTEMPTS = 4
LONGEST_WAIT = 120  # Seconds. A service that asks for more has ended the day's quota.
FAILURES_IN_A_ROW = 3
MAX_BYTES = 50_000_000


class ServiceError(Exception):
    """A service gave no usable answer, which is not the same as having no abstract. The message holds no URL or key."""


def _retry_after(headers: Mapping[str, str]) -> float:
    value = headers.get("Retry-After", "").strip()
    if value.isdecimal():
        return float(value)
    with suppress(ValueError):
        return parsedate_to_datetime(value).timestamp() - time.time()
    return 0.0


@dataclass
class Client:
    """`params` go with every request. `interval` is the least time between two, until the service states its own."""

    name: str
    url: str
    interval: float
    timeout: float
    params: Mapping[str, str | None] = field(default_factory=dict, repr=False)
    _session: requests.Session = field(default_factory=requests.Session)
    _last_request: float = float("-inf")
    _failures: int = 0
    _given_up: str = ""

    def _give_up(self, reason: str) -> None:
        self._given_up = reason
        logger.warning("%s: %s; it is not asked again in this run", self.name, reason)

    def _request(self, path: str, params: Mapping[str, str]) -> tuple[requests.Response, bytes]:
        if (early := self._last_request + self.interval - time.monotonic()) > 0:
            sleep(early)
        self._last_request = time.monotonic()
        headers = {"User-Agent": f"claim-localization/{__version__}", "Accept": "application/json"}
        query, body = {**self.params, **params}, bytearray()
        with self._session.get(
            self.url + path, params=query, headers=headers, timeout=self.timeout, stream=True
        ) as reply:
            for block in reply.iter_content(1 << 14):
                body += block
                if len(body) > MAX_BYTES:
                    raise ServiceError(f"an answer of over {MAX_BYTES:,} bytes")
                if time.monotonic() - self._last_request > 2 * self.timeout:
                    raise requests.Timeout
        with suppress(KeyError, ValueError, ZeroDivisionError):
            seconds = int(reply.headers["X-Rate-Limit-Interval"].removesuffix("s"))
            self.interval = min(seconds / int(reply.headers["X-Rate-Limit-Limit"]), LONGEST_WAIT)
        return reply, bytes(body)

    def _attempts(self, path: str, params: Mapping[str, str]) -> tuple[int, bytes]:
        for attempt in range(ATTEMPTS):
            wait = 2.0**attempt
            try:
                reply, body = self._request(path, params)
            except requests.RequestException as error:
                reason = "timed out" if isinstance(error, requests.Timeout) else "cannot be reached"
            else:
                if reply.status_code != 429 and reply.status_code < 500:
                    return reply.status_code, body
                reason, wait = f"HTTP {reply.status_code}", max(wait, _retry_after(reply.headers))
            if wait > LONGEST_WAIT:
                self._give_up(reason := f"{reason}, and asks for a wait of {wait / 60:.0f} minutes")
                break
            if attempt < ATTEMPTS - 1:
                sleep(wait)
        raise ServiceError(reason)

    def get(self, path: str, params: Mapping[str, str]) -> Any:
        """The JSON at `path`, or None if there is nothing there."""
        if self._given_up:
            raise ServiceError(self._given_up)
        try:
            status, body = self._attempts(path, params)
            if status not in (200, 404):
                raise ServiceError(f"HTTP {status}" + " (it may need an API key)" * (status in (401, 403)))
            try:
                answer = json.loads(body) if status == 200 else None
            except (ValueError, RecursionError):
                raise ServiceError("an answer that is not JSON") from None
        except ServiceError as error:
            self._failures += 1
            if self._failures >= FAILURES_IN_A_ROW and not self._given_up:
                self._give_up(str(error))
            raise
        self._failures = 0
        return answer
