"""The mirror topic: a partition for each shard, with its records, decisions and claims, to rebuild it from.

Every transaction of a shard ends with a checkpoint there, which tells whether a store is up to date.
"""

from collections.abc import Iterator

import msgspec
from msgspec.json import encode

from pagefold.entities.ledger import Ledger
from pagefold.entities.sharing import Claim
from pagefold.schemas.records import Change, Decision, Replacement, is_page_origin
from pagefold.stages.outcome import Outcome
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


def checkpoint_message(cluster: Cluster, shard: int, checkpoint: Checkpoint) -> Message:
    return Message(cluster.topics.mirror, _CHECKPOINT, encode(checkpoint), shard)


async def read_checkpoint(cluster: Cluster, shard: int) -> Checkpoint | None:
    """None if the shard has never published. Take its transactional id first."""
    async with Reader.open(cluster, cluster.topics.mirror, partition=shard) as reader:
        last = await reader.last()
    return msgspec.json.decode(last.value, type=Checkpoint) if last else None


def change_message(cluster: Cluster, shard: int, change: Change) -> Message:
    key = pair_key(change.left, change.right) if isinstance(change, Decision) else change.origin.encode()
    return Message(cluster.topics.mirror, key, encode(change), shard)


def claim_message(cluster: Cluster, shard: int, claim: Claim) -> Message:
    value = None if claim.strength is None else encode(claim)
    return Message(cluster.topics.mirror, encode((claim.shard, claim.key)), value, shard)


def mirror_messages(cluster: Cluster, ledger: Ledger, outcome: Outcome) -> Iterator[Message]:
    for change in outcome.accepted:
        yield change_message(cluster, ledger.shard, change)
    # An origin may have left the window and come back within one batch.
    accepted = (
        {each.origin for each in outcome.accepted if isinstance(each, Replacement)}
        if outcome.forgotten
        else ()
    )
    for origin in dict.fromkeys(outcome.forgotten):
        if origin not in accepted or not (ledger.pages if is_page_origin(origin) else ledger.keys).get(
            origin
        ):
            yield Message(cluster.topics.mirror, origin.encode(), None, ledger.shard)


async def read_changes(cluster: Cluster, shard: int) -> Iterator[Change | Claim]:
    """The changes that make up the shard, in the order it took them."""
    rows = await read_table(cluster, cluster.topics.mirror, shard)
    rows.pop(_CHECKPOINT, None)
    return map(msgspec.json.Decoder(Change | Claim).decode, rows.values())
