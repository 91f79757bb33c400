import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagefold.cleaning.conventions import Conventions
from pagefold.cleaning.prices import read_price
from pagefold.extraction.embedded import embedded_records
from pagefold.schemas.errors import RefusedError
from tests.support.pages import URL, declared, document_of, json_ld

PRODUCT = declared(name="title", brand="category", sku="identifier", price="price", stock="availability")
FIRM = declared(name="organization", phone="phone", address="address")
OFFER = {"@type": "Offer", "price": "49.00", "priceCurrency": "USD"}
OAK = {"@type": "Product", "name": "Oak Stool", "offers": OFFER}
OAK_FIELDS = {"name": "Oak Stool", "price": "49.00 USD"}
OWNER = {"@type": "Store", "name": "Wood & Co", "url": "https://shop.example/", "telephone": "555-0143"}


def found(html, fields=PRODUCT, url=URL):
    return [record.fields for record in embedded_records(document_of(html, url), fields)]


def product(name, url=None):
    return {"@type": "Product", "name": name, "url": url}


@pytest.mark.parametrize(
    "markup",
    [
        OAK,
        [OWNER, OAK],
        {
            "@graph": [
                {"@type": "WebSite", "name": "Shop"},
                OAK | {"offers": {"@id": "#o"}},
                OFFER | {"@id": "#o"},
            ]
        },
        {"@type": "ItemPage", "name": "Buy now", "mainEntity": OAK},
        {"@type": ["http://schema.org/Product"], "Name": ["Oak Stool"], "Offers": [OFFER]},
        OFFER | {"itemOffered": product("Oak Stool")},
        OAK | {"offers": {"@type": "AggregateOffer", "lowPrice": "49.0000", "priceCurrency": "USD"}},
        OAK | {"offers": [OFFER | {"price": 0}, OFFER], "sku": "null"},
        OAK | {"isRelatedTo": [product("Elm Bench")]},
        [product("Oak Stool"), OAK],
    ],
)
def test_a_product_is_found_however_its_json_ld_is_laid_out(markup):
    [record] = embedded_records(document_of(json_ld(markup)), PRODUCT)
    assert (record.id, record.fields, record.found_by["name"]) == (URL, OAK_FIELDS, "json-ld")


def test_entities_and_tags_in_a_value_become_text():
    assert found(json_ld(product("<b>Salt</b> &amp;amp; Pine")))[0] == {"name": "Salt & Pine"}


def test_a_product_is_in_stock_if_any_offer_is():
    offers = [{"availability": f"https://schema.org/{state}"} for state in ("OutOfStock", "InStock")]
    assert found(json_ld(OAK | {"offers": offers}))[0]["stock"] == "InStock"


@pytest.mark.parametrize(
    ("item", "fields", "wanted"),
    [
        (
            {
                "@type": "JobPosting",
                "title": "Baker",
                "datePosted": "2026-03-01",
                "hiringOrganization": {"@type": "Organization", "name": "Acme"},
                "jobLocation": {"address": {"addressLocality": "Austin", "addressRegion": "TX"}},
                "baseSalary": {
                    "currency": "USD",
                    "value": {"minValue": 20, "maxValue": 25, "unitText": "HOUR"},
                },
            },
            declared(job="title", employer="organization", place="address", posted="date", pay="text"),
            ["Baker", "Acme", "Austin, TX", "2026-03-01", "USD 20-25 HOUR"],
        ),
        (
            {
                "@type": "Restaurant",
                "name": "青禾小馆",
                "address": {
                    "addressRegion": "浙江省",
                    "addressLocality": "杭州市",
                    "streetAddress": "文三路90号",
                },
                "geo": {"latitude": 30.27},
            },
            declared(名称="organization", 地址="address", latitude="number"),
            ["青禾小馆", "浙江省杭州市文三路90号", "30.27"],
        ),
        (
            {"@type": "Person", "givenName": "Ann", "familyName": "Lee", "worksFor": {"name": "Acme"}},
            declared(who="person", company="organization"),
            ["Ann Lee", "Acme"],
        ),
        (
            {"@type": "Book", "name": "Moss", "author": [{"name": "A"}, "B"], "datePublished": "2019-05-01"},
            declared(title="title", author="person", year="year"),
            ["Moss", ["A", "B"], "2019"],
        ),
        (
            OAK | {"additionalProperty": [{"name": "Seat height", "value": "45 cm"}]},
            declared(model="title", seat={"type": "text", "labels": ["Seat Height"]}),
            ["Oak Stool", "45 cm"],
        ),
    ],
    ids=["job", "business", "person", "book", "labelled property"],
)
def test_properties_go_to_the_users_own_field_names(item, fields, wanted):
    assert found(json_ld(item), fields) == [dict(zip(fields, wanted, strict=True))]


