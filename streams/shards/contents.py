"""All that a shard holds, as messages: for a store that `run` has filled, or a Kafka that was replaced."""

from collections.abc import Iterator
from itertools import islice

from pagefold.entities.admission import as_stored
from pagefold.schemas.records import Change, Renewal, Replacement, key_of
from pagefold.stages.match import MatchStage
from pagefold.stages.outcome import Outcome
from pagefold.streams.cluster import Cluster
from pagefold.streams.publishing import Message
from pagefold.streams.shards.mirror import change_message, claim_message
from pagefold.streams.shards.outputs import entity_messages, membership_messages, outcome_messages

_ROWS_PER_READ = 1000


def all_messages(cluster: Cluster, stage: MatchStage) -> Iterator[Message]:
    ledger = stage.ledger
    rows = ledger.entities.scan()
    while part := list(islice(rows, _ROWS_PER_READ)):
        entities = list(stage.merger.entities(ledger, part))
        yield from entity_messages(cluster, {entity.id: entity for entity in entities})
        members = {key_of(each): entity.id for entity in entities for each in entity.members}
        yield from membership_messages(cluster, members)
    judged = Outcome(accepted=list(stage.decisions), doubts=dict(stage.reviews.doubts.scan()))
    yield from outcome_messages(cluster, ledger.shard, judged, stage.outputs(judged))
    yield from (change_message(cluster, ledger, change) for change in stored_changes(stage))
    yield from (claim_message(cluster, ledger.shard, claim) for claim in stage.sharing.claims())


def stored_changes(stage: MatchStage) -> Iterator[Change]:
    """Changes that would bring an empty shard to hold what this one does."""
    ledger = stage.ledger
    keys = ledger.keys.scan()
    while part := list(islice(keys, _ROWS_PER_READ)):
        numbers = [row.number for _, row in part if row.number]
        records = dict(zip(numbers, ledger.read_records(numbers), strict=True))
        for origin, row in part:
            record = records.get(row.number or 0)
            if not (record and record.url):  # else it comes with its page
                yield Replacement(origin, row.stamp, [record] if record else [])
    pages = (Renewal(origin, page.stamp) for origin, page in ledger.pages.scan())
    while renewals := list(islice(pages, _ROWS_PER_READ)):
        yield from as_stored(ledger, renewals)
    yield from stage.decisions
