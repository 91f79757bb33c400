"""How prices, dates, phones, addresses and names are written, as regular expressions.

These find a value in a page. Reading it is the job of `pagefold.cleaning`.
A lookahead at the start of a group only spares trying every branch at every character.
"""

_CURRENCY_CODES = (
    "USD|EUR|GBP|CNY|RMB|JPY|CAD|AUD|NZD|CHF|SEK|NOK|DKK|PLN|CZK|HUF|RON|BGN|HRK|RUB|UAH|TRY|INR|BRL|MXN|ARS"
    "|CLP|COP|ZAR|AED|SAR|QAR|KWD|EGP|ILS|HKD|TWD|SGD|MYR|THB|IDR|PHP|VND|KRW|PKR|BDT|NGN|KES|KZT|BYN|RSD|ISK"
    "|PEN|UYU"
)
_CURRENCY_WORDS = (
    r"KSh|Rs\.?|Rp\.?|RM|TL|Ft|Kč|Fr\.|[Kk]r\.?|zł|[Ll]ei|kn|din\.?|Lt|S/\.?|Dhs?\.?|đ|[Ee]uros?"
    r"|лв\.?|тг\.?|сум|сом|ден|дин\.?|руб\.?|р\.|грн\.?|บาท"
    r"|د\.إ|ر\.س|ש\"ח|تومان|ريال"
)
CURRENCY = (
    r"(?:\b(?:US|AU|CA|NZ|HK|NT|MX|SG|[ACRS]))?[$＄]|[€£¥￥₹₽₩₺₪₫₴฿₱₦₸元円원]"
    rf"|(?<![^\W\d])(?=[^\W\d])(?:(?=[A-Z]{{3}})(?:{_CURRENCY_CODES})|{_CURRENCY_WORDS})(?![^\W\d])"
)
AMOUNT = r"\d{1,3}(?:[ ,.'’，]\d{2,3}){0,4}[ ,.'’，]\d{3}(?:[.,]\d{1,2})?(?!\d)|\d{1,12}(?:[.,．]\d{1,3})?"
SCALE = r"万\d千| ?[万萬亿億]|千(?![克米瓦卡焦])|[kKM]\b| ?(?i:[mb]illion|bn|mio|lakhs?|crore)\b\.?"
# A range may leave its scale or its currency to the high end: "$80-100k", "1.5-2万元".
SCALED_END = rf"[-–~至](?:{AMOUNT})(?:{SCALE})"
_LOW_END = rf"(?<![A-Za-z-])(?<![A-Za-z] )(?:{AMOUNT})(?:{SCALE})? ?[-–~至] ?"
_MONTH = (
    r"(?:jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz]|ene|abr|ago|dic|f[ée]v|avr|jui|aoû|déc"
    r"|mei|maa|gen|mag|giu|lug|set|ott|out|янв|фев|мар|апр|ма[йя]|июн|июл|авг|сен|окт|ноя|дек)[^\W\d]{0,7}\.?"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th|\.)?"
_TIME = r"(?:(?:T|,? (?:at |- )?)\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]\.?m\.?)?(?:Z|[+-]\d\d:?\d\d)?)?"

