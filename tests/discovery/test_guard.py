"""Nothing here can connect to anything but the tests' own servers, even if the guard fails.

In crawls, 127.0.0.1 plays the public web, and the other loopback addresses play a private network.
"""

import socket

import pytest
from aiohttp.abc import AbstractResolver

from pagefold.discovery.crawling.crawler import Crawler
from pagefold.discovery.crawling.guard import AddressGuard, PrivateAddressError, is_public
from pagefold.discovery.crawling.settings import CrawlSettings
from pagefold.schemas.config.limits import Limits
from tests.support.loopback import Server, redirect


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1"),
        *("192.0.0.100", "224.0.0.1", "255.255.255.255", "::", "::1", "fe80::1%eth0", "fd00::1", "fec0::1"),
        *(
            "ff0e::1",
            "::ffff:10.0.0.1",
            "::10.0.0.1",
            "64:ff9b::10.0.0.1",
            "2002:a00:1::",
            "a-name",
            "0x7f.1",
        ),
    ],
)
def test_no_socket_is_made_for_a_private_or_unreadable_address(address):
    with pytest.raises(PrivateAddressError):
        AddressGuard([]).open_socket((socket.AF_INET, socket.SOCK_STREAM, 0, "", (address, 80)))


@pytest.mark.parametrize(
    "address", ["93.184.216.34", "2a00:1450::1", "::ffff:93.184.216.34", "64:ff9b::5db8:d822"]
)
def test_ordinary_addresses_are_public(address):
    assert is_public(address)


def test_only_seeds_written_as_private_are_exempt():
    guard = AddressGuard(["http://localhost:8000/", "http://[::1]/", "https://intranet.example/"])
    assert guard.exempts("http://localhost:8000/a")
    assert guard.exempts("http://[::1]/a")
    assert not guard.exempts("http://localhost:6379/")
    assert not guard.exempts("https://intranet.example/")


class StubResolver(AbstractResolver):
    """Gives each name's answers in turn, and then repeats the last. An answer is a list of addresses."""

    def __init__(self, answers):
        self._answers = answers

    async def resolve(self, host, port=0, family=socket.AF_INET):
        answers = self._answers[host]
        return [
            {
                "hostname": host,
                "host": address,
                "port": port,
                "family": socket.AF_INET,
                "proto": 0,
                "flags": 0,
            }
            for address in (answers.pop(0) if len(answers) > 1 else answers[0])
        ]

    async def close(self):
        pass


@pytest.fixture
def servers():
    """A public and a private server on one port, so that only the address tells them apart."""
    with Server("127.0.0.1", {}) as public, Server("127.0.0.2", {"/": "<p>"}, public.port) as private:
        yield public, private


async def crawl(seeds, names=None, allow_private=False):
    """Returns what was reported."""
    reports = []

    async def emit(event):
        pass

    guard = AddressGuard(
        seeds, allow_private=allow_private, public=lambda a: is_public(a) or a == "127.0.0.1"
    )
    settings = CrawlSettings(delay=0, other_sites=9)
    crawler = Crawler(settings, Limits(), guard, emit, lambda url, reason: reports.append(reason))
    names = {"shop.example": [["127.0.0.1"]], "inside.example": [["127.0.0.2"]]} | (names or {})
    await crawler.crawl(seeds, StubResolver(names))
    return " ".join(reports)


@pytest.mark.parametrize(
    "host", ["127.0.0.2", "2130706434", "0x7f.2", "[::ffff:127.0.0.2]", "inside.example"]
)
@pytest.mark.parametrize("way", ["link", "redirect", "robots.txt"])
async def test_a_public_seed_never_leads_to_a_private_address(servers, way, host):
    public, private = servers
    target = f"http://{host}:{private.port}/"
    public.routes |= {
        "link": {"/": f"<a href={target}>in</a>"},
        "redirect": {"/": redirect(target)},
        "robots.txt": {"/robots.txt": redirect(target)},
    }[way]
    assert "private address" in await crawl([f"http://shop.example:{public.port}/"])
    assert public.requests
    assert private.requests == []


async def test_a_name_that_turns_private_after_its_first_answer_is_refused(servers):
    public, private = servers
    reports = await crawl(
        [f"http://shop.example:{public.port}/"], {"shop.example": [["127.0.0.1"], ["127.0.0.2"]]}
    )
    assert [request.path for request in public.requests] == ["/robots.txt"]
    assert "private address" in reports
    assert private.requests == []


async def test_a_name_with_both_kinds_of_address_is_reached_at_the_public_one(servers):
    public, private = servers
    await crawl([f"http://shop.example:{public.port}/"], {"shop.example": [["127.0.0.2", "127.0.0.1"]]})
    assert (public.paths, private.requests) == (["/"], [])


async def test_a_private_seed_beside_a_public_one_opens_nothing_to_it(servers):
    public, private = servers
    public.routes |= {
        "/": f"<a href={private.url}/admin>a</a><a href=/r>r</a>",
        "/r": redirect(f"{private.url}/x"),
    }
    await crawl([f"http://shop.example:{public.port}/", f"{private.url}/"])
    assert (public.paths, private.paths) == (["/", "/r"], ["/"])


async def test_a_seed_with_a_name_is_private_only_when_allowed(servers):
    _, private = servers
    seeds = [f"http://inside.example:{private.port}/"]
    assert "--allow-private" in await crawl(seeds)
    assert private.requests == []
    await crawl(seeds, allow_private=True)
    assert private.paths == ["/"]
