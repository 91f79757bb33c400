import gzip
import shutil
import subprocess

import pytest

from tests.support.loopback import Reply, Server
from tests.support.services import skipping_if_unavailable
from tests.support.services.processes import UnavailableError

PAGE = "<html><h1>青禾茶壶</h1>".encode("gbk")
URL = "https://shop.example/p/1"


def record(kind, block, *headers):
    lines = ["WARC/1.1", f"WARC-Type: {kind}", f"WARC-Target-URI: {URL}", "WARC-Date: 2024-05-17T12:00:00Z"]
    return (
        "\r\n".join([*lines, *headers, f"Content-Length: {len(block)}", "", ""]).encode()
        + block
        + b"\r\n\r\n"
    )


def response(body, *headers):
    return "\r\n".join(["HTTP/1.1 200 OK", "Content-Type: text/html", *headers, "", ""]).encode() + body


def test_an_archive_written_by_wget_gives_its_pages_and_then_revisits(read):
    with skipping_if_unavailable():
        if not shutil.which("wget"):
            raise UnavailableError("no wget on PATH: apt install wget")
    home = b'<html><a href="1.html">1</a><a href="gone.html">2</a><img src="logo.png">'
    logo = Reply(b"\x89PNG", headers={"Content-Type": "image/png"})
    with Server("127.0.0.1", {"/": home, "/1.html": PAGE, "/logo.png": logo}) as server:
        site = server.url
        wget = [
            "wget",
            "-q",
            "--no-config",
            "--no-proxy",
            "-r",
            "-e",
            "robots=off",
            "--delete-after",
            f"{site}/",
        ]
        subprocess.run([*wget, "--warc-file=first", "--warc-cdx"], check=False)
        subprocess.run([*wget, "--warc-file=again", "--warc-dedup=first.cdx"], check=False)

    first, again = (
        {
            arrival.payload["url"].removeprefix(site): arrival.payload
            for arrival in read({}, f"{name}.warc.gz")
        }
        for name in ("first", "again")
    )
    assert {path: event["status"] for path, event in first.items()} == {
        "/": "200",
        "/1.html": "200",
        "/gone.html": "404",
    }
    assert first["/1.html"]["body_base64"] == PAGE
    assert (again["/1.html"]["status"], again["/gone.html"]["status"]) == ("304", "404")


def test_a_body_is_unpacked_and_its_cookies_are_left_behind(read):
    packed = gzip.compress(PAGE)
    chunked = b"%x\r\n%s\r\n0\r\n\r\n" % (len(packed), packed)
    block = response(chunked, "Transfer-Encoding: chunked", "Content-Encoding: gzip", "Set-Cookie: a=b")
    [arrival] = read({"a.warc": record("response", block)})
    assert (arrival.payload["body_base64"], arrival.payload["headers"]) == (
        PAGE,
        {"content-type": "text/html", "content-encoding": "gzip"},
    )


def test_a_resource_record_is_a_page(read):
    [arrival] = read({"a.warc": record("resource", PAGE, "Content-Type: text/html; charset=gbk")})
    assert arrival.payload == {
        "url": URL,
        "fetched_at": "2024-05-17T12:00:00Z",
        "status": "200",
        "headers": {"content-type": "text/html; charset=gbk"},
        "body_base64": PAGE,
    }


@pytest.mark.parametrize(
    ("bad", "problem"),
    [
        (record("response", response(PAGE), "WARC-Truncated: length"), "only a part"),
        (record("response", response(gzip.compress(b" " * 10**6), "Content-Encoding: gzip")), "event_bytes"),
    ],
    ids=["truncated", "large"],
)
def test_a_bad_record_is_reported_and_the_next_is_read(read, bad, problem):
    first, second = read({"a.warc": bad + record("response", response(PAGE))}, limits={"event_bytes": 10_000})
    assert problem in first.problem
    assert second.payload["body_base64"] == PAGE


@pytest.mark.parametrize(
    "end",
    [record("response", response(PAGE))[:-10], b"not a record\r\n\r\n", b"WARC/1.1\r\nA: " + b"x" * 2**21],
    ids=["cut", "junk", "endless"],
)
def test_a_damaged_end_is_reported(read, end):
    first, second = read({"a.warc": record("response", response(PAGE)) + end})
    assert (first.problem, bool(second.problem)) == (None, True)
