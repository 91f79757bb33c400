"""Writes a template as the site rules that read the same values, to pin it or to edit it."""

import json
import re

from pagefold.extraction.naming.columns import Cut
from pagefold.extraction.patterns import OF_TYPE
from pagefold.extraction.templates.locators import LINK_TARGET, TEXT, Locator, Step
from pagefold.extraction.templates.model import Slot, Template
from pagefold.extraction.templates.tokens import is_selectable

_TIDY_TEXT = "normalize-space()"
_TIDY_WIDE_TEXT = "normalize-space(translate(., '\u00a0\u3000', '  '))"  # XPath knows only ASCII spaces
_UNSEEN = re.compile("[\x7f\u00a0\u3000]")


def site_rules(site: str, template: Template) -> str:
    """A table of the config, in TOML."""
    lines = [f"[sites.{_toml(site)}]"]
    for choice in template.choices:
        sources = [(slot := template.slots[each.column], _regex(slot, each.cut)) for each in choice.sources]
        pattern = sources[0][1]
        locators = [locator for slot, regex in sources if regex == pattern for locator in slot.locators]
        path = _toml(" | ".join(map(xpath, locators)))
        rule = f"{{ xpath = {path}, regex = {_toml(pattern)} }}" if pattern else path
        name = choice.field if re.fullmatch(r"[A-Za-z0-9_-]+", choice.field) else _toml(choice.field)
        lines.append(f"fields.{name} = {rule}")
    return "\n".join(lines)


def slot_key(locator: Locator, pattern: str) -> str:
    """Names a slot by where it is, so that learning the same layout again finds the same key."""
    return f"{xpath(locator)} {pattern}".strip()


def xpath(locator: Locator) -> str:
    path = "".join(f"//{_step(step)}" for step in locator.anchor)
    steps = locator.steps
    if locator.label:
        text, label = _TIDY_WIDE_TEXT if locator.has_wide_spaces else _TIDY_TEXT, _literal(locator.label)
        test = f"{text} = {label}" if locator.hop else f"starts-with({text}, {label})"
        path += f"[text()[{test}]]" + "/.." * (locator.up - 1) if locator.up else f"/text()[{test}]"
    if locator.hop:
        path, steps = f"{path}/following-sibling::{_sibling(locator, path)}", steps[1:]
    path += "".join(f"/{_step(step)}" for step in steps) + "/ancestor-or-self::a[1]/@href" * locator.link
    return path if locator.index is None else f"({path})[{_position(locator.index + (locator.index >= 0))}]"


def _regex(slot: Slot, cut: Cut) -> str:
    """A rule has one expression, which must also drop the label or separators around the value."""
    locator = slot.locators[0]
    lead = r"[\s:：]*"
    if locator.label and not locator.hop:
        lead = (
            r"[^:：]*[:：]\s*" if locator.label.endswith((":", "：")) else f".{{{len(locator.label)}}}{lead}"
        )
    if pattern := cut.pattern or slot.pattern:
        return f"^{lead}{pattern[1:]}" if locator.label and pattern.startswith("^") else pattern
    if cut.part and not re.compile(OF_TYPE[cut.part]).groups:  # a rule would keep only the first group
        return OF_TYPE[cut.part]
    if locator.link:
        return LINK_TARGET
    is_bare_text = locator.steps[-1].tag == TEXT if locator.steps else bool(locator.label)
    return rf"^{lead}(.*[^\s|,;(（-])" if is_bare_text else ""


def _sibling(locator: Locator, label_path: str) -> str:
    first = locator.steps[0]
    if locator.run:  # those on the label's line: no line break has come since the label
        return f"{_step(first)}[count(preceding-sibling::br) = count({label_path}/preceding-sibling::br)]"
    if locator.hop == 1 and first.tag != TEXT:
        return f"*[1]/self::{_step(first)}"
    return f"node()[self::* or self::text()[{_TIDY_WIDE_TEXT}]][{locator.hop}]/self::{_step(first)}"


def _step(step: Step) -> str:
    test = step.tag if is_selectable(step) else "*"
    if step.tag == TEXT:
        test = f"text()[{_TIDY_WIDE_TEXT}]"
    elif step.attribute == "class":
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
    return _UNSEEN.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(text, ensure_ascii=False))
