import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagefold.extraction.single import is_error_page, single_page_record
from tests.support.pages import URL, declared, document_of, json_ld

PRODUCT = declared(name="title", sku="identifier", price="price", availability="availability")
TOP = '<title>Oak Stool | Shop</title><header><h1 class="logo">Shop</h1>Basket: $12.00</header>'
BOTTOM = """<div class="related"><p class="price">$7.00<p>SKU: Z-999<p>Sold out</div>
    <footer>Free delivery over $50. Phone: (415) 555-0100</footer>"""


def found(html, fields=PRODUCT, url=URL):
    record = single_page_record(document_of(html, url), fields)
    return record and record.fields


def product(body, url=URL):
    return found(f"{TOP}<main><h1>Oak Stool</h1>{body}</main>{BOTTOM}", url=url) or {}


@pytest.mark.parametrize(
    ("body", "price"),
    [
        ("<p>$49.00", "$49.00"),
        ("<p><del>$59.00</del> $49.00", "$49.00"),
        ("<p>Was $59.00<p>Now $49.00<p>You save $10.00", "$49.00"),
        ('<p class="old-price">59,00 €<p class="price font-bold">49,00 €', "49,00 €"),
        ("<p>Shipping: $4.95<p>or 4 payments of $12.25<p>Price: $49.00", "$49.00"),
        ('<p class="price">$49<sup>99</sup>', "$49.99"),
        ('<div class="price"><div>£</div><div>49.00</div></div>', "£49.00"),
        ("<p>市场价：¥399<p>促销价：<b>¥</b><b>299.00</b>", "¥299.00"),
        ("<table><tr><td>Цена<td>1 299 руб.</table>", "1 299 руб."),
        ("<p>税込価格 3,980円", "3,980円"),
        ('<p class="product-price">1.299,-', "1.299,-"),
        ('<p hidden>$1.00<p class="price">$0.00<p>$49.00', "$49.00"),
        ('<p>Free shipping<p class="price__regular">Regular price $49.00', "$49.00"),
        ("<p>Regular price $59.00<p>Sale price $49.00", "$49.00"),
        ("<p>12,<sup>99</sup> €", "12,99 €"),
        ("<p>$59.00 $39.00", "$39.00"),
        ("<p>$10.00 – $20.00", "$10.00"),
        ("<p>$1.2 million", "$1.2 million"),
        ("<p>£15.00 (£12.50 ex VAT)", "£15.00"),
        ("<p>$80-100k", "$80-100k"),
        ("<p>价格：1.5-2万元", "1.5-2万元"),
        ("<p>售价：12.8-15.8万", "12.8-15.8万"),
        ("<p>10 - 20 €", "10 - 20 €"),
        ("<p>Size 10 - 20 €", "20 €"),
        ("<p>$450k", "$450k"),
        ("<p>售价：12.8万", "12.8万"),
        ("<p>总价 <b>350</b>万<p>单价 35000元/平米", "350万"),
        ("<p>价格：￥１，２９９", "￥１，２９９"),
        ("<p>领券减¥10<p>¥59", "¥59"),
        ("<p>Ask us for a quote. 12 reviews", None),
    ],
)
def test_the_price_is_the_one_asked_for_the_subject(body, price):
    assert product(body).get("price") == price


@pytest.mark.parametrize(
    "body",
    [
        "<p>SKU: A-1207",
        "<p>Item #A-1207 | Colour: Red",
        "<p>(Art.-Nr. A-1207)",
        "<p><b>商品编号：</b>A-1207 <b>品牌：</b>青禾",
        "<dl><dt>Référence<dd>A-1207</dl>",
        "<table><tr><th>Model<td>ST45<tr><th>Product code<td>A-1207</table>",
        "<table><tr><th>Model<th>Product code<tr><td>ST45<td>A-1207</table>",
        '<button data-sku="A-1207">Add to cart</button>',
        '<span class="product-sku">A-1207</span>',
    ],
)
def test_the_sku_is_found_by_its_label(body):
    assert product(body)["sku"] == "A-1207"


