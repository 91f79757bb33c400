from pagefold.extraction.naming.known import KnownValues
from pagefold.schemas.events import ReadyRecord, Stamp
from pagefold.store import open_store


def values_taken(store, source, count):
    """By a new run, from records of one value each."""
    known = KnownValues(store)
    known.add_some([ReadyRecord(source, str(n), {"name": f"Stool {n}"}, Stamp(0, n)) for n in range(count)])
    return known.added


def test_a_later_run_takes_only_a_share_of_a_source_that_is_well_known():
    with open_store(None) as store:
        assert values_taken(store, "a", 80) == 80
        assert values_taken(store, "a", 5000) == 5000
        assert values_taken(store, "a", 80) == 10
        assert values_taken(store, "b", 80) == 80
