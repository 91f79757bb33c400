"""Saved pages of three shops, to a table in PostgreSQL that follows a recrawl."""

import signal
import sys

from tests.support.command import write_json_lines
from tests.support.pipeline import FIELDS, ROOT
from tests.support.services.processes import Process, wait_for

PRODUCTS = {
    "stool": ("Eddleby Oak Stool", "Eddleby", "OS-4471"),
    "kettle": ("Harrow Steel Kettle", "Harrow", "SK-2090"),
    "lamp": ("Wren Paper Lamp", "Wren", "PL-7713"),
}
TABLE = "SELECT mpn, member_count, price FROM entities ORDER BY mpn"


def save(folder, shop, product, price):
    name, brand, mpn = PRODUCTS[product]
    (folder / shop).mkdir(parents=True, exist_ok=True)
    (folder / shop / f"{product}.html").write_text(
        f"<html><title>{name}</title><h1>{name}</h1>"
        f"<dl><dt>Brand</dt><dd>{brand}</dd><dt>MPN</dt><dd>{mpn}</dd><dt>Price</dt><dd>${price}.00</dd></dl>"
    )


def follows_a_recrawl(folder, postgres, feed, env):
    for shop in ("alder", "birch", "cedar"):
        save(folder / "saved", shop, "stool", 49)
        save(folder / "saved", shop, "kettle", 30)
    save(folder / "saved", "cedar", "lamp", 15)
    feed("saved")

    command = [sys.executable, "-m", "pagefold", "export", "--to", postgres.url, "--follow"]
    with Process(command, folder / "export.log", env) as follower:

        def wait_for_rows(*rows):
            wait_for(
                lambda: follower.exit_code is not None or "following" in follower.log, "the first export"
            )
            wait_for(lambda: postgres.run(TABLE) == list(rows), f"the rows {rows}")

        wait_for_rows(("OS-4471", 3, 49), ("PL-7713", 1, 15), ("SK-2090", 3, 30))
        # The follower's connection breaks while it is idle.
        postgres.run(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
            "WHERE datname = current_database() AND pid <> pg_backend_pid() AND state = 'idle'"
        )
        save(folder / "saved", "birch", "stool", 39)
        write_json_lines(folder / "gone.jsonl", [{"url": "https://cedar/lamp.html", "status": 404}])
        feed("saved", "gone.jsonl")
        wait_for_rows(("OS-4471", 3, 39), ("SK-2090", 3, 30))
        assert follower.stop(signal.SIGTERM) == 0
        assert "Traceback" not in follower.log
    assert postgres.run("SELECT count(*) FROM entities_members") == [(6,)]


def test_a_table_follows_the_embedded_store(pagefold, postgres, tmp_path):
    def run(*inputs):
        pagefold("run", *inputs, "--state", "state.db", config=FIELDS)

    follows_a_recrawl(tmp_path, postgres, run, {"PAGEFOLD_STATE": "state.db", "PYTHONPATH": str(ROOT)})


def test_a_table_follows_the_topic(pipeline, postgres):
    pipeline.start()
    follows_a_recrawl(
        pipeline.folder, postgres, lambda *inputs: pipeline.command("send", *inputs), pipeline.env
    )
