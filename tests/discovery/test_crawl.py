import gzip
import time
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from itertools import pairwise, repeat

import pytest

from tests.support.command import json_lines
from tests.support.loopback import Reply, redirect


def links(*targets):
    return "<p>" + "".join(f'<a href="{target}">to {target}</a>' for target in targets)


@pytest.fixture
def crawl(pagefold):
    return lambda *arguments, **options: pagefold("crawl", "--delay", 0, *arguments, **options)


def test_a_site_is_read_breadth_first_and_each_page_once(crawl, serve):
    home = links("/a", "/b#top", "/a?utm_source=x", "/logo.png", "mailto:x@a.example")
    site = serve(
        {"/": home, "/a": links("/c", "/"), "/b": "<iframe src=d></iframe>", "/c": "<p>", "/d": "<p>"}
    )
    events = json_lines(crawl(site.url, "--contact", "https://me.example").stdout)
    assert site.paths == ["/", "/a", "/b", "/c", "/d"]
    assert (events[1]["url"], events[1]["anchor_text"]) == (f"{site.url}/a", "to /a")
    assert events[0]["html"] == home
    assert {request.headers["User-Agent"] for request in site.requests} == {"pagefold (+https://me.example)"}


@pytest.mark.parametrize(("limit", "pages"), [("--max-pages", 3), ("--max-depth", 4), ("--max-forms", 2)])
def test_a_site_is_left_at_a_limit_and_no_form_is_submitted(crawl, serve, limit, pages):
    header = "<form action=/search><input name=q></form>"
    routes = {
        f"/{n}": f"{header}<form method=post action=/send><input name={'x' * (n + 1)}></form>{links(n + 1)}"
        for n in range(9)
    }
    site = serve(routes)
    crawl(f"{site.url}/0", "--max-depth", 9, limit, 3)
    assert site.paths == [f"/{n}" for n in range(pages)]
    assert {request.method for request in site.requests} == {"GET"}


def test_gone_pages_are_events_unless_only_forms_are_wanted(crawl, serve):
    site = serve({"/": links("/f", "/gone", "/broken"), "/f": "<form></form>", "/broken": Reply(status=500)})
    result = crawl(site.url, "--strict", exit_code=1)
    assert [event["status"] for event in json_lines(result.stdout)] == [200, 200, 404]
    assert "/broken: status 500" in result.stderr
    assert [event["url"] for event in json_lines(crawl(site.url, "--forms-only").stdout)] == [f"{site.url}/f"]


def test_links_and_redirects_leave_the_seeds_sites_only_when_allowed(crawl, serve):
    second, third = serve({"/": "<p>"}), serve({"/": "<p>"})
    first = serve({"/": links(second.url, "/away"), "/away": redirect(third.url)})
    assert "redirects out of the crawl" in crawl(first.url, "--allow-private").stderr
    assert second.requests == third.requests == []
    crawl(first.url, "--allow-private", "--other-sites", 1)
    assert (second.paths, third.requests) == (["/"], [])


def test_redirects_are_followed_but_not_for_ever(crawl, serve):
    site = serve({"/": redirect("/home"), "/home": links("/loop"), "/loop": redirect("/loop")})
    result = crawl(site.url)
    assert [event["url"] for event in json_lines(result.stdout)] == [f"{site.url}/home"]
    assert "over 5 redirects" in result.stderr


def test_robots_txt_holds_for_links_and_redirects(crawl, serve):
    site = serve(
        {
            "/robots.txt": redirect("/rules"),
            "/rules": "\ufeffUser-agent: pagefold\nDisallow: /secret\n\nUser-agent: *\nDisallow: /",
            "/": links("/secret/a", "/open"),
            "/open": redirect("/secret/b"),
        }
    )
    assert "barred by robots.txt: 2" in crawl(site.url).stderr
    assert site.paths == ["/rules", "/", "/open"]


