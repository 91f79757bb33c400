import json
from base64 import b64encode
from contextlib import suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagefold.schemas.config.limits import Limits
from pagefold.schemas.config.loading import parse_config
from pagefold.schemas.errors import RefusedError
from pagefold.schemas.events import Arrival, Page, ReadyRecord
from pagefold.stages.decoding import EventDecoder
from pagefold.web.bodies import utf8_of

URL = "https://shop.example/p/1"
HTML = "<h1>青禾茶壶</h1>"
GBK = HTML.encode("gbk")
NOW = 2 * 10**15
NOON = int(datetime(2024, 5, 17, 12, tzinfo=UTC).timestamp()) * 10**6


def decoder_of(**settings):
    return EventDecoder(parse_config({"fields": {"name": "title", "price": "price"}, "input": settings}))


def arrival(event):
    return Arrival(
        event if isinstance(event, bytes) else json.dumps(event).encode(), "here", NOW, source="file"
    )


def decode(event, **settings):
    return decoder_of(**settings).decode(arrival(event))


def base64(body):
    return b64encode(body).decode()


def test_a_page_keeps_its_bytes_status_and_headers():
    page = decode(
        {"url": URL, "body_base64": base64(GBK), "status": "203 OK", "headers": {"Content-Type": "x"}}
    )
    assert (page.url, page.body, page.status, page.headers) == (URL, GBK, 203, {"content-type": "x"})


@pytest.mark.parametrize("ensure_ascii", [True, False])
def test_a_long_page_reads_as_it_was_sent(ensure_ascii):
    html = '<p class="a">茶\\壶\n</p>' * 2000
    page = decode(json.dumps({"url": URL, "html": f"\ufeff{html}"}, ensure_ascii=ensure_ascii).encode())
    assert utf8_of(page, Limits()) == html.encode()


def test_a_long_page_that_is_not_utf_8_is_refused_when_it_is_read():
    page = decode(json.dumps({"url": URL, "html": HTML * 2000}, ensure_ascii=False).encode("gbk"))
    with pytest.raises(RefusedError, match="not UTF-8"):
        utf8_of(page, Limits())


def test_a_long_field_called_html_is_text():
    config = parse_config({"fields": {"html": "text"}})
    assert EventDecoder(config).decode(arrival({"html": HTML * 2000})).fields == {"html": HTML * 2000}


def test_a_failed_fetch_needs_no_body():
    assert decode({"url": URL, "status": 404}).status == 404


def test_a_record_with_a_url_and_a_status_is_no_page():
    record = decode({"url": URL, "status": "open", "name": "Oak Stool"})
    assert (record.source, record.fields) == ("shop.example", {"name": "Oak Stool"})


def test_keys_are_found_whatever_their_case_and_spacing():
    record = decode({"ID": 7.0, " Source ": "a", "Name": "Oak Stool", "colour": "red", "Fetched At": NOON})
    assert (record.source, record.id, record.fields) == ("a", "7", {"name": "Oak Stool"})
    assert record.stamp.fetched == NOON


@pytest.mark.parametrize(
    ("flag", "deleted"), [(True, True), ("TRUE", True), (1, True), ("false", False), ("", False)]
)
def test_a_deletion_is_read_from_json_and_from_cells(flag, deleted):
    assert decode({"id": "1", "source": "a", "deleted": flag}).deleted is deleted


def test_a_made_id_depends_on_the_content_alone():
    first = decode({"name": "Oak Stool", "price": 49, "note": None, "fetched_at": "2024-01-01"})
    assert first.id == decode({"Price": "49", "Name": " Oak  Stool", "fetched_at": "2024-02-02"}).id
    assert first.id != decode({"name": "Oak Stool", "price": 49, "shelf": 2}).id
    assert first.source == "file"