def test_a_second_field_of_one_type_does_not_copy_the_first():
    fields = declared(name="title", subtitle="title", deposit="price", price="price")
    assert found(json_ld(OAK), fields) == [OAK_FIELDS]


def test_more_items_than_a_page_may_hold_are_refused():
    with pytest.raises(RefusedError, match="records_per_page"):
        embedded_records(document_of(json_ld([OAK] * 3), records_per_page=2), PRODUCT)


def test_without_declared_fields_all_properties_get_good_names():
    item = OAK | {"brand": {"name": "Acme"}, "gtin13": "4006381333931", "award": "Gold"}
    wanted = {"currency": "USD", "brand": "Acme", "gtin": "4006381333931", "award": "Gold"}
    assert found(json_ld(item), {}) == [OAK_FIELDS | wanted]


def test_an_item_list_gives_rows_that_know_their_detail_pages():
    entries = [{"@type": "ListItem", "item": product(name, f"/p/{name}")} for name in ("Oak", "Elm")]
    page = json_ld({"@type": "ItemList", "itemListElement": entries}) + "<h1>Stools</h1>"
    records = embedded_records(document_of(page, "https://shop.example/stools"), PRODUCT)
    assert [record.listing for record in records] == ["shop.example/p/Oak", "shop.example/p/Elm"]


def test_a_detail_page_gives_neither_recommendations_nor_breadcrumbs():
    others = [product("Elm Bench", "/p/2"), product("Ash Table", "/p/3")]
    lists = [{"@type": kind, "itemListElement": others} for kind in ("ItemList", "BreadcrumbList")]
    assert found(json_ld([*lists, *others, OAK]) + "<h1>Oak Stool</h1>") == [OAK_FIELDS]


def test_marked_up_recommendations_are_not_the_record_of_a_plain_page():
    card = '<li itemscope itemtype="https://schema.org/Product"><b itemprop="name">{}</b>'
    assert found(f'<h1>Oak Stool</h1><ul class="related">{card.format("Elm")}{card.format("Ash")}</ul>') == []


def test_the_sites_owner_is_a_record_only_on_its_own_front_page():
    assert found(json_ld(OWNER) + "<h1>Acme Bakery</h1>", FIRM) == []
    assert found(json_ld(OWNER), PRODUCT) == []
    home = found(json_ld(OWNER) + "<h1>Welcome</h1>", FIRM, "https://shop.example/")
    assert home == [{"name": "Wood & Co", "phone": "555-0143"}]


def test_microdata_keeps_an_inner_items_properties_apart():
    html = """<div itemscope itemtype="http://schema.org/Product">
        <p itemprop="brand" itemscope><a itemprop="name" href="/a">Acme</a></p>
        <h1 itemprop="name">Oak Stool</h1>
        <p itemprop="offers" itemscope><b itemprop="price" content="49.00">$49</b>
        <link itemprop="availability" href="http://schema.org/InStock"></div>"""
    assert found(html) == [{"name": "Oak Stool", "brand": "Acme", "price": "49.00", "stock": "InStock"}]


def test_rdfa_is_read_like_microdata():
    html = '<div typeof="schema:Product"><h1 property="schema:name">Oak Stool</h1></div>'
    assert found(html) == [{"name": "Oak Stool"}]


def open_graph(**tags):
    return "".join(
        f'<meta property="{name.replace("_", ":")}" content="{text}">' for name, text in tags.items()
    )


