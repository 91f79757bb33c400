"""Seeded streams of made-up records: skewed values, look-alikes, typing errors and missing fields."""

import random
from collections import deque
from collections.abc import Iterator
from itertools import accumulate, product

FIELDS = {"name": "person", "born": "date", "address": "address", "city": "category", "phone": "phone"}
PRODUCT_FIELDS = {"name": "title", "brand": "category", "price": "price", "mpn": "identifier"}
_SYLLABLES = [
    onset + vowel + coda for onset in "bcdfghjklmnprstvw" for vowel in "aeiou" for coda in ("", *"lnrs")
]
_RECENT = 200_000  # people, among whom duplicates are drawn
_OPEN_HOMES = 100  # the latest, which take housemates

Row = dict[str, str]


class _Vocabulary:
    """Made-up words, of which a few are very common."""

    def __init__(self, chance: random.Random, size: int, flatness: int) -> None:
        self._chance = chance
        self._words = [
            "".join(chance.choices(_SYLLABLES, k=chance.choice((2, 2, 3)))).title() for _ in range(size)
        ]
        self._weights = list(accumulate(1 / (rank + flatness) for rank in range(size)))

    def draw(self) -> str:
        return self._chance.choices(self._words, cum_weights=self._weights)[0]


def people(
    count: int,
    seed: int = 0,
    *,
    duplicates: float = 0.3,
    housemates: float = 0.2,
    sources: int = 5,
    surnames: int = 50_000,
) -> Iterator[Row]:
    """Ready-made records with `FIELDS`. `entity` is the truth."""
    chance = random.Random(seed)
    given, families = _Vocabulary(chance, min(2000, surnames), 15), _Vocabulary(chance, surnames, 10)
    streets, cities = _Vocabulary(chance, 20_000, 30), _Vocabulary(chance, 1000, 2)
    recent: deque[Row] = deque(maxlen=_RECENT)
    homes: deque[Row] = deque(maxlen=_OPEN_HOMES)

    def household() -> Row:
        street = f"{chance.randint(1, 400)} {streets.draw()} {chance.choice(('Road', 'Street', 'Lane'))}"
        phone = f"{chance.randint(201, 989)}-{chance.randint(200, 999)}-{chance.randint(0, 9999):04}"
        return {"name": families.draw(), "address": street, "city": cities.draw(), "phone": phone}

    for number in range(count):
        if recent and chance.random() < duplicates:
            row = _garbled(chance.choice(recent), chance)
            if chance.random() < 0.05:  # a move
                row |= {field: value for field, value in household().items() if field != "name"}
        else:
            home = chance.choice(homes) if homes and chance.random() < housemates else household()
            if "born" not in home:
                homes.append(home | {"born": ""})
            born = f"{chance.randint(1940, 2005)}-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}"
            row = home | {
                "name": f"{given.draw()} {home['name'].split()[-1]}",
                "born": born,
                "entity": str(number),
            }
            recent.append(row)
        kept = {
            field: value
            for field, value in row.items()
            if field in ("name", "entity") or chance.random() > 0.15
        }
        yield kept | {"id": str(number), "source": f"list{chance.randrange(sources)}"}


def products(families: int, seed: int = 0, *, shops: int = 3) -> Iterator[Row]:
    """Records with `PRODUCT_FIELDS`. Each colour and size is its own entity, and no shop lists one twice."""
    chance = random.Random(seed)
    brands, words = _Vocabulary(chance, 60, 3), _Vocabulary(chance, 1500, 5)
    for family in range(families):
        brand, noun, serial = brands.draw(), words.draw(), chance.randrange(10**5, 10**7)
        model = f"{chance.choice('DKSTXZ')}{chance.choice('ACMR')}-{chance.randint(10, 999)}"
        features, price = [words.draw() for _ in range(6)], 5 * 1.05 ** chance.randrange(100)
        colours = chance.sample(("Black", "White", "Red", "Blue", "Silver"), chance.choice((1, 1, 2, 3)))
        sizes = chance.sample(("16 GB", "32 GB", "64 GB"), chance.choice((1, 1, 2)))
        for variant, parts in enumerate(product(colours, sizes)):
            for shop in (shop for shop in range(shops) if chance.random() < 0.55):
                told = [part for part in (model, *parts) if chance.random() < 0.85]
                style = random.Random(f"{seed} {family} {shop}")  # a shop words all variants alike
                title = [brand, *told[:1], *style.sample(features, style.randint(1, 5)), noun, *told[1:]]
                row = {"name": " ".join(title).replace("-", "-" * (shop % 2)), "brand": brand}
                row |= {
                    "price": f"${price * chance.uniform(0.8, 1.25):.2f}",
                    "mpn": str(serial + 5 * variant),
                }
                kept = {
                    field: value for field, value in row.items() if field == "name" or chance.random() > 0.2
                }
                yield kept | {"source": f"shop{shop}", "entity": f"{family} {variant}"}


def mistyped(text: str, chance: random.Random) -> str:
    at = chance.randrange(max(len(text) - 1, 1))
    head, one, two, tail = text[:at], text[at : at + 1], text[at + 1 : at + 2], text[at + 2 :]
    other = chance.choice("0123456789" if one.isdigit() else "aeinrst")
    return head + chance.choice((two + one, other + two, two, one + one + two)) + tail


def _garbled(row: Row, chance: random.Random) -> Row:
    rates = {"name": 0.35, "born": 0.1, "address": 0.2, "phone": 0.05}
    return {
        f: mistyped(value, chance) if chance.random() < rates.get(f, 0) else value for f, value in row.items()
    }
