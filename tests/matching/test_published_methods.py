import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagefold import Pipeline
from pagefold.matching.published.neighbourhood import Neighbourhood
from pagefold.matching.published.views import View
from pagefold.schemas.config.loading import ConfigError
from pagefold.store import open_store
from pagefold.store.workspace import Workspace

METHODS = ["pairwise", "sorted_neighbourhood", "scde"]
FIRMS = {"name": "organization", "address": "address", "phone": "phone", "city": "category"}
MUSEUM = {"name": "Larch Mill Museum", "address": "4 Weir Lane, Eddleby"}


def fed(fields, records, **match):
    pipeline = Pipeline({"fields": fields, "match": match})
    pipeline.feed(
        {"id": name, "source": name} | record for name, record in zip("abcdefgh", records, strict=False)
    )
    return pipeline


def groups(fields, records, **match):
    with fed(fields, records, **match) as pipeline:
        return sorted("".join(member.id for member in entity.members) for entity in pipeline.entities())


@pytest.mark.parametrize("method", METHODS)
def test_typing_errors_and_abbreviations_match_and_strangers_do_not(method):
    other = {"name": "Pike Books", "address": "30 Ferry Street, Osmouth"}
    records = [MUSEUM, other, {"name": "Larch Mill Musem Ltd", "address": "4 Weir Ln, Eddleby"}]
    assert groups(FIRMS, records, method=method) == ["ac", "b"]


@pytest.mark.parametrize(("delta1", "wanted"), [(3, ["ab"]), (1.5, ["a", "b"])])
def test_one_field_farther_than_delta1_rejects_a_pair(delta1, wanted):
    fields = {"course": "category", "chapter": "category", "section": "category"}
    records = [
        {"course": "数据结构", "chapter": "线性表", "section": section} for section in ("基本概念", "概念")
    ]
    assert groups(fields, records, method="pairwise", delta1=delta1, delta2=1) == wanted


@pytest.mark.parametrize(("weights", "wanted"), [({"address": 0.1}, ["ab"]), ({"address": 9}, ["a", "b"])])
def test_the_weighted_mean_must_be_below_delta2(weights, wanted):
    records = [MUSEUM, MUSEUM | {"address": "71 Kiln Road, Eddleby"}]
    assert groups(FIRMS, records, method="pairwise", weights=weights) == wanted


@pytest.mark.parametrize(("window", "joined"), [(2, False), (4, True)])
def test_only_records_inside_the_neighbourhood_meet(window, joined):
    records = [
        MUSEUM | {"city": "a"},
        {"name": "Fern", "city": "b"},
        {"name": "Moss", "city": "c"},
        MUSEUM | {"city": "d"},
    ]
    found = groups(FIRMS, records, method="sorted_neighbourhood", sort_by=["city"], neighbourhood=window)
    assert ("ad" in found) == joined


@pytest.mark.parametrize(("dynamic", "wanted"), [(True, ["ab"]), (False, ["a", "b"])])
def test_a_missing_field_gives_its_weight_to_the_others(dynamic, wanted):
    records = [MUSEUM | {"phone": "202-555-0143", "city": "Eddleby"}, MUSEUM]
    assert groups(FIRMS, records, method="scde", dynamic_weights=dynamic) == wanted


def test_scde_knows_short_names():
    records = [{"name": name, "address": "海淀区青禾东路35号"} for name in ("北京林业大学", "北林")]
    assert groups(FIRMS, records, method="scde") == ["ab"]
    assert groups(FIRMS, records, method="pairwise") == ["a", "b"]


def test_a_record_without_the_key_attribute_meets_every_part_but_bridges_none():
    records = [MUSEUM | {"city": "Eddleby"}, MUSEUM | {"city": "Osmouth"}, MUSEUM]
    assert groups(FIRMS, records, method="scde", partition_by="city") in (["a", "bc"], ["ac", "b"])


def test_records_outside_each_other_s_canopies_are_not_compared():
    records = [MUSEUM, {"name": "Larck Mill Musem", "address": "4 Weir Lane, Eddlby"}]
    assert groups(FIRMS, records, method="scde") == ["ab"]
    assert groups(FIRMS, records, method="scde", loose=0.9, tight=0.9) == ["a", "b"]


@pytest.mark.parametrize("method", METHODS)
def test_the_shares_add_up_and_stored_records_can_be_looked_up(method):
    with fed(FIRMS, [MUSEUM, MUSEUM | {"name": "Larch Hill Museum"}], method=method) as pipeline:
        evidence = pipeline.explain("a:a", "b:b").evidence
        assert [hit.entity.id for hit in pipeline.lookup(MUSEUM)] == ["e1"]
    log_odds = evidence.baseline + evidence.context + sum(field.share for field in evidence.fields)
    assert 1 / (1 + math.exp(-log_odds)) == pytest.approx(evidence.probability)


def test_a_setting_that_the_method_would_ignore_is_a_mistake():
    with pytest.raises(ConfigError, match=r'does not use delta1\. Try "pairwise" or "sorted_neighbourhood"'):
        Pipeline({"fields": FIRMS, "match": {"delta1": 3}})


@given(st.randoms(use_true_random=True), st.integers(0, 900))
def test_the_sorted_index_gives_the_neighbours_that_a_sorted_list_would(dice, count):
    entries = [(f"{dice.randrange(500):03}", number) for number in range(1, count + 1)]
    gone = {entry for entry in entries if "100" < entry[0] < "400"}
    probe = f"{dice.randrange(500):03}"
    with open_store(None) as store:
        index = Neighbourhood(Workspace(store, "w"), [0], window=5)
        for text, number in entries:
            index.add(number, View([text], [], None))
        for text, number in gone:
            index.remove(number, View([text], [], None))
        found = index.near(View([probe], [], None))
    left = sorted(set(entries) - gone)
    wanted = [entry for entry in left if entry[0] > probe][:4] + [
        entry for entry in left if entry[0] <= probe
    ][-4:]
    assert found == [number for _, number in wanted]
