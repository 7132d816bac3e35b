import asyncio
import itertools
import json
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from factrail import Checker, InputError, KnowledgeBase, LimitError, ModelError
from factrail.checking import case, pipeline, streaming
from factrail.models.load import load_nli_model

FERRY = "The ferry leaves Dover at 14:00. It carries 1,987 passengers. A ticket costs $12.50. Dr. Vogt is the captain."
ANSWER = "The ferry leaves Dover at 2 pm. It carries 1,897 passengers. A ticket costs $12.50."
# Eight segments fill a window, so this has two.
TWO_WINDOWS = "It sails from Dover. " * 5 + ANSWER + " Dr. Vogt is the captain."
FIRST_WINDOW = TWO_WINDOWS.index("Vogt is") + 5
PATIENCE = 60

AWKWARD = [
    "🙂 Dr. Vogt is the captain, e.g. on Mondays. A ticket costs approx. $12.50 at 2 p.m. today. She is tall.",
    "Certainly! The ferry has:\n\n1. A bar\n2. **A shop** [1]\n   - open until 9.30\n\nIt is new. [2] Anything else?",
    "## Fares\r\n\r\n| No. of seats | Fare |\r\n|---|---|\r\n| 1 | $12.50 |\r\n| 2 | $25 |\r\n\r\nDogs go free.",
    "Run this:\n\n```python\nbook(seats=2). Then pay. Now\n```\n\nThe ferry waits.\n\n```\nIt is late. Go home.\n```",
    "Timetable\n---\nThe ferry leaves at two\nand is back by six. Cars wait.\n\nSources:\n- Ferry guide\n- Port map",
    'The captain said "We sail at two. Be early. Bring a coat." Nobody was late (it rained. We ran). The end came.',
    "The ferry stops at "
    + ", ".join(f"pier {name}{name}" for name in "abcdefghijklmnopqrstuvwxyz" * 3)
    + ". It is slow.",
    '{"fare": "$12.50", "note": "It leaves at two. It is slow. It is full.", "name": "The ferry"}',
    'It sails today. See:\n```json\n{\n  "fare": 12.5,\n  "name": "The ferry"\n}\n```\nDogs go free. Cars wait.',
    "Sure! I hope that this helps. Let me know if you need more.",
    "",
]


class Watched:
    """The real model, which notes its inputs and can be made to wait or to fail."""

    def __init__(self, model):
        self._model = model
        self.pairs = []
        self.before_judging = lambda: None

    def __getattr__(self, name):
        return getattr(self._model, name)

    def score(self, pairs):
        self.before_judging()
        self.pairs += pairs
        return self._model.score(pairs)


@pytest.fixture(scope="module")
def _watched_checker():
    model = Watched(load_nli_model("base", threads=1))
    return Checker(model, threads=1), model


@pytest.fixture
def watched(_watched_checker):
    checker, model = _watched_checker
    model.__init__(model._model)
    return checker, model


@pytest.fixture
def in_step(monkeypatch):
    """Every draft is judged before the next chunk is read, as with a slow writer."""

    class Waiting(ThreadPoolExecutor):
        def submit(self, job):
            future = super().submit(job)
            future.exception()
            return future

    monkeypatch.setattr(streaming, "ThreadPoolExecutor", Waiting)


def cut(text, seed=0):
    sizes, start = random.Random(seed), 0
    while start < len(text):
        yield text[start : (start := start + sizes.randint(0, 9))]


async def arriving(chunks):
    for chunk in chunks:
        await asyncio.sleep(0)
        yield chunk


def decisions(claims):
    return [(claim.start, claim.end, claim.status) for claim in claims]


def ragtruth(data, count):
    for task in ("qa", "summary", "data2txt"):
        lines = (data / "grounding" / f"ragtruth_{task}.dev.jsonl").read_text("utf-8").splitlines()
        for row in map(json.loads, random.Random(0).sample(lines, count)):
            yield row["answer"], row["evidence"], row.get("question")


def test_a_window_is_judged_when_it_closes_and_only_the_last_is_left_for_the_end(watched, in_step):
    checker, model = watched
    stream = checker.check_stream(TWO_WINDOWS, FERRY)
    seen = [(claim.passed, stream.text == TWO_WINDOWS) for claim in stream]
    assert seen == [(True, False)] * 6 + [(False, False), (True, False), (True, True)]
    assert [len(item.segments) for item in model.pairs] == [8, 1]
    assert stream.verdict == checker.check(TWO_WINDOWS, FERRY)


@pytest.mark.parametrize("answer", AWKWARD, ids=range(len(AWKWARD)))
def test_no_half_written_claim_is_judged_wherever_the_chunks_are_cut(checker, in_step, answer):
    answer = "It sails. " * 7 * answer.startswith(("🙂", "Cert", "The")) + answer
    whole = checker.check(answer, "", "Does the ferry sail?")
    for chunks in (answer, cut(answer)):
        stream = checker.check_stream(chunks, "", "Does the ferry sail?")
        assert list(stream) == list(whole.claims)
        assert stream.verdict == whole


@pytest.mark.slow
def test_real_answers_get_the_verdicts_of_check(checker, in_step, data):
    for answer, evidence, question in [*ragtruth(data, 3), *((answer, FERRY, None) for answer in AWKWARD)]:
        stream = checker.check_stream(cut(answer), evidence, question)
        assert decisions(stream) == decisions(stream.verdict.claims)
        assert stream.verdict == checker.check(answer, evidence, question)


