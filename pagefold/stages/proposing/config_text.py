"""Writes proposed fields as a config with comments."""

import json
import re
import textwrap
from collections.abc import Sequence

from pagefold.schemas.columns import column_key
from pagefold.schemas.field_types import TYPES
from pagefold.stages.proposing.fields import Proposal

_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")
_LONGEST_EXAMPLE = 50
_WIDTH = 100

_OPTIONS = """\
[match]
# one_per_source = true  # a source seldom lists one thing twice
# window = "30d"         # forget records not seen for this long
# resolution = "merge"   # or "keep_one", or "review"
"""
_EXAMPLES = """\
# If a site's fields are missed or mixed up, quote their values from one of its pages:
# [[examples]]
# url = {url}
# fields = {{ {name} = "as that page shows it" }}
"""


def config_text(proposals: Sequence[Proposal], records: int, page_url: str | None) -> str:
    """`page_url` is a page of the sample, if it had any."""
    used = [proposal for proposal in proposals if not proposal.doubt]
    introduction = (
        f"Proposed by `pagefold init` from {records:,} records. Rename fields, delete those you don't need, "
        f"and check each type, since it decides how values are cleaned and compared. "
        f"Types: {', '.join(TYPES)}."
    )
    parts = [textwrap.fill(introduction, _WIDTH, initial_indent="# ", subsequent_indent="# ") + "\n"]
    parts.append("\n".join(["[fields]", *_field_lines(proposals, records), ""]))
    if renamed := list(filter(_needs_columns, used)):
        lines = (f"{_key(p.name)} = [{', '.join(map(_quoted, p.columns))}]" for p in renamed)
        parts.append("\n".join(["[input.columns]  # where the records hold these fields", *lines, ""]))
    parts.append(_OPTIONS)
    if page_url:
        parts.append(_EXAMPLES.format(url=_quoted(page_url), name=_key(used[0].name)))
    return "\n".join(parts)


def _needs_columns(proposal: Proposal) -> bool:
    """Whether the records hold the field under a name that would not be found."""
    key = column_key(proposal.name)
    return any("." in column or column_key(column) != key for column in proposal.columns)


def _field_lines(proposals: Sequence[Proposal], records: int) -> list[str]:
    ordered = sorted(proposals, key=lambda proposal: bool(proposal.doubt))
    settings = [f'{"# " * bool(p.doubt)}{_key(p.name)} = "{p.type}"' for p in ordered]
    width = min(max(map(len, settings)), _WIDTH // 2)
    return [
        f"{setting:{width}}  # {_remark(p, records)}" for setting, p in zip(settings, ordered, strict=True)
    ]


def _remark(proposal: Proposal, records: int) -> str:
    example = " ".join(proposal.texts[0].split())
    shown = example if len(example) <= _LONGEST_EXAMPLE else example[:_LONGEST_EXAMPLE] + "…"
    share = max(min(len(proposal.texts) / max(records, 1), 1), 0.01)
    return f"{proposal.doubt or f'in {share:.0%}'}, such as {_quoted(shown)}"


def _key(name: str) -> str:
    return name if _BARE_KEY.fullmatch(name) else _quoted(name)


def _quoted(text: str) -> str:
    """A TOML string on one line, with nothing in it that could end a comment or steer a terminal."""
    escaped = json.dumps(text, ensure_ascii=False)
    return "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in escaped)
