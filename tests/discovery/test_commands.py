import json

import pytest

from pagefold.discovery.source_log import stored_sources
from pagefold.schemas.config.loading import parse_config
from pagefold.schemas.events import Arrival
from pagefold.stages.discover import DiscoverStage
from pagefold.store import open_store
from tests.discovery.sample_web import FORMS, SITES
from tests.support.command import json_lines, write_json_lines

SEARCH, LOGIN, GOOGLE = (FORMS[name].html for name in ("job search", "login", "google"))


@pytest.fixture
def discover(pagefold, tmp_path):
    def call(pages, *arguments, **options):
        events = [{"url": url, "html": html} for url, html in pages.items()]
        path = write_json_lines(tmp_path / "pages.jsonl", events)
        return json_lines(pagefold("discover", path, *arguments, **options).stdout)

    return call


def test_each_form_gets_a_line_and_a_web_engine_is_searchable_but_no_source(discover):
    lines = discover({"https://a.example/": LOGIN + SEARCH + GOOGLE, "https://a.example/plain": "<p>Hello"})
    assert [(line["form"], line["searchable"], line["is_source"], line["subject"]) for line in lines] == [
        (0, False, False, None),
        (1, True, True, None),
        (2, True, False, None),
    ]
    assert "password_input" in lines[0]["signs_against"]
    assert "search_in_buttons" in lines[1]["signs_for"]
    assert lines[2]["reason"] == "searches a general web engine"


@pytest.mark.parametrize(
    "form",
    [
        "<form action='/find;jsessionid=S{n}?from={n}'><input type=hidden name=t{n}><input name=q></form>",
        "<form><input name=q value={n}></form>",
        "<form action='{slug}'><input name=q></form>",
        "<form action='/board/{n}/find'><input name=q><input type=checkbox name={slug}></form>",
    ],
)
def test_the_same_form_on_1000_pages_is_one_source(discover, form):
    slugs = ["".join("qrstuvwxyz"[int(digit)] for digit in str(n)) for n in range(1000)]
    pages = {f"https://a.example/{slug}": form.format(n=n, slug=slug) for n, slug in enumerate(slugs)}
    assert len(discover(pages, "--sources", "--batch", 300)) == 1


@pytest.mark.parametrize("paths", [("/", "/vacancies"), ("/vacancies", "/")])
def test_a_form_on_its_own_results_page_is_the_same_source(discover, paths):
    assert len(discover({f"https://a.example{path}": SEARCH for path in paths}, "--sources")) == 1


def test_other_sites_and_other_addresses_are_other_sources(discover):
    pages = {
        "https://a.example/": SEARCH + SEARCH.replace("vacancies", "people"),
        "https://b.example/": SEARCH,
    }
    assert len({source["id"] for source in discover(pages, "--sources")}) == 3


def test_a_source_says_how_to_query_it_and_is_new_only_once(discover):
    pages = {"https://www.a.example/x/y": "<base href='https://jobs.a.example/'>" + FORMS["职位查询"].html}
    (source,) = discover(pages, "--sources", "--state", "state.db")
    assert (source["site"], source["action"]) == ("a.example", "https://jobs.a.example/zw.asp")
    assert source["method"] == "POST"
    assert source["controls"][2] == {
        "name": "dd",
        "type": "select",
        "label": "工作地点",
        "options": [{"value": "0", "label": "不限"}, {"value": "1", "label": "北京"}],
    }
    assert discover(pages, "--sources", "--state", "state.db") == []


def test_bad_events_are_refused_and_error_pages_and_records_passed_over(pagefold):
    events = [
        {"url": "https://a.example/gone", "status": 404, "html": SEARCH},
        {"id": "1", "source": "a"},
        {"url": "https://a.example/", "html": SEARCH},
    ]
    stdin = "{broken\n" + "\n".join(map(json.dumps, events))
    result = pagefold("discover", "-", "--strict", stdin=stdin, exit_code=1)
    assert [line["url"] for line in json_lines(result.stdout)] == ["https://a.example/"]
    assert "refused: 1" in result.stderr


