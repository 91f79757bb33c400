import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagefold.console.api import ENDPOINTS, entities
from pagefold.console.api.overview import joint_history
from pagefold.entities.statistics import Point
from pagefold.oversight.deployment import open_deployment
from pagefold.schemas.config import Config
from pagefold.store import open_store
from tests.support.console import CLEAR_FIRMS, directory_page, fill, firm, key, serving


def test_the_overview_counts_what_is_stored_on_either_store(state):
    fill(state, [*CLEAR_FIRMS, {"neither": "page nor record"}])
    with serving(state) as console:
        overview, refused = console.get("overview"), console.get("dead-letters")
    totals = overview["status"]["totals"]
    assert (totals["records"], totals["entities"], overview["status"]["dead_letters"]) == (6, 3, 1)
    assert overview["history"][-1]["entities"] == 3
    assert sum(totals["scores"]) > 0
    assert "page nor record" in refused["letters"][0]["input"]


def test_the_shards_histories_add_up_as_each_last_stood():
    histories = [[Point(1, 0, 10, 5), Point(3, 0, 20, 8)], [Point(2, 4, 1, 1)]]
    assert joint_history(histories) == [Point(1, 0, 10, 5), Point(2, 4, 11, 6), Point(3, 4, 21, 9)]


@pytest.mark.parametrize(
    ("words", "size"), [("harbour bakery", 3), ("青禾茶业", 2), ("b:2", 2), ("e1", 3), ("zenith", 1)]
)
def test_search_finds_an_entity_by_words_or_by_name(console, words, size):
    assert console.get("entities", q=words)["entities"][0]["member_count"] == size


def test_an_empty_search_lists_the_newest(console):
    found = console.get("entities", limit=3)["entities"]
    assert len(found) == 3
    assert found[0]["id"] == console.entity_of("e:9")


def test_an_entity_comes_with_members_provenance_and_evidence(console):
    entity = console.get(f"entities/{console.entity_of('a:1')}")
    assert [member["source"] for member in entity["members"]] == ["a", "b", "c"]
    assert entity["provenance"]["phone"]["agreeing"] == 3
    assert any(link["right_entity"] == entity["id"] and link["probability"] > 0.5 for link in entity["links"])


def test_a_large_entity_is_paged_and_says_that_it_was_merged_from_a_part(firms, monkeypatch):
    monkeypatch.setattr(entities, "MOST_MERGED", 10)
    fill(firms, [firm(f"s{n}:1", "Quartz Optics", "5 Lens Way", "+44 1632 960555") for n in range(30)])
    with serving(firms) as console:
        page = console.get(f"entities/{console.entity_of('s0:1')}", start=24, limit=12)
    assert (page["member_count"], page["merged_from"]) == (30, 10)
    assert [member["source"] for member in page["members"]] == [f"s{n}" for n in range(24, 30)]


def test_an_explanation_keeps_the_sides_as_asked(console):
    account = console.get("explanation", left_source="b", left_id="2", right_source="a", right_id="2")
    assert account["same_entity"]
    assert account["evidence"]["fields"][0]["left"] == "杭州青禾茶业公司"


def test_a_tried_record_is_cleaned_and_matched_but_not_stored(console):
    before = console.get("status")["totals"]
    found = console.post("match", {"Name": " Harbour  Light Bakery ", "phone": "+44 (0)1632 960011"})
    assert found["values"] == {"name": "Harbour Light Bakery", "phone": "+441632960011"}
    assert found["matches"][0]["entity"]["id"] == console.entity_of("a:1")
    assert found["matches"][0]["evidence"]["probability"] > 0.5
    assert console.get("status")["totals"] == before


def test_a_decision_shows_at_once_and_a_contradiction_is_a_conflict(console):
    decided = console.decide("a:1", "a:3", "same")
    assert decided["state"] == "applied"
    assert len({each["entity"] for each in decided["memberships"]}) == 1
    assert console.get("decisions")["decisions"] == decided["decisions"]
    assert "by mei" in console.decide("a:3", "a:1", "different", status=409)["error"]


def test_an_answer_shortens_the_queue(console):
    before = console.get("reviews")
    evidence = before["reviews"][0]["evidence"]
    console.post("decisions", {"pairs": [evidence], "verdict": "unsure"})
    after = console.get("reviews")
    assert after["waiting"] == before["waiting"] - 1
    assert after["reviews"][0]["evidence"] != evidence


def test_taking_out_is_undone_by_sending_its_decisions_back(console):
    result = console.post("take-out", {"record": key("b:1")})
    assert console.entity_of("b:1") != console.entity_of("a:1") == console.entity_of("c:1")
    console.post("decisions", {"pairs": result["decisions"], "verdict": "undo"})
    assert console.entity_of("b:1") == console.entity_of("a:1")


