import asyncio

import pytest

from factrail import Guard, InputError
from factrail.guard.outcome import FALLBACK

POLICY = "Shoes can be returned within 30 days. Refunds take 5 working days. Postage costs €6.50."
FIRST, FALSE, LAST = "Shoes can be returned within 30 days.", "Refunds take 15 working days.", "Postage costs €6.50."


def words(text):
    return [word + " " for word in text.split(" ")[:-1]] + text.split(" ")[-1:]


def test_the_first_sentence_is_released_while_the_rest_is_still_being_written(checker):
    arrived = []
    stream = Guard(checker).stream((arrived.append(word) or word for word in words(f"{FIRST} {LAST}")), POLICY)
    assert [(text, len(arrived)) for text in stream] == [(FIRST, 8), (f" {LAST}", 10)]
    assert (stream.outcome.action, stream.outcome.text) == ("none", f"{FIRST} {LAST}")


@pytest.mark.parametrize(
    ("on_fail", "rest"),
    [
        ("replace", f"\n\n{FALLBACK}"),
        ("keep", f" {FALSE} {LAST}"),
        ("mark", f" {FALSE} [unverified] {LAST}"),
        ("trim", f" {LAST}"),
        ("repair", f" Refunds take 5 working days. {LAST}"),
    ],
)
def test_the_policy_applies_to_what_has_not_been_shown(checker, on_fail, rest):
    stream = Guard(checker, on_fail=on_fail).stream(words(f"\n{FIRST} {FALSE} {LAST}"), POLICY)
    assert list(stream) == [f"\n{FIRST}", rest]
    assert (stream.outcome.action, stream.outcome.text) == (on_fail, f"\n{FIRST}{rest}")


def test_an_async_stream_that_fails_at_once_shows_only_the_fallback(checker):
    async def chunks():
        for word in words(f"{FALSE} {FIRST}"):
            yield word

    async def read():
        return [text async for text in Guard(checker).stream(chunks(), POLICY)]

    assert asyncio.run(read()) == [FALLBACK]


def test_a_stream_that_breaks_shows_nothing_more_and_has_no_outcome(checker):
    def chunks():
        yield FIRST
        raise ConnectionError

    stream, shown = Guard(checker).stream(chunks(), POLICY), []
    with pytest.raises(ConnectionError):
        shown += stream
    assert shown == []
    with pytest.raises(InputError, match="no outcome"):
        _ = stream.outcome
