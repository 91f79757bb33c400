"""A form as a query interface: where it sends, what it takes, and which other forms are the same one."""

import re
from typing import NamedTuple

from ada_url import URL

from pagefold.discovery.forms.reading import CHOICES, Form
from pagefold.schemas.sources import Control, Option
from pagefold.web.document import Document
from pagefold.web.urls import absolute_url, host_of

# These hosts search the whole web. The same firms' other hosts, such as books.google.com, have databases.
_WEB_ENGINE = re.compile(
    r"""
    ((www\d?|m|wap|cn|cse|html|lite|zhannei|([a-z]{2}\.)?search)\.)?
    ((google|yandex)(\.com?)?\.[a-z]{2,3} | yahoo\.(com|co\.jp|cn) | ya\.ru | sm\.cn | seznam\.cz
    | ecosia\.org
    | (bing|baidu|sogou|so|soso|haosou|youdao|chinaso|duckduckgo|ask|aol|naver|brave|startpage|qwant)\.com)
    """,
    re.VERBOSE,
)
_HOSTED_ENGINE_INPUTS = frozenset({"cx", "cof"})  # Google's results, shown in the site's own page
_VARYING = re.compile(r";[^/]*|[0-9a-f]{16,}|\d+")  # sessions, and the ids of pages


class Identity(NamedTuple):
    """What stays the same when a site repeats a form: not its hidden values, query or options."""

    shape: str  # the site, the host that it sends to, the method, and the names of its boxes and lists
    path: str
    sends_to_own_page: bool  # if so, `path` differs from page to page


def action_of(form: Form, document: Document) -> str:
    """A form with no address of its own, or a script for one, is given its page's."""
    return (form.action and absolute_url(document.base_url, form.action)) or document.url


def searches_the_web(form: Form, action: str) -> bool:
    hidden = {widget.name for widget in form.widgets if widget.type == "hidden"}
    return _WEB_ENGINE.fullmatch(host_of(action)) is not None or hidden >= _HOSTED_ENGINE_INPUTS


def identity_of(form: Form, document: Document) -> Identity:
    host, path = _host_and_path(action_of(form, document))
    names = sorted({_VARYING.sub("", widget.name) for widget in form.inputs if widget.type not in CHOICES})
    shape = "\n".join([document.site, host, str(form.posts), *names])
    return Identity(shape, path, (host, path) == _host_and_path(document.url))


def controls_of(form: Form) -> list[Control]:
    """Hidden inputs come without their values, which often belong to the crawler's session."""
    controls = []
    groups: dict[str, Control] = {}
    for widget in form.widgets:
        if widget.type not in CHOICES:
            controls.append(Control(widget.name, widget.type, widget.label, widget.options))
            continue
        if not widget.name or widget.name not in groups:
            groups[widget.name] = Control(widget.name, widget.type, widget.lead, [])
            controls.append(groups[widget.name])
        groups[widget.name].options.append(Option(widget.attributes.get("value", "on") or "", widget.label))
    return controls


def _host_and_path(url: str) -> tuple[str, str]:
    try:
        parsed = URL(url)
    except ValueError:
        return "", url
    return parsed.host.removeprefix("www."), _VARYING.sub("", parsed.pathname).rstrip("/")