def test_the_incoming_links_text_gives_a_bare_form_its_subject(pagefold, trained):
    page = {"url": "https://a.example/", "html": FORMS["site box"].html}
    stdin = "\n".join(map(json.dumps, [page, page | {"anchor_text": "Novels and poetry books"}]))
    lines = json_lines(pagefold("discover", "-", stdin=stdin).stdout)
    assert [(line["subject"], line["is_source"]) for line in lines] == [(None, False), ("books", True)]


@pytest.mark.parametrize("wanted", [["jobs"], ["books", "rentals"], []])
def test_crawling_the_sample_web_gives_exactly_its_sources(pagefold, trained, serve, wanted):
    sites = {serve(site.routes()).url: site for site in SITES}
    pagefold("crawl", *sites, "--delay", 0, "--output", "pages.jsonl")
    result = pagefold("discover", "pages.jsonl", "--sources", config=f"[discovery]\nsubject = {wanted}")
    assert sorted(
        (each["url"], each["form"], each["subject"]) for each in json_lines(result.stdout)
    ) == sorted(
        (f"{url}/", 0, site.subject)
        for url, site in sites.items()
        if site.subject and site.subject in (wanted or [site.subject]) and FORMS[site.forms[0]].is_interface
    )


def test_a_tree_refitted_on_corrected_lines_replaces_the_shipped_one(pagefold, discover, tmp_path):
    pages = {f"https://site{n}.example/": SEARCH + FORMS["site box"].html + LOGIN for n in range(6)}
    corrected = [line | {"searchable": line["form"] == 0} for line in discover(pages)]
    stray = {"url": "https://other.example/", "form": 0, "searchable": True}
    labels = write_json_lines(tmp_path / "labels.jsonl", [*corrected, stray])
    result = pagefold("train", "forms", "pages.jsonl", "--labels", labels)
    assert "Cross-validated by site: precision 1.000, recall 1.000" in result.stdout
    assert "1 of 19 labels name no form" in result.stderr
    lines = discover(pages)
    assert [line["searchable"] for line in lines] == [True, False, False] * 6
    assert lines[0]["rule"] in result.stdout


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ('\n{"url": "https://a.example/", "form": 0}', "labels.jsonl:2: Object missing required field"),
        ('{"url": "https://a.example/", "form": 0, "searchable": true}', "both searchable and other"),
    ],
)
def test_unusable_labels_are_named(pagefold, tmp_path, labels, message):
    (tmp_path / "labels.jsonl").write_text(labels)
    stdin = json.dumps({"url": "https://a.example/", "html": SEARCH})
    assert (
        message
        in pagefold("train", "forms", "-", "--labels", "labels.jsonl", stdin=stdin, exit_code=1).stderr
    )


def test_a_folder_without_subjects_or_pages_is_named(pagefold, tmp_path):
    assert "no folders in it" in pagefold("train", "subjects", ".", exit_code=1).stderr
    (tmp_path / "jobs").mkdir()
    (tmp_path / "jobs" / "blank.html").write_text("<html></html>")
    assert "jobs: no page with text" in pagefold("train", "subjects", ".", exit_code=1).stderr


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ('subject = "job"', 'Did you mean "jobs"?'),
        ('subjects_model = "missing.json"', "`pagefold train subjects FOLDER` writes it"),
        ('forms_model = "pagefold-subjects.json"', "not a model from `pagefold train forms`"),
    ],
)
def test_a_wrong_subject_or_model_is_named(pagefold, trained, setting, message):
    assert (
        message in pagefold("discover", "-", config=f"[discovery]\n{setting}", stdin="", exit_code=1).stderr
    )


def test_a_source_is_announced_again_until_it_is_confirmed():
    arrivals = [Arrival({"url": "https://a.example/", "html": SEARCH}, "a", 1)]
    with open_store(None) as store:
        stage = DiscoverStage(parse_config({}), store)
        (source,) = stage.take(arrivals).sources
        assert stored_sources(store) == (0, [])
        assert stage.take(arrivals).sources == [source]
        stage.confirm()
        assert stage.take(arrivals).sources == []
        assert stored_sources(store) == (1, [source])
