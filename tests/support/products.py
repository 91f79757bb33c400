"""A few products, as feeds and pages give them, for the tests on Kafka."""

KETTLE = {"name": "Alder Tavira 1.7 l steel kettle", "brand": "Alder", "mpn": "AK-170394"}
LAMP = {"name": "Corvo Minuet brass desk lamp", "brand": "Corvo", "mpn": "CL-552018"}
DRILL = {"name": "Fjell Rambler 18 V cordless drill", "brand": "Fjell", "mpn": "FD-906471"}
FAN = {"name": "海燕 静音落地扇 遥控款", "brand": "海燕", "mpn": "HY-338120"}


def record(name, product, /, **more):
    """Each record has its own source, named like itself."""
    return {"source": name, "id": name, **product, **more}


def deletion(name):
    return record(name, {}, deleted=True)


def decision(left, right, verdict):
    from pagefold.schemas.records import Decision, RecordKey

    return Decision(RecordKey(left, left), RecordKey(right, right), verdict, "ilka", "2026-03-01T10:00:00Z")
