"""What shards tell each other over the changes topic, and what they do on hearing it."""

from collections.abc import Iterator, Mapping, Sequence

import msgspec

from pagefold.entities.sharing import Claim, why_apart
from pagefold.schemas.events import DeadLetter
from pagefold.schemas.records import Decision, RecordKey
from pagefold.stages.match import MatchStage
from pagefold.stages.outcome import Outcome
from pagefold.streams.changes import Entry, Parted, Recheck, to_shard
from pagefold.streams.cluster import Cluster
from pagefold.streams.publishing import Message
from pagefold.streams.refusing import letter_for_change
from pagefold.streams.shards.mirror import claim_message
from pagefold.streams.shards.outputs import membership_messages


def tell(
    cluster: Cluster, stage: MatchStage, outcome: Outcome, memberships: Mapping[RecordKey, str | None]
) -> Iterator[Message]:
    shard, shards = stage.ledger.shard, cluster.config.match.shards
    if shards == 1:
        return
    claims = stage.sharing.take_news()
    yield from (claim_message(cluster, shard, claim) for claim in claims)
    withdrawn = [Recheck(key) for key, entity in memberships.items() if entity is None]
    entries: list[Entry] = [*claims, *withdrawn, *_parted(stage, outcome, memberships)]
    for other in range(shards):
        if other != shard:
            yield from to_shard(cluster, other, entries)


def answer(cluster: Cluster, stage: MatchStage, entries: Sequence[Entry]) -> Iterator[Message]:
    """Call it once the stage has applied the changes and claims among the entries."""
    ledger = stage.ledger
    rows = ledger.placed_rows([each.key for each in entries if isinstance(each, Recheck)])
    yield from membership_messages(cluster, {key: ledger.entity_id(row.entity) for key, row in rows.items()})
    for entry in entries:
        if isinstance(entry, Claim):
            yield claim_message(cluster, ledger.shard, entry)
        elif isinstance(entry, Parted) and _held_alone(stage, entry.decision) == entry.missing:
            yield letter_for_change(cluster, _without_effect(entry.decision), ledger.shard)


def _parted(
    stage: MatchStage, outcome: Outcome, memberships: Mapping[RecordKey, str | None]
) -> Iterator[Parted]:
    decisions = [each for each in outcome.accepted if isinstance(each, Decision)]
    decisions += (each for key in memberships for each in stage.decisions.about(key))
    for decision in dict.fromkeys(decisions):
        if held := _held_alone(stage, decision):
            yield Parted(decision, decision.right if held == decision.left else decision.left)


def _held_alone(stage: MatchStage, decision: Decision) -> RecordKey | None:
    """The one record of a standing "same" that this shard has, if it lacks the other."""
    if decision.verdict != "same" or stage.decisions.between(decision.left, decision.right) != decision:
        return None
    held = list(stage.ledger.placed_rows([decision.left, decision.right]))
    return held[0] if len(held) == 1 else None


def _without_effect(decision: Decision) -> DeadLetter:
    reason = f"{why_apart(decision.left, decision.right)} The decision is kept, and will apply then."
    text = msgspec.json.encode(decision).decode()
    return DeadLetter(f"a decision by {decision.who}", reason, text, truncated=True)