def test_a_code_in_the_address_is_the_sku_only_if_the_page_confirms_it():
    url = "https://shop.example/oak-stool-120745.html"
    assert product('<p>$49<input type="hidden" value="120745">', url)["sku"] == "120745"
    assert "sku" not in product("<p>$49", url)


@pytest.mark.parametrize(
    ("body", "notice"),
    [
        ("<p>Availability: In stock", "In stock"),
        ("<p>Derzeit nicht verfügbar.", "Derzeit nicht verfügbar."),
        ("<p>暂时缺货", "暂时缺货"),
        ("<button>Sold out</button>", "Sold out"),
        ('<p class="hidden">Out of stock</p><input type="submit" value="Add to cart">', "Add to cart"),
        ("<p>Available in 3 colours", None),
    ],
)
def test_availability_is_what_the_page_says_of_the_subject(body, notice):
    assert product(f"<p>$49</p>{body}").get("availability") == notice


def test_a_directory_entry_is_read_from_its_labels_and_the_look_of_its_values():
    html = f"""<h1>Acme Bakery</h1><p>12 Mill Road, Leeds<p>Fax: (415) 555-0199<p>Call (415) 555-0143 today
        <p>Cuisine: <a href="/a">French</a> / <a href="/b">Vegan</a>{BOTTOM}"""
    fields = declared(name="organization", address="address", phone="phone", cuisine="category")
    wanted = ["Acme Bakery", "12 Mill Road, Leeds", "(415) 555-0143", ["French", "Vegan"]]
    assert found(html, fields) == dict(zip(fields, wanted, strict=True))


def test_a_chinese_job_is_named_by_its_label_when_the_heading_is_generic():
    html = """<title>面包师招聘_青禾人才网</title><h1>职位详情</h1><p>职位名称：面包师
        <p>公司：青禾食品有限公司 工作地点：杭州<p>月薪：6-8千"""
    fields = declared(title="title", company="organization", location="address", salary="text")
    assert list(found(html, fields).values()) == ["面包师", "青禾食品有限公司", "杭州", "6-8千"]


def test_a_second_field_of_one_type_is_filled_only_from_its_own_label():
    fields = declared(name="title", deposit="price", price="price", fee="price")
    wanted = {"name": "Oak Stool", "deposit": "$10", "price": "$49"}
    assert found("<h1>Oak Stool</h1><p>$49<p>Deposit: $10", fields) == wanted


def test_without_declared_fields_labels_give_the_names():
    wanted = {"name": "Oak Stool", "price": "$49", "brand": "Acme", "seat_height": "45 cm"}
    assert found("<h1>Oak Stool</h1><p>$49<p>Maker: Acme<p>Seat height: 45 cm", {}) == wanted


@pytest.mark.parametrize("fields", [PRODUCT, {}])
@pytest.mark.parametrize(
    "body",
    [
        "<p>We have made furniture since 1950.",
        "<p>Returns are free. We refund shipping of up to $10.00 when an item arrives damaged or late.",
        "<p>Our founder started the workshop in a garage with two saws and $500 that she had borrowed.",
    ],
)
def test_a_page_about_no_thing_gives_no_record(fields, body):
    assert found(f"<h1>About us</h1>{body}{BOTTOM}", fields) is None


@pytest.mark.parametrize(
    "html",
    [
        "<title>Just a moment...</title><h1>shop.example</h1>",
        "<title>Shop</title><h1>Access Denied</h1>",
        "<title>404 Not Found</title>",
        "<title>Shop</title><h1>Sorry, we couldn't find that page</h1>" + "<p>Browse our stools.</p>" * 99,
        "<title>Page not found | Shop</title><h1>Best sellers</h1><p>$49.00",
        "<h4>Enter the characters you see below</h4>",
        "<title>安全验证</title>",
        "<h1>抱歉，您访问的页面不存在</h1>",
        "<p>访问过于频繁，请稍后再试",
        "<title>Loading...</title><div id=app></div>",
        "<h1>Your IP has been banned</h1>",
        "<h1>Unusual activity detected</h1>",
        "<h1>操作太频繁，请稍后再试</h1>",
        "<h1>网站正在维护</h1>",
    ],
    ids=lambda html: html[:40],
)
def test_a_block_or_error_page_gives_no_record(html):
    assert is_error_page(document_of(html))
    assert found(html, declared(name="title")) is None


