"""Fetching CIFAR-10, when the user asks for it. Nothing else in the app touches the network."""

import hashlib
import os
import ssl
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from typing import TypeVar
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import truststore

from losslab.core.base.messages import Refusal, concerning
from losslab.core.data.dataset import Progress, unwatched
from losslab.core.data.streams import CHUNK
from losslab.core.data.watching import patiently, stage, watched_by

Result = TypeVar("Result")

TIMEOUT = 30.0  # seconds of silence from the server


@dataclass(frozen=True)
class Remote:
    url: str
    size: int
    md5: str


CIFAR10 = Remote(
    "https://www.cs.toronto.edu/~kriz/cifar-10-binary.tar.gz", 170_052_171, "c32a1d4ab5d03f1284b67883e8d87530"
)


def fetch_cifar10(folder: Path, progress: Progress = unwatched, remote: Remote = CIFAR10) -> Path:
    """Return the archive in `folder`, downloading what is missing. What has arrived is kept for the next try."""
    target = folder / remote.url.rpartition("/")[2]
    part = target.with_name(target.name + ".part")
    with watched_by(progress) as tell, concerning(target):
        # The file gets its name only once its checksum is right, so its size is proof enough.
        if _size(target) != remote.size:
            folder.mkdir(parents=True, exist_ok=True)
            if _size(part) != remote.size:
                _download(remote, part, tell)
            if _md5(part, stage(tell, 1, 1)) != remote.md5:
                part.unlink()
                raise Refusal("The download has the wrong checksum, so it was discarded. Try again.")
            part.replace(target)
        tell(1)
    return target


def _download(remote: Remote, part: Path, progress: Progress) -> None:
    have = _size(part) if _size(part) < remote.size else 0

    def wait_for(step: Callable[[], Result]) -> Result:
        try:
            return patiently(step, stage(progress, have / remote.size, 1))
        except (OSError, HTTPException) as error:
            raise Refusal(
                "The download from {url} failed ({cause}). Try again to go on from where it stopped.",
                url=remote.url,
                cause=getattr(error, "reason", error),
            ) from error

    # There is no "with": closing would wait for a stalled read, and so hold up a cancel. The last user closes it.
    response = wait_for(lambda: _request(remote.url, have))
    if response.status != HTTPStatus.PARTIAL_CONTENT:
        have = 0  # the server has ignored the range, and sends everything
    elif not response.headers.get("Content-Range", "").startswith(f"bytes {have}-"):
        part.unlink(missing_ok=True)
        raise Refusal("The server sent the wrong part of the file. Try again.")
    is_page = response.headers.get_content_type() == "text/html"  # a network's login page need not give its length
    if is_page or (response.length is not None and have + response.length != remote.size):
        raise Refusal(
            "{url} offers a different file from the one expected. The network may need a login.", url=remote.url
        )
    with part.open("ab" if have else "wb") as file:
        while have < remote.size and (chunk := wait_for(lambda: response.read1(CHUNK))):
            have += file.write(chunk)
            progress(have / remote.size)
        file.flush()
        os.fsync(file.fileno())
    response.close()
    if have < remote.size:
        raise Refusal("The connection closed early. Try again to go on from where it stopped.")


def _request(url: str, start: int) -> HTTPResponse:
    try:
        response: HTTPResponse = urlopen(
            context=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT),  # a frozen Python knows no certificates of its own
            url=Request(url, headers={"Range": f"bytes={start}-"} if start else {}),
            timeout=TIMEOUT,
        )
    except HTTPError as error:
        error.close()
        if start and error.code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            return _request(url, 0)
        raise
    return response


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _md5(path: Path, progress: Progress) -> str:
    digest = hashlib.md5(usedforsecurity=False)
    with path.open("rb") as file:
        while chunk := file.read(CHUNK):
            progress(0)
            digest.update(chunk)
    return digest.hexdigest()
