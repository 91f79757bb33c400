"""Input events as Kafka messages, and back. An event's stamp is fixed here, once."""

import time

from aiokafka import ConsumerRecord

from pagefold.schemas.events import Arrival

Headers = list[tuple[str, bytes]]

# `send` sets these, and dead letters keep them. Kafka's timestamps are too coarse to order a file's lines.
_ARRIVED = "pagefold-arrived"
_SOURCE = "pagefold-source"
_PLACE = "pagefold-place"
_MOST_DIGITS = 18


def entry_headers(arrival: Arrival) -> Headers:
    return [
        (_ARRIVED, b"%d" % arrival.arrived),
        (_PLACE, arrival.place.encode(errors="replace")),
        (_SOURCE, arrival.source.encode(errors="replace")),
    ]


def place_of(record: ConsumerRecord) -> str:
    return f"{record.topic}[{record.partition}]@{record.offset}"


def to_arrival(record: ConsumerRecord) -> Arrival:
    """Reading a message again gives the same arrival, so a replay can't pass for a newer copy."""
    arrived = record.timestamp * 1000 if record.timestamp > 0 else time.time_ns() // 1000
    arrival = Arrival(
        record.value or b"", place_of(record), arrived, record.partition, record.offset, source=record.topic
    )
    for name, value in record.headers:
        if value and name == _ARRIVED and value.isdigit() and len(value) <= _MOST_DIGITS:
            arrival.arrived = int(value)
        elif value and name == _PLACE:
            arrival.place += f" ({value.decode(errors='replace')})"
        elif value and name == _SOURCE:
            arrival.source = value.decode(errors="replace")
    return arrival