OF_TYPE: dict[str, str] = {
    "price": rf"(?=[^\s\d]{{0,6}}+ ?\d)(?:(?:{CURRENCY}) ?(?:{AMOUNT})(?:,-|{SCALE}|{SCALED_END})?"
    rf"|(?<![\d.,])(?:{_LOW_END})?(?:{AMOUNT})(?:[,.]-|{SCALE})? ?(?:{CURRENCY}))",
    "email": r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5}",
    "url": r"(?i)(?:https?://|\bwww\.)[^\s<>\"，。]+|^(?:[a-z\d-]{1,63}\.){1,4}(?:com|org|net|edu|gov|io"
    r"|[a-z]{2})(?:/\S*)?$",
    "phone": r"(?<![\w.,/-])(?:\+\d{1,3}[ .-]?(?:\(\d{1,4}\)[ .-]?)?\d(?:[ .-]?\d){5,11}"
    r"|(?:1[ .-])?(?:[(（]\d{2,5}[)）] ?|\d{3}[ ./-])\d{3,4}[ .-]\d{4}|[(（]\d{2,5}[)）] ?\d{6,8}"
    r"|0\d{1,4}[ ./-]\d(?:[ .-]?\d){5,8}|1[3-9]\d{9}|[48]00-?\d{3}-?\d{4})(?![\d-])",
    "date": rf"(?i)(?=\d|\b\w)(?<![\d.])"
    rf"(?:(?:19|20)\d\d([-/.])[01]?\d\1[0-3]?\d|[0-3]?\d([-/.])[0-3]?\d\2(?:19|20)\d\d"
    rf"|[0-3]?\d/[0-3]?\d/\d\d|(?:\d{{4}} ?年 ?)?\d\d? ?月 ?\d\d? ?[日号]|\d{{4}} ?年 ?\d\d? ?月"
    rf"|\b{_MONTH} {_DAY},? \d{{4}}|{_DAY}[ -](?:de |of )?{_MONTH},?[ -](?:de )?\d{{4}}"
    rf"|\b{_MONTH},? (?:19|20)\d\d"
    rf"|(?:\d+|an?) (?:minute|hour|day|week|month|year)s? ago|\d+ ?(?:分钟|小时|天|周|个月|年)前"
    rf"|^(?:today|yesterday|今天|昨天|{_MONTH} {_DAY}|{_DAY} {_MONTH}"
    rf"|[01]\d-[0-3]\d)(?={_TIME}$)){_TIME}(?!\d)",
    "year": r"(?<![\d.,$-])(?:1[5-9]|20)\d\d(?![\d]|[.,]\d)",
    "number": rf"(?<![\w.,])[-+]?(?:\d+\.\d+(?![.,\d])|{AMOUNT})[%万亿kKM]?",
    "availability": r"(?i)\b(?:(?:in|out[ _]?of|low|no)[ _-]?stock|sold[ _]?out|pre-?order"
    r"|back-?order(?:ed)?|discontinued|(?:currently |not |un)?available|(?:usually )?ships (?:with)?in"
    r"|auf lager|(?:nicht )?(?:lieferbar|verfügbar)|ausverkauft|en stock|rupture de stock|épuisé"
    r"|(?:no |non |in)?disponi?[bí]\w+|agotado|esgotado|esaurito|(?:niet )?op voorraad|(?:нет )?в наличии)\b"
    r"|[有无無缺现現][货貨]|售罄|售完|预售|預購|已下架|库存(?:充足|紧张|不足)|在庫(?:あり|なし|切れ)",
}
# Something quick to find that every value of the type holds, and how far before it the value can begin.
# Signs without such a lead are for text in lower case.
SIGN_OF = dict.fromkeys(("price", "number"), r"\d") | {
    "phone": r"\d[\d ().（）/-]{6}",
    "year": r"\d{4}",
    "date": r"(?m)\d{4}|\d[/-]\d| ago|[月前]|^.{3,6}day|^[今昨]天|^.{3,12} \d|^\d.{0,4} \w{3}",
    "email": "@",
    "url": r"\.[a-z]|://",
    "availability": r"stock|out|order|discon|avail|ships|lager|bar|kauft|puis|dispon|gotad|esaur|raad"
    r"|налич|[货貨售預架库庫]",
}
LEAD_OF = {"price": 8, "number": 1, "phone": 3, "year": 0, "date": 30}
# The longest text that may be little more than one value of the type.
LONGEST_OF = {"price": 32, "number": 24, "phone": 32, "year": 12, "date": 56, "availability": 32}
LONGEST_OF |= {"identifier": 40, "organization": 120, "person": 80}

