"""Who may reach the server, which follows from the address that it listens on and from its settings."""

import ipaddress
import secrets
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import psutil

from icc_app.hosting.config import ServerConfig

_EVERY_ADDRESS = ("0.0.0.0", "::")
_DEFAULT_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True)
class Access:
    settings: ServerConfig
    host: str
    port: int
    token: str = field(default_factory=lambda: secrets.token_urlsafe(24), repr=False)

    @property
    def is_shared(self) -> bool:
        """Whether other computers can reach the server, directly or through a proxy."""
        return bool(self.settings.public_url) or not is_loopback(self.host)

    @property
    def secret(self) -> str | None:
        """What signs a visitor in, or None where the app asks for nothing."""
        if self.settings.password:
            return self.settings.password
        return self.token if self.is_shared and self.settings.sign_in == "app" else None

    @property
    def link(self) -> str:
        """The address to open, with the token where there is one."""
        host = "localhost" if self.host in _EVERY_ADDRESS else self.host
        direct = f"http://[{host}]:{self.port}" if ":" in host else f"http://{host}:{self.port}"
        address = (self.settings.public_url or direct).rstrip("/") + "/"
        return f"{address}?token={self.token}" if self.secret == self.token else address

    def announcement(self) -> str:
        if self.settings.password:
            who = "Visitors sign in with INTRACLASS_PASSWORD."
        elif self.secret:
            who = "Anyone with this link can sign in, until the server stops."
        elif self.is_shared:
            who = "Sign-in is left to your proxy: let nothing else reach this port."
        else:
            who = "Only this computer can reach it."
        if self.host in _EVERY_ADDRESS and not self.settings.public_url:
            who += " From another computer, put this one's name in place of localhost."
        return f"Intraclass is running at {self.link}\n{who}"

    def allows_host(self, host_header: str) -> bool:
        """A foreign name that points here is how a web page would get at a private server."""
        name, _ = _name_and_port(f"//{host_header}")
        if self.settings.public_url:
            return is_loopback(name) or name == urlsplit(self.settings.public_url).hostname
        # A shared server cannot know its own names, but under a foreign one nobody is signed in.
        return is_loopback(name) or (self.is_shared and bool(name))

    def allows_origin(self, origin: str, host_header: str) -> bool:
        scheme = origin.partition("://")[0]
        if scheme not in _DEFAULT_PORTS:
            return False
        public = self.settings.public_url
        if public and public.lower().startswith(f"{scheme}:") and _same_place(origin, public):
            return True
        is_direct = not public or is_loopback(_name_and_port(origin)[0])
        return is_direct and _same_place(origin, f"{scheme}://{host_header}")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def listening_hosts() -> dict[int, str]:
    """Each port that this process listens on, with its most widely reachable address.

    `shiny run` does not tell an app its --host.
    """
    hosts: dict[int, str] = {}
    with suppress(psutil.Error, OSError):
        for listener in psutil.Process().net_connections("tcp"):
            host, port = listener.laddr or ("", 0)
            if listener.status == psutil.CONN_LISTEN and is_loopback(hosts.get(port, "localhost")):
                hosts[port] = host
    return hosts


def _same_place(first: str, second: str) -> bool:
    return _name_and_port(first) == _name_and_port(second) != ("", None)


def _name_and_port(address: str) -> tuple[str, int | None]:
    try:
        url = urlsplit(address)
        name = url.hostname if url.hostname and "@" not in url.netloc else ""
        return name, url.port or _DEFAULT_PORTS.get(url.scheme)
    except ValueError:
        return "", None
