"""Who may call the server.

With a key, whoever sends it may, from anywhere. Without one, the danger is a web page in the
user's own browser, which can reach loopback in two ways. It can post across sites, and then names
itself in `Origin`. Or it can have its own host name resolve to loopback, and then names itself in
`Host`. Both are refused.
"""

import ipaddress
import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urlsplit

from decidedly.checks import quoted
from decidedly.errors import InputError, Setting
from decidedly.server.api_errors import ApiError

_HOST_NAME = re.compile(r"[a-z0-9_.:-]+")


@dataclass(frozen=True)
class Access:
    """The server's rules for its callers.

    `own_name` is the name or address that it was told to listen on. `allowed_hosts` are the names
    of proxies and of trusted pages, as `parse_host_name` returns them.
    """

    key: str | None = None
    on_loopback: bool = True
    allowed_hosts: frozenset[str] = frozenset()
    own_name: str = "localhost"

    def check(self, headers: Mapping[str, str]) -> None:
        """Raise an ApiError unless a request with these headers may use the model."""
        self.check_site(headers)
        if self.key is None:
            return
        scheme, _, token = headers.get("authorization", "").partition(" ")
        is_our_key = secrets.compare_digest(token.strip().encode(), self.key.encode())
        if scheme.lower() != "bearer" or not is_our_key:
            message = "Send this server's key as `Authorization: Bearer KEY`."
            raise ApiError(401, message, headers={"WWW-Authenticate": "Bearer"})

    def check_site(self, headers: Mapping[str, str]) -> None:
        """Raise an ApiError if there is no key, and the request may come from a foreign page."""
        if self.key is not None:
            return
        host, origin = headers.get("host"), headers.get("origin")
        is_own_host = host is not None and self._is_own(_name_in(host))
        # A browser always sends a Host. A load balancer's health check may not.
        if self.on_loopback and host is not None and not is_own_host:
            raise ApiError(
                403,
                f"The Host {quoted(host)} is refused. If that is a name of this server or of its "
                "proxy, give it to `decidedly serve --allow-host`.",
            )
        if origin is None or _name_in(origin) in self.allowed_hosts:
            return
        if not (is_own_host and origin.partition("://")[2] == host):
            raise ApiError(
                403,
                f"The Origin {quoted(origin)} is refused. A web page may call this server only "
                "if `decidedly serve` has --key, or the page's name in --allow-host.",
            )

    def _is_own(self, name: str) -> bool:
        if name in ("localhost", self.own_name.lower()) or name in self.allowed_hosts:
            return True
        try:
            return ipaddress.ip_address(name).is_loopback
        except ValueError:
            return False


def parse_host_name(given: str) -> str:
    """Return the host's name in what a user typed, which may have a scheme and a port too."""
    name = _name_in(given.strip())
    if not _HOST_NAME.fullmatch(name):
        raise InputError(
            Setting("allow_host"), f" takes one name, such as models.example, not {quoted(given)}."
        )
    return name


def _name_in(address: str) -> str:
    """Return the host's name in a Host header or a URL, in lower case, or "" if there is none."""
    try:
        return urlsplit(address if "://" in address else f"//{address}").hostname or ""
    except ValueError:
        return ""
