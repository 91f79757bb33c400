"""On real Kafka and Redis."""

import asyncio

from pagefold.streams.report import pipeline_report
from tests.discovery.sample_web import FORMS, SITES, write_examples


def lag(pipeline):
    return asyncio.run(pipeline_report(pipeline.cluster)).stages["discover"].lag


def test_a_crawl_into_kafka_publishes_each_source_once_across_workers(pipeline, serve):
    pipeline.configure('[discovery]\nsubject = "jobs"')
    pipeline.command("train", "subjects", write_examples(pipeline.folder / "examples"))
    worker = pipeline.start("discover")
    pipeline.produce(pipeline.cluster.topics.pages, [b"not JSON"])
    urls = [serve(site.routes()).url for site in SITES]
    pipeline.command("crawl", *urls, "--delay", 0)
    pipeline.wait_for(lambda: lag(pipeline) == 0, "the first crawl")

    worker.stop()
    pipeline.start("discover")
    pipeline.command("crawl", *urls, "--delay", 0)
    pipeline.send([{"url": "https://late.example/", "html": SITES[0].texts[0] + FORMS["job search"].html}])
    pipeline.wait_for(lambda: lag(pipeline) == 0, "the second crawl")

    messages = pipeline.messages("sources")
    assert sorted(source["action"] for _, source in messages) == [
        f"{urls[0]}/vacancies",
        f"{urls[1]}/zw.asp",
        "https://late.example/vacancies",
    ]
    assert all(key == source["id"] and source["subject"] == "jobs" for key, source in messages)
