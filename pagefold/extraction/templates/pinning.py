"""Writes a template as the site rules that read the same values, to pin it or to edit it."""

import json

from pagefold.extraction.templates.locators import LINK_TARGET, TEXT, Locator, Step
from pagefold.extraction.templates.model import Template
from pagefold.extraction.templates.tokens import is_selectable

_OWN_TEXT = "normalize-space(translate(., '\u00a0\u3000', '  '))"
_SHOWN_NODE = f"node()[self::* or self::text()[{_OWN_TEXT}]]"


def site_rules(site: str, template: Template) -> str:
    """A table of the config, in TOML."""
    lines = [f"[sites.{_toml(site)}]"]
    for choice in template.choices:
        source = choice.sources[0]
        slot = template.slots[source.column]
        locator = slot.locators[0]
        path = " | ".join(map(xpath, slot.locators))
        pattern = source.cut.pattern or slot.pattern
        if not pattern and locator.link:
            pattern = LINK_TARGET
        elif not pattern and locator.label and not locator.hop:
            pattern = rf"^.{{{len(locator.label)}}}[\s:：]*(.+)"
        elif not pattern and locator.label and locator.steps[-1].tag == TEXT:
            pattern = r"^[\s:：]*(.*[^\s|,;])"
        rule = f"{{ xpath = {_toml(path)}, regex = {_toml(pattern)} }}" if pattern else _toml(path)
        lines.append(f"fields.{_toml(choice.field)} = {rule}")
    return "\n".join(lines)


def slot_key(locator: Locator, pattern: str) -> str:
    """Names a slot by where it is, so that learning the same layout again finds the same key."""
    return f"{xpath(locator)} {pattern}".strip()


def xpath(locator: Locator) -> str:
    path = "".join(f"//{_step(step)}" for step in locator.anchor)
    steps = locator.steps
    if locator.label:
        label = _literal(locator.label)
        test = f"{_OWN_TEXT} = {label}" if locator.hop else f"starts-with({_OWN_TEXT}, {label})"
        path = f"({path}/text()[{test}])[1]" + "/.." * locator.up
    if locator.hop:
        first, steps = _step(steps[0]), steps[1:]
        if locator.run:
            # Those on the label's line: no line break has come since the label.
            breaks = "count(preceding-sibling::br)"
            path += f"/following-sibling::{first}[{breaks} = count({path}/preceding-sibling::br)]"
        else:
            path += f"/following-sibling::{_SHOWN_NODE}[{locator.hop}]/self::{first}"
    path += "".join(f"/{_step(step)}" for step in steps) + "/ancestor-or-self::a[1]/@href" * locator.link
    return path if locator.index is None else f"({path})[{_position(locator.index + (locator.index >= 0))}]"


def _step(step: Step) -> str:
    test = f"text()[{_OWN_TEXT}]" if step.tag == TEXT else step.tag if is_selectable(step) else "*"
    if step.attribute == "class":
        test += f"[contains(concat(' ', normalize-space(@class), ' '), ' {step.value} ')]"
    elif step.attribute:
        test += f"[@{step.attribute} = '{step.value}']"
    return f"{test}[{_position(step.nth)}]" if step.nth else test


def _position(nth: int) -> str:
    return str(nth) if nth > 0 else "last()" if nth == -1 else f"last() - {-nth - 1}"


def _literal(text: str) -> str:
    """XPath 1.0 has no escapes, so a text with a quote in it is put together from pieces."""
    pieces = [f"'{piece}'" for piece in text.split("'")]
    return pieces[0] if len(pieces) == 1 else "concat(" + ', "\'", '.join(pieces) + ")"


def _toml(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