@pytest.mark.parametrize(
    ("path", "body", "status", "message"),
    [
        ("entities/e999999", None, 404, "no entity e999999"),
        ("entities/e1-200", None, 404, "no entity"),
        ("entities?limit=0", None, 400, "limit"),
        ("explanation?left_source=a", None, 400, "left_id"),
        ("nowhere", None, 404, "Not Found"),
        ("match", "{", 400, "in the body"),
        ("match", '{"colour": "red"}', 400, "name, address, phone"),
        ("match", '{"url": "https://a.example/", "html": "<p>"}', 400, "this is a page"),
        pytest.param("match", " " * (2**20 + 1), 413, "body size", id="too large"),
        ("decisions", '{"pairs": [], "verdict": "same"}', 400, "pairs"),
        ("take-out", json.dumps({"record": key("z:9")}), 404, "no record z:9"),
    ],
)
def test_a_bad_request_gets_its_cause_as_json(console, path, body, status, message):
    method = "GET" if body is None else "POST"
    reply = console.request(method, f"/api/{path}", body, {"Content-Type": "application/json"})
    assert reply.status == status
    assert message in reply.body["error"]


def test_no_search_text_or_record_makes_the_server_fail(console):
    scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters())
    values = st.recursive(
        scalars, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=4
    )
    names = st.sampled_from(["name", "phone", "address", "id", "source", "url", "deleted", "fetched_at"])

    @settings(max_examples=40)
    @given(st.text(), st.dictionaries(names, values))
    def check(text, record):
        assert "entities" in console.get("entities", q=text)
        reply = console.request(
            "POST", "/api/match", json.dumps(record), {"Content-Type": "application/json"}
        )
        assert reply.status in (200, 400)

    check()


def test_records_with_long_chinese_ids_can_be_explained(tmp_path):
    long_id = "龙井" * 500
    fill(state := str(tmp_path / "long.db"), [firm(f"{source}:{long_id}", "青禾茶业") for source in "ab"])
    with serving(state) as console:
        pair = {"left_source": "a", "left_id": long_id, "right_source": "b", "right_id": long_id}
        assert console.get("explanation", **pair)["evidence"]["left"]["id"] == long_id


def test_a_name_with_the_words_as_typed_is_found_before_its_homophones(tmp_path):
    names = ["青和贸易", "青和星餐饮", "博青禾餐饮", "青和辰物流"]
    fill(
        state := str(tmp_path / "firms.db"), [firm(f"a:{number}", name) for number, name in enumerate(names)]
    )
    with serving(state) as console:
        assert console.get("entities", q="青禾")["entities"][0]["fields"]["name"] == "博青禾餐饮"


def test_every_route_is_documented():
    manual = (Path(__file__).parents[2] / "docs/console.md").read_text(encoding="utf-8")
    documented = set(re.findall(r"^\| `(GET|POST) (/api/[^`?]+)", manual, re.MULTILINE))
    assert documented == {(endpoint.method, endpoint.path) for endpoint in ENDPOINTS}


def test_a_store_without_records_or_fields_has_empty_pages(tmp_path):
    open_store(state := str(tmp_path / "empty.db")).close()
    with serving(state) as console:
        assert console.get("overview")["history"] == []
        assert console.get("entities")["entities"] == console.get("entities", q="oak")["entities"] == []
        assert console.get("reviews")["reviews"] == console.get("decisions")["decisions"] == []
        console.post("match", {"name": "Oak Stool"}, status=400)


def test_copies_of_a_listing_are_taken_out_together(firms):
    page = directory_page(1)
    copy = page | {"url": f"{page['url']}?utm_source=feed"}
    other = page | {"url": "https://other.example/1"}
    fill(firms, [page, copy, other])
    with serving(firms) as console:
        assert console.entity_of(page["url"]) == console.entity_of(other["url"])
        console.post("take-out", {"record": key(f"minglu.example:{page['url']}")})
        assert (
            console.entity_of(page["url"])
            == console.entity_of(copy["url"])
            != console.entity_of(other["url"])
        )


def test_a_read_that_a_commit_trips_up_is_tried_again(firms):
    arrivals = [firm("x:1", "Quartz Optics")]

    def tripping():
        if arrivals:
            fill(firms, [arrivals.pop()])
            raise KeyError
        return "read"

    with open_deployment(Config(), str(firms), None) as deployment:
        assert deployment.catalog().steadily(tripping) == "read"
        with pytest.raises(ZeroDivisionError):  # with no commit to blame, a fault is not hidden
            deployment.catalog().steadily(lambda: 1 / 0)
