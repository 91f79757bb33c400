"""One worker serves all these tests, so each uses records of its own."""

import asyncio
import json
import random
import sys
from contextlib import closing

from pagefold.streams.decisions import send_decisions
from pagefold.streams.following import follow_entities
from tests.faults.audit import check_topics
from tests.faults.workload import CONFIG, Workload, event_of
from tests.support.command import json_lines, write_json_lines
from tests.support.products import DRILL, FAN, KETTLE, LAMP, decision, deletion, record
from tests.support.services.processes import Process

OWN_TOPIC = "crawler-output"


def prepare(pipeline):
    pipeline.create_topic(OWN_TOPIC, 2)
    pipeline.configure(CONFIG, kafka=f'input_topics = ["{OWN_TOPIC}"]\nflat = true\noutput_partitions = 3')
    pipeline.start("--log-format", "json")


def entity_of(pipeline, *members):
    def found():
        tables = pipeline.table().values()
        return next((each for each in tables if {m["id"] for m in each["members"]} == set(members)), None)

    return pipeline.wait_for(found, f"an entity of {members}")


def product(number):
    return {"name": f"Gannet Solo{number} travel tripod", "brand": "Gannet", "mpn": f"GT-{number}77{number}"}


def test_sent_files_come_out_as_the_entities_that_the_store_holds(running):
    path = write_json_lines(running.folder / "in.jsonl", Workload(seed=3).take(300))
    assert "pages: " in running.command("send", path, "--wait").stderr
    entities = check_topics(running)
    assert any(len({member["source"] for member in each["members"]}) > 2 for each in entities.values())
    printed = json_lines(running.command("tail", "--snapshot").stdout)
    assert {entity["id"]: entity for entity in printed} == entities
    flat = running.table("entities-flat")
    assert {key: row["payload"]["entity_version"] for key, row in flat.items()} == {
        key: entity["version"] for key, entity in entities.items()
    }


def test_a_withdrawn_record_ends_in_real_tombstones_which_followers_see(running):
    running.send([record("fan", FAN)])
    entity = entity_of(running, "fan")
    assert entity["fields"]["name"] == FAN["name"]
    tail = [sys.executable, "-m", "pagefold", "tail"]
    with (
        closing(follow_entities(running.cluster)) as changes,
        Process(tail, running.folder / "tail.log", running.env) as follower,
    ):
        assert next(changes)[entity["id"]].version == entity["version"]
        running.wait_for(lambda: FAN["mpn"] in follower.log, "tail to print what is live")
        running.send([deletion("fan")])
        assert next(part for part in changes if entity["id"] in part)[entity["id"]] is None
        running.wait_for(lambda: f'{{"key":"{entity["id"]}","deleted":true}}' in follower.log, "the deletion")
    assert dict(running.messages("entities"))[entity["id"]] is None
    assert dict(running.messages("memberships"))['{"source":"fan","id":"fan"}'] is None


def test_the_users_own_topic_is_read_and_names_records_without_a_source(running):
    running.produce(OWN_TOPIC, [json.dumps({"id": "own", **product(1)})])
    assert entity_of(running, "own")["members"] == [{"source": OWN_TOPIC, "id": "own"}]


def test_of_many_copies_sent_at_once_the_last_wins_across_partitions(running):
    copies = [event_of("ruled.example", "copied", product(2) | {"price": f"${n}.00"}) for n in range(1, 41)]
    running.send([*copies, record("after-copies", product(3))])
    running.wait_for(running.is_drained, "the copies to be handled")
    assert entity_of(running, copies[0]["url"])["fields"]["price"]["amount"] == 40


def test_a_page_of_several_megabytes_gets_through(running):
    page = event_of("ruled.example", "large", product(4) | {"price": "$5.00"})
    page["html"] += f"<!-- {random.Random(0).randbytes(3 * 2**20).hex()} -->"
    running.send([page])
    assert entity_of(running, page["url"])["fields"]["mpn"] == product(4)["mpn"]


