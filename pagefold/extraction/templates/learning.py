"""Learns a template from pages of one kind: EXALG+, then the most useful of its slots, compiled."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from msgspec.structs import replace

from pagefold.extraction.labels import HEAD_WORD, label_fit
from pagefold.extraction.naming.columns import Column
from pagefold.extraction.naming.known import plain
from pagefold.extraction.rows import one_or_many
from pagefold.extraction.templates.compiling import Compiler, PageTexts, value_of
from pagefold.extraction.templates.describing import Describer
from pagefold.extraction.templates.drafts import Draft, merged, with_parts
from pagefold.extraction.templates.induction import Induction
from pagefold.extraction.templates.locators import Locator, link_target
from pagefold.extraction.templates.model import Slot, Template
from pagefold.extraction.templates.pinning import slot_key
from pagefold.extraction.templates.schema import Schema
from pagefold.extraction.templates.tokens import Sample, Token, TokenPage
from pagefold.schemas.config.fields import FieldSpec
from pagefold.schemas.records import Texts
from pagefold.web.urls import host_of

MOST_SLOTS = 120
_MOST_WANTED = 60  # more, because they may be fields
_LEAST_USEFULNESS = 0.06
_MOST_PROBES = 5
_PROBE_SUPPORT = 0.9
_KEPT_CHARACTERS = 400  # of each sample value
_KEPT_ITEMS = 10
_VALUES_TO_TRUST_DIGITS = 5
_COUNTED_PLACE = 0.75  # what is left of the usefulness of a slot that only counting finds
_PLURAL_END = re.compile(r"(?<=[a-z]{3})(s?)(?=\s*:?$)")


def learn_template(
    number: int,
    pages: Sequence[TokenPage],
    quotes: Mapping[int, Sequence[str]],
    fields: Mapping[str, FieldSpec],
) -> Template:
    """`quotes` has the values that examples quote from some of the pages."""
    sample = Sample(pages)
    for page, values in quotes.items():
        _mark_quoted(pages[page], values)
    induction = Induction(sample)
    describer = Describer(sample)
    drafts = sorted(_drafts(induction, describer, len(pages)), key=lambda draft: -draft.column.usefulness)
    for draft in drafts:
        draft.is_wanted = any(token.quoted for token in draft.tokens) or _bears_a_name(draft.column, fields)
    compiler = Compiler(sample)
    drafts = [draft for draft in _best(drafts) if _compile(draft, compiler)]
    drafts = _best(merged(with_parts(drafts, describer)))
    kept = defaultdict(list)
    for at, draft in enumerate(drafts):
        kept[draft.origin].append(at)
    schema = induction.schema.keeping(kept.__getitem__) or Schema("tuple")
    urls = [page.document.url for page in pages]
    return Template(number, urls, schema, list(map(_finish, drafts)), _probes(drafts))


def kept_value(texts: list[str]) -> Texts | None:
    """As much of a sample value as naming and people need."""
    return one_or_many([text[:_KEPT_CHARACTERS] for text in texts[:_KEPT_ITEMS]]) if texts else None


def _mark_quoted(page: TokenPage, values: Sequence[str]) -> None:
    texts = {token: plain(token.text) for token in page.texts}
    for token in reversed(page.elements):
        texts[token] = "".join(texts[child] for child in token.children)[: 2 * _KEPT_CHARACTERS]
    for value in {plain(value) for value in values} - {""}:
        holders = [token for token, text in texts.items() if text == value] or [
            token for token in page.texts if value in texts[token] and len(token.text) < _KEPT_CHARACTERS
        ]
        for holder in holders[:_KEPT_ITEMS]:
            for above in holder.lineage():
                above.quoted = True


def _drafts(induction: Induction, describer: Describer, pages: int) -> Iterator[Draft]:
    for leaf, sets in induction.schema.leaves():
        tokens = induction.slots[leaf.slot]
        texts: PageTexts = [[] for _ in range(pages)]
        for token in tokens if tokens[0].quoted or not tokens[0].is_label else ():
            if value := value_of(token):
                texts[token.page].append(value)
        if not any(texts):
            continue
        in_rows = bool(sets) and _is_in_rows(tokens, texts)
        if links := _links_out(tokens, texts):
            column = describer.describe(tokens, links, in_rows)
            column.labels += (tokens[0].text,)
            yield Draft(leaf.slot, tokens, texts, column, reads_link=True)
        else:
            yield Draft(leaf.slot, tokens, texts, describer.describe(tokens, texts, in_rows))


def _is_in_rows(tokens: list[Token], texts: PageTexts) -> bool:
    """Whether the values of a page lie apart, with other things between them."""
    strides = [b.order - a.order - a.size for a, b in pairwise(tokens) if a.page == b.page]
    is_usual = 2 * sum(len(each) > 1 for each in texts) >= sum(map(bool, texts))
    return is_usual and 2 * sum(stride > 1 for stride in strides) > len(strides)


def _links_out(tokens: list[Token], texts: PageTexts) -> PageTexts | None:
    """Where a fixed text such as "Website" leads, if that is somewhere else on each page."""
    if not tokens[0].linked or len({token.text for token in tokens}) > 1 or max(map(len, texts)) > 1:
        return None
    links = {token.page: link for token in tokens if (link := link_target(token.node))}
    if 2 * len({host_of(link) or link for link in links.values()}) <= max(len(tokens), 2):
        return None
    return [[links[page]] if page in links else [] for page in range(len(texts))]


def _bears_a_name(column: Column, fields: Mapping[str, FieldSpec]) -> bool:
    names = (*column.labels, *column.hints)
    return any(label_fit(label, name, spec) >= HEAD_WORD for label in names for name, spec in fields.items())


def _best(drafts: list[Draft]) -> list[Draft]:
    useful = [draft for draft in drafts[:MOST_SLOTS] if draft.column.usefulness >= _LEAST_USEFULNESS]
    wanted = [draft for draft in drafts[len(useful) :] if draft.is_wanted]
    wanted.sort(key=lambda draft: not any(token.quoted for token in draft.tokens))
    return useful + wanted[:_MOST_WANTED]


def _compile(draft: Draft, compiler: Compiler) -> bool:
    locator = compiler.compile(draft.tokens, draft.texts)
    if locator is None:
        return False
    aligned = draft.pages
    draft.locators = [replace(locator, link=draft.reads_link)]
    draft.texts = compiler.read(draft.locators[0])
    if locator.hop == 1 and locator.steps[0].tag == "a" and not draft.reads_link:
        _extend_to_run(draft, compiler)
    for variant in _in_other_number(draft.locators[0]):
        if any(others := compiler.read(variant)):
            draft.locators.append(variant)
            draft.texts = [ours or other for ours, other in zip(draft.texts, others, strict=True)]
    is_counted = sum(bool(step.nth) for step in locator.steps) > 2 or locator.hop > 3
    gain = min(draft.pages / aligned, 2.0) ** 0.5 * (_COUNTED_PLACE if is_counted else 1.0)
    draft.column.usefulness = min(1.0, draft.column.usefulness * gain)
    return draft.pages > 0


def _extend_to_run(draft: Draft, compiler: Compiler) -> None:
    """In "Stars: Ann, Bo and Cy" all three are the value, unless what follows is always "See more"."""
    run = replace(draft.locators[0], run=True, index=None)
    texts = compiler.read(run)
    lasts = [each[-1] for each in texts if len(each) > 1]
    if 2 * len(set(lasts)) > len(lasts) or not lasts:
        draft.locators, draft.texts = [run], texts


def _finish(draft: Draft) -> Slot:
    key = slot_key(draft.locators[0], draft.pattern)
    column = replace(draft.column, key=key, values=list(map(kept_value, draft.texts)))
    digits = {any(map(str.isdigit, text)) for texts in draft.texts for text in texts}
    is_known = len(digits) == 1 and len(set(draft.firsts)) >= _VALUES_TO_TRUST_DIGITS
    locators = list(dict.fromkeys(draft.locators))
    spares = [spare for spare in _in_other_number(locators[0]) if spare not in locators]
    return Slot(locators, column, draft.pattern, spares, digits.pop() if is_known else None)


def _in_other_number(locator: Locator) -> Iterator[Locator]:
    """A sample may show only "Director:", where other pages say "Directors:"."""
    label = _PLURAL_END.sub(lambda end: "" if end[1] else "s", locator.label, count=1)
    if label != locator.label and label.endswith(":"):
        yield replace(locator, label=label)


def _probes(drafts: list[Draft]) -> list[int]:
    """The most useful slots that nearly every page has. The title, which any page has, is the last resort."""
    most = max((draft.pages for draft in drafts), default=0)
    usual = [
        at for at, draft in enumerate(drafts) if draft.pages > _PROBE_SUPPORT * most and not draft.pattern
    ]
    in_body = [at for at in usual if not drafts[at].locators[0].is_title]
    return (in_body or usual)[:_MOST_PROBES]
