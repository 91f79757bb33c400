"""Gives a page that was saved as a file its URL, and so its site."""

import re
from collections.abc import Iterator
from io import BufferedReader
from urllib.parse import quote, urlsplit

from xxhash import xxh3_64_hexdigest

from pagefold.streams.inputs.files import InputFile, common_folder
from pagefold.streams.inputs.items import Item, too_large
from pagefold.web.urls import absolute_url, host_of

PAGE_SUFFIXES = (".html", ".htm", ".xhtml", ".shtml")
_HEAD_BYTES = 2**19
# As browsers, SingleFile and HTTrack note it.
_SAVED_FROM = re.compile(
    r"<!--\s*(?:saved from url=\(\d+\)|Page saved with SingleFile\s+url: |(?P<bare>Mirrored from ))"
    r"(?P<url>\S+?)(?:\s|-->)"
)
_TAG = re.compile(r"<(link|meta|base)\s([^<>]{1,4000})>", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""(?<![\w-])([\w-]++)\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""")
_HOST_NAME = re.compile(r"(?:(?:[\w-]+\.)+[a-z]{2,}|\d+(?:\.\d+){3})(?::\d+)?", re.IGNORECASE)
_SAFE_IN_PATH = "/?=&%+,@:"


class SavedPages:
    def __init__(self, files: list[InputFile]) -> None:
        pages = [file for file in files if file.suffix in PAGE_SUFFIXES]
        self._root = common_folder({page.given_folder for page in pages}) if pages else None
        # The folder that holds all pages is one site if some lie directly in it. Otherwise it holds sites.
        self._site_depth = 0 if any(page.folder == self._root for page in pages) else 1
        self._claimed: dict[str, str] = {}  # URL: the file that first stated it

    def read(self, stream: BufferedReader, file: InputFile, limit: int) -> Iterator[Item]:
        """A byte order mark is kept: it overrules the charset that the page states."""
        body = stream.read(limit + 1)
        if len(body) > limit:
            yield too_large(limit, beginning=body)
        else:
            url = self._url(body[:_HEAD_BYTES].decode(errors="replace"), file)
            yield Item({"url": url, "body_base64": body}, len(body))

    def _url(self, head: str, file: InputFile) -> str:
        if saved := _SAVED_FROM.search(head):
            url = f"https://{saved['url']}" if saved["bare"] else saved["url"]
            if host_of(url):
                return url
        by_folder = (
            self._url_from_folders(file) if file.path else f"https://stdin/{xxh3_64_hexdigest(head.encode())}"
        )
        stated = next(filter(None, (absolute_url(by_folder, link) for link in _stated_links(head))), None)
        if stated is None:
            return by_folder
        parts = urlsplit(stated)
        if parts.path == "/" and not parts.query and not file.plain_name.startswith("index."):
            # Some sites name their home page on every page. That tells the site and no more.
            stated += urlsplit(by_folder).path.lstrip("/")
        # Pages of one list, or colours of one product, may state one URL. None may replace another.
        if self._claimed.setdefault(stated, file.within) != file.within:
            return f"{stated.partition('#')[0]}{'&' if parts.query else '?'}saved_as={quote(file.within)}"
        return stated

    def _url_from_folders(self, file: InputFile) -> str:
        """The site is a folder named like a host, if there is one."""
        root = self._root if self._root and file.folder.is_relative_to(self._root) else file.given_folder
        folders = file.folders_from(root)
        hosts = [
            at for at, name in enumerate(folders) if _HOST_NAME.fullmatch(name) and host_of(f"https://{name}")
        ]
        at = hosts[-1] if hosts else min(self._site_depth, len(folders) - 1)
        host = folders[at].lower() if hosts else _as_host(folders[at])
        return f"https://{host}/{quote('/'.join([*folders[at + 1 :], file.plain_name]), _SAFE_IN_PATH)}"


def _stated_links(head: str) -> Iterator[str]:
    """The canonical link, then og:url, then the base's site."""
    links: dict[str, str] = {}
    for tag, inside in _TAG.findall(_without_comments(head)):
        attributes = {name.lower(): "".join(value) for name, *value in _ATTRIBUTE.findall(inside)}
        role = attributes.get("rel") or attributes.get("property") or attributes.get("name") or tag
        if link := attributes.get("href") or attributes.get("content"):
            links.setdefault(role.lower(), link.replace("&amp;", "&"))
    yield from (links[role] for role in ("canonical", "og:url") if role in links)
    if host_of(links.get("base", "")):
        yield absolute_url(links["base"], "/") or ""


def _without_comments(markup: str) -> str:
    first, *commented = markup.split("<!--")
    return first + "".join(part.partition("-->")[2] for part in commented)


def _as_host(folder: str) -> str:
    name = re.sub(r"[\W_]+", "-", folder.lower()).strip("-")
    if name.isdigit():  # it would be read as an IP address
        name = f"site-{name}"
    return name if host_of(f"https://{name}") else f"site-{xxh3_64_hexdigest(folder.encode())}"
