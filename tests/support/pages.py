"""Small pages and configs for the tests of what reads one page."""

import json
import tomllib

from pagefold.schemas.config.fields import FieldSpec
from pagefold.schemas.config.limits import Limits
from pagefold.schemas.config.loading import parse_config
from pagefold.schemas.events import Page, Stamp
from pagefold.web.document import parse_page

URL = "https://shop.example/p/1"


def document_of(body, url=URL, headers=None, **limits):
    return parse_page(Page(url, body, Stamp(0, 0), headers=headers or {}), Limits(**limits))


def config_of(text, **options):
    return parse_config(tomllib.loads(text), **options)


def declared(**types):
    return {name: FieldSpec.model_validate(kind) for name, kind in types.items()}


def json_ld(value):
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return f'<script type="application/ld+json">{text}</script>'
