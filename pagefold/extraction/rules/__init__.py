"""A user's own rules for a site: XPath, CSS, regex and XSLT."""

from pagefold.extraction.rules.rule_set import SiteRuleSet

__all__ = ["SiteRuleSet"]
