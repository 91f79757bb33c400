"""Each row is a value as it came, its clean value, and where it came from if that matters."""

import pytest

from pagefold.cleaning.cleaner import Cleaner
from pagefold.schemas.config.loading import parse_config
from pagefold.schemas.records import Price

DE, JP, CN, US, GB = (f"https://shop.{ending}/" for ending in ("de", "jp", "cn", "us", "co.uk"))

SURE = {
    "title": [
        ("  Oak\u00a0\n Stool\u200b ", "Oak Stool"),
        ("Salt &amp;amp; Pine &#214;l &#x4e2d;", "Salt & Pine Öl 中"),
        ("R&D &copy=2 &notit;", "R&D &copy=2 &notit;"),
        ("Cafe\u0301", "Café"),
        ("青禾（杭州）茶壶", "青禾（杭州）茶壶"),
        ("Unknown", "Unknown"),
        ("N/A", None),
        ("暂无", None),
        (1984, "1984"),
        (["Oak", "", "Oak"], "Oak"),
    ],
    "person": [("Nan", "Nan"), ("Null", "Null"), ({"first": "Nera", "last": "Holt"}, "Nera Holt")],
    "category": [
        ("unknown", None),
        ("[]", None),
        ("NA", "NA"),
        (60632.0, "60632"),
        (True, "true"),
        ({"@type": "Brand", "name": "Acme"}, "Acme"),
        (["oak", ["ash"]], ("oak", "ash")),
    ],
    "address": [({"@type": "PostalAddress", "street": "1 Elm St", "city": "Eddleby"}, "1 Elm St, Eddleby")],
    "identifier": [
        ("ＡＢ－１２", "AB-12"),
        (9780000000002, "9780000000002"),
        ('="00123"', "00123"),
        ("Pending", None),
    ],
    "email": [
        ("mailto:Sales@Shop.Example?subject=hi", "sales@shop.example"),
        ("sales [at] shop (dot) example", "sales@shop.example"),
        ("邮箱：a@shop.example；b@shop.example", ("a@shop.example", "b@shop.example")),
        ("jürgen@shop.example", "jürgen@shop.example"),
    ],
    "url": [
        ("/p/1?a=1&amp;b=2", "https://shop.de/p/1?a=1&b=2", DE),
        ("stool.html", "https://shop.de/stool.html", DE),
        ("www.maker.example", "www.maker.example", DE),
        ("HTTP://Maker.example/A?utm_source=x", "HTTP://Maker.example/A?utm_source=x", DE),
    ],
    "price": [
        ("$1,299.50", Price(1299.5, "USD")),
        ("1.299,50 €", Price(1299.5, "EUR")),
        ("1\u202f299,50\u00a0zł", Price(1299.5, "PLN")),
        ("CHF 1'299.–", Price(1299, "CHF")),
        ("Rs. 1,29,950", Price(129950, "INR")),
        ("R$ 1.299", Price(1299, "BRL")),
        ("€1,299", Price(1299, "EUR")),
        ("KWD 12.500", Price(12.5, "KWD")),
        ("$12.990", Price(12990, "CLP"), "https://shop.cl/"),
        ("1.299", Price(1299), DE),
        ("49.000000", Price(49), DE),
        ("1299 kr", Price(1299, "SEK"), "https://shop.se/"),
        ("19€99", Price(19.99, "EUR")),
        ("$.99", Price(0.99, "USD")),
        ("$25 CAD", Price(25, "CAD")),
        ("USD49", Price(49, "USD")),
        ("107.01 gbp", Price(107.01, "GBP")),
        ("¥1.5万", Price(15000, "CNY")),
        ("￥１，２９９．５０", Price(1299.5, "CNY")),
        ("¥1,980", Price(1980, "JPY"), JP),
        ("三百五十元", Price(350, "CNY")),
        ("1万5千元", Price(15000, "CNY")),
        ("1.5-2万元/月", Price(15000, "CNY")),
        ("8千-1.2万", Price(8000)),
        ("原价¥199 现价¥99", Price(99, "CNY")),
        ("$50k - $70k", Price(50000, "USD")),
        ("$1.2M", Price(1_200_000, "USD")),
        ("$10-$20", Price(10, "USD")),
        ("3 packs from $12.50", Price(12.5, "USD")),
        ("Pack of 6 - £4.50", Price(4.5, "GBP")),
        ("Box of 2 - 4,50 €", Price(4.5, "EUR")),
        ("from 10 - 20 €", Price(10, "EUR")),
        ("1.299,-", Price(1299)),
        ("4 payments of $25.00 or $100.00", Price(100, "USD")),
        ("$10 off: $39", Price(39, "USD")),
        ("Free shipping $39 (was $49)", Price(39, "USD")),
        ("满¥199减¥20 ¥159", Price(159, "CNY")),
        ("CAD $12", Price(12, "CAD")),
        ("12元5角", Price(12.5, "CNY")),
        ("Pack of 2 $5.00", Price(5, "USD")),
        ("Save 20%! Was $59.00, now $47.20", Price(47.2, "USD")),
        ("1.2995E+03", Price(1299.5)),
        ("49 99 €", Price(49.99, "EUR")),
        ("$ 1,249 . 99", Price(1249.99, "USD")),
        ("5p", Price(0.05, "GBP")),
        ("£1.5m", Price(1_500_000, "GBP")),
        ("1,5 Mio. €", Price(1_500_000, "EUR")),
        ("kr 1.299,-", Price(1299)),
        ("$59.99 $39.99", Price(39.99, "USD")),
        ("Free", Price(0)),
        (1.299, Price(1.299), DE),
        ({"amount": "49.00", "currency": "eur"}, Price(49, "EUR")),
    ],
    "number": [
        ("1,234,567.5", 1234567.5),
        ("1.234.567,5", 1234567.5),
        ("0,125", 0.125),
        ("1.234", 1234, DE),
        ("1.234", 1.234, US),
        ("−4,5", -4.5),
        ("(250)", -250),
        ("1.5E3", 1500),
        ("5.0", 5),
        ("142分钟", 142),
        ("5千克", 5),
        ("1.2万人", 12000),
        ("3.4k", 3400),
        ("12km", 12),
        ("120 m²", 120),
        ("1.5w", 15000),
        ("一百二十", 120),
        ("4.5 out of 5 stars", 4.5),
        (float("nan"), None),
    ],
    "year": [("(1994)", 1994), ("1994年", 1994), ("二〇二〇年", 2020), ("24.03.1971", 1971), (1997.0, 1997)],
    "date": [
        ("1971-03-24T23:10:00+08:00", "1971-03-24"),
        ("1971/3/24", "1971-03-24"),
        ("19710324", "1971-03-24"),
        ("Wednesday, March 24th, 1971", "1971-03-24"),
        ("24-Mar-1971", "1971-03-24"),
        ("24. März 1971 um 03:32", "1971-03-24"),
        ("24 de marzo de 1971", "1971-03-24"),
        ("24 марта 1971 г.", "1971-03-24"),
        ("Wed Mar 24 10:00:00 UTC 1971", "1971-03-24"),
        ("日期：1971年3月24日", "1971-03-24"),
        ("一九七一年三月二十四日", "1971-03-24"),
        ("03/24/1971", "1971-03-24"),
        ("24/03/1971", "1971-03-24"),
        ("01.02.2024", "2024-02-01", US),
        ("01/02/2024", "2024-01-02", US),
        ("01/02/2024", "2024-02-01", GB),
        ("Knopf; 1 edition (June 22, 2010)", "2010-06-22"),
        ("May 5-7, 2020", "2020-05-05"),
        ("5-7 May 2020", "2020-05-05"),
        ("0000-00-00", None),
        ("June 2010", "2010-06"),
        ("2010年6月", "2010-06"),
        (2010, "2010"),
        (1700000000, "2023-11-14"),
    ],
    "phone": [
        ("+1 (202) 555-0143", "+12025550143"),
        ("0086 571 5555 0143", "+8657155550143"),
        ("+44 (0)20 7946 0018", "+442079460018"),
        ("Tel: 202/555-0143 |", "+12025550143", US),
        ("202-555-0143 ext. 12", "+12025550143 ext. 12", US),
        ("电话：（０５７１）５５５５０１４３", "+8657155550143", CN),
        ("0571-55550143；13800138000", ("+8657155550143", "+8613800138000"), CN),
        ("Phone 1: (202) 555-0143 (office) Fax: 202-555-0144", ("+12025550143", "+12025550144"), US),
        ("030 / 23125 000", "+493023125000", DE),
        ("[]", None),
    ],
    "availability": [
        *((text, "InStock") for text in ("https://schema.org/InStock", "Only 10 left in stock", "Auf Lager")),
        *(
            (text, "InStock")
            for text in ("LimitedAvailability", "有货", "在庫あり", "В наличии", "库存 12", True)
        ),
        *((text, "OutOfStock") for text in ("Not in stock", "Currently unavailable", "No longer available")),
        *((text, "OutOfStock") for text in ("Nicht auf Lager", "No disponible", "Rupture de stock", 0)),
        *(
            (text, "OutOfStock")
            for text in ("暂时没有货", "在庫切れ", "Нет в наличии", "Email me when available")
        ),
        *((text, "OutOfStock") for text in ("无现货", "库存：无", "Availability: No", "It isn't available")),
        *((text, "PreOrder") for text in ("Pre-order: not yet available", "Vorbestellbar", "预售")),
    ],
}

