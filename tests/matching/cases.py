"""Tiny inputs, each a kind of match or near miss, which must come out right with no statistics to go on.

In a case, each line is a record from a source of its own, with its values split by bars. Records that start
with the same letter are one entity. The cases are model-labelled.
"""

from typing import NamedTuple


class Case(NamedTuple):
    name: str
    fields: dict[str, str]
    records: list[dict[str, str]]
    entities: list[str]


_TEXT = """
# title: the same title | name:title
a Walnut Writing Desk
a walnut writing-desk
# title: words in another order | name:title
a Brisa Steam Iron Ceramic Plate
a Ceramic Plate Steam Iron by Brisa
# title: a typing error | name:title
a The Lighthouse Keeper's Daughter
a The Lighthose Keepers Daughter
# title: a model number with other punctuation | name:title
a Orla DW-450/S Dishwasher
a ORLA DW450S dishwasher
# title: a model number with a space | name:title
a Orla KT 310 Kettle
a Orla KT310 Kettle
# title: a shop adds words to a model | name:title price:price
a Orla KT310 Kettle | $39.00
a Orla KT310 Cordless Electric Kettle, Stainless Steel | $42.50
# title: one amount in two units | name:title
a Mira Olive Oil 0.5 L
a Mira Olive Oil 500ml
# title: one weight in Chinese and Latin units | name:title
a 稻香 五常大米 5公斤
a 稻香五常大米 5kg
# title: a roman numeral | name:title
a Harbour Wars III
a Harbour Wars 3
# title: a Chinese numeral | name:title
a 山海志异 第三卷
a 山海志异（第3卷）
# title: accents and entities | name:title
a Crème Brûlée Torch &amp; Ramekins
a Creme Brulee Torch and Ramekins
# title: a price that differs a little | name:title price:price
a Walnut Writing Desk | $240
a Walnut Writing Desk | $189
# title: prices in two currencies | name:title price:price
a Walnut Writing Desk | $240
a Walnut Writing Desk | ¥1,750
# title: another model | name:title
a Orla KT310 Kettle
b Orla KT320 Kettle
# title: another model, and all else equal | name:title brand:category price:price
a Orla KT310 Cordless Electric Kettle, Stainless Steel, Rapid Boil | Orla | $39
b Orla KT510 Cordless Electric Kettle, Stainless Steel, Rapid Boil | Orla | $39
# title: a longer model number | name:title
a Vela T20 Speaker
b Vela T200 Speaker
# title: a letter after the number | name:title
a Vela Phone 6
b Vela Phone 6s
# title: another colour | name:title price:price
a Fjord Rain Jacket Waterproof Hooded, Red | $80
b Fjord Rain Jacket Waterproof Hooded, Blue | $80
# title: another colour in Chinese | name:title
a 云朵 无线耳机 Q5 黑色
b 云朵 无线耳机 Q5 白色
# title: another garment size | name:title brand:category
a Fjord Merino Base Layer Size M | Fjord
b Fjord Merino Base Layer Size XL | Fjord
# title: another capacity | name:title brand:category price:price
a Vela Portable SSD USB-C External Drive 1TB | Vela | $99
b Vela Portable SSD USB-C External Drive 2TB | Vela | $119
# title: another bottle | name:title
a Mira Olive Oil 500ml
b Mira Olive Oil 1 L
# title: another pack | name:title
a Volta AA Batteries 4 Pack
b Volta AA Batteries 12-pack
# title: for men and for women | name:title
a Fjord Men's Trail Running Shoes
b Fjord Women's Trail Running Shoes
# title: a grander edition | name:title
a Vela Phone 12
b Vela Phone 12 Pro
# title: a sequel | name:title
a Harbour Wars
b Harbour Wars 2
# title: another year | name:title
a Coastal Tide Tables 2023
b Coastal Tide Tables 2024
# title: another part, by the same author | name:title by:person
a A History of the Salt Roads, Part I | Edda Marsh
b A History of the Salt Roads, Part II | Edda Marsh
# title: another Chinese volume | name:title
a 山海志异 上册
b 山海志异 下册
# title: an accessory | name:title
a Vela Phone 12
b Case for Vela Phone 12
# title: a Chinese accessory | name:title
a 云朵 Q5
b 云朵 Q5 钢化膜
# title: a part at a tenth of the price | name:title price:price
a Orla V8 Vacuum | $350
b Orla V8 Vacuum Filter | $14
# title: another noun | name:title price:price
a Walnut Dining Table | $300
b Walnut Dining Chair | $280
# title: another flavour | name:title
a Mira Greek Yogurt Strawberry 150g
b Mira Greek Yogurt Vanilla 150g
# title: a remake | name:title year:year
a The Glass Orchard | 1974
b The Glass Orchard | 2016
# title: one title by two authors | name:title by:person
a Collected Poems | Edda Marsh
b Collected Poems | Tobias Renn
# title: a paper cited in two styles | name:title authors:text year:year
a Sparse Indexes for Moving Objects | Edda Marsh, Tobias Renn | 2004
a Sparse indexes for moving objects. | E. Marsh; T. Renn | 2004
# title: two papers by one group | name:title authors:text year:year
a Sparse Indexes for Moving Objects | Edda Marsh, Tobias Renn | 2004
b Query Rewriting under Access Limits | Edda Marsh, Tobias Renn | 2004
# title: another grade of one job | name:title firm:organization city:category
a Senior Data Engineer | Heron Labs | Leeds
b Junior Data Engineer | Heron Labs | Leeds
# title: another job at one firm | name:title firm:organization place:address
a Warehouse Supervisor | Heron Logistics Ltd | 4 Dock Road, Hull
b Payroll Clerk | Heron Logistics Ltd | 4 Dock Road, Hull
# title: two jobs in one field at one firm | name:title firm:organization city:category posted:date
a 智慧交通大数据项目经理 | 苏州澄明光电有限公司 | 苏州 | 2024-04-19
b 大数据开发工程师 | 苏州澄明光电有限公司 | 苏州 | 2024-04-19
# title: two jobs posted together | name:title firm:organization city:category posted:date
a Data Platform Engineer | Heron Labs | Leeds | 2024-04-19
b Data Protection Officer | Heron Labs | Leeds | 2024-04-19
# title: one job at two firms | name:title firm:organization city:category
a Senior Data Engineer | Heron Labs | Leeds
b Senior Data Engineer | Quill Bank | Leeds
# title: one job on two boards | name:title firm:organization city:category
a Sr. Data Engineer | Heron Labs Ltd | Leeds
a Senior Data Engineer | Heron Labs | Leeds
# title: another brand | name:title brand:category
a Cordless Steam Iron 2400W | Orla
b Cordless Steam Iron 2400W | Brisa
# title: a brand written in full | name:title brand:category
a Cordless Steam Iron 2400W | Orla
a Cordless Steam Iron 2400W | Orla Appliances Ltd
# title: another category for one thing | name:title aisle:category
a Orla Cordless Steam Iron 2400W | Laundry
a Orla Cordless Steam Iron 2400W | Small Appliances
# title: a sign is part of a name | name:title
a Practical C# Recipes
b Practical C++ Recipes
# title: memory without its B | name:title
a 云朵 Q5 256GB
a 云朵Q5 256G
# title: only weak fields agree | name:title brand:category price:price year:year
a Walnut Writing Desk | Orla | $99 | 2020
b Steam Iron | Orla | $99 | 2020
# identifier: ISBN-10 and ISBN-13 | name:title isbn:identifier
a Salt Roads | 0-306-40615-2
a The Salt Roads: A History (Paperback) | 978-0-306-40615-7
# identifier: UPC and EAN | name:title gtin:identifier
a Orla Kettle | 036000291452
a Cordless kettle 1.7 l by Orla | 0036000291452
# identifier: joins titles in two languages | name:title gtin:identifier
a Orla Kettle | 4006381333931
a Orla 电热水壶 | 4006381333931
# identifier: joins titles in two languages that share no word | name:title gtin:identifier
a Pine Shelf | 4006381333931
a 松木搁板 | 4006381333931
# identifier: a part number joins two languages | name:title brand:category mpn:identifier price:price
a Orla Burr Coffee Grinder, Black | Orla | BG-62K | $59
a 欧乐 电动咖啡磨豆机 黑色 | Orla | BG62K | ¥420
# identifier: alone | gtin:identifier
a 4006381333931
a 400-6381-333931
# identifier: in the other's title | name:title mpn:identifier
a Orla Cordless Kettle | KT-3105
a Orla KT3105 Kettle |
# identifier: two valid ones | name:title by:person isbn:identifier
a The Salt Roads | Edda Marsh | 9780306406157
b The Salt Roads | Edda Marsh | 9780306406164
# identifier: a conflict | name:organization reg:identifier
a Heron Foods | 551208
b Heron Foods | 873341
# identifier: a conflict at one address | name:organization reg:identifier address:address
a Heron Foods | 551208 | 4 Dock Road, Hull
b Heron Foods | 873341 | 4 Dock Road, Hull
# identifier: the next part number | name:title mpn:identifier
a Orla Compact Camera | 227460
b Orla Compact Camera | 227465
# identifier: a typing error | name:organization reg:identifier address:address
a Heron Foods | 55120846 | 4 Dock Road, Hull
a Heron Foods | 55210846 | 4 Dock Road, Hull
# identifier: filler | name:title sku:identifier
a Walnut Desk | 999999999
b Steam Iron | 999999999
# identifier: two shops' short numbers collide | name:title sku:identifier
a Walnut Writing Desk | 1001
b Ceramic Steam Iron | 1001
# organization: the same name | name:organization
a Heron Foods
a HERON FOODS
# organization: a one-word name | name:organization
a Quillon
a Quillon Inc.
# organization: legal forms | name:organization
a Marsh & Renn Co., Ltd.
a Marsh and Renn Limited
# organization: abbreviations | name:organization city:category
a St. Brannock Univ. Hospital | Leeds
a Saint Brannock University Hospital | Leeds
# organization: a typing error | name:organization address:address
a Kestrel Bakery | 18 Mill Street, Ayr
a Kestral Bakery | 18 Mill St, Ayr
# organization: words run together | name:organization city:category
a Blue Stone Dental | Ayr
a Bluestone Dental | Ayr
# organization: an acronym and an address | name:organization address:address
a Northern Institute of Marine Science | 2 Pier Road, Oban
a NIMS | 2 Pier Rd, Oban
# organization: a short name and a phone | name:organization phone:phone
a Kestrel | +44 20 7946 0321
a Kestrel Bakery & Coffee House | 020 7946 0321
# organization: a shortened street and a spelt-out accent | name:organization address:address
a Köhler GmbH | Gartenstraße 12, Ulm
a Koehler GmbH | Gartenstr. 12, Ulm
# organization: a misspelt street | name:organization address:address
a Kestrel Bakery | 18 Millbrook Street, Ayr
a Kestrel Bakery | 18 Milbrook St, Ayr
# organization: a second phone | name:organization address:address phone:phone
a Kestrel Bakery | 18 Mill Street, Ayr | 202-555-0111
a Kestrel Bakery | 18 Mill Street, Ayr | 202-555-0764
# organization: a suite on one side | name:organization address:address
a Kestrel Bakery | 18 Mill Street, Suite 4, Ayr
a Kestrel Bakery | 18 Mill Street
# organization: a web address | name:organization site:url
a Kestrel Bakery | https://www.kestrel.example/
a The Kestrel | http://kestrel.example
# organization: nearby positions | name:organization latitude:number longitude:number
a Kestrel Bakery | 55.45860 | -4.62920
a Kestrel Bakery Ltd | 55.45885 | -4.62950
# organization: distant positions | name:organization latitude:number longitude:number
a Kestrel Bakery | 55.4586 | -4.6292
b Kestrel Bakery | 55.8642 | -4.2518
# organization: next door | name:organization latitude:number longitude:number
a Kestrel Bakery | 55.4586 | -4.6292
b Osprey Cycles | 55.4586 | -4.6292
# organization: a branch | name:organization address:address
a Kestrel Bakery | 18 Mill Street, Ayr
b Kestrel Bakery | 240 Harbour Road, Troon
# organization: a branch in one town, on one switchboard | name:organization address:address phone:phone
a Kestrel Bakery | 18 Mill Street, Ayr | 202-555-0111
b Kestrel Bakery | 240 Harbour Road, Ayr | 202-555-0111
# organization: a branch on the same street | name:organization address:address
a Kestrel Bakery | 18 Mill Street, Ayr
b Kestrel Bakery | 412 Mill Street, Ayr
# organization: one street name in two towns | name:organization address:address
a Kestrel Bakery | 18 Mill Street, Ayr
b Kestrel Bakery | 18 Mill Street, Leeds
# organization: one Chinese street name in two cities | name:organization address:address
a 白鹭茶社 | 苏州市人民路18号
b 白鹭茶社 | 成都市人民路18号
# organization: a misspelt town | name:organization address:address
a Kestrel Bakery | 18 Mill Street, Kilmarnock
a Kestrel Bakery | 18 Mill Street, Kilmarnok
# organization: a city with and without its title | name:organization address:address
a 白鹭茶社 | 苏州市人民路18号
a 白鹭茶社 | 苏州人民路18号
# organization: a company and its branch | name:organization
a 苏州白鹭物流有限公司
b 苏州白鹭物流有限公司无锡分公司
# organization: two spellings of one branch | name:organization
a 苏州白鹭物流有限公司无锡分公司
a 苏州白鹭物流(无锡分公司)
# organization: a phone with hidden digits says nothing | name:organization address:address phone:phone
a 白鹭茶社 | 苏州市人民路18号 | 139****0123
a 白鹭茶社 | 苏州市人民路18号 | 13955550123
# organization: a branch in the name | name:organization
a Kestrel Bakery (Airport)
b Kestrel Bakery (Old Town)
# organization: neighbours in one building | name:organization address:address
a Kestrel Bakery | 18 Mill Street, Ayr
b Osprey Cycles | 18 Mill Street, Ayr
# organization: two of one trade in one building | name:organization address:address
a Marsh Dental Clinic | 18 Mill Street, Ayr
b Renn Dental Clinic | 18 Mill Street, Ayr
# organization: two on one switchboard | name:organization phone:phone
a Kestrel Bakery | 202-555-0111
b Osprey Cycles | 202-555-0111
# organization: another trade | name:organization city:category
a Kestrel Bakery | Ayr
b Kestrel Motors | Ayr
# organization: numbered funds | name:organization address:address
a Heron Growth Fund II LP | 4 Dock Road, Hull
b Heron Growth Fund III LP | 4 Dock Road, Hull
# organization: east and west | name:organization city:category
a East Harbour Primary School | Ayr
b West Harbour Primary School | Ayr
# organization: only a legal form in common | name:organization
a Heron Holdings Limited
b Quill Holdings Limited
# chinese: legal forms | name:organization
a 苏州澄明光电有限责任公司
a 苏州澄明光电有限公司
# chinese: the city moved into brackets | name:organization
a 澄明光电（苏州）有限公司
a 苏州澄明光电有限公司
# chinese: a short name | name:organization city:category
a 苏州澄明光电股份有限公司 | 苏州
a 澄明光电 | 苏州市
# chinese: a contraction | name:organization phone:phone
a 江宁林业大学 | 025-55550172
a 江林 | 025 5555 0172
# chinese: pinyin | name:organization phone:phone
a 澄明光电 | 0512-55550172
a Chengming Guangdian | +86 512 5555 0172
# chinese: numerals in an address | name:organization address:address
a 白鹭茶社 | 长堤路十八号三楼
a 白鹭茶社 | 长堤路18号3楼
# chinese: one character of the name | name:organization
a 苏州澄明光电有限公司
b 苏州澄海光电有限公司
# chinese: another city | name:organization
a 苏州澄明光电有限公司
b 成都澄明光电有限公司
# chinese: another trade | name:organization
a 苏州澄明光电有限公司
b 苏州澄明餐饮有限公司
# chinese: a common trade against another | name:organization
a 苏州澄明科技有限公司
b 苏州澄明物流有限公司
# chinese: a branch | name:organization
a 白鹭茶社（西湖店）
b 白鹭茶社（滨江店）
# chinese: numbered schools | name:organization
a 江宁市第一中学
b 江宁市第二中学
# chinese: a branch by its address | name:organization address:address
a 白鹭茶社 | 杭州市上城区长堤路18号
b 白鹭茶社 | 杭州市滨江区春晓路402号
# person: surname first | name:person born:date
a Marsh, Edda | 1980-05-17
a Edda Marsh | 17 May 1980
# person: a nickname | name:person email:email
a Robert Quill | rq@example.org
a Bob Quill | RQ@example.org
# person: a nickname and a birthday | name:person born:date
a Margaret Renn | 1955-11-02
a Peggy Renn | 1955-11-02
# person: an initial | name:person address:address
a E. Marsh | 18 Mill Street, Ayr
a Dr Edda Marsh | 18 Mill St, Ayr
# person: a middle name | name:person born:date
a Tobias Aldous Renn | 1962-02-09
a Tobias Renn | 1962-02-09
# person: a typing error | name:person born:date
a Tobias Rennick | 1962-02-09
a Tobais Rennick | 1962-02-09
# person: a slip in the date | name:person born:date city:category
a Tobias Rennick | 1962-02-09 | Ayr
a Tobias Rennick | 1962-09-02 | Ayr
# person: a move | name:person born:date address:address
a Tobias Rennick | 1962-02-09 | 18 Mill Street, Ayr
a Tobias Rennick | 1962-02-09 | 240 Harbour Road, Troon
# person: names in each other's field | first:name last:name born:date
a Tobias | Rennick | 1962-02-09
a Rennick | Tobias | 1962-02-09
# person: pinyin | name:person phone:phone
a 曾小岚 | 13855550172
a Xiaolan Zeng | +86 138 5555 0172
# person: traditional characters | name:person born:date
a 陳國華 | 1970-08-01
a 陈国华 | 1970年8月1日
# person: one household | name:person address:address phone:phone
a Edda Marsh | 18 Mill Street, Ayr | 202-555-0111
b Colin Marsh | 18 Mill Street, Ayr | 202-555-0111
# person: one household, in parts | first:name last:name address:address
a Edda | Marsh | 18 Mill Street, Ayr
b Colin | Marsh | 18 Mill Street, Ayr
# person: one Chinese household | name:person address:address
a 陈国华 | 长堤路18号
b 陈国英 | 长堤路18号
# person: twins | name:person born:date address:address
a Mark Renn | 1990-04-12 | 18 Mill Street, Ayr
b Mary Renn | 1990-04-12 | 18 Mill Street, Ayr
# person: father and son | name:person address:address
a Tobias Renn Sr. | 18 Mill Street, Ayr
b Tobias Renn Jr. | 18 Mill Street, Ayr
# person: namesakes | name:person born:date
a Tobias Renn | 1962-02-09
b Tobias Renn | 1988-10-23
# person: one birthday | name:person born:date city:category
a Tobias Renn | 1962-02-09 | Ayr
b Edda Marsh | 1962-02-09 | Ayr
# person: one first name | name:person city:category
a Tobias Renn | Ayr
b Tobias Marsh | Ayr
# person: an office mailbox | name:person email:email
a Tobias Renn | info@example.org
b Edda Marsh | info@example.org
# text: reworded | topic:name point:text
a Stacks | A stack is a list in which items are added and removed at one end only
a Stack | A stack is a list where items are added and removed only at one end
# text: another statement | course:category topic:name point:text
a 操作系统 | 进程 | 进程是程序在一个数据集合上的一次运行活动
b 操作系统 | 死锁 | 死锁是多个进程因竞争资源而互相等待的僵局
# nothing: only a category is left | name:title city:category
a ??? | Ayr
b !!! | Ayr
# bridge: a bare name fits two firms | name:organization reg:identifier
a Heron Foods | 551208
b Heron Foods | 873341
c Heron Foods |
# bridge: a bare model fits two sizes | name:title
a Vela Phone X12 64GB
b Vela Phone X12 512GB
c Vela Phone X12
# bridge: a bare name fits two namesakes | name:person born:date
a Tobias Renn | 1962-02-09
b Tobias Renn | 1988-10-23
c Tobias Renn |
# bridge: an initial fits two people | name:person address:address
a Edda Marsh | 18 Mill Street, Ayr
b Ewan Marsh | 18 Mill Street, Ayr
c E. Marsh | 18 Mill Street, Ayr
# bridge: a phone settles which branch | name:organization address:address phone:phone
a Kestrel Bakery | 18 Mill Street, Ayr | 202-555-0111
b Kestrel Bakery | 240 Harbour Road, Troon | 202-555-0764
a Kestrel Bakery | | 202-555-0111
"""


def _case(block: str) -> Case:
    heading, *lines = block.strip().splitlines()
    name, _, columns = heading.partition(" | ")
    fields = dict(column.split(":") for column in columns.split())
    rows = [zip(fields, map(str.strip, line[2:].split("|")), strict=True) for line in lines]
    records = [{field: value for field, value in row if value} for row in rows]
    return Case(name, fields, records, [line[0] for line in lines])


CASES = [_case(block) for block in _TEXT.split("\n# ")[1:]]
