"""One step of a shard, apart from storing and sending: entries of the changes topic in, messages out."""

from collections.abc import Sequence

from pagefold.entities.sharing import Claim
from pagefold.schemas.records import Change
from pagefold.stages.match import MatchStage
from pagefold.stages.outcome import Outcome
from pagefold.streams.changes import Entry
from pagefold.streams.cluster import Cluster
from pagefold.streams.publishing import Message
from pagefold.streams.shards import neighbours
from pagefold.streams.shards.mirror import mirror_messages
from pagefold.streams.shards.outputs import outcome_messages


def apply_entries(stage: MatchStage, entries: Sequence[Entry]) -> Outcome:
    changes = [entry for entry in entries if isinstance(entry, Change)]
    return stage.apply(changes, [entry for entry in entries if isinstance(entry, Claim)])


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
