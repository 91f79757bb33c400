"""Loops that numpy can't express. They run as plain Python for a small job, and compiled for a large one.

Loading numba takes half a second. Compiling takes far longer, so its results are kept on disk, and the
loops use plain indexing only: sorting, slice assignment and dictionaries each take seconds to compile.
Their integers must not overflow, which the compiled code would allow and numpy does not.
"""

from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from pickle import UnpicklingError
from threading import Lock
from time import thread_time
from typing import Any, TypeVar, cast

from xxhash import xxh32_hexdigest

F = TypeVar("F", bound=Callable[..., Any])

_PATIENCE_SECONDS = 0.5
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}


class _Compiler:
    def __init__(self) -> None:
        self.patience = _PATIENCE_SECONDS  # what is left of it
        self.new_steps: list[Callable[..., Any]] = []
        self.compiled: dict[Callable[..., Any], Callable[..., Any]] = {}
        self._lock = Lock()

    def run(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        if self.patience <= 0:
            return self._compile(function, arguments)(*arguments)
        start = thread_time()
        result = function(*arguments)
        self.patience -= thread_time() - start
        return result

    def _compile(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Callable[..., Any]:
        import numba
        from numba.extending import register_jitable

        with self._lock:
            while self.new_steps:
                register_jitable(forceinline=True, **_OPTIONS)(self.new_steps.pop())
            # numba files its results by this name, and would miss a change to another file's constants.
            function.__qualname__ = f"{function.__name__}_{_source_digest()}"
            try:
                compiled = numba.njit(function, cache=True, **_OPTIONS)
                compiled.compile(tuple(map(numba.typeof, arguments)))
            except (
                RuntimeError,
                OSError,
                EOFError,
                UnpicklingError,
            ):  # the cache is read-only, full or damaged
                compiled = numba.njit(function, **_OPTIONS)
            self.compiled[function] = compiled
        return self.compiled[function]


_compiler = _Compiler()


def kernel(function: F) -> F:
    """Marks a loop that Python calls. Give it writable, contiguous arrays, or it is compiled once more."""

    @wraps(function)
    def call(*arguments: Any) -> Any:
        compiled = _compiler.compiled.get(function)
        return compiled(*arguments) if compiled else _compiler.run(function, arguments)

    return cast(F, call)


def step(function: F) -> F:
    """Marks a function that kernels call."""
    _compiler.new_steps.append(function)
    return function


def expect_much_work() -> None:
    """From now on, kernels are compiled."""
    _compiler.patience = 0


@cache
def _source_digest() -> str:
    sources = sorted(Path(__file__).parents[2].rglob("*.py"))
    return xxh32_hexdigest(b"".join(map(Path.read_bytes, sources)))
