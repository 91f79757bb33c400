"""Checks what a consumer of the output topics has seen, message by message."""

from collections import Counter
from itertools import combinations

from tests.support.pipeline import groups_of, unordered


def pairwise_f1(groups, true_groups):
    found, true = (
        {pair for group in each for pair in combinations(sorted(group), 2)} for each in (groups, true_groups)
    )
    return 2 * len(found & true) / (len(found) + len(true))


def check_topics(pipeline):
    """Holds once the workers have finished, whatever they went through. Returns the live entities."""
    entities = {}
    ended = set()
    for key, entity in pipeline.messages("entities"):
        assert key not in ended, f"{key} came back after its tombstone"
        if entity is None:
            ended.add(key)
            entities.pop(key, None)
        else:
            assert entity["version"] > entities.get(key, {"version": 0})["version"], (
                f"{key} went back or repeated"
            )
            entities[key] = entity

    placed = [(member["id"], key) for key, entity in entities.items() for member in entity["members"]]
    twice = [record for record, count in Counter(record for record, _ in placed).items() if count > 1]
    assert not twice, f"in two live entities: {twice}"
    memberships = {each["id"]: each["entity"] for each in pipeline.table("memberships").values()}
    assert memberships == dict(placed), f"memberships differ: {set(memberships.items()) ^ set(placed)}"

    versions = Counter()
    for key, event in pipeline.messages("events"):
        versions[key] += 1
        assert event["version"] == versions[key], f"an event of {key} is missing or repeated"
    assert all(entity["version"] == versions[key] for key, entity in entities.items()), (
        "a last version is stale"
    )
    assert unordered(entities) == unordered(pipeline.exported()), "the topic differs from the store"
    return entities


def compare_with_clean_run(entities, clean, prices):
    """No record is lost or kept too long, and no price is old. Returns how far the groupings agree."""
    records, clean_records = (set().union(*groups_of(each)) for each in (entities, clean))
    assert records == clean_records, (
        f"lost: {clean_records - records}, not withdrawn: {records - clean_records}"
    )
    for entity in entities:
        latest = prices[entity["provenance"]["price"]["id"]]
        assert entity["fields"]["price"]["amount"] == latest, f"{entity['id']} missed an update"
    return pairwise_f1(groups_of(entities), groups_of(clean))