@pytest.mark.parametrize(
    "fetched_at",
    [
        "2024-05-17T20:00:00+08:00",
        "2024-05-17 12:00:00",
        "Fri, 17 May 2024 12:00:00 GMT",
        "Fri May 17 05:00:00 PDT 2024",
        "5/17/2024 12:00 PM",
        "2024年5月17日 12:00",
        "20240517120000",
        NOON // 10**6,
        NOON // 10**3,
        str(NOON / 10**6),
    ],
)
def test_a_fetch_time_is_read_in_the_forms_that_crawlers_write(fetched_at):
    assert decode({"url": URL, "html": HTML, "fetched_at": fetched_at}).stamp.fetched == NOON


def test_a_fetch_time_in_the_future_counts_as_now():
    assert decode({"id": "1", "fetched_at": "2999-01-01"}).stamp.fetched == NOW


def test_parts_are_found_by_their_paths():
    shape = {
        "url": "request.url",
        "body": "response.parts[0]",
        "body_encoding": "base64",
        "status": "response.code",
    }
    event = {"request": {"url": URL}, "response": {"parts": [base64(GBK)], "code": 201}}
    page = decode(event, page=shape)
    assert (page.url, page.body, page.status) == (URL, GBK, 201)
    assert decode({"url": URL, "html": HTML}, page=shape).body == HTML


def test_each_source_has_its_own_columns():
    own = {"a": {"id": "sku", "columns": {"name": ["品名", "title"], "price": "offers.amount"}}}
    event = {
        "shop": "a",
        "sku": "s1",
        "品名": "",
        "title": "Oak Stool",
        "offers": [{"amount": 4}, {"amount": 5}],
    }
    record = decode(event, source="shop", sources=own)
    assert (record.source, record.id, record.fields) == ("a", "s1", {"name": "Oak Stool", "price": [4, 5]})
    assert decode(event | {"shop": "b", "id": 1}, source="shop", sources=own).fields == {}


@pytest.mark.parametrize(("body", "wanted"), [(HTML, HTML), (base64(GBK), GBK)])
def test_scrapy_cluster_messages_are_read_as_text_or_base64(body, wanted):
    event = {
        "url": "https://shop.example/old",
        "response_url": URL,
        "status_code": 200,
        "response_headers": {"Content-Type": ["text/html"]},
        "body": body,
        "encoding": "gb18030",
        "timestamp": "2024-05-17T12:00:00.000000",
    }
    page = decode(event, preset="scrapy-cluster")
    assert (page.url, page.body, page.stamp.fetched) == (URL, wanted, NOON)
    assert page.headers["content-type"] == ("text/html; charset=gb18030" if wanted == GBK else "text/html")


def test_scrapy_items_are_pages_or_records():
    assert decode({"url": URL, "body": base64(GBK)}, preset="scrapy-kafka").body == GBK
    assert decode({"_id": "k1", "name": ["Oak Stool"]}, preset="scrapy-kafka").id == "k1"


def test_nutch_wraps_every_value_in_a_list():
    event = {"id": [URL], "url": [URL], "content": ["text"], "tstamp": ["Fri May 17 12:00:00 UTC 2024"]}
    page = decode(event | {"binaryContent": [base64(GBK)]}, preset="nutch")
    assert (page.url, page.body, page.stamp.fetched) == (URL, GBK, NOON)
    with pytest.raises(RefusedError, match="addBinaryContent"):
        decode(event, preset="nutch")
    with pytest.raises(RefusedError, match="cut the body"):
        decode(event | {"binaryContent": [base64(b"x" * 2**20)]}, preset="nutch")


def test_what_pythons_encoder_writes_is_read():
    record = decode(b'{"id": "1", "name": "Oak \\ud83d", "price": NaN}')
    assert record.fields == {"name": "Oak ?", "price": None}


