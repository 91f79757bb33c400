"""The child process that applies site rules: jobs come on standard input, and selections go back.

It imports little, so that it starts quickly. The kernel ends it when a job uses up its time.
"""

import os
import pickle
import re
import resource
import signal
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from lxml import etree

from pagefold.schemas import selectors
from pagefold.schemas.rules import Job, Row, Rules, Selection
from pagefold.web.text import BLOCK_TAGS, UNSHOWN_TAGS, are_hiding, tidy

Element = etree._Element

_MOST_MEMORY = 2 * 2**30
_XHTML = "http://www.w3.org/1999/xhtml"
_USES_XHTML_PREFIX = re.compile(rf'xmlns:[\w.-]+="{re.escape(_XHTML)}"')

# libxml2 repairs by HTML 4's rules: <p> ends an open <h1>, and <wbr> stays open. To keep the tree that
# Lexbor built, such tags are wrapped in an unknown one while it parses. Raw text is passed over.
_SHIELD = "pagefold-shield"
_REPAIRED_TAG = re.compile(
    r"<(?:(script|style|iframe)\b.*?</\1>|!--.*?-->|(p|table|form|center|fieldset|li|ul|dl|dd|dt|pre)(?=[ >])"
    r"|(/)(?:p|table|form|center|fieldset|li|ul|dl|dd|dt|pre)>|(wbr|source|track|embed)(?: [^>]*)?>)",
    re.DOTALL,
)

_xpath = cache(selectors.compile_xpath)
_regex = cache(selectors.compile_regex)
_stylesheet = cache(selectors.compile_stylesheet)


class RuleError(Exception):
    """The message continues "the rules for this site…"."""


def parse(html: str) -> Element:
    """Lexbor's tree, from its serialisation."""

    def shield(tag: re.Match[str]) -> str:
        if tag[2]:
            return f"<{_SHIELD}>{tag[0]}"
        if tag[3]:
            return f"{tag[0]}</{_SHIELD}>"
        return f"{tag[0]}</{tag[4]}>" if tag[4] else tag[0]

    parser = etree.HTMLParser(huge_tree=True, encoding="utf-8", collect_ids=False)
    root = etree.fromstring(_REPAIRED_TAG.sub(shield, html).encode(), parser)
    if fatal := parser.error_log.filter_from_fatals():
        raise RuleError(f"can't be applied: {fatal[0].message}")
    etree.strip_tags(root, _SHIELD)
    return root


def shown_text(element: Element) -> str:
    """As `web.text.text_of`, for lxml's tree."""
    if not len(element):
        return tidy(element.text or "")
    pieces = []
    walk = etree.iterwalk(element, events=("start", "end", "comment"))
    for event, node in walk:
        is_inside = node is not element
        is_unshown = is_inside and (node.tag in UNSHOWN_TAGS or are_hiding(dict(node.items())))
        if node.tag in BLOCK_TAGS and not is_unshown:
            pieces.append(" ")
        if event != "start":
            pieces.append(node.tail or "" if is_inside else "")
        elif is_unshown:
            walk.skip_subtree()
        else:
            pieces.append(node.text or "")
    return tidy("".join(pieces))


def select(xpath: str, context: Element) -> list[object]:
    result = _xpath(xpath)(context)
    return result if isinstance(result, list) else [result]


def texts(results: list[object], pattern: str | None) -> Iterator[str]:
    for result in results:
        if isinstance(result, Element):
            text = shown_text(result)
        elif isinstance(result, float):
            text = f"{result:.15g}".replace("nan", "")
        else:
            text = str(result).lower() if isinstance(result, bool) else tidy(str(result))
        if pattern:
            match = _regex(pattern).search(text)
            text = (match[min(match.re.groups, 1)] or "").strip() if match else ""
        if text:
            yield text


def read_row(rules: Rules, context: Element) -> Row:
    fields: dict[str, list[str]] = {}
    first: object = None
    for name, xpath, pattern in rules.fields:
        results = select(xpath, context)
        if found := list(texts(results, pattern)):
            first = first if fields else results[0]
            fields[name] = found
    return fields, link_of(rules, context, first) if rules.record else None


def link_of(rules: Rules, row: Element, first_field: object) -> str | None:
    """The `link` rule's, else the link in or around the first field, else the row's only link."""
    if rules.link:
        found = next(iter(select(rules.link, row)), "")
        return found.get("href") if isinstance(found, Element) else str(found)
    if isinstance(first_field, etree._ElementUnicodeResult):
        first_field = first_field.getparent()
    for context in (first_field, row):
        if isinstance(context, Element):
            links = set(map(str, select("ancestor-or-self::a/@href | .//a/@href", context)))
            if len(links) == 1:
                return links.pop()
    return None


def apply_selectors(job: Job, root: Element) -> Selection:
    contexts = select(job.rules.record, root) if job.rules.record else [root]
    check_count(len(contexts), job)
    elements = [context for context in contexts if isinstance(context, Element)]
    if len(elements) < len(contexts):
        raise RuleError("have a record rule that selects text. It must select elements")
    return Selection([read_row(job.rules, element) for element in elements], job.rules.record is not None)


def apply_stylesheet(job: Job, source: str, root: Element) -> Selection:
    """Its output is one record, an element of fields, or else an element of such records."""
    if _USES_XHTML_PREFIX.search(source):
        for element in root.iter(etree.Element):
            with suppress(ValueError):  # HTML allows names that XML does not
                element.tag = f"{{{_XHTML}}}{element.tag!s}"
    output = _stylesheet(source)(root).getroot()
    if output is None:
        return Selection([], is_list=False)
    tops = [output, *output.itersiblings(etree.Element)]
    holds_records = any(len(child) for child in output) and output.tag != "record"
    records = list(output.iterchildren(etree.Element)) if holds_records else tops
    check_count(len(records), job)
    return Selection([read_output(record) for record in records], holds_records or len(tops) > 1)


def read_output(record: Element) -> Row:
    fields: dict[str, list[str]] = {}
    for field in record.iterchildren(etree.Element):
        tag = etree.QName(field).localname
        if text := tidy("".join(field.itertext())):
            fields.setdefault(field.get("name", tag) if tag == "field" else tag, []).append(text)
    return fields, record.get("link")


def check_count(count: int, job: Job) -> None:
    if count > job.most_rows:
        raise RuleError(f"select {count:,} records, over {job.most_rows:,} (limits.records_per_page)")


def answer(job: Job) -> Selection | str:
    try:
        root = parse(job.html)
        signal.setitimer(signal.ITIMER_PROF, job.seconds)
        xslt = job.rules.xslt
        selection = apply_stylesheet(job, xslt, root) if xslt else apply_selectors(job, root)
        return selection._replace(rows=[row for row in selection.rows if row[0]])
    except RuleError as error:
        return str(error)
    except MemoryError:
        return f"need over {_MOST_MEMORY // 2**30} GiB of memory on this page"
    except (etree.LxmlError, ValueError, TypeError, re.error) as error:
        return f"failed on this page: {error}"
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def serve() -> None:
    with suppress(ValueError):  # a lower limit is in force already
        resource.setrlimit(resource.RLIMIT_AS, (_MOST_MEMORY, _MOST_MEMORY))
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):  # the parent has gone
        while True:
            pickle.dump(answer(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
            sys.stdout.buffer.flush()
    os._exit(0)  # a normal exit would try to flush the broken pipe again


if __name__ == "__main__":
    serve()
