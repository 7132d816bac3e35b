"""Running a function over rows in this process."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Enough rows in flight that one slow row does not leave the other workers idle.
_ROWS_AHEAD_PER_WORKER = 8
_POLL_SECONDS = 0.1
_GRACE_SECONDS = 1.0


def map_in_order(
    function: Callable[[Item], Result], items: Iterable[Item], workers: int
) -> Generator[Result, None, None]:
    """Yield `function(item)` for each item, in order, reading only a little ahead of the results.

    Threads suffice, because models release the interpreter lock and remote systems wait on sockets.
    If reading `items` fails, the results of the items before the failure come first.
    """
    pending: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(workers)
    source = iter(items)
    try:
        while True:
            try:
                item = next(source)
            except StopIteration:
                break
            except Exception:
                yield from (future.result() for future in pending)
                raise
            pending.append(pool.submit(function, item))
            while pending and (pending[0].done() or len(pending) >= workers * _ROWS_AHEAD_PER_WORKER):
                yield pending.popleft().result()
        yield from (future.result() for future in pending)
    finally:
        pool.shutdown(cancel_futures=True)


def unless_cancelled(cancel: threading.Event, function: Callable[..., Result], *arguments: Any) -> Result:
    """`function(*arguments)`, or `CancelledError` soon after `cancel` is set. The call is then left to end alone."""
    if cancel.is_set():
        raise CancelledError
    future: Future[Result] = Future()

    def call() -> None:
        try:
            future.set_result(function(*arguments))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=call, daemon=True).start()
    while not wait([future], _POLL_SECONDS).done:
        if cancel.is_set() and not wait([future], _GRACE_SECONDS).done:
            raise CancelledError
    return future.result()
