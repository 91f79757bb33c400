"""How prices, dates, phones, addresses and names are written, as regular expressions.

These find a value in a page. Reading it is the job of `pagefold.cleaning`.
"""

CURRENCY = (
    r"(?:\b(?:US|AU|CA|NZ|HK|NT|MX|SG|[ACRS]))?[$＄]|[€£¥￥₹₽₩₺₪₫₴฿₱₦₸元円원]|(?<![^\W\d])(?:USD|EUR|GBP|CNY"
    r"|RMB|JPY"
    r"|CAD|AUD|NZD|CHF|SEK|NOK|DKK|PLN|CZK|HUF|RON|BGN|HRK|RUB|UAH|TRY|INR|BRL|MXN|ARS|CLP|COP|ZAR|AED|SAR"
    r"|QAR|KWD|EGP"
    r"|ILS|HKD|TWD|SGD|MYR|THB|IDR|PHP|VND|KRW|PKR|BDT|NGN|KES|KSh|Rs\.?|Rp\.?|RM|TL|Ft|Kč|Fr\.|[Kk]r\.?|zł"
    r"|[Ll]ei|kn|лв\.?"
    r"|тг\.?|сум|сом|ден|дин\.?|din\.?|Lt|S/\.?|Dhs?\.?|บาท|د\.إ|ر\.س|ש\"ח|KZT|BYN|RSD|ISK|PEN|UYU|руб\.?"
    r"|р\.|грн\.?|đ|[Ee]uros?|تومان|ريال)(?![^\W\d])"
)
AMOUNT = r"\d{1,3}(?:[ ,.'’，]\d{2,3}){0,4}[ ,.'’，]\d{3}(?:[.,]\d{1,2})?(?!\d)|\d{1,12}(?:[.,．]\d{1,3})?"
SCALE = r"万\d千| ?[万萬亿億]|千(?![克米瓦卡焦])|[kKM]\b| ?(?i:[mb]illion|bn|mio|lakhs?|crore)\b\.?"
# A range may leave its scale or its currency to the high end: "$80-100k", "1.5-2万元".
SCALED_END = rf"[-–~至](?:{AMOUNT})(?:{SCALE})"
_LOW_END = rf"(?<![A-Za-z-])(?<![A-Za-z] )(?:{AMOUNT})(?:{SCALE})? ?[-–~至] ?"
_MONTH = (
    r"(?:jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz]|ene|abr|ago|dic|f[ée]v|avr|jui|aoû|déc"
    r"|mei|maa"
    r"|gen|mag|giu|lug|set|ott|out|янв|фев|мар|апр|ма[йя]|июн|июл|авг|сен|окт|ноя|дек)[^\W\d]{0,7}\.?"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th|\.)?"
_TIME = r"(?:(?:T|,? (?:at |- )?)\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]\.?m\.?)?(?:Z|[+-]\d\d:?\d\d)?)?"

# A lookahead at the start only spares trying every branch at every character.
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
    rf"|\b{_MONTH} {_DAY},? \d{{4}}|{_DAY}[ -](?:de |of )?{_MONTH},?[ -](?:de )?\d{{4}}|\b{_MONTH},? (?:19"
    rf"|20)\d\d"
    rf"|(?:\d+|an?) (?:minute|hour|day|week|month|year)s? ago|\d+ ?(?:分钟|小时|天|周|个月|年)前"
    rf"|^(?:today|yesterday|今天|昨天|{_MONTH} {_DAY}|{_DAY} {_MONTH}"
    rf"|[01]\d-[0-3]\d)(?={_TIME}$)){_TIME}(?!\d)",
    "year": r"(?<![\d.,$-])(?:1[5-9]|20)\d\d(?![\d]|[.,]\d)",
    "number": rf"(?<![\w.,])[-+]?(?:\d+\.\d+(?![.,\d])|{AMOUNT})[%万亿kKM]?",
    "availability": r"(?i)\b(?:(?:in|out[ _]?of|low|no)[ _-]?stock|sold[ _]?out|pre-?order"
    r"|back-?order(?:ed)?|discontinued"
    r"|(?:currently |not |un)?available|(?:usually )?ships (?:with)?in|auf lager|(?:nicht )?(?:lieferbar"
    r"|verfügbar)|ausverkauft"
    r"|en stock|rupture de stock|épuisé|(?:no |non |in)?disponi?[bí]\w+|agotado|esgotado|esaurito"
    r"|(?:niet )?op voorraad|(?:нет )?в наличии)\b"
    r"|[有无無缺现現][货貨]|售罄|售完|预售|預購|已下架|库存(?:充足|紧张|不足)|在庫(?:あり|なし|切れ)",
}
# Something quick to find that every value of the type holds, and how far before it the value can begin.
SIGN_OF = dict.fromkeys(("price", "number"), r"\d") | {
    "phone": r"\d[\d ().（）/-]{6}",
    "year": r"\d{4}",
    "date": r"(?m)\d{4}|\d[/-]\d| ago|[月前]|^.{3,6}day|^[今昨]天|^.{3,12} \d|^\d.{0,4} \w{3}",
    "email": "@",
    "url": r"\.[A-Za-z]|://",
    "availability": r"(?i)stock|out|order|discon|avail|ships|lager|bar|kauft|puis|dispon|gotad|esaur|raad"
    r"|налич"
    r"|[货貨售預架库庫]",
}
LEAD_OF = {"price": 8, "number": 1, "phone": 3, "year": 0, "date": 30}
# The longest text that may be little more than one value of the type.
LONGEST_OF = {"price": 32, "number": 24, "phone": 32, "year": 12, "date": 56, "availability": 32}

