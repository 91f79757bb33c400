import json
import subprocess
import sys

from confluent_kafka.admin import AdminClient, NewTopic

from tests.support.loopback import Reply, Server
from tests.support.pipeline import ROOT

EXAMPLE = ROOT / "examples" / "scrapy"


def product(name, sku, price):
    data = {"@type": "Product", "name": name, "sku": sku, "offers": {"price": price}}
    script = f'<script type="application/ld+json">{json.dumps(data, ensure_ascii=False)}</script>'
    page = f"<html><head>{script}</head><body><h1>{name}</h1></body></html>"
    return Reply(page.encode("gbk"), headers={"Content-Type": "text/html; charset=gbk"})


def test_the_spiders_crawl_and_recrawl_become_entities(pipeline):
    topic = f"{pipeline.prefix}-crawl"
    admin = AdminClient({"bootstrap.servers": pipeline.broker})
    admin.create_topics([NewTopic(topic, 1)])[topic].result()
    config = (EXAMPLE / "pagefold.toml").read_text().replace("crawl.pages", topic)
    pipeline.configure(*config.split("[kafka]"))
    pipeline.start()

    def prices():
        fields = [entity["fields"] for entity in pipeline.table().values()]
        return {each["name"]: each["price"]["amount"] for each in fields if "sku" in each}

    routes = {
        "/": '<html><a href="/p/1">Teapot</a> <a href="/p/2">Stool</a></html>',
        "/p/1": product("青禾茶壶", "QH-100", "88.00"),
        "/p/2": product("Oak Stool", "OS-4471", "49.00"),
    }
    with Server("127.0.0.1", routes) as site:
        crawl = [
            sys.executable,
            "-m",
            "scrapy",
            "runspider",
            EXAMPLE / "shop_spider.py",
            "-a",
            f"site={site.url}/",
        ]
        for setting in (f"KAFKA_BROKER={pipeline.broker}", f"KAFKA_TOPIC={topic}", "HTTPPROXY_ENABLED=0"):
            crawl += ["-s", setting]
        subprocess.run(crawl, check=True, cwd=pipeline.folder)
        pipeline.wait_for(lambda: prices() == {"青禾茶壶": 88, "Oak Stool": 49}, "the first crawl")

        routes |= {"/p/1": product("青禾茶壶", "QH-100", "79.00"), "/p/2": Reply(status=404)}
        subprocess.run(crawl, check=True, cwd=pipeline.folder)
        pipeline.wait_for(lambda: prices() == {"青禾茶壶": 79}, "the recrawl")
    assert pipeline.dead_letters() == []
