"""What an endpoint is: a plain function from a call to something that can be written as JSON."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from threading import Lock
from typing import Annotated, Literal, NamedTuple, TypeVar

import msgspec

from pagefold.oversight.deployment import Deployment
from pagefold.oversight.watching import Watcher
from pagefold.schemas.errors import PagefoldError

T = TypeVar("T")
Name = Annotated[str, msgspec.Meta(min_length=1, max_length=8192)]


class BadRequestError(PagefoldError):
    pass


@dataclass(frozen=True)
class Call:
    deployment: Deployment
    watcher: Watcher
    writing: Lock  # the store takes one writer at a time
    parameters: Mapping[str, str]  # from the path and the query
    payload: bytes

    def query(self, shape: type[T]) -> T:
        try:
            return msgspec.convert(dict(self.parameters), shape, strict=False)
        except msgspec.ValidationError as error:
            raise BadRequestError(f"in the query: {error}") from None

    def body(self, shape: type[T]) -> T:
        try:
            return msgspec.json.decode(self.payload, type=shape)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise BadRequestError(f"in the body: {error}") from None


class Endpoint(NamedTuple):
    method: Literal["GET", "POST"]
    path: str
    answer: Callable[[Call], object]
    writes: bool = False

    def respond(self, call: Call) -> object:
        if self.writes:
            with call.writing:
                return self.answer(call)
        return call.deployment.catalog().steadily(lambda: self.answer(call))
