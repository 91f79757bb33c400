"""The packed tables, each against a plain Python model of it."""

import random
from collections import Counter

import numpy as np

from pagefold.matching.adaptive.arrays import spans
from pagefold.matching.adaptive.frequencies import Frequencies
from pagefold.matching.adaptive.postings import KEY_BITS, NUMBER_MASK, Postings, entries_of
from pagefold.matching.adaptive.roster import Roster
from pagefold.store import open_store
from pagefold.store.workspace import Workspace


def reopened(workspace):
    workspace.commit()
    return Workspace(workspace.store, workspace.name)


def entries(pairs):
    return entries_of(*np.array(pairs).T)


def filed_under(postings, key):
    pool, starts, lengths = postings.find(np.array([key]))
    net = Counter()
    for entry in pool[spans(starts.ravel(), lengths.ravel())].tolist():
        net[entry >> 1 & NUMBER_MASK] += -1 if entry & 1 else 1
    return {number for number, count in net.items() if count}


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
        assert filed_under(postings, key) == {number for filed, number in live if filed == key}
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
    roster.write(np.array([*range(100), 5000, 10**9]), 7)
    roster.write(np.arange(20, 90), 0)
    assert roster.live().tolist() == [*range(20), *range(90, 100), 5000, 10**9]
    assert roster.live(99).tolist() == [99, 5000, 10**9]
    assert 0 < len(roster.sample(8)) <= 8