# With the words that its notice must hold.
DOUBTFUL = [
    ("date", "01/02/2024", "01/02/2024", "date_order"),
    ("date", "2023-02-30", "2023-02-30", "no day of the calendar"),
    ("date", "3 days ago", "3 days ago", "kept as text"),
    ("date", "March 24", "March 24", "kept as text"),
    ("date", "24/03/71", "1971-03-24", "century"),
    ("date", "44279", "2021-03-24", "count of days"),
    ("date", "-0384-01-01", "-0384-01-01", "kept as text"),
    ("year", "2010–2015", "2010–2015", "not one year"),
    ("number", "1,234", 1234, "decimal ="),
    ("number", "1 hour, 33 minutes", "1 hour, 33 minutes", "not one number"),
    ("price", "£2.750", Price(2.75, "GBP"), "decimal ="),
    ("price", "Call us", None, "left out"),
    ("phone", "(202) 555-0143", "(202) 555-0143", "country ="),
    ("phone", "+1 555", "+1 555", "no phone number"),
    ("identifier", "9.78E+12", None, "lost its digits"),
    ("email", "ask at the desk", "ask at the desk", "no email address"),
    ("availability", "Blue", None, "left out"),
]


def cleaner_of(kind, name="value", **settings):
    return Cleaner(parse_config({"fields": {name: kind}, "input": settings}))


