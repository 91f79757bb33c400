"""Finds the rules for a page's host, and turns what they select into records."""

from pagefold.extraction.rows import one_or_many, own_record, row_records
from pagefold.extraction.rules.sandbox import apply_rules
from pagefold.extraction.single import is_error_page
from pagefold.schemas.config import Config
from pagefold.schemas.config.sites import SiteRules
from pagefold.schemas.errors import RefusedError
from pagefold.schemas.records import RawRecord
from pagefold.schemas.rules import Rules
from pagefold.web.document import Document
from pagefold.web.urls import absolute_url, host_of

STEP = "rule"


class SiteRuleSet:
    def __init__(self, config: Config) -> None:
        self._declared = config.fields
        self._limits = config.limits
        self._rules = {host_of(f"https://{host}"): _plain(host, site) for host, site in config.sites.items()}

    def extract(self, document: Document) -> list[RawRecord] | None:
        """None if no rules cover the page's host. Raises RefusedError if they fail or pass a limit."""
        rules = self._rules_for(document.url) if self._rules else None
        if rules is None:
            return None
        if is_error_page(document):  # a captcha has a heading too, which must not replace the record
            return []
        selection = apply_rules(rules, document.tree.html or "", self._limits)
        rows, links = [], []
        for texts, link in selection.rows:
            self._check_names(rules, list(texts))
            rows.append({name: one_or_many(found) for name, found in texts.items()})
            links.append(absolute_url(document.base_url, link) if link else None)
        if selection.is_list:
            return row_records(document.url, rows, links, STEP)
        return [own_record(document.url, fields, STEP) for fields in rows]

    def _rules_for(self, url: str) -> Rules | None:
        """Those of the longest matching host."""
        host = host_of(url)
        while host and host not in self._rules:
            host = host.partition(".")[2]
        return self._rules.get(host) if host else None

    def _check_names(self, rules: Rules, names: list[str]) -> None:
        """A stylesheet's field names are known only once it has run."""
        unknown = [name for name in names if name not in self._declared]
        if rules.xslt and self._declared and len(unknown) == len(names):
            raise RefusedError(f"the xslt for {rules.host} gives {', '.join(unknown)}, but none of [fields]")


def _plain(host: str, site: SiteRules) -> Rules:
    return Rules(
        host=host,
        record=site.record.as_xpath() if site.record else None,
        link=site.link.as_xpath() if site.link else None,
        fields=tuple((name, rule.as_xpath(), rule.regex) for name, rule in site.fields.items()),
        xslt=site.xslt,
    )
