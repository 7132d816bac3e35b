import threading

from factrail.models.protocols import Pair
from factrail.server.scheduler import FifoSemaphore, ScheduledNLIModel


def test_the_semaphore_lets_threads_in_as_they_came(until):
    semaphore, order = FifoSemaphore(1), []

    def visit(number):
        semaphore.enter()
        order.append(number)
        semaphore.leave()

    semaphore.enter()
    for number in range(5):
        threading.Thread(target=visit, args=[number]).start()
        until(lambda: len(semaphore._waiting) > number)  # noqa: B023
    semaphore.leave()
    visit("back again")
    assert order == [0, 1, 2, 3, 4, "back again"]


class Echo:
    name, revision, max_tokens = "echo", "1", 512
    max_segments, is_multilingual = 1, False

    def __init__(self):
        self.calls = []

    def score(self, pairs):
        self.calls.append(len(pairs))
        return [[pair.claim] for pair in pairs]


def test_pairs_are_spread_over_the_idle_cores_and_come_back_in_order():
    model, cores = Echo(), FifoSemaphore(4)
    cores.enter()
    claims = ["bb", "a", "eeeee", "a", "dddd", "ccc"]
    assert ScheduledNLIModel(model, cores).judge([Pair("", claim) for claim in claims]) == claims
    assert (model.calls, cores.free) == ([3, 2], 3)