# These two are for text in lower case, which is searched much faster.
LEGAL_FORM = (
    r"\b(?:inc|llc|llp|ltd|limited|corp|corporation|co|company|gmbh|ag|plc|s\.?a|b\.?v|pty|group"
    r"|holdings|partners"
    r"|associates|university|college|institute|school|academy|hospital|bank|press|books|publishing"
    r"|publishers?|studios?"
    r"|pictures|entertainment|systems|solutions|technologies|services|consulting|foundation|restaurant"
    r"|caf[eé]|hotel)\b"
    r"|(?:公司|集团|集團|大学|学院|学校|医院|银行|出版社|研究[所院]|事务所|中心|协会|工作室|[厂店馆局])(?:$"
    r"|[(（])"
)
STREET = (
    r"\d.{0,40}\b(?:st|street|ave|avenue|rd|road|blvd|boulevard|dr|drive|ln|lane|way|hwy|highway|pkwy|pl"
    r"|place|plaza"
    r"|sq|square|ct|court|suite|floor|broadway)\b|\bp\.? ?o\.? box|(?:stra(?:ß|ss)e|str\.|weg|platz"
    r"|straat) ?\d"
    r"|\b(?:rue|calle|avenida|rua|via) .{0,40}\d|\d,? rue |[路街道巷弄].{0,12}\d+ ?[号號]"
    r"|[省市].{1,12}[区區县縣镇]"
)
PLACE = (
    r"^[A-Z][\w.' -]{1,30}, ?[A-Z]{2}\b|\b[A-Z]{2},? \d{5}\b|\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b"
    r"|^[\u4e00-\u9fff·-]{1,12}[省市区區县縣镇路街]$"
    r"|^(?:北京|上海|天津|重庆|广州|深圳|杭州|南京|苏州|成都|武汉|西安|长沙|郑州|青岛|厦门|合肥|济南|沈阳"
    r"|大连|宁波|东莞|佛山|香港|台北)(?:$|[ ·-])"
)
_NAME_PART = r"(?:[A-ZÀ-ÞА-Я][^\W\d_]*(?:['’.-][^\W\d_]*){0,3}|van|von|de[rnl]?|da|di|la|le|bin|al)"
PERSON = (
    rf"{_NAME_PART},?(?: {_NAME_PART},?){{1,3}}"
    rf"|[\u4e00-\u9fff]{{1,8}}(?:[·•・][\u4e00-\u9fffA-Z.]{{1,8}}){{1,3}}"
)
CHINESE_PERSON = (
    r"[王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏吕丁任沈"
    r"姚卢姜崔钟谭陆汪范金石廖贾"
    r"夏韦付方白邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵万钱严武戴莫孔向汤鲁張劉陳楊黃趙吳孫][\u4e00-\u9"
    r"fff]{1,2}"
)
CODE = r"#?[A-Za-z\d]+(?:[-_./ #+][A-Za-z\d]+){0,6}"
MEASURE = (
    r"(?i)\d+(?:\.\d+)? ?(?:[kmc]?[gm]|lbs?|oz|in|ft|[kmgt]b|mp|[kmg]?hz|[wvx]|mins?|hours?|days?|years?)\.?"
)