def test_a_claim_that_later_text_changes_comes_again(checker, in_step):
    answer = (
        "It sails. " * 7
        + "\n\nFares. Per person | Price\n---|---\nAdult | $12.50\n\nThe ferry leaves Dover. It is new."
    )
    stream = checker.check_stream(answer, "")
    given, final = decisions(stream), decisions(stream.verdict.claims)
    assert stream.verdict == checker.check(answer, "")
    assert set(final) < set(given)  # The header looked like a sentence until the next line made it a table's.


def test_a_knowledge_base_gives_the_verdict_of_check_and_no_window_is_judged_twice(watched, in_step, tmp_path):
    checker, model = watched
    with KnowledgeBase(tmp_path / "kb") as base:
        base.add_facts(["The ferry leaves Dover at 14:00.", "It carries 1,987 passengers.", "A ticket costs $12.50."])
        stream = checker.check_stream(TWO_WINDOWS, base)
        assert [(claim.passed, stream.text == TWO_WINDOWS) for claim in stream][5:] == [(1, 0), (0, 0), (1, 0), (0, 1)]
        assert len(model.pairs) == 2
        assert stream.verdict == checker.check(TWO_WINDOWS, base)


def test_evidence_is_indexed_once(checker, in_step, monkeypatch):
    calls, cut_into_chunks = [], case.cut_into_chunks
    monkeypatch.setattr(case, "cut_into_chunks", lambda *arguments: calls.append(1) or cut_into_chunks(*arguments))
    assert len(list(checker.check_stream(TWO_WINDOWS, FERRY))) == 9
    assert len(calls) == 1


def test_a_long_answer_is_parsed_a_bounded_number_of_times(checker, in_step, monkeypatch):
    parsed = []
    monkeypatch.setattr(pipeline, "segments_of", lambda draft, case: parsed.append(len(draft)) or [])
    list(checker.check_stream(["The ferry leaves. "] * 5_000, ""))
    assert sum(parsed) < 110 * max(parsed)


def test_a_slow_judgement_does_not_hold_up_reading(watched):
    checker, model = watched
    judging, all_read = threading.Event(), threading.Event()
    waits = []
    model.before_judging = lambda: (judging.set(), waits.append(all_read.wait(PATIENCE)))

    def chunks():
        yield TWO_WINDOWS[:FIRST_WINDOW]
        assert judging.wait(PATIENCE)
        yield from TWO_WINDOWS[FIRST_WINDOW:]
        all_read.set()

    assert [claim.passed for claim in checker.check_stream(chunks(), FERRY)][5:] == [True, False, True, True]
    assert all(waits)


def test_an_async_stream_gives_a_claim_while_the_writer_is_silent(checker):
    async def read():
        first_is_seen = asyncio.Event()

        async def chunks():
            yield TWO_WINDOWS[:FIRST_WINDOW]
            await first_is_seen.wait()
            yield None
            yield TWO_WINDOWS[FIRST_WINDOW:]

        stream, claims = checker.check_stream(chunks(), FERRY), []
        async for claim in stream:
            claims.append(claim)
            first_is_seen.set()
        return claims, stream.verdict

    claims, verdict = asyncio.run(asyncio.wait_for(read(), PATIENCE))
    assert verdict == checker.check(TWO_WINDOWS, FERRY)
    assert claims == list(verdict.claims)


def test_leaving_an_async_stream_stops_the_reading(checker):
    async def read():
        stopped = asyncio.Event()

        async def chunks():
            try:
                yield TWO_WINDOWS
                await asyncio.Event().wait()
            finally:
                stopped.set()

        stream = checker.check_stream(chunks(), "")
        async for _ in stream:
            break
        await stopped.wait()
        return stream

    with pytest.raises(InputError, match="not been read to its end"):
        _ = asyncio.run(asyncio.wait_for(read(), PATIENCE)).verdict


def read_plainly(checker, chunks, evidence):
    return checker.check_stream(chunks, evidence), list


def read_async(checker, chunks, evidence):
    async def claims(stream):
        return [claim async for claim in stream]

    return checker.check_stream(arriving(chunks), evidence), lambda stream: asyncio.run(claims(stream))


def broken_off():
    yield ANSWER
    raise ConnectionError("the writer has gone")


@pytest.mark.parametrize("start", [read_plainly, read_async])
@pytest.mark.parametrize(
    ("chunks", "error", "message"),
    [
        (broken_off, ConnectionError, "has gone"),
        (lambda: ["The ferry", b" leaves."], InputError, "at character 9 is of type bytes"),
        (lambda: itertools.repeat("ferry " * 1_000), LimitError, "max_answer_chars"),
    ],
)
def test_a_stream_that_fails_has_no_verdict(checker, start, chunks, error, message):
    stream, read = start(checker, chunks(), "")
    with pytest.raises(error, match=message):
        read(stream)
    with pytest.raises(InputError, match="no verdict"):
        _ = stream.verdict


@pytest.mark.parametrize("start", [read_plainly, read_async])
def test_a_failure_of_the_model_is_an_error(watched, start):
    def fail():
        raise ModelError("out of memory")

    checker, model = watched
    model.before_judging = fail
    stream, read = start(checker, cut(ANSWER), FERRY)
    with pytest.raises(ModelError, match="out of memory"):
        read(stream)
    with pytest.raises(InputError, match="no verdict"):
        _ = stream.verdict


def test_misuse_is_named(checker):
    with pytest.raises(InputError, match="Passage 0"):
        checker.check_stream(ANSWER, 7)
    with pytest.raises(InputError, match="chunks must be"):
        checker.check_stream(None, FERRY)
    with pytest.raises(InputError, match="async for"):
        list(checker.check_stream(arriving(ANSWER), FERRY))
    stream = checker.check_stream([], FERRY)
    assert list(stream) == []
    with pytest.raises(InputError, match="only once"):
        list(stream)
