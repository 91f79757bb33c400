"""The fields that a sample of records and pages has to offer."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from pagefold.extraction.extractor import Extractor
from pagefold.extraction.labels import concepts, words_of
from pagefold.extraction.naming.profile import ROWS_TO_BE_CONSTANT
from pagefold.extraction.rows import spread
from pagefold.schemas.columns import column_key
from pagefold.schemas.config.loading import parse_config
from pagefold.schemas.events import Page
from pagefold.schemas.field_types import FieldType
from pagefold.stages.proposing.field_types import concept_for, type_for
from pagefold.stages.proposing.sample import Sample
from pagefold.store import open_store

_MOST_FROM_PAGES = 12
_MOST_SPARE = 10
_USUAL = 0.3  # the share of a site's records that a field must be in
_TYPED_BY = 100  # values
_DEEPEST = 3
_MAIN_NAMES = ("name", "organization", "person", "text")  # the first that is found is the record's name
# Extraction calls a slot by its type, with a number, when the page gives it no name.
_NAMELESS = re.compile(r"(?:text|number|identifier|person|organization)|.*_\d+")

Row = tuple[str, Mapping[str, object]]  # a source, and one of its records


@dataclass
class Proposal:
    name: str
    texts: list[str] = field(default_factory=list)  # one from each record that has the field
    sources: set[str] = field(default_factory=set)
    columns: list[str] = field(default_factory=list)  # where ready-made records hold it
    type: FieldType = "text"
    doubt: str = ""  # why it is left commented out


def propose_fields(sample: Sample) -> tuple[list[Proposal], int]:
    """The fields, and how many records they were seen in."""
    proposals = _from_records([(record.source, record.fields) for record in sample.records])
    rows = _extract(sample.pages, {})
    from_pages = _from_pages(rows)
    known = {concept_for(proposal.name) or proposal.name: proposal for proposal in proposals}
    known |= {proposal.name: proposal for proposal in proposals}
    for proposal in from_pages:
        if same := known.get(proposal.name):
            same.texts += proposal.texts
        else:
            proposals.append(proposal)
    beside = {concept_for(proposal.name) for proposal in proposals if not proposal.doubt}
    for proposal in proposals:
        proposal.type = type_for(proposal.name, spread(proposal.texts, _TYPED_BY), beside)
    if sample.pages:
        rows = _try_on_pages([proposal for proposal in proposals if not proposal.doubt], sample.pages)
    return proposals, len(sample.records) + len(rows)


def _from_records(rows: Sequence[Row]) -> list[Proposal]:
    """Columns that different sources call differently, such as "title" and "name", become one field."""
    by_key: dict[str, Proposal] = {}
    by_meaning: dict[str, Proposal] = {}
    for column in _columns(rows):
        key = column_key(column.name)
        meaning = concept_for(column.name) or key
        rival = by_meaning.get(meaning)
        same = by_key.get(key) or (rival if rival and rival.sources.isdisjoint(column.sources) else None)
        if same is None:
            name = "_".join(column.name.lower().replace(".", " ").split())
            same = by_key[key] = Proposal(name or "unnamed")
            by_meaning.setdefault(meaning, same)
        same.texts += column.texts
        same.sources |= column.sources
        same.columns.append(column.name)
    proposals = list(by_key.values())
    for proposal in proposals:
        if words_of(proposal.name)[-1:] == ("id",) and len(set(proposal.texts)) == len(proposal.texts):
            proposal.doubt = "looks like the record's own id, which says nothing about what it describes"
    return proposals


def _columns(rows: Sequence[Row]) -> list[Proposal]:
    columns: dict[str, Proposal] = {}
    for source, row in rows:
        for path, text in dict(_leaves(row, "", 1)).items():
            column = columns.setdefault(path, Proposal(path))
            column.texts.append(text)
            column.sources.add(source)
    return list(columns.values())


def _leaves(row: Mapping[str, object], prefix: str, depth: int) -> Iterator[tuple[str, str]]:
    """Each value under its path, such as "offers.price". Of a list, the first."""
    for key, value in row.items():
        value = value[0] if isinstance(value, list) and value else value
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{key}.", depth + 1) if depth < _DEEPEST else ()
        elif isinstance(value, str | int | float) and (text := str(value).strip()):
            yield f"{prefix}{key}", text


def _extract(pages: Sequence[Page], types: Mapping[str, FieldType]) -> list[Row]:
    if not pages:
        return []
    with open_store(None) as store:
        extractor = Extractor(parse_config({"fields": types}), store)
        extracted = extractor.extract(list(pages)).pages + extractor.settle().pages
    latest = {page.url: page for page in extracted}
    return [(page.source, record.fields) for page in latest.values() for record in page.records]


def _from_pages(rows: Sequence[Row]) -> list[Proposal]:
    """The named slots that most records of some site have: first those that sites share, and known ones."""
    records = Counter(source for source, _ in rows)
    filled = Counter((source, name) for source, row in rows for name in row)
    usual = [
        column
        for column in _columns(rows)
        if any(filled[source, column.name] >= _USUAL * records[source] for source in column.sources)
    ]
    names = {column.name: column for column in usual}
    if main := next(filter(None, map(names.get, _MAIN_NAMES)), None):
        main.name = "name"
    usual = [column for column in usual if column.name in concepts() or not _NAMELESS.fullmatch(column.name)]
    usual.sort(
        key=lambda column: (column.name != "name", -len(column.sources), column.name not in concepts())
    )
    for column in usual:
        if len(set(column.texts)) == 1 and len(column.texts) >= ROWS_TO_BE_CONSTANT:
            column.doubt = "the same in every record"
    for column in [column for column in usual if not column.doubt][_MOST_FROM_PAGES:]:
        column.doubt = "also found"
    spare = [column for column in usual if column.doubt]
    return [column for column in usual if not column.doubt] + spare[:_MOST_SPARE]


def _try_on_pages(proposals: Sequence[Proposal], pages: Sequence[Page]) -> list[Row]:
    """Extracts again under the proposed names, so that the config shows what `run` will find."""
    rows = _extract(pages, {proposal.name: proposal.type for proposal in proposals})
    found = {column.name: column.texts for column in _columns(rows)}
    for proposal in proposals:
        if not proposal.columns:
            if proposal.name in found:
                proposal.texts = found[proposal.name]
            else:
                proposal.doubt = "found only by its place: name it in [[examples]]"
    return rows
