"""The packed tables, each against a plain Python model of it."""

import random
from collections import Counter

import numpy as np

from pagefold.matching.adaptive.candidates import CandidateIndex, Reach
from pagefold.matching.adaptive.numeric.ragged import Ragged
from pagefold.matching.adaptive.tables import pool
from pagefold.matching.adaptive.tables.edges import new_edges, packed_edges, rounded_odds, unpacked_edges
from pagefold.matching.adaptive.tables.frequencies import Frequencies
from pagefold.matching.adaptive.tables.postings import KEY_BITS, NUMBER_MASK, Postings, entries_of
from pagefold.matching.adaptive.tables.roster import Roster
from pagefold.matching.adaptive.tables.shelves import Shelves
from pagefold.store import open_store
from pagefold.store.workspace import Workspace


def reopened(workspace):
    workspace.commit()
    return Workspace(workspace.store, workspace.name)


def entries(pairs):
    return entries_of(*np.array(pairs).T)


def filed_under(postings, key):
    return sorted(postings.find(np.array([key])).values.tolist())


def test_postings_hold_what_was_filed_and_end_empty_when_all_is_removed():
    chance, workspace = random.Random(1), Workspace(open_store(None), "test")
    keys = [chance.getrandbits(KEY_BITS) for _ in range(3000)]
    live = []
    for step in range(30):
        fresh = [(chance.choice(keys), step * 10_000 + at) for at in range(chance.choice((1, 40, 4000)))]
        Postings(workspace).write(entries(fresh))
        workspace = reopened(workspace)
        live += fresh
        chance.shuffle(live)
        Postings(workspace).write(entries([live.pop() for _ in range(len(fresh) // 3 + 1)]), removing=True)
        workspace = reopened(workspace)
    postings = Postings(workspace)
    for key in keys[:100]:
        assert filed_under(postings, key) == sorted(number for filed, number in live if filed == key)
    for start in range(0, len(live), 700):
        postings.write(entries(live[start : start + 700]), removing=True)
    workspace.commit()
    assert workspace.store.count("test.postings") == 0


def test_a_reader_sees_the_frequencies_that_the_writer_has():
    chance, workspace = np.random.default_rng(1), Workspace(open_store(None), "test")
    writer, counts = Frequencies(workspace), Counter()
    for size in [3, 300, 40_000, 5, 3000, 1]:
        hashes = chance.integers(0, 2**22, size) // 16 * 16
        writer.change(hashes, 1)
        writer.change(hashes[::3], -1)
        counts += Counter(hashes.tolist()) - Counter(hashes[::3].tolist())
    asked = np.array([*list(counts)[::20], 1, 2**22 - 1])
    wanted = [counts[one] for one in asked.tolist()]
    assert writer.of(asked).tolist() == wanted
    assert Frequencies(reopened(workspace)).of(asked).tolist() == wanted


def test_the_roster_lists_live_numbers_across_gaps():
    roster = Roster(Workspace(open_store(None), "test"))
    roster.write(np.array([*range(100), 5000, 10**9]), np.full((102, 4), 7))
    roster.erase(np.arange(20, 90))
    assert roster.live().tolist() == [*range(20), *range(90, 100), 5000, 10**9]
    assert roster.live(99).tolist() == [99, 5000, 10**9]
    assert 0 < len(roster.sample(8)) <= 8


def test_shelves_keep_each_part_through_updates_in_a_cache_that_overflows(monkeypatch):
    monkeypatch.setattr(pool, "_FIRST_BYTES", 64)
    monkeypatch.setattr(pool, "_MOST_BYTES", 5000)
    chance, workspace = random.Random(1), Workspace(open_store(None), "test")
    shelves, model = Shelves(workspace, "shelves", 2), {}
    for step in range(60):
        rows = {
            chance.randrange(400): [chance.randbytes(chance.randrange(40)) for _ in "ab"] for _ in range(9)
        }
        shelves.write(rows)
        model |= rows
        asked = chance.choices(range(420), k=30)
        found = [part.packed() for part in shelves.read(np.array(asked), [0, 1])]
        assert list(map(list, zip(*found, strict=True))) == [
            model.get(number, [b"", b""]) for number in asked
        ]
        if step % 3 == 0:
            workspace.commit()
    shelves.write(dict.fromkeys(model, (b"", b"")))
    workspace.commit()
    assert workspace.store.count("test.shelves") == 0


def test_edges_come_back_from_the_store_as_they_were():
    chance = np.random.default_rng(1)
    edges = new_edges(*chance.integers(0, NUMBER_MASK, (2, 200)))
    edges["odds"], edges["final"] = rounded_odds(chance.uniform(-200, 200, (2, 200)))
    edges["alike"], edges["doubted"], edges["linked"] = chance.integers(0, 2, (3, 200))
    edges["verdict"] = chance.integers(-1, 2, 200)
    assert unpacked_edges(packed_edges(edges, np.arange(200)).ravel()).tolist() == edges.tolist()


def test_a_record_whose_first_key_is_by_chance_a_common_one_is_no_copy():
    index = CandidateIndex(Workspace(open_store(None), "test"))
    keys = Ragged(np.array([5, 6] * 8 + [6, 7]), np.arange(0, 20, 2))
    is_copy = index.add(np.arange(1, 10), keys, Reach(4, 0.0, 12))[2]
    assert is_copy.tolist() == [False] * 6 + [True, True, False]