def test_bad_messages_become_dead_letters_with_their_place_and_the_rest_goes_on(running):
    good = json.dumps(record("after-bad", product(5)))
    running.produce(f"{running.prefix}.records", [b"\xff{not json", None, good])
    running.produce(f"{running.prefix}.changes", [b"not changes"])
    entity_of(running, "after-bad")
    running.wait_for(running.is_drained, "the bad messages to be handled")
    places = {letter["input"]: letter["place"] for letter in running.dead_letters()}
    assert places["\ufffd{not json"].startswith(f"{running.prefix}.records[0]@")
    assert places["not changes"].startswith(f"{running.prefix}.changes[0]@")
    assert "" in places


def test_decisions_take_effect_and_only_accepted_ones_are_kept(running):
    running.send([record("kettle", KETTLE), record("lamp", LAMP), record("drill", DRILL)])
    entity_of(running, "drill")
    contradiction = decision("kettle", "drill", "different")
    said = [decision("kettle", "lamp", "same"), decision("drill", "lamp", "same"), contradiction]
    asyncio.run(send_decisions(running.cluster, said))
    entity_of(running, "kettle", "lamp", "drill")
    assert [each["verdict"] for each in running.table("decisions").values()] == ["same", "same"]
    assert "contradicts" in running.dead_letters()[-1]["reason"]

    asyncio.run(send_decisions(running.cluster, [decision("lamp", "drill", "undo")]))
    entity_of(running, "drill")
    [kept] = running.table("decisions").values()
    assert (kept["left"]["id"], kept["who"]) == ("kettle", "ilka")


def test_the_worker_reports_on_itself(running):
    running.send([record("counted", product(6))])
    running.produce(OWN_TOPIC, [b"\x1b[2J"])
    running.settle()
    [worker] = running.workers
    assert worker.get("/live") == worker.get("/ready") == (200, "ok\n")
    assert worker.get("/other")[0] == 404
    assert worker.metric('pagefold_stored{kind="entities",shard="0"}') == len(running.table())
    assert worker.metric('pagefold_entity_events_total{type="created"}') >= 1
    assert worker.metric('pagefold_dead_letters_total{stage="extract"}') >= 1
    assert worker.metric('pagefold_batch_seconds_count{stage="match"}') >= 1
    assert worker.metric('pagefold_partitions{stage="extract"}') == 8 + 1 + 2
    assert any(entry["message"].startswith(f"refused {OWN_TOPIC}[") for entry in json_lines(worker.log))
    report = running.report()
    assert [(stage.workers, stage.lag) for stage in report.stages.values()] == [(1, 0), (1, 0)]
    assert report.dead_letters == len(running.dead_letters())


def test_a_doubtful_pair_is_on_the_reviews_topic_until_it_is_decided(running):
    def about_it():
        return [json.loads(key) for key in running.table("reviews") if "plain" in key]

    name = {"name": "Hollis Marlowe folding camp stove", "brand": "Hollis"}
    running.send(
        [record("red", name, mpn="HM-100200"), record("blue", name, mpn="HQ-775931"), record("plain", name)]
    )
    [left, right], *_ = running.wait_for(about_it, "a review")
    asyncio.run(send_decisions(running.cluster, [decision(left["id"], right["id"], "different")]))
    running.wait_for(lambda: [left, right] not in about_it(), "the review's tombstone")


def test_a_site_without_rules_gets_its_template_when_the_input_pauses(running):
    workload = Workload(seed=9)
    pages = [
        event_of("plain.example", n, workload.new_product() | {"price": f"${n + 20}.00"}) for n in range(8)
    ]
    running.send(pages)
    running.settle()
    assert all("price" in entity_of(running, page["url"])["fields"] for page in pages)
    assert running.workers[0].metric('pagefold_template_fit{site="plain.example"}') > 0.5
