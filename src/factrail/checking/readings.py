"""A reading: one window with its evidence, its notes and the chat, as the model takes them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from factrail.checking.case import Case
from factrail.checking.chunks import Chunk, render
from factrail.checking.notes import Notes, write_notes
from factrail.checking.retrieval import Match, retrieve
from factrail.checking.segments import Segment
from factrail.checking.windows import Window
from factrail.models.protocols import ModelInput, NLIModel
from factrail.text.excerpt import Excerpt
from factrail.text.sentences import estimate_tokens, middle_break, sentence_spans

# The more that a window and its question say, the more there is to prove.
_LEAST_EVIDENCE_TOKENS, _EVIDENCE_A_TOKEN, _MOST_EVIDENCE_TOKENS = 260, 1.4, 390
# Plain NLI models were trained on short premises, and do worse on long ones.
_PLAIN_EVIDENCE_TOKENS = 160
_CHAT_TOKENS = 150
_NOTES_TOKENS = 70
# A plain model reads a segment of so few words after the question, which it may be the bare answer to.
_SHORT_ANSWER_WORDS = 5


@dataclass(frozen=True, slots=True)
class Reading:
    """The model's input, and for each of its segments what was found on the way."""

    input: ModelInput
    segments: tuple[Segment, ...]
    matches: tuple[Match, ...]
    notes: tuple[Notes, ...]
    follows: bool
    """Whether another window comes before it."""
    chunks: tuple[Chunk, ...] = ()
    """What was retrieved for it, in evidence order."""


def prepare(window: Window, case: Case, model: NLIModel) -> Reading:
    """Retrieve the window's evidence, work out its notes, and fit them all into `model`'s input."""
    is_plain = model.max_segments == 1
    turns = case.chat.last_turns(_CHAT_TOKENS)
    if is_plain:
        # To a plain model, all of a premise is evidence. So it gets no chat, and each segment must stand alone.
        window = replace(window, segments=(_standing_alone(window.segments[0], turns, model),))
        turns, tokens = [], _PLAIN_EVIDENCE_TOKENS
    else:
        said = estimate_tokens(" ".join([*window.texts, *(text for _, text in turns[-1:])]))
        tokens = min(_LEAST_EVIDENCE_TOKENS + int(_EVIDENCE_A_TOKEN * said), _MOST_EVIDENCE_TOKENS)
    asked = _chat_queries(turns)
    indexes, sources = case.evidence_for([*window.texts, *asked])
    found = retrieve(window.texts, asked, indexes, case.embedder, tokens)
    notes = write_notes(window.texts, [chunk for _, chunk in found.chunks], sources, window.earlier)
    context = [
        _labelled("Notes:", _note_lines(notes)),
        _labelled("Chat:", [f"{speaker}: {text}" for speaker, text in turns]),
        _labelled("Answer so far:", [] if is_plain else [window.earlier]),
    ]
    glossed = [(place, _glossed(chunk, notes)) for place, chunk in found.chunks]
    for premise in _premises(glossed, context):
        if model.count_tokens(item := ModelInput(premise, window.texts)) <= model.max_tokens:
            break
    chunks = tuple(chunk for _, chunk in sorted(found.chunks, key=lambda entry: entry[0]))
    return Reading(item, window.segments, found.matches, tuple(notes), bool(window.earlier), chunks)


def _chat_queries(turns: Sequence[tuple[str, str]]) -> list[str]:
    """The question, its last sentence, and the turns before it, which name what a follow-up is about."""
    if not turns:
        return []
    question = turns[-1][1]
    last = [question[start:end] for start, end in sentence_spans(question)[-1:]]
    before = " ".join(text for _, text in turns[-3:-1])
    return [query for query in dict.fromkeys([question, *last, before]) if query]


def _glossed(chunk: Chunk, notes: Sequence[Notes]) -> Chunk:
    glosses = {(gloss.at, gloss.text) for note in notes for gloss in note.glosses if gloss.chunk is chunk}
    for at, text in sorted(glosses, reverse=True):
        chunk = replace(chunk, text=chunk.text[:at] + text + chunk.text[at:])
    return chunk


def _note_lines(notes: Sequence[Notes]) -> Iterator[str]:
    """Each segment's first line, then each one's second, for as long as there is room."""
    ranked = sorted(((rank, line) for note in notes for rank, line in enumerate(note.lines)), key=lambda pair: pair[0])
    room = _NOTES_TOKENS
    for line in dict.fromkeys(line for _, line in ranked):
        if (tokens := estimate_tokens(line)) <= room:
            room -= tokens
            yield line


def _labelled(label: str, parts: Sequence[str] | Iterator[str]) -> str:
    return f"{label} {text}" if (text := " ".join(parts)) else ""


def _premises(chunks: list[tuple[int, Chunk]], context: list[str]) -> Iterator[str]:
    """Ever shorter premises. The worst chunks go first, then the context, then the end of the best chunk."""
    while True:
        evidence = render([chunk for _, chunk in sorted(chunks, key=lambda entry: entry[0])])
        yield " ".join(filter(None, [evidence, *context]))
        if len(chunks) > 1:
            chunks.pop()
        elif context:
            context.pop()
        else:
            break
    while len(evidence) > 1:
        yield (evidence := evidence[: middle_break(evidence, 0, len(evidence))])


def _standing_alone(segment: Segment, turns: Sequence[tuple[str, str]], model: NLIModel) -> Segment:
    """An item after its lead-in, or a short answer after its question, if that leaves room for evidence."""
    before = " ".join(segment.context) if segment.is_item else ""
    if turns and not before and len(segment.text.split()) <= _SHORT_ANSWER_WORDS:
        before = _chat_queries(turns[-1:])[-1]
    words = Excerpt.join([f"{before} " if before else "", segment.words])
    fits = model.count_tokens(ModelInput("", (words.text,))) <= model.max_tokens // 2
    return replace(segment, words=words) if fits else segment
