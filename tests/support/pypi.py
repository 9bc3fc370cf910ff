"""Fetches one published file from the Python package index, by name and hash.

`pip download` would run a source package's setup.py. This reads bytes and runs nothing.
"""

import ast
import functools
import hashlib
import os
import re
import ssl
import subprocess
import sys
import urllib.request
from html.parser import HTMLParser
from http.client import HTTPException
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

TIMEOUT_SECONDS = 180


class FetchError(Exception):
    """A file could not be had, or is not the one expected."""


class _Links(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.addresses: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "a" and (address := dict(attrs).get("href")):
            self.addresses.append(urldefrag(address).url)


@functools.cache
def _pip_setting(name: str) -> str | None:
    """One of pip's settings, from its environment variable or else its configuration files."""
    if value := os.environ.get("PIP_" + name.upper().replace("-", "_")):
        return value
    listing = subprocess.run([sys.executable, "-m", "pip", "config", "list"], capture_output=True, text=True).stdout
    settings = dict(line.split("=", 1) for line in listing.splitlines() if "=" in line)
    for section in ("download", "install", "global"):
        if quoted := settings.get(f"{section}.{name}"):
            return str(ast.literal_eval(quoted))
    return None


def _open_index() -> tuple[str, urllib.request.OpenerDirector]:
    """The index's address without its user name and password, and an opener that sends those to that host alone."""
    index = urlsplit(_pip_setting("index-url") or "https://pypi.org/simple")
    host = index.netloc.rpartition("@")[2]
    passwords = urllib.request.HTTPPasswordMgrWithDefaultRealm()
    if index.username:
        passwords.add_password(None, host, unquote(index.username), unquote(index.password or ""))
    opener = urllib.request.build_opener(
        urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=_pip_setting("cert"))),
        urllib.request.HTTPBasicAuthHandler(passwords),
    )
    return index._replace(netloc=host).geturl().rstrip("/"), opener


def fetch(project: str, filename: str, sha256: str) -> bytes:
    """Returns the file `filename` of `project` from the index that pip is set to use. Raises FetchError."""
    index, opener = _open_index()
    try:
        with opener.open(f"{index}/{re.sub(r'[-_.]+', '-', project).lower()}/", timeout=TIMEOUT_SECONDS) as page:
            links = _Links()
            links.feed(page.read().decode())
            addresses = [urljoin(page.url, link) for link in links.addresses]
        address = next((a for a in addresses if unquote(urlsplit(a).path).endswith("/" + filename)), None)
        if address is None:
            raise FetchError(f"{filename}: the package index does not list it")
        with opener.open(address, timeout=TIMEOUT_SECONDS) as response:
            content: bytes = response.read()
    except (OSError, HTTPException) as error:
        raise FetchError(f"{filename}: cannot download it from the package index: {error}") from error
    if (found := hashlib.sha256(content).hexdigest()) != sha256:
        raise FetchError(f"{filename}: its SHA-256 is {found}, not {sha256}")
    return content