@pytest.mark.parametrize(
    ("kind", "row"), [(kind, row) for kind, rows in SURE.items() for row in rows], ids=str
)
def test_a_readable_value_is_cleaned_without_a_notice(kind, row):
    given, wanted, url = (*row, None)[:3]
    cleaner = cleaner_of(kind)
    assert cleaner.clean({"value": given}, source="shop", url=url).get("value") == wanted
    assert cleaner.notices() == []


@pytest.mark.parametrize(("kind", "given", "wanted", "words"), DOUBTFUL)
def test_a_doubtful_value_gets_one_notice_with_its_place(kind, given, wanted, words):
    cleaner = cleaner_of(kind)
    for line in (2, 3):
        assert cleaner.clean({"value": given}, source="shop", place=f"a.csv:{line}").get("value") == wanted
    [notice] = cleaner.notices()
    assert notice.startswith(f'a.csv:2: value "{given}"')
    assert words in notice


@pytest.mark.parametrize(
    ("given", "wanted"),
    [("30.216", 30.216), ("-30,216", -30.216), ("30°15′36″S", -30.26), ("北纬30.5度", 30.5)],
)
def test_a_coordinate_has_no_thousands(given, wanted):
    assert cleaner_of("number", "latitude").clean({"latitude": given}, source="maps.de") == {
        "latitude": wanted
    }


@pytest.mark.parametrize(
    ("settings", "where", "wanted"),
    [
        ({"country": "us"}, {"source": "shop.de"}, "2024-01-02"),
        ({"date_order": "mdy", "sources": {"a": {"date_order": "dmy"}}}, {"source": "a"}, "2024-02-01"),
        ({"date_order": "mdy", "sources": {"a": {"decimal": ","}}}, {"source": "a"}, "2024-01-02"),
        ({}, {"source": "shop.fr", "language": "en-US"}, "2024-02-01"),
        ({}, {"source": "shop.io", "language": "en-US"}, "2024-01-02"),
        ({}, {"source": "shop.com", "language": "es"}, "2024-02-01"),
        ({}, {"source": "shop.com", "language": "en"}, "01/02/2024"),
    ],
)
def test_the_config_outranks_the_domain_and_that_the_language(settings, where, wanted):
    assert cleaner_of("date", **settings).clean({"value": "01/02/2024"}, **where) == {"value": wanted}


@pytest.mark.parametrize(
    ("kind", "given", "wanted", "setting"),
    [("date", "24/03/2021", "2021-03-24", "date_order"), ("number", "2,5", 2.5, "decimal")],
)
def test_a_value_that_contradicts_its_countrys_habit_is_pointed_out(kind, given, wanted, setting):
    cleaner = cleaner_of(kind, country="US")
    assert cleaner.clean({"value": given}, source="a") == {"value": wanted}
    assert f"Set {setting} =" in cleaner.notices()[0]


def test_a_local_number_gets_no_country_code_without_its_area_code():
    assert cleaner_of("phone", country="CN").clean({"value": "55550143"}, source="a") == {"value": "55550143"}


def test_of_several_bare_numbers_the_one_with_cents_is_the_price():
    cleaned = cleaner_of("price").clean({"value": "3 months for 9.99"}, source="shop")
    assert cleaned["value"] == Price(9.99)


@pytest.mark.parametrize("given", ["30216000", "30216.5"])
def test_a_number_too_large_for_degrees_is_no_coordinate(given):
    cleaner = cleaner_of("number", "latitude")
    assert cleaner.clean({"latitude": given}, source="maps") == {"latitude": given}
    assert "is no angle in degrees" in cleaner.notices()[0]


@pytest.mark.parametrize(
    ("kind", "given", "wanted"),
    [
        ("number", "10w+", 100_000),
        ("number", "10W", 10),
        ("phone", "0571-88888888转分机12", "+8657188888888 ext. 12"),
        ("phone", "13800138000.0", "+8613800138000"),
        ("phone", "1.38E+10", None),
        ("date", "民國113年3月5日", "2024-03-05"),
        ("date", "令和元年5月1日", "2019-05-01"),
        ("year", "民国九十八年", 2009),
    ],
)
def test_the_habits_of_east_asian_sites_and_of_spreadsheets_are_read(kind, given, wanted):
    assert cleaner_of(kind, "value").clean({"value": given}, source="shop.cn").get("value") == wanted
