"""Work that belongs to the server and not to a request, so that it goes on when its client has gone."""

import threading
from collections.abc import Callable

from factrail.server.errors import as_api_error


class BackgroundJobs:
    """Jobs by their ids, each in a thread of its own. Hold `lock` while deciding to start one."""

    def __init__(self) -> None:
        self.running: dict[str, tuple[threading.Thread, threading.Event]] = {}
        self.failures: dict[str, str] = {}
        self.lock = threading.Lock()

    def start(self, job_id: str, work: Callable[[threading.Event], object]) -> None:
        """Run `work`, which should end soon after its event is set."""

        def run() -> None:
            try:
                work(cancel)
            except Exception as error:
                self.failures[job_id] = as_api_error(error).body["error"]
            finally:
                del self.running[job_id]

        thread, cancel = threading.Thread(target=run, name=f"factrail-{job_id}"), threading.Event()
        self.failures.pop(job_id, None)
        self.running[job_id] = thread, cancel
        thread.start()

    def cancel(self, *job_ids: str) -> None:
        """Stop those of these jobs that are running, and wait for that."""
        jobs = list(filter(None, map(self.running.get, job_ids)))
        for _, cancel in jobs:
            cancel.set()
        for thread, _ in jobs:
            thread.join()

    def close(self) -> None:
        """Stop every job."""
        with self.lock:
            self.cancel(*self.running)
