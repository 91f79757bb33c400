"""Several shards in one process. Lists stand in for the topics, so a test decides which shard is ahead."""

import json
from collections import defaultdict

from msgspec import convert
from msgspec.json import encode

from pagefold.entities.catalog import Catalog
from pagefold.schemas.config.loading import parse_config
from pagefold.schemas.records import Record
from pagefold.stages.match import MatchStage
from pagefold.streams.changes import apply_entries, decode_entries, route, shard_of
from pagefold.streams.cluster import Cluster
from pagefold.streams.shards.mirror import Mirrored, replay
from pagefold.streams.shards.steps import step_messages
from tests.faults.audit import check_topics
from tests.support.pipeline import Topics

NEVER_CONTACTED = "kafka.invalid:9092"
FIELDS = {"name": "title", "brand": "category", "mpn": "identifier"}


def brands_by_shard(shards):
    """One brand for each shard."""
    return {shard_of(Record("", "", {"brand": f"Make{n}"}), "brand", shards): f"Make{n}" for n in range(40)}


def without_brand(product):
    return {name: value for name, value in product.items() if name != "brand"}


class Shards(Topics):
    def __init__(self, store, count, fields=FIELDS, **match):
        config = parse_config(
            {"fields": fields, "match": {"partition_by": "brand", "shards": count, **match}}
        )
        self.cluster = Cluster(config, NEVER_CONTACTED)
        self.store = store
        self.stages = [MatchStage(config, store, shard, published=True) for shard in range(count)]
        self._waiting = [[] for _ in range(count)]
        self._topics = defaultdict(list)
        self._mirrors = defaultdict(dict)

    def send(self, *changes):
        self._deliver(route(self.cluster, changes))

    def step(self, shard, most=None):
        entries = self._waiting[shard][:most]
        del self._waiting[shard][:most]
        self.publish(shard, apply_entries(self.stages[shard], entries), entries)

    def publish(self, shard, outcome, entries=()):
        self._deliver(step_messages(self.cluster, self.stages[shard], outcome, entries))
        self.stages[shard].commit()

    def finish(self, *changes):
        """Lets the shards work until none has anything to say, and checks all that they published."""
        self.send(*changes)
        for _ in range(10):
            for shard, stage in enumerate(self.stages):
                self.step(shard)
                self.publish(shard, stage.settle())
            if not any(self._waiting):
                break
        assert not any(self._waiting), "the shards never agree"
        entities = check_topics(self)
        assert sum(each.records for each in self.catalog.totals()) == len(self.table("memberships"))
        return sorted(" ".join(sorted(each["id"] for each in e["members"])) for e in entities.values())

    @property
    def catalog(self):
        return Catalog(self.cluster.config, self.store)

    def messages(self, name):
        return self._topics[f"pagefold.{name}"]

    def rebuilt(self, store):
        """A catalog of `store`, once it is filled from what compaction would leave of the mirror."""
        for shard in range(len(self.stages)):
            stage = MatchStage(self.cluster.config, store, shard)
            replay(stage, [convert(each, Mirrored) for each in self._mirrors[shard].values() if each])
            stage.commit()
        return Catalog(self.cluster.config, store)

    def exported(self):
        return {each.id: json.loads(encode(each)) for each in self.catalog.entities()}

    def _deliver(self, messages):
        for each in messages:
            if each.topic == self.cluster.topics.changes:
                self._waiting[each.partition] += decode_entries(each.value)
            elif each.topic == self.cluster.topics.mirror:
                self._mirrors[each.partition].pop(each.key, None)
                self._mirrors[each.partition][each.key] = each.value and json.loads(each.value)
            else:
                self._topics[each.topic].append(
                    (each.key and each.key.decode(), each.value and json.loads(each.value))
                )
