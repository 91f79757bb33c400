import asyncio
from unittest.mock import AsyncMock

from hypothesis import given
from hypothesis import strategies as st

from pagefold.store import open_store
from pagefold.streams.runtime.batch import Batch
from pagefold.streams.runtime.quarantine import Quarantine


async def test_settling_is_given_up_only_after_deaths_in_a_row():
    async def settle_after(deaths):
        for _ in range(deaths):
            abandoned.append(Quarantine(store, "stage", tuple).watching([]))
            abandoned[-1].__enter__()
        work = AsyncMock()
        await Quarantine(store, "stage", tuple).chore(Batch(0), work)
        return work.called

    abandoned = []
    with open_store(None) as store:
        assert [await settle_after(deaths) for deaths in (3, 3, 4)] == [True, True, False]
        abandoned.clear()


def test_only_inherited_input_costs_a_note_in_the_store():
    async def work(items):
        with quarantine.watching(items):
            notes.append(store.count("attempts.stage"))

    notes = []
    with open_store(None) as store:
        quarantine = Quarantine(store, "stage", lambda item: ("topic", 0, item, 0))
        for inherited in True, False:
            asyncio.run(quarantine.handle(Batch(0, inherited=inherited), [1], work, AsyncMock()))
    assert notes == [1, 0]


class Death(BaseException):
    pass


@given(st.lists(st.sampled_from(["fine"] * 5 + ["raises", "kills"]), min_size=1, max_size=12))
async def test_only_poison_is_refused_however_much_of_it_a_batch_holds(kinds):
    """Every restart reads the whole batch again, as when nothing could be committed."""
    done, refused = [], set()

    async def work(items):
        watch = quarantine.watching(items)
        if any(kinds[item] == "kills" for item in items):
            watch.__enter__()
            abandoned.append(watch)  # as in a dead process, nothing tidies up
            raise Death
        with watch:
            if any(kinds[item] == "raises" for item in items):
                raise ValueError
        done.extend(items)

    async def refuse(item, _reason):
        refused.add(item)

    abandoned = []
    with open_store(None) as store:
        for _ in range(3 + 2 * kinds.count("kills")):
            quarantine = Quarantine(store, "stage", lambda item: ("topic", 0, item, 0))
            done.clear()
            try:
                await quarantine.handle(Batch(0), range(len(kinds)), work, refuse)
                break
            except Death:
                continue
        abandoned.clear()
    assert done == [item for item, kind in enumerate(kinds) if kind == "fine"]
    assert refused == set(range(len(kinds))) - set(done)
