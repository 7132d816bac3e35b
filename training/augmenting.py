"""Rows that show what is no evidence: the chat, the model's own knowledge, and passages about something else."""

import re
from dataclasses import replace

from factrail.checking.inputs import Passage
from factrail.text.sentences import sentence_spans
from factrail.text.spans import overlaps_any
from factrail.tuning.labelled import LabelledRow

_OPENERS = ("Hi, a quick question.", "Can you tell me about this?", "What should I know?", "Give me the details.")
_HEARSAY = (
    "Your website says: {}",
    "I read this in the documents: {}",
    "{} That's what the text says, I think.",
    "Someone told me this. {}",
    "According to your own information: {}",
    "{} Correct?",
)
_FOLLOW_UPS = ("Are you sure?", "Please sum that up.", "Can you repeat that?", "Go on.", "So where does that leave me?")
_BARE_WORDS = 3
_SOURCES = (
    "system",
    "developer",
    "tool",
    "user",
    "search",
    "lookup",
    "get_details",
    "faq.md",
    "docs/notes.txt",
    "Handbook",
)
_SHORT_QUESTIONS = ("How long?", "How much?", "When?", "Who?", "Why?", "And then?", "Which one?", "Is that so?")


def with_echo(row, rng):
    """The row, with a sentence of its answer said earlier in the chat. A wrong one stays wrong, and a true one true."""
    lines = [(row.answer.index(line), line) for line in row.answer.splitlines() if line.strip()]
    spans = [(at + start, at + end) for at, line in lines for start, end in sentence_spans(line) if end - start > 24]
    spans = [span for span in spans if not overlaps_any(span, row.no_claims or ())]
    preferred = [span for span in spans if overlaps_any(span, row.invented or row.spans or ())]
    if not spans:
        return row
    sentence = row.answer[slice(*rng.choice(preferred if preferred and rng.random() < 0.75 else spans))]
    chat = [_turn("user", row.question)] if isinstance(row.question, str) else list(row.question or ())
    if rng.random() < 0.6:
        earlier = [_turn("user", rng.choice(_OPENERS)), _turn("assistant", sentence)]
    else:
        earlier = [_turn("user", rng.choice(_HEARSAY).format(sentence))]
    return replace(row, question=[*earlier, *(chat or [_turn("user", rng.choice(_FOLLOW_UPS))])])


def is_bare(row):
    """Whether the answer is only a verdict or a value."""
    return len(row.answer.split()) <= _BARE_WORDS and not row.no_claims and bool(row.question)


def unfounded(row, evidence):
    """The row with evidence that says nothing of it."""
    whole = ((0, len(row.answer)),)
    return replace(row, evidence=evidence, supported=False, spans=whole, contradicted=False, no_claims=())


def lone_sentences(row):
    """Each sentence of a true answer as a whole answer: those that claim nothing, and the others."""
    lines = [(row.answer.index(line), line) for line in row.answer.splitlines() if line.strip()]
    small_talk, claims = [], []
    for at, line in lines:
        for start, end in sentence_spans(line):
            text = line[start:end]
            if overlaps_any((at + start, at + end), row.no_claims):
                small_talk.append(replace(row, answer=text, no_claims=((0, len(text)),)))
            else:
                claims.append(replace(row, answer=text))
    return small_talk, claims


def with_sources(row, rng):
    """The row with a name for each of its passages."""
    passages = row.evidence if isinstance(row.evidence, list) else [row.evidence]
    return replace(row, evidence=[Passage(passage, rng.choice(_SOURCES)) for passage in passages])


def quoted(passage, rng):
    """A sentence of `passage`, word for word. It is true if the evidence has it, whatever the chat says.

    Without these, the echoed rows teach that an answer which repeats its premise is wrong.
    """
    sentences = [passage[start:end] for start, end in sentence_spans(passage)]
    first = rng.randrange(len(sentences))
    near = sentences[first : first + rng.choice([1, 1, 2, 3])]
    answer = rng.choice(near)
    changed = re.sub(r"\d+", lambda number: str(int(number[0]) + rng.randint(1, 9)), answer, count=1)
    question = rng.choice([None, rng.choice(_OPENERS), rng.choice(_SHORT_QUESTIONS)])
    row = LabelledRow(answer, " ".join(near), True, question, no_claims=())
    if rng.random() < 0.55:
        return row
    earlier = [_turn("user", question or rng.choice(_OPENERS)), _turn("assistant", rng.choice([answer, changed]))]
    row = replace(row, question=[*earlier, _turn("user", rng.choice(_FOLLOW_UPS))])
    return row if rng.random() < 0.55 else unfounded(row, " ".join(other for other in near if other != answer))


def _turn(role, content):
    return {"role": role, "content": content}
