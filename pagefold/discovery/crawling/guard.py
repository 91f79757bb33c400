"""Keeps a crawl of the public web out of private networks."""

import errno
import socket
from collections.abc import Callable, Iterable
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

from ada_url import URL

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
_PROTOCOL_ASSIGNMENTS = ip_network("192.0.0.0/24")  # older Pythons call most of it global


class PrivateAddressError(OSError):
    """An OSError, so that the client goes on to the host's other addresses."""

    def __init__(self) -> None:
        super().__init__(errno.EACCES, "it is at a private address (see --allow-private)")


def is_public(address: str) -> bool:
    """Raises ValueError for anything but an IP address."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        embedded = IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
        if embedded is None:
            return ip in _GLOBAL_UNICAST and ip.is_global
        ip = embedded
    return ip.is_global and not ip.is_multicast and ip not in _PROTOCOL_ASSIGNMENTS


class AddressGuard:
    """Private addresses are closed, but for seeds that the user wrote as one, or as `localhost`."""

    def __init__(
        self, seeds: Iterable[str], *, allow_private: bool = False, public: Callable[[str], bool] = is_public
    ) -> None:
        self._allow_private = allow_private
        self._public = public
        self._private_seeds = {url.host for url in map(URL, seeds) if self._is_written_private(url.hostname)}

    def exempts(self, url: str) -> bool:
        """Whether this URL may be fetched without `open_socket`."""
        return self._allow_private or URL(url).host in self._private_seeds

    def lets_follow(self, source: str, target: str) -> bool:
        """A public page may not lead to a private seed's server either."""
        return self.exempts(source) or not self.exempts(target)

    def open_socket(self, address_info: tuple[int, int, int, str, Any]) -> socket.socket:
        """Every connection starts here, with the very address that it will use.

        So the check holds however that address was written or reached, and whatever DNS said before.
        """
        family, kind, protocol, _, address = address_info
        try:
            allowed = self._public(address[0])
        except ValueError:
            allowed = False
        if not allowed:
            raise PrivateAddressError
        return socket.socket(family, kind, protocol)

    def _is_written_private(self, hostname: str) -> bool:
        try:
            return not self._public(hostname.strip("[]"))
        except ValueError:
            return hostname == "localhost"
