"""The `changes` topic, from the extract stage to the shards. A message is a JSON list of changes."""

from collections.abc import Iterable, Iterator, Sequence

import msgspec
from msgspec.json import encode

from pagefold.entities.sharing import Claim
from pagefold.matching.partition import part_of
from pagefold.schemas.records import Change, Decision, Record, RecordKey, Replacement
from pagefold.stages.match import MatchStage
from pagefold.stages.outcome import Outcome
from pagefold.streams.cluster import Cluster
from pagefold.streams.publishing import Message

_MESSAGE_BYTES = 128 * 2**10


class Recheck(msgspec.Struct, array_like=True, tag="recheck"):
    """A shard has withdrawn this record's membership. One that holds it now must say so again.

    Shards run apart, so the old holder's tombstone may land after the new holder's membership.
    """

    key: RecordKey


class Parted(msgspec.Struct, array_like=True, tag="parted"):
    """A shard holds only one record of a person's "same". One that holds the other must report it."""

    decision: Decision
    missing: RecordKey


Entry = Change | Claim | Recheck | Parted
decode_entries = msgspec.json.Decoder(list[Entry]).decode


def to_shard(cluster: Cluster, shard: int, entries: Iterable[Entry]) -> Iterator[Message]:
    """Packs many entries into each message. A large one goes alone."""
    packed: list[bytes] = []
    size = 0
    for encoded in map(encode, entries):
        if packed and size + len(encoded) > _MESSAGE_BYTES:
            yield Message(cluster.topics.changes, None, b"[%b]" % b",".join(packed), shard)
            packed, size = [], 0
        packed.append(encoded)
        size += len(encoded)
    if packed:
        yield Message(cluster.topics.changes, None, b"[%b]" % b",".join(packed), shard)


def route(cluster: Cluster, changes: Sequence[Change]) -> list[Message]:
    """Every shard hears of every change, but gets only its own records and those without a key.

    So the shard that held a record lets go of it when its key changes, and nobody has to know which that was.
    """
    match = cluster.config.match
    if match.shards == 1:
        return list(to_shard(cluster, 0, changes))
    parts: list[list[Change]] = [[] for _ in range(match.shards)]
    for change in changes:
        if not isinstance(change, Replacement):
            for part in parts:
                part.append(change)
            continue
        copies = [msgspec.structs.replace(change, records=[]) for _ in parts]
        for record in change.records:
            shard = shard_of(record, match.partition_by, match.shards)
            for copy in copies if shard is None else [copies[shard]]:
                copy.records.append(record)
        for part, copy in zip(parts, copies, strict=True):
            part.append(copy)
    return [message for shard, part in enumerate(parts) for message in to_shard(cluster, shard, part)]


def shard_of(record: Record, key_field: str | None, shards: int) -> int | None:
    part = part_of(record, key_field)
    return part % shards if part else None


def apply_entries(stage: MatchStage, entries: Sequence[Entry]) -> Outcome:
    changes = [entry for entry in entries if isinstance(entry, Change)]
    return stage.apply(changes, [entry for entry in entries if isinstance(entry, Claim)])
