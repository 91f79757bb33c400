"""An arrival's JSON as an object, within the limits."""

import json
from typing import Any

import msgspec

from pagefold.schemas.config.limits import Limits
from pagefold.schemas.errors import RefusedError
from pagefold.schemas.events import Arrival

_MOST_NESTING = 64
_TOO_DEEP = f"JSON nested more than {_MOST_NESTING} levels deep"
_MOST_BRACKETS = 2_000_000  # each may become an object many times its size
_CONTAINERS = frozenset({dict, list})
_LONG_STRING = 16_384  # bytes
_decode_json = msgspec.json.Decoder().decode
_split_object = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


def event_of(arrival: Arrival, limits: Limits, put_off: str | None = None) -> dict[str, Any]:
    """A long string under the key `put_off` is left as a `Raw`, which copies nothing."""
    if arrival.problem is not None:
        raise RefusedError(arrival.problem)
    event = arrival.payload
    if isinstance(event, bytes):
        if len(event) > limits.event_bytes:
            raise RefusedError(f"larger than {limits.event_bytes:,} bytes (limits.event_bytes)")
        event = _parse(event, put_off if len(event) > _LONG_STRING else None)
    if len(event) > limits.fields_per_record:
        raise RefusedError(f"more than {limits.fields_per_record:,} fields (limits.fields_per_record)")
    if not _CONTAINERS.isdisjoint(map(type, event.values())):
        _check_nesting(event)
    return event


def _parse(payload: bytes, put_off: str | None) -> dict[str, Any]:
    if len(payload) > _MOST_BRACKETS and payload.count(b"[") + payload.count(b"{") > _MOST_BRACKETS:
        raise RefusedError(f"more than {_MOST_BRACKETS:,} opening brackets")
    try:
        event = _decode_all_but(put_off, payload) if put_off else _decode_json(payload)
    except RecursionError:
        raise RefusedError(_TOO_DEEP) from None
    except ValueError:
        event = _parse_as_python_writes(payload)
    if not isinstance(event, dict):
        raise RefusedError("not a JSON object")
    return event


def _decode_all_but(put_off: str, payload: bytes) -> dict[str, Any]:
    return {
        key: value if key == put_off and _is_long_string(value) else _decode_json(value)
        for key, value in _split_object(payload).items()
    }


def _is_long_string(value: msgspec.Raw) -> bool:
    return len(value) > _LONG_STRING and memoryview(value)[0] == ord('"')


def _parse_as_python_writes(payload: bytes) -> object:
    """Python's own encoder, which most crawlers use, writes NaN and halves of surrogate pairs."""
    try:
        event = json.loads(payload.decode("utf-8-sig"), parse_constant=lambda _: None, strict=False)
        return json.loads(json.dumps(event, ensure_ascii=False).encode(errors="replace"))
    except RecursionError:
        raise RefusedError(_TOO_DEEP) from None
    except UnicodeDecodeError as error:
        raise RefusedError(f"not UTF-8 text, at byte {error.start + 1}: save JSON as UTF-8") from None
    except json.JSONDecodeError as error:
        reason = error.msg.removesuffix(" at")
        raise RefusedError(
            f"not JSON: {reason[0].lower()}{reason[1:]} at character {error.pos + 1}"
        ) from None
    except ValueError:
        raise RefusedError("a number has too many digits") from None


def _check_nesting(event: dict[str, Any]) -> None:
    level: list[Any] = [event]
    for _ in range(_MOST_NESTING):
        level = [
            child
            for node in level
            for child in (node.values() if type(node) is dict else node)
            if type(child) in _CONTAINERS
        ]
        if not level:
            return
    raise RefusedError(_TOO_DEEP)
