"""Learns a template from pages of one kind: EXALG+, then the most useful of its slots, compiled."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from msgspec.structs import replace

from pagefold.extraction.labels import label_key
from pagefold.extraction.naming.columns import Column, Cut, first_texts
from pagefold.extraction.naming.known import plain
from pagefold.extraction.rows import one_or_many, texts_in
from pagefold.extraction.shapes import shape_fit
from pagefold.extraction.templates.compiling import Compiler, PageTexts, value_of
from pagefold.extraction.templates.describing import Describer
from pagefold.extraction.templates.induction import Induction
from pagefold.extraction.templates.locators import Locator
from pagefold.extraction.templates.model import Slot, Template
from pagefold.extraction.templates.pinning import slot_key
from pagefold.extraction.templates.schema import Schema
from pagefold.extraction.templates.tokens import Sample, Token, TokenPage
from pagefold.extraction.templates.words import part_patterns
from pagefold.schemas.records import Texts

MOST_SLOTS = 120
_LEAST_USEFULNESS = 0.06
_MOST_PROBES = 5
_MOST_LINES = 8  # a set of at most this many texts may be lines that each mean something else
_LINES_TAKEN = 4
_KEPT_CHARACTERS = 400  # of each sample value
_KEPT_ITEMS = 10
_VALUES_TO_TRUST_DIGITS = 5


@dataclass
class _Draft:
    origin: int  # its number in the induced schema
    tokens: list[Token]
    texts: PageTexts
    column: Column
    locators: list[Locator] = field(default_factory=list)
    pattern: str = ""

    @property
    def is_quoted(self) -> bool:
        return any(token.quoted for token in self.tokens)


def learn_template(number: int, pages: Sequence[TokenPage], quotes: Mapping[int, Sequence[str]]) -> Template:
    """`quotes` has the values that examples quote from some of the pages. Their slots are always kept."""
    sample = Sample(pages)
    for page, values in quotes.items():
        _mark_quoted(pages[page], values)
    induction = Induction(sample)
    describer = Describer(sample)
    drafts = _compile(_drafts(induction, describer, len(pages)), Compiler(sample))
    drafts += [part for draft in drafts for part in _parts(draft, describer)]
    drafts = _merge(drafts)
    kept = {draft.origin: [at for at, d in enumerate(drafts) if d.origin == draft.origin] for draft in drafts}
    schema = induction.schema.keeping(lambda origin: kept.get(origin, [])) or Schema("tuple")
    slots = [_finish(draft) for draft in drafts]
    return Template(number, [page.document.url for page in pages], schema, slots, _probes(drafts))


def kept_value(texts: list[str]) -> Texts | None:
    """As much of a sample value as naming and people need."""
    return one_or_many([text[:_KEPT_CHARACTERS] for text in texts[:_KEPT_ITEMS]]) if texts else None


def _mark_quoted(page: TokenPage, values: Sequence[str]) -> None:
    wanted = {plain(value) for value in values} - {""}
    texts = {token: plain(token.text) for token in page.texts}
    for token in reversed(page.elements):
        texts[token] = "".join(texts[child] for child in token.children)[: 2 * _KEPT_CHARACTERS]
    for value in wanted:
        holders = [token for token, text in texts.items() if text == value] or [
            token for token in page.texts if value in texts[token] and len(token.text) < _KEPT_CHARACTERS
        ]
        for holder in holders[:_KEPT_ITEMS]:
            for above in holder.lineage():
                above.quoted = True


def _drafts(induction: Induction, describer: Describer, pages: int) -> list[_Draft]:
    drafts = []
    for leaf, sets in induction.schema.leaves():
        tokens = induction.slots[leaf.slot]
        one = tokens[0]
        if one.is_label and not one.quoted:
            continue
        texts: PageTexts = [[] for _ in range(pages)]
        for token in tokens:
            if value := value_of(token):
                texts[token.page].append(value)
        if any(texts):
            column = describer.describe(tokens, texts, in_rows=bool(sets) and _is_in_rows(tokens, texts))
            drafts.append(_Draft(leaf.slot, tokens, texts, column))
    return sorted(drafts, key=lambda draft: (-draft.is_quoted, -draft.column.usefulness))


def _is_in_rows(tokens: list[Token], texts: PageTexts) -> bool:
    """Whether the values of a page lie apart, with other things between them."""
    pairs = pairwise(tokens)
    strides = [
        after.order - before.order - before.size for before, after in pairs if before.page == after.page
    ]
    is_usual = 2 * sum(len(each) > 1 for each in texts) >= sum(map(bool, texts))
    return is_usual and 2 * sum(stride > 1 for stride in strides) > len(strides)


def _compile(drafts: list[_Draft], compiler: Compiler) -> list[_Draft]:
    compiled = []
    for draft in drafts[:MOST_SLOTS]:
        is_wanted = draft.is_quoted or draft.column.usefulness >= _LEAST_USEFULNESS
        if is_wanted and (result := compiler.compile(draft.tokens, draft.texts)):
            before = sum(map(bool, draft.texts))
            draft.locators, draft.texts = [result[0]], result[1]
            gain = sum(map(bool, draft.texts)) / before
            draft.column.usefulness = min(1.0, draft.column.usefulness * min(gain, 2.0) ** 0.5)
            compiled.append(draft)
    return compiled


def _parts(draft: _Draft, describer: Describer) -> Iterator[_Draft]:
    """Further slots inside one: the gaps between its template words, or the lines of a short set."""

    def part(locator: Locator, texts: PageTexts, pattern: str, worth: float) -> _Draft:
        column = replace(draft.column, headline=describer.headline(draft.tokens, texts))
        column.usefulness *= worth * sum(map(bool, texts)) / sum(map(bool, draft.texts))
        return _Draft(draft.origin, draft.tokens, texts, column, [locator], pattern)

    locator = draft.locators[0]
    if locator.index is not None:
        for pattern in part_patterns([each[0] for each in draft.texts if each]):
            if any(texts := [Cut(pattern).apply(each) for each in draft.texts]):
                yield part(locator, texts, pattern, 0.55)
    elif max(map(len, draft.texts)) <= _MOST_LINES and not all(token.linked for token in draft.tokens):
        for index in (*range(_LINES_TAKEN), -1):
            texts = [each[index:][:1] for each in draft.texts]
            if 2 * sum(map(bool, texts)) > len(texts):
                yield part(replace(locator, index=index), texts, "", 0.95 if _are_alike(texts) else 0.55)


def _are_alike(texts: PageTexts) -> bool:
    """Whether the values share a word or a type, as those of one field would."""
    values = [each[0] for each in texts if each]
    if any(
        all(shape_fit(value, kind) > 0.7 for value in values)
        for kind in ("phone", "price", "date", "address")
    ):
        return True
    return len(set(values)) > 1 and bool(set.intersection(*(set(value.split()) for value in values)))


def _merge(drafts: list[_Draft]) -> list[_Draft]:
    """Joins slots that say the same, and the alternatives of one label. The most useful comes first."""
    kept: list[_Draft] = []
    by_values: dict[object, _Draft] = {}
    for draft in sorted(drafts, key=lambda draft: (bool(draft.pattern), -draft.column.usefulness)):
        values = tuple(tuple(dict.fromkeys(each)) for each in draft.texts)
        is_telling = len(set(values) - {()}) > 1
        same = by_values.setdefault(values if is_telling else (values, draft.column.labels), draft)
        if same is not draft:
            _add_evidence(same.column, draft.column, is_telling and draft.locators != same.locators)
        elif other := next((other for other in kept if _is_alternative(other, draft)), None):
            other.locators += draft.locators
            other.texts = [ours or theirs for ours, theirs in zip(other.texts, draft.texts, strict=True)]
            other.column.usefulness = min(1.0, other.column.usefulness + draft.column.usefulness / 2)
        else:
            kept.append(draft)
    return sorted(kept, key=lambda draft: -draft.column.usefulness)


def _add_evidence(column: Column, twin: Column, is_repeat: bool) -> None:
    column.labels = tuple(dict.fromkeys((*column.labels, *twin.labels)))
    column.hints = tuple(dict.fromkeys((*column.hints, *twin.hints)))
    column.headline = max(column.headline, twin.headline)
    if is_repeat:  # a page repeats what matters
        column.usefulness += (1 - column.usefulness) / 12


def _is_alternative(kept: _Draft, draft: _Draft) -> bool:
    """ "Director:" on some pages, and "Directors:" on the others."""
    if not kept.column.labels or not draft.column.labels or kept.pattern or draft.pattern:
        return False
    ours, theirs = (label_key(each.column.labels[0]).removesuffix("s") for each in (kept, draft))
    pairs = list(zip(kept.texts, draft.texts, strict=True))
    return (
        ours == theirs
        and all(not a or not b or a[0] == b[0] for a, b in pairs)
        and any(b and not a for a, b in pairs)
    )


def _finish(draft: _Draft) -> Slot:
    key = slot_key(draft.locators[0], draft.pattern)
    column = replace(draft.column, key=key, values=[kept_value(texts) for texts in draft.texts])
    distinct = {text for value in column.values if value for text in texts_in(value)}
    digits = {any(map(str.isdigit, text)) for text in distinct}
    is_known = len(digits) == 1 and len(set(first_texts(column.values))) >= _VALUES_TO_TRUST_DIGITS
    return Slot(draft.locators, column, draft.pattern, digits.pop() if is_known else None)


def _probes(drafts: list[_Draft]) -> list[int]:
    """The most useful slots that every page has. The title, which any page has, is the last resort."""
    most = max((sum(map(bool, draft.texts)) for draft in drafts), default=0)
    always = [
        at for at, draft in enumerate(drafts) if sum(map(bool, draft.texts)) == most and not draft.pattern
    ]
    in_body = [at for at in always if drafts[at].locators[0].anchor[0].tag != "title"]
    return (in_body or always)[:_MOST_PROBES]
