import bz2
import gzip
import json
import lzma
import os
from datetime import date
from decimal import Decimal
from io import BufferedReader, BytesIO
from itertools import pairwise
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagefold.schemas.config.loading import parse_config
from pagefold.schemas.errors import PagefoldError
from pagefold.streams.inputs import batch_events, batches, json_events, read_batches
from pagefold.streams.inputs.compression import zstd

EVENTS = [{"id": "1", "name": 'Oak "}] \\ Stool'}, {"id": "2", "name": "茶壶", "tags": [{"a": []}]}]
LINES = "".join(json.dumps(event) + "\n" for event in EVENTS).encode()


def events(arrivals):
    return [arrival.problem or json.loads(arrival.payload) for arrival in arrivals]


@pytest.mark.parametrize("compress", [bytes, gzip.compress, lzma.compress, zstd.compress, bz2.compress])
def test_compression_is_told_by_content_and_may_come_in_parts(read, compress):
    assert events(read({"dump": compress(LINES) + compress(LINES)})) == EVENTS * 2


@pytest.mark.parametrize("packed", [bz2.compress(LINES, 1), b"P*M\x18\4\0\0\0size" + zstd.compress(LINES)])
def test_a_packer_s_other_settings_are_read_too(read, packed):
    assert events(read({"dump": packed})) == EVENTS


@pytest.mark.parametrize("compress", [gzip.compress, lzma.compress, zstd.compress])
def test_a_file_that_is_cut_short_is_reported_and_the_next_is_read(read, compress):
    *_, cut, first, second = events(read({"a.jsonl.gz": compress(LINES)[:-6], "b.jsonl": LINES}))
    assert "cut short" in cut
    assert [first, second] == EVENTS


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(EVENTS),
        json.dumps(EVENTS, indent=2),
        "\n".join(json.dumps(event, indent=2) for event in EVENTS),
        "\ufeff" + LINES.decode().replace("\n", "\r\n\r\n"),
        LINES.decode().rstrip(),
        LINES.decode().replace("\n", "\r"),
    ],
)
def test_every_layout_of_json_gives_the_same_events(read, text):
    assert events(read({"a.json": text})) == EVENTS


@pytest.mark.parametrize("above", ["// exported today", "```json"])
def test_a_line_above_an_array_is_reported_and_the_array_is_read(read, above):
    assert events(read({"a.json": f"{above}\n{json.dumps(EVENTS, indent=2)}"})) == [
        "not a JSON object",
        *EVENTS,
    ]


def test_a_bad_item_of_an_array_is_reported_with_its_line(read):
    arrivals = read({"a.json": '[\n{"id": 1},\n7,\n{"id": 2},\n{"id": 3'})
    assert [(arrival.place, bool(arrival.problem)) for arrival in arrivals] == [
        ("a.json:2", False),
        ("a.json:3", True),
        ("a.json:4", False),
        ("a.json:5", True),
    ]


@pytest.mark.parametrize(
    ("name", "before", "after"), [("a.jsonl.gz", b"", LINES), ("a.csv.gz", b"id,name\n", b"1,Oak\n2,Ash\n")]
)
def test_a_line_that_unpacks_past_the_limit_is_not_held(read, name, before, after):
    packed = gzip.compress(before + b"x" * 5_000_000 + b"\n" + after, 1)
    large, *rest = read({name: packed}, limits={"event_bytes": 10_000})
    assert "limits.event_bytes" in large.problem
    assert len(large.payload) < 10_000
    assert [arrival.problem for arrival in rest] == [None, None]


@pytest.mark.parametrize(("name", "before"), [("a.jsonl", LINES), ("a.csv", b"id,name\n")])
def test_a_line_past_the_limit_is_reported_before_it_has_been_skipped(tmp_path, name, before):
    (tmp_path / name).write_bytes(gzip.compress(before + b"x" * 5_000_000, 1)[:-100])
    config = parse_config({"fields": {"name": "title"}, "limits": {"event_bytes": 10_000}})
    first, second = read_batches([tmp_path / name], config, 100)
    assert "limits.event_bytes" in first[-1].problem
    assert "cut short" in second[0].problem


@pytest.mark.parametrize(("name", "line"), [("a.jsonl", "{}\n"), ("a.csv", "id,name\n1,Oak\n")])
def test_blank_lines_are_counted_and_skipped(read, name, line):
    *_, last = read({name: line + "\n \r\n" * 200_000 + line})
    assert (last.place, last.problem) == (f"{name}:{400_000 + 2 * line.count(chr(10))}", None)


