"""Words that say what a form is for, in its text and in its authors' names for things."""

import re

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


class Wording:
    """Text, made ready to look for cues in."""

    __slots__ = ("lowered", "words")

    def __init__(self, text: str) -> None:
        self.lowered = text.lower()
        self.words = " ".join(_WORD.findall(text)).lower().split()  # "btnFind" has two


class Cues:
    """Stems match anywhere, as in "sitesearch". In a stem, "_" is an optional space, hyphen or underscore."""

    def __init__(self, stems: str, whole_words: str) -> None:
        self._stems = re.compile("|".join(stems.replace("_", r"[\s_-]?").split()))
        self._whole_words = frozenset(whole_words.split())

    def within(self, wording: Wording) -> bool:
        return not self._whole_words.isdisjoint(wording.words) or bool(self._stems.search(wording.lowered))


SEARCH = Cues(
    """
    search(?<!research) srch query(?<!jquery) look_up keyword filter filtr finder refine facet magnif
    搜 查询 查詢 查找 检索 檢索 筛选 篩選 关键字 关键词 關鍵字 關鍵詞 找工作 找房 sousuo chaxun jiansuo
    検索 絞り込 검색 поиск найти искать подобрать подбор фильтр пошук търс poisk αναζήτ بحث جستجو חיפוש ค้นหา
    suche suchbegriff recherch chercher trouver busca búsqueda busqueda pesquis procurar ricerca zoek szuka
    hled hľad keres pretra ieško paieš caută søg søk sök tìm_kiếm tim_kiem
    """,
    "find finden qry cerca cauta cari ara arama haku hae",
)

# Accounts, messages, orders and settings.
OTHER_PURPOSE = Cues(
    """
    log_in log_on sign_in sign_up register registr[aio] passw forgot recover
    anmeld connexion inscri contraseña
    登录 登陆 登入 登錄 注册 註冊 密码 密碼 ログイン 로그인 войти вход логин пароль регистр
    subscri newsletter mailing list-manage contact comment feedback reply enquir abonn kontakt
    订阅 訂閱 留言 评论 評論 回复 回覆 反馈 联系我们 聯絡我們 发表 發表 发布 發佈 发送 报名 投诉
    подпис рассылк коммент
    basket add_to paypal donat coupon wish_list survey upload warenkorb panier carrito
    购物车 購物車 购买 購買 订单 结算 支付 投票 上传 保存 корзин купить заказ голос
    currenc jump translat 跳转 язык валют
    """,
    """
    join pwd auth account  send save ask alert alerts  cart buy add checkout quote vote poll status tracking
    language set switch
    """,
)

QUANTITY = Cues("quantit 数量 數量 количество", "qty")

PERSONAL = Cues(
    """
    mail phone mobile_n your_name
    邮箱 郵箱 邮件 郵件 手机号 手機號 电话 電話 メール почт телефон correo courriel
    """,
    "tel",
)

# What databases are searched by.
CRITERIA = Cues(
    """
    categor price location region destination depart arriv check_in adults bedroom radius distance
    author isbn genre brand manufacturer criteri
    类别 类型 分类 价格 租金 面积 户型 区域 地区 地点 城市 行业 职位 薪 书名 作者 出版 品牌
    出发 到达 目的地 入住 不限 категор цена город регион preis prix precio
    """,
    "min max from any all cat city type make model year date dates rooms",
)

# Whole names that are customary for the box that takes a query.
QUERY_NAME = re.compile(
    "[qskw]|q[st]|kwd?|wd|keys?|words?|terms?|s?text|phrase|str|what|where", re.IGNORECASE
)
