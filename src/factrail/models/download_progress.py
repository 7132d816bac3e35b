"""The hub client's download progress, shown as factrail's own: in a log as in a terminal, and never when idle."""

import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from factrail.progress import Advance, progress

_MEGABYTE = 10**6


class _Display(ExitStack):
    """One bar of megabytes. The client learns the total file by file, so the bar starts afresh when it grows."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._name = name
        self._lock = threading.Lock()
        self._advance: Advance | None = None
        self._bytes = self._total = 0

    def add(self, size: int, total_size: int) -> None:
        with self._lock:
            done, total = self._bytes // _MEGABYTE, total_size // _MEGABYTE
            self._bytes += size
            if total > self._total:
                self.close()
                if not self._advance:
                    print(f"Downloading {self._name} from the Hugging Face hub.", file=sys.stderr, flush=True)
                self._advance, self._total = self.enter_context(progress("Megabytes", total, done)), total
            if self._advance:
                self._advance(self._bytes // _MEGABYTE - done)


@contextmanager
def download_progress(name: str) -> Iterator[type]:
    """A `tqdm_class` for the client's downloads."""
    from huggingface_hub.utils.tqdm import tqdm

    byte_bars: list[Any] = []
    display = _Display(name)

    class Bar(tqdm):
        def __init__(self, *args: Any, **settings: Any) -> None:
            super().__init__(*args, **settings | {"disable": True})  # type: ignore[no-untyped-call]
            if settings.get("unit") == "B":
                byte_bars.append(self)

        def update(self, n: float | None = 1) -> None:
            # Some versions count bytes twice: as received, and then as written.
            if byte_bars and self is byte_bars[-1]:
                display.add(int(n or 0), int(self.total or 0))

    with display:
        yield Bar
