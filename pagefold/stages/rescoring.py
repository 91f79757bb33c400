"""Applies a changed config to the stored records. Entity ids and people's decisions are kept."""

from collections.abc import Iterator, Mapping
from itertools import islice

from msgspec.structs import replace

from pagefold.cleaning.cleaner import Cleaner
from pagefold.entities.ledger import Ledger, RecordRow, derived_part
from pagefold.entities.merging import Merger
from pagefold.entities.settings import differences, with_settings
from pagefold.entities.window import Window
from pagefold.matching.linker import Pair, Revision
from pagefold.matching.methods import open_linker
from pagefold.schemas.config import Config
from pagefold.schemas.errors import PagefoldError
from pagefold.stages.match import MatchStage
from pagefold.stages.outcome import Outcome
from pagefold.store import open_store
from pagefold.store.base import Expect, Store
from pagefold.store.workspace import Workspace

_RECORDS_PER_STEP = 1000


def rescore(
    config: Config, store: Store, shard: int = 0, *, published: bool = False
) -> tuple[MatchStage, Outcome]:
    """Returns the stage under the new config, and what that changed. Nothing counts until it commits.

    The new index is built beside the old one, so a crash on the way leaves the old state whole.
    """
    stage = _open_as_stored(config, store, shard, published)
    if not differences(stage.config, config):
        return stage, Outcome()
    stage.require_right_to_write()
    ledger = stage.ledger
    old_name, new_name = (
        f"{ledger.workspace.name}.{derived_part(ledger.head.generation + n)}" for n in (0, 1)
    )
    store.write({}, expect=[stage.fence], drop=store.tables(f"{new_name}."))  # what a crashed attempt left
    outcome = _rebuild(stage, config, Workspace(store, new_name), [stage.fence])
    stage.obsolete_tables = store.tables(f"{old_name}.")
    ledger.head.generation += 1
    stage.configure(config)
    return stage, outcome


def preview(config: Config, store: Store, shard: int = 0) -> Outcome:
    """What `rescore` would change. The store is only read."""
    stage = _open_as_stored(config, store, shard, published=False)
    if not differences(stage.config, config):
        return Outcome()
    with open_store(None) as scratch:
        return _rebuild(stage, config, Workspace(scratch, "preview"), [])


def _open_as_stored(config: Config, store: Store, shard: int, published: bool) -> MatchStage:
    stored = with_settings(config, Ledger(store, shard).head.settings)
    if not config.fields:
        raise PagefoldError("the config has no [fields]")
    moves_keys = stored.match.shards > 1 and _key_attribute(stored) != _key_attribute(config)
    if moves_keys or stored.match.shards != config.match.shards:
        raise PagefoldError(
            "this change would move records between shards, which can't be done in place. "
            "Start a pipeline with another prefix, and send it the input."
        )
    return MatchStage(stored, store, shard, published=published)


def _key_attribute(config: Config) -> list[tuple[str, str]]:
    return [(name, spec.type) for name, spec in config.fields.items() if name == config.match.partition_by]


def _rebuild(stage: MatchStage, config: Config, derived: Workspace, fence: list[Expect]) -> Outcome:
    ledger = stage.ledger
    rows = dict(sorted(ledger.records.scan(), key=lambda item: item[0]))
    cleaned = dict(_cleaned_again(rows, stage.config, config))
    ledger.records.update(cleaned)
    linker = open_linker(config, derived, ledger.read_records)
    group_of: dict[int, list[int]] = {}
    doubts: dict[Pair, float | None] = {pair: None for pair, _ in stage.reviews.doubts.scan()}
    final = max(rows, default=0)
    remaining = iter((rows | cleaned).items())
    while step := dict(islice(remaining, _RECORDS_PER_STEP)):
        last = max(step)
        verdicts = {pair: same for pair, same in stage.decisions.verdicts_on(step).items() if pair[1] <= last}
        regrouping = linker.update(
            Revision({number: row.record for number, row in step.items()}, {}, verdicts, settle=last == final)
        )
        for group in regrouping.groups:
            group_of |= dict.fromkeys(group, group)
        doubts |= regrouping.doubts
        derived.commit(expect=fence)
    if config.match.window:
        window = Window(ledger, config.match.window, derived)
        window.watch((origin, row.stamp, None) for origin, row in ledger.keys.scan())
        window.watch((origin, row.stamp, None) for origin, row in ledger.pages.scan())
        derived.commit(expect=fence)
    groups = [group for number, group in group_of.items() if number == group[0]]
    changed = cleaned | dict(_merged_otherwise(ledger, rows, stage.merger, Merger(config)))
    # To `regroup`, a changed record without an earlier state is a new one.
    events = stage.sharing.regroup(linker, groups, {number: rows[number] for number in changed}, changed)
    return Outcome(events=events, doubts=stage.reviews.revise(stage.sharing.own_doubts(doubts)))


def _cleaned_again(
    rows: Mapping[int, RecordRow], old: Config, new: Config
) -> Iterator[tuple[int, RecordRow]]:
    """Values of fields that are no longer declared stay in the store, so that change can be taken back."""
    retyped = {
        name
        for name, spec in new.fields.items()
        if name not in old.fields or old.fields[name].traits != spec.traits
    }
    cleaner = Cleaner(new)
    for number, row in rows.items():
        record = row.record
        if given := {name: value for name, value in record.values.items() if name in retyped}:
            values = {name: value for name, value in record.values.items() if name not in retyped}
            values |= cleaner.clean(given, source=record.source, url=record.url)
            if values != record.values:
                yield number, replace(row, record=replace(record, values=values))


def _merged_otherwise(
    ledger: Ledger, rows: Mapping[int, RecordRow], old: Merger, new: Merger
) -> Iterator[tuple[int, RecordRow]]:
    """One member of each entity that the new rules merge differently, to get it a new version."""
    for _, entity in ledger.entities.scan():
        members = [rows[number] for number in entity.members]
        if old.entity("", 0, members) != new.entity("", 0, members):
            yield entity.members[0], members[0]