@given(st.text("x \r\n", max_size=60), st.integers(1, 9), st.integers(1, 9))
@settings(derandomize=True, max_examples=300, deadline=None)
def test_lines_are_the_same_wherever_the_blocks_end(text, block, limit):
    with patch.object(json_events, "_BLOCK_BYTES", block):
        items = list(json_events.read_json_lines(BufferedReader(BytesIO(text.encode())), limit))
    lines = dict(enumerate(text.encode().split(b"\n"), 1))
    assert [
        (item.position, "long" if item.problem else item.payload)
        for item in items
        if lines[item.position].strip()
    ] == [
        (number, "long" if len(line) > limit else line.strip())
        for number, line in lines.items()
        if line.strip()
    ]


def test_a_folder_is_read_in_order_without_its_other_files(read):
    files = {
        "d/b/2.jsonl": "{}",
        "d/a.jsonl": "{}",
        "d/.hidden.jsonl": "{}",
        "d/logo.png": b"\x89PNG",
        "d/notes": "hi",
    }
    assert [arrival.place for arrival in read(files, "d")] == ["d/a.jsonl:1", "d/b/2.jsonl:1"]


def test_files_of_one_name_are_different_sources(read):
    arrivals = read({"a/items.jsonl": "{}", "b/items.jsonl": "{}", "b/shop.jsonl.gz": gzip.compress(b"{}")})
    assert [arrival.source for arrival in arrivals] == ["a/items", "b/items", "shop"]


def test_a_missing_input_stops_before_anything_is_read(read):
    with pytest.raises(
        PagefoldError, match=r'shop\.jsonl: no such file or folder\. Did you mean "shops\.jsonl"'
    ):
        read({"shops.jsonl": LINES}, "shops.jsonl", "shop.jsonl")


def test_a_workbook_is_named_as_one(read):
    assert "save the sheet as CSV" in read({"a.xlsx": b"PK\x03\x04...."})[0].problem


def test_arrival_times_grow_within_a_run_and_across_runs(read):
    arrivals = read({"a.jsonl": LINES * 500}) + read({"a.jsonl": LINES})
    assert all(first.arrived < second.arrived for first, second in pairwise(arrivals))


def test_a_batch_ends_at_its_count_or_its_bytes(monkeypatch):
    assert [len(batch) for batch in batch_events([{"id": 1}] * 5, 2)] == [2, 2, 1]
    monkeypatch.setattr(batches, "MOST_BATCH_BYTES", 250)
    assert [len(batch) for batch in batch_events([{"name": "x" * 100}] * 5, 100)] == [3, 2]


def test_a_programs_own_types_arrive_as_json():
    [batch] = batch_events([{"on": date(2024, 5, 17), "price": Decimal("1.299"), "html": b"<p>"}], 10)
    assert events(batch) == [{"on": "2024-05-17", "price": 1.299, "body_base64": "PHA+"}]


@pytest.mark.parametrize(
    ("first", "second"),
    [(b'{"id": 1}\n', b'{"id": 2}\n'), (b"id,name\n1,Oak\n", b"2,Ash\n")],
    ids=["json", "csv"],
)
def test_a_pipe_that_goes_quiet_yields_what_it_has(first, second):
    reading, writing = os.pipe()
    os.write(writing, first)
    from_pipe = read_batches([f"/dev/fd/{reading}"], parse_config({"fields": {"name": "title"}}), 100)
    assert len(next(from_pipe)) == 1
    os.write(writing, second)
    os.close(writing)
    assert [len(batch) for batch in from_pipe] == [1]
    os.close(reading)


json_values = st.recursive(
    st.text(), lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=5
)


@given(st.lists(st.dictionaries(st.text(), json_values, max_size=3), max_size=4), st.sampled_from([None, 1]))
def test_an_array_gives_its_items_wherever_the_reads_end(read, monkeypatch, items, indent):
    monkeypatch.setattr(json_events, "_BLOCK_BYTES", 3)
    assert events(read({"a.json": json.dumps(items, indent=indent)})) == items


PIECES = [
    b"\x1f\x8b",
    b"WARC/1.0\r\n",
    b"WARC-Type: response\r\n",
    b"Content-Length: 9\r\n",
    b"<html>",
    b"\xff\xfe",
]
PIECES += [
    b"id",
    b"name",
    b"sep=",
    b"<link rel=canonical href=",
    b"//",
    *(bytes([byte]) for byte in b'[]{}",;\\\r\n\0 >'),
]


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from(PIECES) | st.binary(max_size=4), max_size=25).map(b"".join),
    st.sampled_from(["a", "a.json", "a.csv", "a.html", "a.warc"]),
)
def test_any_bytes_give_events_or_problems(read, content, name):
    assert all(arrival.place.startswith(name) for arrival in read({name: content}))
