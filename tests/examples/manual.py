"""The manual's pages and their blocks, and a folder that holds the files which its examples name."""

import re
from typing import NamedTuple

from pagefold import Pipeline
from tests.discovery.sample_web import FORMS, write_examples
from tests.support import shop
from tests.support.command import write_json_lines
from tests.support.pipeline import ROOT

PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
SEARCH_AND_LOGIN = FORMS["job search"].html + FORMS["login"].html
_BLOCK = re.compile(r"^(?:`(\S+)`:\n)?```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
_CONFIG = "[fields]\n" + "".join(f'{name} = "{kind}"\n' for name, kind in shop.FIELDS.items())
_NAMED_RECORDS = ("shop-a:1042", "shop-b:77", "north:17", "south:4")


class Block(NamedTuple):
    file: str  # if the line before the block is "`name`:"
    language: str
    text: str


def text_of(page):
    return PAGES[page].read_text(encoding="utf-8")


def blocks_of(page, *languages):
    blocks = map(Block._make, _BLOCK.findall(text_of(page)))
    return [block for block in blocks if not languages or block.language in languages]


def write_named_files(folder):
    for name in ("pagefold.toml", "my.toml"):
        (folder / name).write_text(_CONFIG)
    (folder / "results.html").write_text(shop.listing(0))
    write_examples(folder / "subjects")

    pages = [
        {"url": shop.url_of(number), "html": shop.labelled(number, SEARCH_AND_LOGIN)} for number in range(12)
    ]
    write_json_lines(folder / "pages.jsonl", pages)
    for name in ("pages", "crawl"):
        (folder / name / shop.SITE).mkdir(parents=True)
        for number, page in enumerate(pages):
            (folder / name / shop.SITE / f"{number}.html").write_text(page["html"])

    records = [
        dict(zip(("source", "id"), name.split(":"), strict=True)) | shop.wanted(number)
        for name, number in zip(_NAMED_RECORDS, (7, 8, 9, 9), strict=True)
    ]
    for name, columns in {
        "records.csv": ("source", "id", "name", "price"),
        "suppliers.csv": ("id", "name", "brand"),
    }.items():
        rows = [columns, *([record[column] for column in columns] for record in records)]
        (folder / name).write_text("".join(",".join(row) + "\n" for row in rows))
    (folder / "labels.csv").write_text("id,entity\n17,a\n4,a\n77,b\n")
    for name in ("shops.db", "state.db", "old.db", "new.db"):
        with Pipeline(folder / "pagefold.toml", folder / name) as pipeline:
            pipeline.feed([*pages, *records])