def test_open_graph_describes_a_product_but_not_a_mere_page():
    tags = open_graph(og_title="Oak Stool | Shop", product_price_amount="49.00", product_price_currency="USD")
    assert found(tags) == [OAK_FIELDS]
    assert found(open_graph(og_type="website", og_title="About us")) == []


def state(value):
    return f"<script>window.state = {json.dumps(value)};</script>"


def test_script_state_gives_the_object_that_the_heading_names():
    items = [
        {"title": "Elm Bench", "price": "9.00"},
        {"title": "Oak Stool", "price": "49.00", "available": False},
    ]
    wanted = {"name": "Oak Stool", "price": "49.00", "stock": "OutOfStock"}
    assert found(state({"items": items}) + "<h1>Oak Stool</h1>") == [wanted]


def test_a_page_that_scripts_fill_in_gives_its_product():
    page = (
        state({"props": {"product": {"name": "Oak Stool", "price": {"amount": 49}}}}) + '<div id="app"></div>'
    )
    assert found(page) == [{"name": "Oak Stool", "price": "49"}]


def test_a_price_in_cents_is_read_as_the_page_shows_it():
    page = state({"title": "Oak Stool", "price": 4950}) + "<h1>Oak Stool</h1>$49.50"
    assert found(page)[0]["price"] == "49.50"


def test_what_the_page_shows_beats_an_internal_key_and_a_struck_price():
    page = (
        json_ld(OAK | {"sku": "gid-88"}) + "<h1>Oak Stool</h1><p><del>$49.00</del> $39.00<p>Item no. A-1207"
    )
    assert found(page) == [{"name": "Oak Stool", "sku": "A-1207", "price": "$39.00"}]


KEYS = "@type @id @graph name url offers price item itemListElement mainEntity address value @node".split()
WORDS = ["Product", "ItemList", "Offer", "Person", "ItemPage", "Oak", "/p/1", "#a", "5", "http://[", "\ud800"]
ANY_MARKUP = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(WORDS),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=5),
    max_leaves=25,
)


@given(ANY_MARKUP, st.sampled_from([PRODUCT, FIRM, {}]))
def test_any_markup_gives_records_of_plain_text_with_distinct_ids(markup, fields):
    page = json_ld(json.dumps(markup)) + state(markup) + "<h1>Oak</h1>"
    records = embedded_records(document_of(page), fields)
    assert len({record.id for record in records}) == len(records)
    for value in (value for record in records for value in record.fields.values()):
        assert value and all(text.encode() for text in value)


def test_a_struck_out_price_specification_is_not_the_price():
    prices = [{"priceType": "https://schema.org/StrikethroughPrice", "price": "60"}, {"price": "49"}]
    assert found(json_ld(OAK | {"offers": {"priceSpecification": prices}}))[0]["price"] == "49"


def test_a_name_in_several_languages_gives_the_first():
    assert found(json_ld(OAK | {"name": {"en": "Oak Stool", "zh-CN": "橡木凳"}})) == [OAK_FIELDS]


def test_a_business_is_known_by_its_trade_alone():
    assert found(json_ld({"@type": "Bakery", "name": "Reed"}), FIRM) == [{"name": "Reed"}]


@pytest.mark.parametrize(
    ("marked", "currency", "shown", "amount"),
    [
        ("49.000", "EUR", "", 49),
        ("1.799", "EUR", "1,799 €", 1.799),
        ("1.299", "EUR", "1.299,00 €", 1299),
        ("49.990", "CLP", "", 49_990),
        ("1.250", "KWD", "1.250 KD", 1.25),
    ],
)
def test_a_marked_price_has_a_decimal_point_unless_its_shop_plainly_groups(marked, currency, shown, amount):
    item = OAK | {"offers": OFFER | {"price": marked, "priceCurrency": currency}}
    [fields] = found(f"{json_ld(item)}<p>{shown}</p>")
    assert read_price(fields["price"], Conventions()).amount == amount


def test_the_numbers_of_marked_rows_have_a_decimal_point():
    rows = [product(name) | {"weight": "1.250"} for name in ("Oak Stool", "Elm Bench")]
    html = json_ld({"@type": "ItemList", "itemListElement": rows})
    assert [row["weight"] for row in found(html, declared(name="title", weight="number"))] == ["1.25"] * 2
