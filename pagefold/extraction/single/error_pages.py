"""Pages that come with status 200 but hold a captcha, a block notice, a login wall or an error."""

import re

from pagefold.extraction.headings import title_parts
from pagefold.extraction.labels import words_of
from pagefold.extraction.shapes import typed_part
from pagefold.web.document import Document, per_document
from pagefold.web.text import brief_text_of, text_of

# Each must be all that a heading or a part of the title says: "Page Not Found: A Novel" is a book.
_NOTICE = re.compile(
    r"(?:(?:oops|whoops|sorry|error|http|http error|http status|fehler|erreur|很?抱歉|对不起|[45]\d\d)\W*)*"
    r"(?:error|[45][0-2]\d|oops|(?:(?:the|this|that|requested) )*(?:page|product|item|file|job|listing)?"
    r" ?(?:you.{0,25})?(?:was |is |could |can)?(?:not|n.t|no longer) (?:be )?(?:found|exists?|available)"
    r"|(?:this |the )?page (?:does not|doesn.t) exist|we (?:could|can) ?(?:not|n?.t) find .{0,40}"
    r"|access (?:to this \w+ )?(?:has been |is )?(?:denied|blocked|restricted|forbidden)|forbidden"
    r"|unauthori[sz]ed"
    r"|(?:your )?request (?:has been |was )?(?:blocked|rejected|denied|unsuccessful)|you(?: have"
    r"|.ve) been blocked"
    r"|(?:your ip(?: address)? (?:has been |is |was )?|temporarily )(?:blocked|banned)"
    r"|(?:(?:unusual|suspicious) (?:activity|traffic)|bots?) detected|(?:loading|redirecting)(?=\.\.|…)"
    r"|verify(?:ing)? your (?:browser|identity|connection)|(?:rate|request) limit (?:exceeded|reached)"
    r"|too many requests|rate limited|bad (?:gateway|request)|gateway time.?out"
    r"|(?:internal |application |database )(?:server )?error|server error|an error (?:has )?occurred"
    r"|something went wrong|(?:service |site )(?:is )?(?:temporarily )?unavailable|temporarily unavailable"
    r"|(?:site |website )?(?:is )?(?:down for|under|scheduled) (?:maintenance|construction)"
    r"|we.ll be (?:right )?back.{0,8}"
    r"|just a moment|one moment,? please|please wait|attention required|pardon our interruption|one more step"
    r"|(?:security|robot|bot|browser) (?:check|verification|challenge)(?: required)?"
    r"|(?:human )?verification(?: required)?"
    r"|(?:re|h)?captcha(?: \w+)?|are you (?:a )?(?:human|robot)|robot or human|checking your browser.{0,60}"
    r"|(?:please )?(?:verify|confirm|prove)(?:ing)? (?:that )?you(?: are|.re) (?:a |not a )?(?:human|robot)"
    r"|(?:please )?(?:log|sign) ?in(?: required| to continue)?|session (?:has )?expired"
    r"|please enable (?:javascript|cookies)"
    r"|(?:seite )?nicht gefunden|zugriff verweigert|page (?:introuvable|non trouvée)|accès refusé"
    r"|p[áa]gina (?:no|não|non) (?:encontrada|trovata)|acces?so (?:denegado|negato)|pagina niet gevonden"
    r"|страница не найдена|доступ (?:запрещ[её]н|ограничен)|ページが見つかりません(?:でした)?"
    r"|.{0,8}(?:页面|网页|頁面|商品|职位|内容)(?:不存在|未找到|找不到了?|已删除|已过期|走丢了).{0,8}"
    r"|找不到(?:该)?(?:页面|网页|頁面)"
    r"|(?:安全|访问|人机|滑动|身份)(?:验证|检查|校验)|(?:请输入)?验证码|请完成.{0,6}验证|验证中心"
    r"|.{0,4}(?:访问|请求|操作)(?:(?:过于|太)?频繁|受限|被拒绝|(?:存在)?异常).{0,12}|.{0,6}异常(?:访问|请求).{0,12}"
    r"|请稍[候后等](?:再试)?|(?:正在)?(?:加载|跳转)中|请(?:开启|启用) ?javascript.{0,12}"
    r"|(?:禁止|拒绝)访问|(?:系统|网站|服务器)(?:繁忙|(?:正在)?维护|错误|升级中).{0,10}|出错[了啦]|请先?登录"
    r"|用户登录)"
    r"(?:\W*(?:error|[45]\d\d|page))?\W*",
    re.IGNORECASE,
)
_CHALLENGE = re.compile(
    r"not a robot|you(?: are|.re) (?:a )?human|unusual traffic|automated (?:access|requests|queries)"
    r"|(?:enter|type) the characters|checking your browser|complete the (?:security check|captcha)"
    r"|enable javascript and cookies|(?:been|was) blocked|incident id|访问过于频繁|完成.{0,4}验证"
    r"|拖动.{0,4}滑块|异常(?:请求|流量)",
    re.IGNORECASE,
)
_MISSING = re.compile(r"404|found|find|exist|funden|trouv|contrad|trovat|vonden|найден|見つ|存在|找", re.I)
_LONGEST_NOTICE = 100
_SMALL_PAGE = 30_000  # bytes of HTML: challenges are light, and larger pages are not read through
_LITTLE_TEXT = 800
_SELLS = '[itemprop="price"], meta[property$="price:amount"]'


@per_document
def is_error_page(document: Document) -> bool:
    return _reads_as_error(document) and not _offers_something(document)


def _reads_as_error(document: Document) -> bool:
    heading = document.tree.css_first("h1")
    parts = title_parts(document.title)
    in_title = [part for part in parts[:1] + parts[-1:] if _is_notice(part)]
    notices = [*in_title, *filter(_is_notice, [brief_text_of(heading)] if heading else [])]
    if any(map(_MISSING.search, notices)):
        return True
    if document.tree.body is None or (not notices and document.size > _SMALL_PAGE):
        return False
    text = text_of(document.tree.body)
    # One word may be a name ("Forbidden", "501"), and any page may have a box headed "Sign in".
    is_plain = any(len(words_of(notice)) > 1 for notice in in_title)
    is_bare = len(text) < _LITTLE_TEXT and bool(notices or _is_notice(text) or _CHALLENGE.search(text))
    return (is_plain or is_bare) and typed_part(text, "price") is None


def _is_notice(text: str) -> bool:
    return 0 < len(text) <= _LONGEST_NOTICE and _NOTICE.fullmatch(text) is not None


def _offers_something(document: Document) -> bool:
    """A film may be called "Access Denied"."""
    items = document.tree.css('script[type*="ld+json" i]')
    marked = any(re.search(r'"(?:offers|isbn|director|hiringOrganization)"', item.text()) for item in items)
    return marked or document.tree.css_first(_SELLS) is not None
