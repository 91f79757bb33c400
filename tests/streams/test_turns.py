import asyncio

from pagefold.streams.runtime.worker import Worker


async def test_stages_take_turns_but_one_that_is_held_up_does_not_stop_another():
    async def stage(name, work):
        async with worker.turn() as has_waited:
            steps.append((name, has_waited))
            await work
            steps.append((name, "done"))

    worker, steps, outage = Worker(None, [], 1), [], asyncio.Event()
    await asyncio.gather(stage("one", asyncio.sleep(0)), stage("two", asyncio.sleep(0)))
    assert steps == [("one", False), ("one", "done"), ("two", True), ("two", "done")]

    held_up = asyncio.create_task(stage("held up", outage.wait()))
    await asyncio.create_task(stage("other", asyncio.sleep(0)))
    assert steps[4:] == [("held up", False), ("other", True), ("other", "done")]
    outage.set()
    await held_up
