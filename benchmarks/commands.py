"""CPU time of each command and API call, on small, large and awkward generated input.

python -m benchmarks.commands [RECORDS]
"""

import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.matching import generated
from pagefold import Pipeline
from pagefold.matching.methods import prepare_method
from pagefold.schemas.config.loading import parse_config
from tests.support.command import write_json_lines

DEMO = Path(__file__).parent.parent / "examples/demo"
HAN = "青禾松溪云仓远山明德华泰安和金石海川星辰绿叶红枫东方新元长丰永盛天宇中信嘉润宏达博雅瑞祥"
FIRM_FIELDS = {"name": "organization", "address": "address", "phone": "phone"}
SHOP_FIELDS = {"name": "title", "price": "price", "sku": "identifier"}


def chinese_firms(count, dice):
    for number in range(count):
        own = random.Random(dice.randrange(int(count * 1.3)))
        city, name = own.choice(["杭州", "深圳", "成都", "北京"]), "".join(own.choices(HAN, k=3))
        trade = own.choice(["科技", "贸易", "餐饮", "物流"])
        yield {
            "id": str(number),
            "source": f"list{number % 3}",
            "name": dice.choice([f"{city}{name}{trade}有限公司", f"{name}{trade}"]),
            "address": f"{city}市{''.join(own.choices(HAN, k=2))}路{own.randint(1, 900)}号",
            "phone": f"13{own.randrange(10**9):09}",
        }


def described_products(count, dice):
    rows = list(generated.products(count // 4))
    words = [word for row in rows for word in row["name"].split()]
    return [row | {"id": str(n), "about": " ".join(dice.choices(words, k=400))} for n, row in enumerate(rows)]


def product_page(site, number, dice, filler=0):
    name = " ".join("".join(dice.choices("aeioubdklmnrst", k=6)).title() for _ in range(3))
    menu = "".join(f'<li><a href="/c/{n}">Aisle {n}</a></li>' for n in range(40))
    small_print = "<div class='terms'><p>Returns are <b>free</b> for thirty days.</p></div>" * filler
    body = (
        f"<title>{name}</title><ul class='menu'>{menu}</ul><main><h1>{name}</h1>"
        f"<p class='price'>${dice.randint(5, 900)}.99</p><p>SKU: <b>K{dice.randrange(10**7)}</b></p></main>"
    )
    return {"url": f"https://shop{site}.example/p/{number}", "html": f"{body}<footer>{small_print}</footer>"}


def list_page(site, dice):
    rows = (
        f"<li><h3><a href='/{n}'>{''.join(dice.choices(HAN, k=9))}</a></h3><b>¥{dice.randint(5, 900)}.00</b>"
        for n in range(500)
    )
    return {"url": f"https://shop{site}.example/all", "html": f"<ul>{''.join(rows)}</ul>"}


def timed(label, *arguments, count=0):
    def cpu():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before, began = cpu(), time.monotonic()
    command = [sys.executable, "-m", "pagefold", *map(str, arguments)]
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=False)
    if done.returncode:
        sys.exit(f"{label}: {done.stderr}")
    used = cpu() - before
    rate = f"{count / used:,.0f} a CPU-second" if count else ""
    print(f"{label:48} {time.monotonic() - began:7.2f} s  {used:7.2f} s CPU  {rate}", flush=True)


def write_config(folder, fields):
    config = folder / "pagefold.toml"
    config.write_text("[fields]\n" + "".join(f'{name} = "{kind}"\n' for name, kind in fields.items()))
    return config


def timed_run(folder, label, fields, events):
    """Returns the options that name the config and the state it leaves."""
    events = list(events)
    place = Path(tempfile.mkdtemp(dir=folder))
    options = ["--config", write_config(place, fields), "--state", place / "state"]
    path = write_json_lines(place / "input.jsonl", events)
    timed(f"run, {len(events):,} {label}", "run", path, *options, count=len(events))
    return options


def time_stored(folder, options, people):
    truth = folder / "truth.csv"
    truth.write_text("id,entity\n" + "".join(f"{row['id']},{row['entity']}\n" for row in people))
    timed("explain", "explain", "e1", *options)
    timed("review", "review", *options)
    timed("status", "status", *options)
    timed("evaluate", "evaluate", "--truth", truth, *options, count=len(people))
    for form in "jsonl", "csv", "xml":
        timed(f"export {form}", "export", "--format", form, *options, count=len(people))
    timed("export to SQLite", "export", "--to", f"sqlite:///{folder}/export.db", *options, count=len(people))
    with Pipeline(options[1], options[3]) as pipeline:
        strangers = [{name: row[name] for name in generated.FIELDS if name in row} for row in people[:200]]
        calls = {
            "Pipeline.lookup": pipeline.lookup,
            "Pipeline.feed, one record": lambda row: pipeline.feed([row | {"source": "api"}]),
        }
        for label, call in calls.items():
            began = time.process_time()
            for stranger in strangers:
                call(stranger)
            print(
                f"{label:48} {(time.process_time() - began) / len(strangers) * 1000:7.2f} ms CPU", flush=True
            )
    options[1].write_text(options[1].read_text() + "\n[match]\none_per_source = true")
    timed("rescore", "rescore", *options, count=len(people))


def records_argument():
    return int(sys.argv[1]) if sys.argv[1:] else 50_000


def main(count, folder):
    dice = random.Random(0)
    timed("--help", "--help")
    three = sorted(DEMO.glob("pages/*/*.html"))[1::10]
    timed(f"run, {len(three)} pages", "run", *three, "--config", DEMO / "pagefold.toml")
    timed("init, the demo's pages", "init", DEMO / "pages", "--config", folder / "proposed.toml")
    prepare_method(parse_config({}))  # so that no row pays for the one compilation after installing
    people = list(generated.people(count))
    time_stored(folder, timed_run(folder, "people", generated.FIELDS, people), people)
    timed_run(folder, "Chinese firms", FIRM_FIELDS, chinese_firms(count // 2, dice))
    fields = generated.PRODUCT_FIELDS | {"about": "text"}
    timed_run(folder, "products, 400 words each", fields, described_products(count // 5, dice))
    copies = (people[0] | {"id": str(number)} for number in range(count))
    options = timed_run(folder, "copies", generated.FIELDS, copies)
    timed("explain, one huge entity", "explain", "e1", *options)
    timed("review take-out, one huge entity", "review", "take-out", f"{people[0]['source']}:1", *options)
    timed_run(
        folder, "pages of one site", SHOP_FIELDS, (product_page(0, n, dice) for n in range(count // 10))
    )
    sites = (product_page(site, n, dice) for n in range(5) for site in range(count // 50))
    timed_run(folder, f"pages of {count // 50:,} sites", SHOP_FIELDS, sites)
    huge = (product_page(0, n, dice, filler=42_000) for n in range(1 + count // 3500))
    timed_run(folder, "pages of 3 MB", SHOP_FIELDS, huge)
    timed_run(
        folder, "lists of 500 rows", SHOP_FIELDS, (list_page(site, dice) for site in range(1 + count // 2600))
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(records_argument(), Path(scratch))