@pytest.mark.parametrize(
    "html",
    [
        "<title>Page Not Found: A Novel</title><h1>Page Not Found: A Novel</h1>",
        "<title>501 | Jeans | Shop</title><h1>501</h1><p>$69.00",
        "<title>Forbidden - Books</title><h1>Forbidden</h1><p>Author: Ann Lee<p>Price: $9.00",
        "<h1>Access Denied</h1>" + json_ld({"@type": "Movie", "name": "Access Denied", "director": "A"}),
        "<title>Oak Stool</title><h1>Sign in</h1>" + "<p>A stool of solid oak.</p>" * 99,
        "<h1>Oak Stool</h1><p>$49.00<form>I'm not a robot</form>",
    ],
    ids=lambda html: html[:40],
)
def test_a_page_that_only_sounds_like_an_error_is_read(html):
    assert not is_error_page(document_of(html))


TAGS = ["<h1>", "</h1>", "<p>", "<b>", "</b>", "<table><th>", "<td>", "<tr>", "<sup>", "<nav>", "<a href=/>"]
TEXTS = [
    "SKU",
    ":",
    "#",
    "$",
    "49",
    "Price",
    " ",
    "|",
    "品牌：",
    "A-1207",
    "In stock",
    "<input type=submit value=a>",
]


@given(st.lists(st.sampled_from(TAGS + TEXTS), max_size=30).map("".join), st.sampled_from([PRODUCT, {}]))
def test_any_page_gives_no_record_or_one_without_empty_values(html, fields):
    assert all((found(html, fields) or {}).values())


@pytest.mark.parametrize(
    "body",
    [
        "<address>3 Mill Row<br>Askham YO23 3QP<br>020 7946 0018</address>",
        "<p>Address: 3 Mill Row<br>Askham YO23 3QP<br>Open daily</p>",
        "<dl><dt>Address<dd>3 Mill Row<br>Askham YO23 3QP</dl><p>12 High Street is next door</p>",
    ],
)
def test_an_address_on_several_lines_is_read_whole(body):
    fields = declared(name="organization", address="address")
    assert found(f"<h1>Reed Bakery</h1>{body}", fields)["address"] == "3 Mill Row, Askham YO23 3QP"


def test_a_phone_and_an_email_are_read_from_their_links():
    links = "<a href='tel:+44%2020%207946%200018'>Call us</a>"
    links += "<a href='mailto:hi@reed.example?subject=a'>Write</a>"
    fields = found(
        f"<h1>Reed Bakery</h1>{links}", declared(name="organization", phone="phone", email="email")
    )
    assert (fields["phone"], fields["email"]) == ("+44 20 7946 0018", "hi@reed.example")


def test_a_salary_under_the_heading_needs_no_label():
    html = "<h1>会计</h1><p><b>1.5-2万/月</b><i>3-5年</i></p><p>工作地点：杭州</p>"
    fields = declared(name="title", salary="price", city="category")
    assert found(html, fields) == {"name": "会计", "salary": "1.5-2万/月", "city": "杭州"}


@pytest.mark.parametrize("heading", ["You may also like", "猜你喜欢"])
def test_a_box_that_only_its_heading_calls_related_gives_no_price(heading):
    others = "<ul><li><a href='/p/2'>Elm Stool</a> <span>$31.00</span></ul>"
    assert product(f"<p>SKU: A-1207</p><h2>{heading}</h2> {others}") == {"name": "Oak Stool", "sku": "A-1207"}


def test_plain_text_under_a_heading_that_sounds_related_is_read():
    assert product("<h2>Recommended use</h2><p>Indoors</p><p>Price: $49.00</p>")["price"] == "$49.00"
