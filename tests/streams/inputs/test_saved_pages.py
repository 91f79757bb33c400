import pytest

URL = "https://shop.example/p?id=1&c=2"
CANONICAL = '<link href="https://shop.example/p?id=1&amp;c=2" rel="canonical">'


def urls(arrivals):
    return [arrival.payload["url"] for arrival in arrivals]


@pytest.mark.parametrize(
    "head",
    [
        CANONICAL,
        f"<META PROPERTY='og:url' CONTENT='{URL}'/>",
        f'<!-- saved from url=(0031){URL} --><link rel="canonical" href="https://other.example/x">',
        f"<!--\n Page saved with SingleFile \n url: {URL} \n-->",
        "<!-- Mirrored from shop.example/p?id=1&c=2 by HTTrack -->",
        f'<!-- <link rel="canonical" href="https://old.example/x"> -->{CANONICAL}',
    ],
)
def test_a_page_that_states_its_url_keeps_it(read, head):
    assert urls(read({"saved/stool.html": f"<html>{head}<h1>Oak Stool</h1>"})) == [URL]


def test_folders_of_pages_are_sites(read):
    files = dict.fromkeys(("saved/Shop A/p/1.html", "saved/b.example/1.htm", "saved/2024/a b.html"), "<html>")
    wanted = {"https://shop-a/p/1.html", "https://b.example/1.htm", "https://site-2024/a%20b.html"}
    assert set(urls(read(files))) == wanted
    assert set(urls(read(files, "saved"))) == wanted
    assert set(urls(read(files, "saved/Shop A", "saved/b.example", "saved/2024"))) == wanted


def test_a_site_has_the_same_urls_when_it_is_read_alone(read):
    files = dict.fromkeys(("saved/a/1.html", "saved/a/p/2.html", "saved/b/1.html"), "<html>")
    assert urls(read(files, "saved/a")) == urls(read(files, "saved"))[:2]


def test_other_inputs_do_not_change_a_pages_url(read):
    files = {"saved/a/1.html": "<html>", "saved/b/1.html": "<html>", "records.jsonl": ""}
    assert urls(read(files, "saved", "records.jsonl")) == ["https://a/1.html", "https://b/1.html"]


def test_pages_that_state_one_url_do_not_replace_each_other(read):
    assert len(set(urls(read({"a/1.html": CANONICAL, "a/2.html": CANONICAL}, "a")))) == 2


def test_the_same_file_of_a_later_crawl_is_the_same_page(read):
    assert urls(read({"may/1.html": CANONICAL, "june/1.html": CANONICAL}, "may", "june")) == [URL, URL]


def test_a_link_to_the_home_page_tells_only_the_site(read):
    page = '<meta property="og:url" content="https://shop.example">'
    assert urls(read({"a/stool.html": page})) == ["https://shop.example/stool.html"]


def test_a_mirrors_pages_need_no_suffix_and_a_browsers_assets_are_skipped(read):
    files = dict.fromkeys(("m.example/item?id=3", "m.example/a.html", "m.example/a_files/ad.html"), "<html>")
    assert urls(read(files, "m.example")) == ["https://m.example/a.html", "https://m.example/item?id=3"]


def test_a_page_keeps_its_bytes(read):
    page = "\ufeff<h1>茶壶</h1>".encode()
    assert read({"a.html": page})[0].payload["body_base64"] == page