# These two are for text in lower case, which is searched much faster.
LEGAL_FORM = (
    r"\b(?:inc|llc|llp|ltd|limited|corp|corporation|co|company|gmbh|ag|plc|s\.?a|b\.?v|pty|group|holdings"
    r"|partners|associates|university|college|institute|school|academy|hospital|bank|press|books|publishing"
    r"|publishers?|studios?|pictures|entertainment|systems|solutions|technologies|services|consulting"
    r"|foundation|restaurant|caf[eé]|hotel)\b"
    r"|(?:公司|集团|集團|大学|学院|学校|医院|银行|出版社|研究[所院]|事务所|中心|协会|工作室|[厂店馆局])"
    r"(?:$|[(（])|(?:有限|股份).{0,3}(?:\.\.|…)"
)
STREET = (
    r"\d.{0,40}\b(?:st|street|ave|avenue|rd|road|blvd|boulevard|dr|drive|ln|lane|way|hwy|highway|pkwy|pl"
    r"|place|plaza|sq|square|ct|court|suite|floor|broadway)\b|\bp\.? ?o\.? box"
    r"|(?:stra(?:ß|ss)e|str\.|weg|platz|straat) ?\d|\b(?:rue|calle|avenida|rua|via) .{0,40}\d|\d,? rue "
    r"|[路街道巷弄].{0,12}\d+ ?[号號]|[省市].{1,12}[区區县縣镇]"
)
PLACE = (
    r"^[A-Z][\w.' -]{1,30}, ?[A-Z]{2}\b|\b[A-Z]{2},? \d{5}\b|\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b"
    r"|^[\u4e00-\u9fff·-]{1,12}[省市区區县縣镇路街]$"
)
SIGN_OF_ADDRESS = r"[\d,省市区區县縣镇路街]"  # quick to find, and in every street or place
# A Chinese company's short name ends with its trade: 青禾科技. So may a long one that is cut off.
TRADE = (
    r"[\u4e00-\u9fff]{2}(?:科技|技术|网络|信息|软件|数据|智能|电子|电器|电气|通信|光电|机械|设备|材料|化工|能源"
    r"|环保|生物|医药|药业|医疗|食品|餐饮|服饰|家居|汽车|建筑|建设|装饰|地产|置业|物业|物流|贸易|商贸|实业|控股"
    r"|股份|投资|资本|金融|证券|保险|咨询|教育|文化|传媒|广告|旅游)(?:$|[(（]|.{0,4}(?:\.\.|…))"
)
_NAME_PART = r"(?:[A-ZÀ-ÞА-Я][^\W\d_]*(?:['’.-][^\W\d_]*){0,3}|van|von|de[rnl]?|da|di|la|le|bin|al)"
PERSON = (
    rf"{_NAME_PART},?(?: {_NAME_PART},?){{1,3}}"
    rf"|[\u4e00-\u9fff]{{1,8}}(?:[·•・][\u4e00-\u9fffA-Z.]{{1,8}}){{1,3}}"
)
_CHINESE_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡"
    "余杜叶程苏魏吕丁任沈姚卢姜崔钟谭陆汪范金石廖贾夏韦付方白邹孟熊秦邱江尹薛闫段雷侯"
    "龙史陶黎贺顾毛郝龚邵万钱严武戴莫孔向汤鲁張劉陳楊黃趙吳孫"
)
CHINESE_PERSON = rf"[{_CHINESE_SURNAMES}][\u4e00-\u9fff]{{1,2}}"
CODE = r"#?[A-Za-z\d]+(?:[-_./ #+][A-Za-z\d]+){0,6}"
MEASURE = (
    r"(?i)\d+(?:\.\d+)? ?(?:[kmc]?[gm]|lbs?|oz|in|ft|[kmgt]b|mp|[kmg]?hz|[wvx]|mins?|hours?|days?|years?)\.?"
)
