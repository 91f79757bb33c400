"""The mirror topic: a partition for each shard, with its records, decisions and claims, to rebuild it from.

Every transaction of a shard ends with a checkpoint there, which tells whether a store is up to date.
"""

from collections.abc import Iterator, Sequence

import msgspec
from msgspec.json import encode

from pagefold.entities.ledger import Ledger, RecordRow
from pagefold.entities.sharing import Claim
from pagefold.schemas.records import Change, Decision, Replacement, is_page_origin, record_origin
from pagefold.stages.match import MatchStage
from pagefold.stages.outcome import Outcome
from pagefold.streams.changes import apply_entries
from pagefold.streams.cluster import Cluster
from pagefold.streams.publishing import Message
from pagefold.streams.reading import Reader, read_table
from pagefold.streams.shards.outputs import pair_key

_CHECKPOINT = b"checkpoint"  # every origin holds a NUL, and every pair or claim starts with a bracket


class Checkpoint(msgspec.Struct, frozen=True):
    number: int = 0  # of the shard's commits
    position: tuple[int, int] = (-1, 0)  # the last change taken: its message's offset, and its index there
    latest: int = 0  # the highest timestamp of those messages
    whole: tuple[str, ...] = ()  # the topics that hold all of the shard, and not only its later changes

    def includes(self, position: tuple[int, int], timestamp: int) -> bool:
        """The timestamp tells a replay from a topic that was made anew, whose offsets start again."""
        return position <= self.position and timestamp <= self.latest


class SeenAgain(msgspec.Struct, array_like=True, tag="again"):
    """A replacement that left records as they were. Their age decides which value is the newest."""

    replacement: Replacement
    since: list[int]  # for each record, the fetch time at which it first had these values


Mirrored = Change | SeenAgain | Claim


def checkpoint_message(cluster: Cluster, shard: int, checkpoint: Checkpoint) -> Message:
    return Message(cluster.topics.mirror, _CHECKPOINT, encode(checkpoint), shard)


async def read_checkpoint(cluster: Cluster, shard: int) -> Checkpoint | None:
    """None if the shard has never published. Take its transactional id first."""
    async with Reader.open(cluster, cluster.topics.mirror, partition=shard) as reader:
        last = await reader.last()
    return msgspec.json.decode(last.value, type=Checkpoint) if last else None


def change_message(cluster: Cluster, ledger: Ledger, change: Change) -> Message:
    """For a change that the ledger has taken."""
    key = pair_key(change.left, change.right) if isinstance(change, Decision) else change.origin.encode()
    value: Mirrored = change
    if isinstance(change, Replacement):
        since = [row.changed if row else change.stamp.fetched for _, row in _rows_of(ledger, change)]
        if any(time != change.stamp.fetched for time in since):
            value = SeenAgain(change, since)
    return Message(cluster.topics.mirror, key, encode(value), ledger.shard)


def claim_message(cluster: Cluster, shard: int, claim: Claim) -> Message:
    value = None if claim.strength is None else encode(claim)
    return Message(cluster.topics.mirror, encode((claim.shard, claim.key)), value, shard)


def mirror_messages(cluster: Cluster, ledger: Ledger, outcome: Outcome) -> Iterator[Message]:
    for change in outcome.accepted:
        yield change_message(cluster, ledger, change)
    for origin in dict.fromkeys(outcome.forgotten):
        table = ledger.pages if is_page_origin(origin) else ledger.keys
        if not table.get(origin):  # else it has come back within the batch
            yield Message(cluster.topics.mirror, origin.encode(), None, ledger.shard)


async def read_changes(cluster: Cluster, shard: int) -> Iterator[Mirrored]:
    """The changes that make up the shard, in the order it took them."""
    rows = await read_table(cluster, cluster.topics.mirror, shard)
    rows.pop(_CHECKPOINT, None)
    return map(msgspec.json.Decoder(Mirrored).decode, rows.values())


def replay(stage: MatchStage, mirrored: Sequence[Mirrored]) -> None:
    """Applies a part of what `read_changes` gives."""
    entries = [each.replacement if isinstance(each, SeenAgain) else each for each in mirrored]
    apply_entries(stage, entries)
    ledger = stage.ledger
    for each in mirrored:
        if isinstance(each, SeenAgain):
            for (number, row), since in zip(_rows_of(ledger, each.replacement), each.since, strict=True):
                if row:
                    ledger.records.put(number, msgspec.structs.replace(row, changed=since))


def _rows_of(ledger: Ledger, replacement: Replacement) -> list[tuple[int, RecordRow | None]]:
    """For each of its records, the number and the row, unless a later change has replaced that."""
    keys = ledger.keys.get_many([record_origin(each.source, each.id) for each in replacement.records])
    numbers = [(key.number or 0) if key and key.stamp == replacement.stamp else 0 for key in keys]
    return [(number, ledger.records.get(number) if number else None) for number in numbers]
