import signal

from pagefold.console.api import review
from tests.support.console import CLEAR_FIRMS, CONFIG, serving


def test_decisions_and_health_follow_the_workers(pipeline, redis_url, monkeypatch):
    pipeline.configure(CONFIG)
    worker = pipeline.start()
    pipeline.send([each | {"id": each["source"] + each["id"]} for each in CLEAR_FIRMS])
    pipeline.produce(f"{pipeline.prefix}.records", [b"not JSON"])
    pipeline.wait_for_groups("a1 b1 c1", "a2 b2", "a3")
    pipeline.settle()
    assert "extract       workers: 1, lag: 0" in pipeline.command("status").stdout

    no_broker = {"PAGEFOLD_BROKER": ""}
    assert "give --broker" in pipeline.command("review", "take-out", "c1", env=no_broker, exit_code=1).stderr
    assert "now in" in pipeline.command("review", "take-out", "c1", "--who", "mei").stdout
    pipeline.wait_for_groups("a1 b1", "c1", "a2 b2", "a3")
    assert [each["who"] for each in pipeline.table("decisions").values()] == ["mei", "mei"]

    with serving(redis_url, config={"prefix": pipeline.prefix}, broker=pipeline.broker) as console:
        pipeline.wait_for(lambda: console.get("status")["healthy"], "word from Kafka")
        assert console.get("dead-letters")["letters"][0]["input"] == "not JSON"
        assert "by mei" in console.decide("a:a1", "c:c1", "same", status=409)["error"]

        worker.stop(signal.SIGTERM)
        monkeypatch.setattr(review, "_PATIENCE_SECONDS", 0.1)
        assert console.decide("a:a2", "a:a3", "same")["state"] == "queued"
        pipeline.wait_for(lambda: not console.get("status")["healthy"], "the worker to be missed")
    assert "no worker runs match, and 1 message waits" in pipeline.command("status", exit_code=1).stdout
    pipeline.start()
    pipeline.wait_for_groups("a1 b1", "c1", "a2 b2 a3")