@pytest.mark.parametrize(
    ("event", "reason"),
    [
        (b"could not serialise", "not JSON: expecting value at character 1"),
        (b'{"name": "\xe9"}', "not UTF-8"),
        (b"[1]", "not a JSON object"),
        pytest.param(b"[" * 100_000, "nested more than 64", id="very deep"),
        pytest.param(b'{"name":' + b"[" * 70 + b"]" * 70 + b"}", "nested more than 64", id="deep"),
        pytest.param(b'{"id":' + b"9" * 5000 + b"}", "too many digits", id="long number"),
        pytest.param(b"[" + b"[]," * 2_000_000, "opening brackets", id="many lists"),
        (dict.fromkeys(map(str, range(1001))), "limits.fields_per_record"),
        ({"html": HTML}, 'needs a "url"'),
        ({"url": "/p/1", "html": HTML}, "not absolute"),
        ({"url": URL, "html": ""}, "no body"),
        ({"url": URL, "html": 5}, "not a string"),
        ({"url": URL, "body_base64": HTML}, "not base64"),
        ({"url": URL, "html": HTML, "status": "fine"}, "no HTTP status"),
        ({"url": URL, "markup": HTML}, "It has: url, markup"),
        ({"id": ["1", "2"]}, "must be a string or a number"),
        ({"name": "Oak Stool", "deleted": True}, "deletion needs"),
        ({"id": "1", "fetched_at": "soon"}, "is no time"),
        ({"id": "1", "fetched_at": "1/2/2024 10:00"}, "date_order"),
    ],
)
def test_a_bad_event_is_refused_with_its_reason(event, reason):
    with pytest.raises(RefusedError, match=reason):
        decode(event)


def test_a_message_past_the_size_limit_is_refused():
    decoder = EventDecoder(parse_config({"limits": {"event_bytes": 20}}))
    with pytest.raises(RefusedError, match=r"limits\.event_bytes"):
        decoder.decode(arrival({"id": "1", "name": "Oak Stool"}))


def test_a_field_that_no_record_has_is_named_with_the_nearest_column():
    decoder = decoder_of()
    decoder.decode(arrival({"id": "1", "name": "Oak Stool", "prices": "4", "deleted": ""}))
    [notice] = decoder.notices()
    assert 'No record has the field "price". Did you mean "prices"?' in notice
    decoder.decode(arrival({"id": "2", "price": "4"}))
    assert decoder.notices() == []


def test_a_source_with_no_declared_field_is_pointed_out():
    decoder = decoder_of()
    decoder.decode(arrival({"id": "1", "source": "a", "name": "Oak Stool", "price": "4"}))
    decoder.decode(arrival({"id": "1", "source": "b", "title": "Oak Stool"}))
    [notice] = decoder.notices()
    assert notice.startswith("here: this record has no declared field. It has: id, source, title.")


@pytest.mark.parametrize(
    ("payload", "topic"),
    [({"Name": "Oak Stool", "Source": ""}, "records"), ({"url": URL, "body_base64": GBK}, "pages")],
)
def test_an_event_from_a_file_decodes_the_same_from_its_topic(payload, topic):
    decoder, from_file = decoder_of(), Arrival(payload, "here", NOW, source="file")
    kind, message = decoder.for_topic(from_file)
    assert kind == topic
    assert decoder.decode(Arrival(message, "here", NOW, source="topic")) == decoder.decode(from_file)


KEYS = "url html body body_base64 binaryContent status headers encoding fetched_at id source deleted name x"
anything = st.recursive(
    st.sampled_from([URL, "", "404", "0001-01-01T00:00+23:59", "²"])
    | st.text()
    | st.floats()
    | st.integers()
    | st.none(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=4,
)


@settings(max_examples=300)
@given(
    st.dictionaries(st.sampled_from(KEYS.split()), anything) | st.binary(),
    st.sampled_from([None, "scrapy-cluster", "nutch"]),
)
def test_any_message_is_decoded_or_refused(event, preset):
    with suppress(RefusedError):
        assert isinstance(decode(event, preset=preset, columns={"price": "x.0.a"}), Page | ReadyRecord)
