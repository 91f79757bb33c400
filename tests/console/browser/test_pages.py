import re

import pytest
from playwright.sync_api import expect

from pagefold.console.guards import Guard
from tests.support.console import TOKEN, directory_page, fill, firm, key, serving

MARKUP = '<img src="x" onerror="document.title=1">'


def visit(page, console, address):
    page.goto(f"{console.url}#/{address}")
    expect(page.locator("main h1")).to_be_visible()


def test_every_page_in_the_menu_opens_and_fits_a_phone(page, console):
    page.set_viewport_size({"width": 390, "height": 800})
    visit(page, console, "")
    expect(page.locator(".tile", has_text="Records")).to_contain_text("36")
    for link in page.locator(".masthead nav a").all():
        link.click()
        expect(page.locator("main h1")).to_have_text(link.inner_text())
        assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_chinese_search_leads_to_members_provenance_graph_and_shares(page, console):
    visit(page, console, "")
    page.keyboard.press("/")
    page.keyboard.insert_text("青禾茶业")
    page.keyboard.press("Enter")
    page.locator("a.result").first.click()
    expect(page.locator("h1 [lang=zh]")).to_have_text("杭州青禾茶业有限公司")
    expect(page.locator(".members .chosen").first).to_have_text("杭州青禾茶业有限公司")
    expect(page.locator(".graph .member")).to_have_count(2)
    expect(page.locator(".evidence mark")).to_have_text(["有限", "杭州市"])
    assert page.locator(".evidence .sides .for").first.bounding_box()["width"] > 0


def test_taking_a_record_out_and_undoing_it_update_the_page(page, console):
    visit(page, console, f"entities/{console.entity_of('a:1')}")
    page.get_by_role("button", name="Take out").nth(1).click()
    expect(page.locator(".members .member")).to_have_count(2)
    expect(page.locator(".graph .decided")).to_have_count(2)
    page.locator("#toast").get_by_role("button", name="Undo").click()
    expect(page.locator(".members .member")).to_have_count(3)


def test_the_page_follows_an_entity_that_is_merged_away(page, console):
    entity = console.entity_of("a:1")
    console.post("take-out", {"record": key("c:1")})
    console.decide("a:1", "c:1", "undo")
    visit(page, console, f"entities/{console.entity_of('c:1')}")
    page.get_by_role("cell").get_by_role("button", name="Undo").click()
    expect(page).to_have_url(re.compile(f"entities/{entity}$"))
    expect(page.locator(".members .member")).to_have_count(3)


def test_the_queue_is_worked_by_keyboard(page, console):
    visit(page, console, "review")
    page.get_by_label("Deciding as").press_sequentially("sdu 梅")  # typing a name answers nothing
    page.locator("h1").click()
    pair, answers = page.locator(".evidence thead"), page.locator(".card", has_text="Your answers")
    first = pair.text_content()
    page.keyboard.press("s")
    expect(answers).to_contain_text("Now one entity")
    expect(pair).not_to_have_text(first)
    page.keyboard.press("z")
    expect(pair).to_have_text(first)
    page.keyboard.press("d")
    expect(answers).to_contain_text("different")
    second = pair.text_content()
    page.keyboard.press("n")
    expect(pair).not_to_have_text(second)
    decisions = console.get("decisions")["decisions"]
    assert [(each["verdict"], each["who"]) for each in decisions] == [("different", "sdu 梅")]

    page.get_by_role("link", name="Decisions").click()
    page.get_by_role("cell").get_by_role("button", name="Undo").click()
    page.keyboard.press("s")  # the queue's keys ended with its page
    expect(page.locator("main")).to_contain_text("Nothing has been decided yet")


def test_a_tried_record_shows_its_best_match(page, console):
    visit(page, console, "match")
    page.get_by_label("name").fill("Harbour Light Bakery")
    page.keyboard.press("Enter")
    expect(page.locator("main h2").first).to_contain_text("Harbour Light Bakery")


def test_crawled_markup_stays_text(page, firms):
    crawled = [
        firm(f"{MARKUP}:{n}{MARKUP}", "Quartz Optics <3", "5 Lens Way", "+44 1632 960555") for n in (1, 2)
    ]
    fill(firms, [*crawled, {MARKUP: MARKUP}])
    with serving(firms) as console:
        console.decide(f"{MARKUP}:1{MARKUP}", f"{MARKUP}:2{MARKUP}", "same")
        entity = console.entity_of("Quartz Optics")
        for address in f"entities/{entity}", "entities?q=quartz", "decisions", "dead-letters":
            page.goto("about:blank")
            visit(page, console, address)
            expect(page.locator("main")).to_contain_text(MARKUP)
            expect(page.locator("main img")).to_have_count(0)


def call_script(page, console, module, expression, argument):
    visit(page, console, "sources")
    script = (
        f"async (given) => {{ const it = await import('./static/parts/{module}.js'); return {expression} }}"
    )
    return page.evaluate(script, argument)


def test_only_web_addresses_become_links(page, console):
    urls = [
        "https://a.example/货",
        "javascript:void(0)",
        " jaVa\tscript:0",
        "data:text/html,x",
        "//a.example",
        None,
    ]
    tags = call_script(page, console, "widgets", "given.map((url) => it.outsideLink(url).tagName)", urls)
    assert tags == ["A", *["BDI"] * 5]


def test_differences_ignore_order_case_width_and_punctuation(page, console):
    cases = {
        ("Sony PS-LX350 turntable", "Turntable, SONY ps lx-350"): [],
        ("Oak stool, 45 cm high", "Oak stool 60 cm"): ["45", "high"],
        ("Acme Tool Hire Ltd", "Acme Ltd"): ["Tool Hire"],
        ("深圳市华星科技（ＡＢＣ）", "华星科技 abc"): ["深圳市"],
    }
    found = call_script(
        page, console, "differences", "given.map((two) => it.differences(...two))", list(cases)
    )
    for ((text, _), marked), runs in zip(cases.items(), found, strict=True):
        assert "".join(run["text"] for run in runs) == text
        assert [run["text"] for run in runs if run["differs"]] == marked


@pytest.mark.parametrize(
    ("address", "title"), [("entities/e99999", "Not found"), ("elsewhere", "No such page")]
)
def test_a_wrong_address_says_so(page, console, address, title):
    visit(page, console, address)
    expect(page.locator("h1")).to_have_text(title)


def test_a_locked_console_asks_for_its_token(page, firms):
    with serving(firms, Guard(token=TOKEN)) as console:
        visit(page, console, "entities")
        for token, shown in ("wrong", "not the right one"), (TOKEN, "The newest"):
            page.get_by_label("Token").fill(token)
            page.keyboard.press("Enter")
            expect(page.locator("main")).to_contain_text(shown)


def test_a_slot_is_named_on_its_site_s_page(page, firms):
    fill(firms, map(directory_page, range(12)))
    with serving(firms) as console:
        visit(page, console, "sites")
        page.get_by_role("link", name="minglu.example").click()
        row = page.get_by_role("row").filter(has_text="5555 02")
        row.get_by_role("combobox").select_option(label="phone")
        expect(row).to_contain_text("by person")
        row.get_by_role("combobox").select_option(index=0)
        expect(row).not_to_contain_text("by person")


def test_a_very_long_value_is_cut_short_and_says_so(page, firms):
    fill(firms, [firm("z:1", "Longwinded Surveys", "龙井路" * 2000)])
    with serving(firms) as console:
        visit(page, console, f"entities/{console.entity_of('z:1')}")
        expect(page.locator("td.merged .long")).to_have_text("龙井路" * 1000 + " … and 3,000 more")
