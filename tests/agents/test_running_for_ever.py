"""With a window, what workers keep in Redis levels off."""

import random
from collections import Counter
from datetime import date, timedelta

from tests.faults.workload import CONFIG, Workload
from tests.support import shop

DAYS_PER_WINDOW = 2
WINDOWED = f'{CONFIG}[match]\nwindow = "{DAYS_PER_WINDOW}d"\npartition_by = "brand"\nshards = 2\n'
# These follow the clock or the size of a batch, or fill up to a fixed size that takes more input than this.
BOUNDED_OTHERWISE = ("outboxes", "history", "extract.known")


def days_of_input(days, size):
    """Each day has new records and pages of every kind, with updates, withdrawals, doubts and bad events."""
    workload, dice = Workload(seed=4), random.Random(4)
    for day in range(days):
        numbers = range(day * size // 5, (day + 1) * size // 5)
        events = [*workload.take(size), {"nonsense": day}]
        for number in numbers:
            product = workload.new_product()
            events.append({"url": shop.url_of(number), "html": shop.labelled(number)})
            text = "".join(
                f"<{tag}>{dice.random()}</{tag}>" for tag in dice.sample(["p", "b", "i", "ul", "h2"], 3)
            )
            events.append(
                {"url": f"https://untidy.example/{number}", "html": f"<h1>{product['name']}</h1>{text}"}
            )
            twins = [product | {"mpn": mpn} for mpn in (f"HM-{number}200", f"QZ-77{number}9", None)]
            events += [
                {"source": f"vague{n}", "id": f"v{number}-{n}", **each} for n, each in enumerate(twins)
            ]
        events.append({"url": f"https://{shop.SITE}/list/{day}", "html": shop.listing(numbers[0])})
        yield [event | {"fetched_at": str(date(2020, 1, 1) + timedelta(day))} for event in events]


def bytes_by_table(redis):
    return Counter({key.decode(): redis.memory_usage(key, samples=0) or 0 for key in redis.scan_iter()})


def test_redis_holds_no_more_in_the_tenth_window_than_in_the_fourth(pipeline, redis_server):
    redis = redis_server.client
    pipeline.configure(WINDOWED)
    pipeline.start()
    used, keys, rows, filled = [], [], [], set()
    for events in days_of_input(10 * DAYS_PER_WINDOW, size=100):
        pipeline.send(events)
        pipeline.wait_for(pipeline.is_drained, "a day's input")
        tables = bytes_by_table(redis)
        watched = [name for name in tables if not name.endswith(BOUNDED_OTHERWISE)]
        used.append(sum(tables[name] for name in watched))
        filled.update(watched)
        keys.append(len(tables))
        rows.append(sum(map(redis.hlen, watched)))

    for part in "extract.sites", "held.pages", "extract.statistics", "listings", "doubts", "claims":
        assert any(name.endswith(part) for name in filled), f"the input does not fill {part}"
    assert pipeline.dead_letters()
    early, late = slice(2 * DAYS_PER_WINDOW, 5 * DAYS_PER_WINDOW), slice(7 * DAYS_PER_WINDOW, None)
    for sizes in used, keys, rows:
        assert max(sizes[late]) < 1.1 * max(sizes[early]), sizes
