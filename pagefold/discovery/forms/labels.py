"""Users' labels for forms: lines as `pagefold discover` prints them, corrected."""

from collections import defaultdict
from pathlib import Path
from typing import Annotated

import msgspec

from pagefold.schemas.errors import PagefoldError
from pagefold.schemas.files import read_text_file


class _Label(msgspec.Struct):
    url: str
    form: Annotated[int, msgspec.Meta(ge=0)]
    searchable: bool


def read_labels(path: Path) -> dict[str, dict[int, bool]]:
    """For each URL, whether the form at each index is searchable. A later line corrects an earlier one."""
    labels: defaultdict[str, dict[int, bool]] = defaultdict(dict)
    for number, line in enumerate(read_text_file(path).split("\n"), start=1):
        if not line.strip():
            continue
        try:
            label = msgspec.json.decode(line, type=_Label, strict=False)
        except (msgspec.DecodeError, RecursionError) as error:
            raise PagefoldError(
                f'{path}:{number}: {error}. A label is like {{"url": "…", "form": 0, "searchable": true}}.'
            ) from None
        labels[label.url][label.form] = label.searchable
    return dict(labels)
