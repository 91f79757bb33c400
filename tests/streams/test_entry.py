from aiokafka import ConsumerRecord
from hypothesis import given
from hypothesis import strategies as st

from pagefold.schemas.events import Arrival
from pagefold.streams.entry import entry_headers, to_arrival


def consumed(headers):
    return ConsumerRecord("crawl", 2, 41, 1_700_000_000_000, 0, None, b"{}", None, 0, 2, headers)


def test_an_event_keeps_the_time_and_place_of_its_entry():
    arrival = to_arrival(consumed(entry_headers(Arrival(b"", "shops.csv:7", 123, source="shops"))))
    assert (arrival.arrived, arrival.place, arrival.source) == (123, "crawl[2]@41 (shops.csv:7)", "shops")


@given(
    st.lists(st.tuples(st.sampled_from(["pagefold-arrived", "pagefold-place", "x"]), st.none() | st.binary()))
)
def test_any_headers_give_an_arrival_whose_stamp_can_be_stored(headers):
    assert 0 <= to_arrival(consumed(headers)).arrived < 2**63