def test_a_site_whose_robots_txt_fails_is_not_crawled(crawl, serve):
    site = serve({"/robots.txt": Reply(status=500), "/": "<p>"})
    assert "robots.txt can't be read: status 500" in crawl(site.url, exit_code=1).stderr
    assert site.paths == []


@pytest.mark.parametrize(
    "home",
    [
        "<a rel='external nofollow' href=/a>a</a>",
        "<meta name=ROBOTS content='index, nofollow'>" + links("/a"),
        Reply(links("/a"), headers={"X-Robots-Tag": "none"}),
    ],
)
def test_nofollow_is_obeyed(crawl, serve, home):
    site = serve({"/": home})
    crawl(site.url)
    assert site.paths == ["/"]


@pytest.mark.parametrize(("delay", "robots"), [(0.1, ""), (0, "User-agent: *\nCrawl-delay: 0.1")])
def test_requests_to_a_host_are_spaced_out(crawl, serve, delay, robots):
    site = serve({"/robots.txt": robots, "/": links("/a", "/b")})
    crawl(site.url, "--delay", delay)
    assert len(site.requests) == 4
    assert all(later.at - earlier.at >= 0.1 for earlier, later in pairwise(site.requests))


def test_a_busy_host_is_asked_again_after_its_retry_after(crawl, serve):
    site = serve({"/": [Reply(status=429, headers={"Retry-After": "1"}), "<p>Ready"]})
    assert len(json_lines(crawl(site.url).stdout)) == 1
    assert site.requests[2].at - site.requests[1].at >= 1


@pytest.mark.parametrize(
    "pause", ["3600", format_datetime(datetime.now(UTC) + timedelta(days=1), usegmt=True)]
)
def test_a_host_that_asks_for_a_long_pause_is_left(crawl, serve, pause):
    site = serve({"/": links("/a", "/b"), "/a": Reply(status=503, headers={"Retry-After": pause})})
    assert "asks for a pause" in crawl(site.url).stderr
    assert site.paths == ["/", "/a"]


def test_endless_swollen_and_slow_bodies_are_given_up_and_the_crawl_goes_on(crawl, serve):
    def drip():
        while True:
            yield b"<p>"
            time.sleep(0.05)

    site = serve(
        {
            "/": links("/endless", "/swollen", "/slow", "/film", "/last"),
            "/endless": Reply(lambda: repeat(b"<p>" * 1000)),
            "/swollen": Reply(gzip.compress(b" " * 5_000_000), headers={"Content-Encoding": "gzip"}),
            "/slow": Reply(drip),
            "/film": Reply(drip, headers={"Content-Type": "video/mp4"}),
            "/last": "<p>",
        }
    )
    result = crawl(site.url, "--timeout", 1.5, config="[limits]\npage_bytes = 100_000")
    assert [event["url"] for event in json_lines(result.stdout)] == [f"{site.url}/", f"{site.url}/last"]
    assert result.stderr.count("limits.page_bytes") == 2
    assert result.stderr.count("no full answer") == 1


@pytest.mark.parametrize("seed", ["shop.example", "file:///pages", "http://user:secret@{host}/"])
def test_a_seed_that_is_no_plain_web_address_ends_the_command(crawl, serve, seed):
    message = crawl(seed.format(host=serve({}).url.removeprefix("http://")), exit_code=1).stderr
    assert "seed" in message
    assert "secret" not in message


def test_crawled_pages_feed_the_main_job(pagefold, crawl, serve):
    site = serve(
        {"/": Reply("<h1>橡木凳</h1>".encode("gbk"), headers={"Content-Type": "text/html; charset=gbk"})}
    )
    config = '[fields]\nname = "title"\n[sites."127.0.0.1"]\nfields.name = "//h1"'
    entities = json_lines(pagefold("run", "-", stdin=crawl(site.url).stdout, config=config).stdout)
    assert [entity["fields"] for entity in entities] == [{"name": "橡木凳"}]
