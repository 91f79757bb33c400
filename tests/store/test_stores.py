import resource
import sqlite3
import subprocess
import sys

import pytest

from pagefold.store import FORMAT_VERSION, open_store, open_stores
from pagefold.store.base import ConflictError, Expect, StoreError, StoreUnavailableError
from pagefold.store.workspace import NUMBER, TEXT, Workspace
from tests.support.command import json_lines, write_json_lines
from tests.support.services.processes import free_ports


def test_rows_are_read_back_in_the_order_asked(store):
    store.write({"a": {b"1": b"one", b"\0": b"", b"2": b"two"}, "ab": {b"1": b"other"}})
    store.write({"a": {b"2": None}})
    assert store.read("a", [b"2", b"1", b"\0", b"1"]) == [None, b"one", b"", b"one"]
    assert (store.count("a"), store.tables("a")) == (2, ["a", "ab"])


def test_a_large_write_is_scanned_whole(store):
    rows = {b"%d" % number: b"x" * (number % 50) for number in range(9000)}
    store.write({"big": rows})
    assert sorted(store.scan("big")) == sorted(rows.items())
    assert store.read("big", list(rows)) == list(rows.values())


@pytest.mark.parametrize(
    "expect", [Expect("t", b"k", b"stale"), Expect("t", b"k", None), Expect("t", b"no", b"")]
)
def test_a_failed_expectation_writes_nothing(store, expect):
    store.write({"t": {b"k": b"v"}})
    with pytest.raises(ConflictError):
        store.write({"u": {b"k": b"v"}}, expect=[Expect("t", b"k", b"v"), expect], drop=["t"])
    assert (store.get("t", b"k"), store.get("u", b"k")) == (b"v", None)


def test_a_table_is_dropped_before_its_new_rows_are_written(store):
    store.write({"t": {b"old": b"v"}})
    store.write({"t": {b"new": b"v"}}, expect=[Expect("t", b"new", None)], drop=["t"])
    assert list(store.scan("t")) == [(b"new", b"v")]


@pytest.mark.parametrize(("step", "remedy"), [(1, "Upgrade pagefold"), (-1, "a new store")])
def test_another_format_is_refused(store, state, step, remedy):
    store.write({"meta": {b"format": b"%d" % (FORMAT_VERSION + step)}})
    with pytest.raises(StoreError, match=remedy):
        open_store(state)


def test_numbers_serve_as_keys(store):
    store.write({"n": dict.fromkeys((0, 7, 2**62), b"v"), 'a "name"': {1: None}})
    store.write({"n": {7: None}})
    assert store.read("n", [2**62, 7, 0]) == [b"v", None, b"v"]
    assert sorted(store.scan("n")) == [(b"0", b"v"), (b"%d" % 2**62, b"v")]
    assert (store.tables(), store.count("none"), list(store.scan("none"))) == (["meta", "n"], 0, [])


def test_a_reader_does_not_create_a_store(state):
    with pytest.raises(StoreError, match=r"no such store|holds no pagefold data"):
        open_store(state, create=False)


def test_a_table_reads_its_own_writes_and_stores_them_only_at_the_commit(store):
    workspace = Workspace(store, "w")
    table = workspace.part("inner").table("t", NUMBER, TEXT, capacity=4)
    table.update({number: str(number) for number in range(10)})
    assert (table.get(3), list(table.scan())) == ("3", [])
    workspace.commit()
    table.put(0, None)
    assert table.get_many([0, 1, 9, 10]) == [None, "1", "9", None]


def test_pipelines_with_different_prefixes_share_a_redis(redis_url):
    with open_store(redis_url, "shops") as shops, open_stores(f"{redis_url},{redis_url}", "jobs") as jobs:
        shops.write({"t": {b"k": b"v"}})
        assert [store.tables() for store in jobs] == [["meta"], ["meta"]]


def test_a_redis_that_may_evict_is_refused(redis_server, redis_url):
    redis_server.client.config_set("maxmemory-policy", "allkeys-lru")
    try:
        with pytest.raises(StoreError, match="Set maxmemory-policy to noeviction"):
            open_store(redis_url)
    finally:
        redis_server.client.config_set("maxmemory-policy", "noeviction")


def test_a_full_redis_refuses_a_write_whole(redis_server, redis_url):
    with open_store(redis_url) as store:
        redis_server.client.config_set("maxmemory", 1)
        try:
            with pytest.raises(StoreUnavailableError):
                store.write({"t": {b"k": b"v"}}, drop=["meta"])
        finally:
            redis_server.client.config_set("maxmemory", 0)
        assert store.tables() == ["meta"]


def test_an_absent_redis_is_named_without_its_password():
    with pytest.raises(StoreUnavailableError) as raised:
        open_store(f"redis://:hunter2@127.0.0.1:{free_ports(1)[0]}/0")
    assert "127.0.0.1" in str(raised.value)
    assert "hunter2" not in str(raised.value)


def test_other_files_are_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("not a database " * 100)
    with sqlite3.connect(tmp_path / "theirs.db") as theirs:
        theirs.execute("CREATE TABLE orders (id)")
    for name in "notes.txt", "theirs.db":
        before = (tmp_path / name).read_bytes()
        with pytest.raises(StoreError, match=name):
            open_store(str(tmp_path / name))
        assert (tmp_path / name).read_bytes() == before


def test_a_second_writing_process_is_turned_away(tmp_path, pagefold, state, store):
    path = write_json_lines(tmp_path / "in.jsonl", [{"id": "a", "source": "s", "name": "Oak Stool"}])
    (tmp_path / "pagefold.toml").write_text('[fields]\nname = "title"')
    with store.sole_writer():
        command = [sys.executable, "-m", "pagefold", "run", path, "--state", state]
        second = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (second.returncode, second.stderr) == (
        1,
        f"Error: {state}: another pagefold process is writing to it\n",
    )
    assert "Oak Stool" in pagefold("run", path, "--state", state).stdout


def test_a_run_that_fills_the_disk_stops_cleanly_and_can_be_repeated(tmp_path, pagefold):
    records = [{"id": str(n), "source": "s", "name": f"Stool {n}", "note": f"{n} " * 300} for n in range(600)]
    path = write_json_lines(tmp_path / "in.jsonl", records)
    (tmp_path / "pagefold.toml").write_text('[fields]\nname = "title"\nnote = "text"')
    arguments = ["run", path, "--state", "state.db", "--batch", "20"]
    full = subprocess.run(
        [sys.executable, "-m", "pagefold", *arguments, "--events"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert (full.returncode, full.stderr[:16]) == (1, "Error: state.db:")
    assert 0 < len(json_lines(full.stdout)) < len(records)
    members = [
        member["id"] for entity in json_lines(pagefold(*arguments).stdout) for member in entity["members"]
    ]
    assert sorted(members) == sorted(record["id"] for record in records)
