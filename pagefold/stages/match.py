"""The match stage: changes in, entity events out. Each shard has one writer at a time."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import cast

import msgspec

from pagefold.entities.admission import Admission, as_stored
from pagefold.entities.decisions import Decisions
from pagefold.entities.ledger import EntityRow, Ledger, derived_part, parse_entity_id
from pagefold.entities.merging import Merger
from pagefold.entities.reviews import ReviewQueue
from pagefold.entities.settings import differences, dump_settings, with_settings
from pagefold.entities.sharing import Claim, Sharing
from pagefold.entities.statistics import History
from pagefold.entities.window import Window
from pagefold.matching.linker import Pair
from pagefold.matching.methods import open_linker
from pagefold.schemas.config import Config
from pagefold.schemas.entities import Entity, EntityEvent, Review
from pagefold.schemas.errors import PagefoldError, RefusedError
from pagefold.schemas.events import DeadLetter
from pagefold.schemas.records import Change, Decision, RecordKey, Renewal, Replacement, key_of, record_origin
from pagefold.stages.outcome import Outcome, Outputs
from pagefold.store.base import Expect, Store, Writes


class ConfigChangedError(PagefoldError):
    pass


class MatchStage:
    """Call `apply`, then `commit`. After an error in either, drop the stage and open a new one.

    `published` says that the outputs go to Kafka. From then on, no other kind of writer may change the shard.
    """

    def __init__(self, config: Config, store: Store, shard: int = 0, *, published: bool = False) -> None:
        if not config.fields:
            raise PagefoldError("the config has no [fields]. `pagefold init INPUT` proposes some.")
        # Read before all else: whatever a rival writes from here on fails our first commit.
        self.fence = Expect("sequences", b"%d" % shard, store.get("sequences", b"%d" % shard))
        self._store = store
        self._published = published
        self.ledger = ledger = Ledger(store, shard)
        stored = with_settings(config, ledger.head.settings)
        if changed := differences(stored, config):
            command = "pagefold worker --rescore" if ledger.head.published else "pagefold rescore"
            raise ConfigChangedError(
                f"{store.name} was built under another config: {'; '.join(changed)}. "
                f"`pagefold rescore --dry-run` shows what would change, and `{command}` applies it."
            )
        self.decisions = Decisions(ledger)
        self.reviews = ReviewQueue(ledger, self.decisions)
        self.sharing = Sharing(ledger, self.decisions, stored.match)
        self.obsolete_tables: list[str] = []  # the next commit drops them
        self._history = History(ledger.workspace)
        self.configure(stored)

    def configure(self, config: Config) -> None:
        """Opens the state derived from the records, which must have been built under this config."""
        self.config = config
        self.ledger.head.settings = dump_settings(config)
        self.merger = Merger(config)
        derived = self.ledger.workspace.part(derived_part(self.ledger.head.generation))
        self._linker = open_linker(config, derived, self.ledger.read_records)
        self._window = Window(self.ledger, config.match.window, derived) if config.match.window else None

    def apply(self, changes: Sequence[Change], claims: Sequence[Claim] = ()) -> Outcome:
        """`claims` are those of other shards."""
        if changes:
            self.require_right_to_write()
        self.sharing.hear(claims)
        outcome = Outcome()
        for kind, run in groupby(changes, type):
            if kind is Decision:
                self._decide(cast(list[Decision], list(run)), outcome)
                continue
            if kind is Renewal:
                replacements = as_stored(self.ledger, cast(list[Renewal], list(run)))
            else:
                replacements = cast(list[Replacement], list(run))
            if self._window:
                self._replace_within(self._window, replacements, outcome)
            else:
                self._replace(replacements, outcome)
        if claims:
            admission = Admission(self.ledger)
            admission.repeat(self.sharing.misplaced([claim.key for claim in claims]))
            self._link(admission, {}, outcome)
        return outcome

    def settle(self) -> Outcome:
        """The input has ended or gone idle: lets the linker look again at what it decided early on."""
        outcome = Outcome()
        if self._may_write:
            self._link(Admission(self.ledger), {}, outcome, settle=True)
        return outcome

    def commit(self, also: Writes | None = None) -> None:
        """Stores all that was applied, and `also`, atomically. A rival's write makes it a ConflictError."""
        self.require_right_to_write()
        self.ledger.head.published |= self._published
        self._history.note(self.ledger.head.totals)
        self.ledger.stage_head()
        fence = self.fence._replace(value=b"%d" % (int(self.fence.value or 0) + 1))
        writes = {**(also or {}), fence.table: {fence.key: fence.value}}
        self.ledger.workspace.commit(writes, [self.fence], self.obsolete_tables)
        self.fence, self.obsolete_tables = fence, []

    @property
    def _may_write(self) -> bool:
        return self._published or not self.ledger.head.published

    def require_right_to_write(self) -> None:
        if not self._may_write:
            raise PagefoldError(
                f"{self._store.name} belongs to workers on Kafka, whose consumers would miss this change. "
                "Send it through the broker."
            )

    def outputs(self, outcome: Outcome) -> Outputs:
        """Merges each changed entity once. Call it before the next `apply`."""
        keeps_expired = not self.config.match.tombstone_expired
        entities: dict[str, Entity | None] = {}
        memberships: dict[RecordKey, str | None] = {}
        for event in outcome.events:
            if event.type == "expired" and keeps_expired:
                if event.entity in entities:
                    entities[event.entity] = outcome.last_copies[event.entity]
                continue
            entities[event.entity] = None
            for member in event.removed:
                key = key_of(member)
                if memberships.get(key, event.entity) == event.entity:  # else it has joined another already
                    memberships[key] = None
            memberships |= {key_of(member): event.entity for member in event.added}
        for entity in self.merger.entities(self.ledger, self._live(outcome.events)):
            entities[entity.id] = entity
        return Outputs(entities, memberships, self._reviews(outcome))

    def _reviews(self, outcome: Outcome) -> dict[tuple[RecordKey, RecordKey], Review | None]:
        doubts = outcome.doubts
        waiting = [
            pair
            for pair, doubt in doubts.items()
            if doubt.waiting and all(self.ledger.records.get_many(pair))
        ]
        evidence = dict(zip(waiting, self._linker.explain(waiting) if waiting else [], strict=True))
        return {
            (doubt.left, doubt.right): Review(doubt.priority, evidence[pair]) if pair in evidence else None
            for pair, doubt in doubts.items()
        }

    def _live(self, events: Sequence[EntityEvent]) -> list[tuple[int, EntityRow]]:
        ids = dict.fromkeys(event.entity for event in events)
        numbers = [parsed[1] for parsed in map(parse_entity_id, ids) if parsed]
        return [
            (n, row) for n, row in zip(numbers, self.ledger.entities.get_many(numbers), strict=True) if row
        ]

    def _replace(self, replacements: Sequence[Replacement], outcome: Outcome) -> Admission:
        admission = Admission(self.ledger)
        admission.admit(replacements)
        outcome.accepted += admission.accepted
        self._link(admission, self.decisions.verdicts_on(admission.now), outcome)
        return admission

    def _decide(self, decisions: Sequence[Decision], outcome: Outcome) -> None:
        verdicts: dict[Pair, bool | None] = {}
        for decision in decisions:
            try:
                self.decisions.record(decision)
            except RefusedError as error:
                text = msgspec.json.encode(decision).decode()
                outcome.refused.append(DeadLetter(f"a decision by {decision.who}", str(error), text))
            else:
                outcome.accepted.append(decision)
                verdicts |= self.decisions.verdict(decision)
        self._link(Admission(self.ledger), verdicts, outcome)
        doubts = zip(verdicts, self.reviews.doubts.get_many(list(verdicts)), strict=True)
        outcome.doubts |= self.reviews.revise({pair: doubt.priority for pair, doubt in doubts if doubt})

    def _link(
        self,
        admission: Admission,
        verdicts: Mapping[Pair, bool | None],
        outcome: Outcome,
        *,
        settle: bool = False,
    ) -> None:
        revision = admission.revision()
        revision.verdicts.update(verdicts)
        revision.settle = settle
        if revision.added or revision.removed or verdicts or settle:
            regrouping = self._linker.update(revision)
            outcome.events += self.sharing.regroup(
                self._linker, regrouping.groups, admission.before, admission.now
            )
            outcome.doubts |= self.reviews.revise(self.sharing.own_doubts(regrouping.doubts))
            self.ledger.head.totals.count_scores(regrouping.scores)

    def _replace_within(self, window: Window, replacements: Sequence[Replacement], outcome: Outcome) -> None:
        for step in window.steps(replacements):
            # Expire first, or a new record would join an entity that should be forgotten by now.
            self._expire(
                window, {record_origin(r.source, r.id) for each in step for r in each.records}, outcome
            )
            first_event = len(outcome.events)
            admission = self._replace(step, outcome)
            window.watch(admission.stamped)
            changed = self._live(outcome.events[first_event:])
            # A late record is not shed at once: consumers are to see where it belongs.
            earlier = [number for _, row in changed for number in row.members if number not in admission.now]
            self._forget(window.outside(earlier), outcome)
        self._expire(window, set(), outcome)

    def _expire(self, window: Window, renewed: set[str], outcome: Outcome) -> None:
        expiry = window.expire(renewed)
        outcome.forgotten += expiry.origins
        if not (expiry.entities or expiry.guests):
            return
        rows = dict(zip(expiry.entities, self.ledger.entities.need(expiry.entities), strict=True))
        unpublished = [(entity, row) for entity, row in self._live(outcome.events) if entity in rows]
        outcome.last_copies |= {
            entity.id: entity for entity in self.merger.entities(self.ledger, unpublished)
        }
        first_event = len(outcome.events)
        self._forget([number for row in rows.values() for number in row.members] + expiry.guests, outcome)
        for event in outcome.events[first_event:]:
            if event.type == "deleted":
                event.type = "expired"
        self.ledger.head.totals.expired += len(rows)

    def _forget(self, numbers: Sequence[int], outcome: Outcome) -> None:
        admission = Admission(self.ledger)
        admission.forget(numbers)
        outcome.forgotten += [row.origin for row in admission.before.values()]
        self._link(admission, {}, outcome)
