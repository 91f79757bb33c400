"""Crawls one site into a Kafka topic. Needs `pip install scrapy confluent-kafka`.

scrapy runspider shop_spider.py -a site=https://shop.example/ -s KAFKA_BROKER=127.0.0.1:9092
"""

import json
from base64 import b64encode
from datetime import UTC, datetime
from urllib.parse import urlsplit

import scrapy
from confluent_kafka import KafkaException, Producer
from scrapy.http import HtmlResponse
from scrapy.linkextractors import LinkExtractor


class KafkaPipeline:
    def __init__(self, broker, topic):
        self.topic = topic
        self.failures = []
        self.producer = Producer(
            {"bootstrap.servers": broker, "compression.type": "zstd", "message.max.bytes": 32 * 2**20}
        )

    @classmethod
    def from_crawler(cls, crawler):
        return cls(crawler.settings["KAFKA_BROKER"], crawler.settings.get("KAFKA_TOPIC", "crawl.pages"))

    def process_item(self, item):
        self.producer.produce(self.topic, json.dumps(item), on_delivery=self.note_failure)
        self.producer.poll(0)
        return item

    def note_failure(self, error, _message):
        if error:
            self.failures.append(error)

    def close_spider(self):
        self.producer.flush()
        if self.failures:
            raise KafkaException(f"{len(self.failures)} pages were not sent: {self.failures[0]}")


class ShopSpider(scrapy.Spider):
    name = "shop"
    handle_httpstatus_list = [404, 410]  # pagefold withdraws the records of a page that is gone
    custom_settings = {
        "ITEM_PIPELINES": {KafkaPipeline: 100},
        "ROBOTSTXT_OBEY": True,
        "TELNETCONSOLE_ENABLED": False,
    }

    def __init__(self, site, **arguments):
        super().__init__(**arguments)
        self.start_urls = [site]
        self.allowed_domains = [urlsplit(site).hostname]

    def parse(self, response):
        is_page = isinstance(response, HtmlResponse)
        if is_page or response.status != 200:
            yield {
                "url": response.url,
                "status": response.status,
                "headers": {"Content-Type": response.headers.get("Content-Type", b"").decode("latin-1")},
                "body": b64encode(response.body).decode(),
                "timestamp": datetime.now(UTC).isoformat(),
            }
        if is_page:
            yield from response.follow_all(LinkExtractor().extract_links(response))
