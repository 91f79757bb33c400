"""Gathers the messages of one step of a shard."""

from collections.abc import Sequence

from pagefold.stages.match import MatchStage
from pagefold.stages.outcome import Outcome
from pagefold.streams.changes import Entry
from pagefold.streams.cluster import Cluster
from pagefold.streams.publishing import Message
from pagefold.streams.shards import neighbours
from pagefold.streams.shards.mirror import mirror_messages
from pagefold.streams.shards.outputs import outcome_messages


def step_messages(
    cluster: Cluster, stage: MatchStage, outcome: Outcome, entries: Sequence[Entry] = ()
) -> list[Message]:
    """All that one transaction must publish, for consumers, the mirror and the other shards."""
    outputs = stage.outputs(outcome)
    return [
        *outcome_messages(cluster, stage.ledger.shard, outcome, outputs),
        *mirror_messages(cluster, stage.ledger, outcome),
        *neighbours.tell(cluster, stage, outcome, outputs.memberships),
        *neighbours.answer(cluster, stage, entries),
    ]
