"""What callers pass to a check, validated and brought into one form: the answer, the evidence and the chat."""

import dataclasses
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, time
from decimal import Decimal
from typing import Any, TypeAlias
from uuid import UUID

from factrail.errors import InputError, LimitError
from factrail.knowledge.base import KnowledgeBase
from factrail.text.records import too_deep
from factrail.text.sentences import estimate_tokens

Record: TypeAlias = Mapping[str, Any] | Sequence[Any]

_ROLES = {"user": "User", "human": "User", "assistant": "Assistant", "ai": "Assistant"}
_ASSISTANT_TOKENS = 40
_ASSISTANT_TURNS = 2
_LEAST_TOKENS = 12


@dataclass(frozen=True, slots=True)
class Passage:
    """A piece of evidence, text or a record, with the name that citations give as its source."""

    text: str | Record
    source: str | None = None


_EvidenceItem: TypeAlias = str | Passage | Mapping[str, Any] | KnowledgeBase
Evidence: TypeAlias = _EvidenceItem | Sequence[_EvidenceItem | Record]
QuestionOrChat: TypeAlias = str | Sequence[Mapping[str, Any]] | None


@dataclass(frozen=True, slots=True)
class Document:
    """A passage as text. A record that came as an object is JSON that the caller has never seen."""

    text: str
    source: str | None
    came_as_object: bool
    metadata: str = ""
    """The other fields of a retriever's hit, as JSON."""


@dataclass(frozen=True, slots=True)
class Limits:
    """The largest input that a check accepts."""

    max_answer_chars: int = 100_000
    max_evidence_chars: int = 2_000_000
    max_depth: int = 64

    def __post_init__(self) -> None:
        for name, limit in dataclasses.asdict(self).items():
            if not isinstance(limit, int) or limit < 1:
                raise InputError(f"{name} must be a whole number from 1, not {limit!r}.")


def read_answer(answer: object, limits: Limits) -> str:
    """`answer`, if it is text of a size that can be checked."""
    if not isinstance(answer, str):
        raise InputError(f"The answer must be a string, not {kind_of(answer)}.")
    _refuse_over(len(answer), limits.max_answer_chars, "answer", "max_answer_chars")
    return answer


def read_evidence(evidence: object, limits: Limits) -> list[Document]:
    """One document for each passage of the evidence."""
    documents = []
    size = 0
    for place, passage in enumerate(as_passages(evidence)):
        if isinstance(passage.text, str):
            documents.append(Document(passage.text, passage.source, came_as_object=False))
        elif isinstance(passage.text, Mapping) and (key := _text_key(passage.text)):
            facts = _facts_of_hit(passage.text, key)
            metadata = _as_json(facts, place, limits) if facts else ""
            documents.append(Document(passage.text[key], passage.source, came_as_object=False, metadata=metadata))
        else:
            documents.append(Document(_as_json(passage.text, place, limits), passage.source, came_as_object=True))
        size += len(documents[-1].text) + len(documents[-1].metadata)
        _refuse_over(size, limits.max_evidence_chars, "evidence", "max_evidence_chars")
    return documents


def as_passages(evidence: object, source: str | None = None) -> list[Passage]:
    """Evidence in any of its forms as a list of passages. Those that name no source get `source`."""
    return [_as_passage(item, place, source) for place, item in enumerate(as_items(evidence))]


def knowledge_bases(evidence: object) -> list[KnowledgeBase]:
    """The knowledge bases in the evidence. Each counts as an empty passage, so that the others keep their numbers."""
    return [item for item in as_items(evidence) if isinstance(item, KnowledgeBase)]


def with_base(evidence: object, base: KnowledgeBase) -> Evidence:
    """`base` after the passages of `evidence`, if there are any."""
    passages = [] if evidence is None else as_passages(evidence)
    return [*passages, base] if passages else base


def as_items(evidence: object) -> Sequence[Any]:
    """The items of a list of evidence, or the one item that it is."""
    return evidence if isinstance(evidence, list | tuple) else [evidence]


def _as_passage(item: object, place: int, source: str | None) -> Passage:
    if isinstance(item, KnowledgeBase):
        return Passage("")
    if isinstance(item, Passage):
        source, item = item.source or source, item.text
    elif isinstance(item, Mapping) and (key := _text_key(item)):
        metadata = item["metadata"] if isinstance(item.get("metadata"), Mapping) else {}
        names = (item.get("source"), metadata.get("source"), item.get("id"))
        source = next((name for name in names if _is_name(name)), source)
        item = item if _facts_of_hit(item, key) else item[key]
    if isinstance(item, os.PathLike):
        raise InputError(f"Passage {place} of the evidence is a path. Read the file with factrail.read_document(path).")
    if not isinstance(item, str | Mapping | list | tuple):
        raise InputError(
            f"Passage {place} of the evidence must be a string, a record or a Passage, not {kind_of(item)}."
        )
    return Passage(item, None if source is None else str(source))


def _text_key(item: Mapping[str, Any]) -> str | None:
    """The key of the text, if `item` is a retriever's hit and not a record that happens to have a text."""
    key = next((key for key in ("text", "page_content") if isinstance(item.get(key), str)), None)
    is_hit = item.keys() <= {key, "id"} or not item.keys().isdisjoint(("page_content", "source", "metadata", "score"))
    return key if is_hit else None


def _facts_of_hit(hit: Mapping[str, Any], text_key: str | None = None) -> dict[str, Any]:
    """A hit's fields, less its text, its name and the retriever's own numbers. A score of 4.5 may be a fact."""
    facts = {}
    for key, value in hit.items():
        is_similarity = key in ("score", "distance") and isinstance(value, float) and abs(value) <= 1
        is_name = key in ("source", "id") and _is_name(value)
        if text_key and key == "metadata" and isinstance(value, Mapping):
            value = _facts_of_hit(value) or None
        if not (value is None or is_similarity or is_name or key in (text_key, "embedding", "vector")):
            facts[key] = value
    return facts


def _is_name(value: object) -> bool:
    return value is not None and not isinstance(value, Mapping | list)


def _as_json(record: Record, place: int, limits: Limits) -> str:
    """Encode piece by piece, so that a record that repeats itself into gigabytes stops at the limit."""
    pieces = []
    size = 0
    try:
        for piece in json.JSONEncoder(ensure_ascii=False, default=_plain_value).iterencode(record):
            pieces.append(piece)
            if (size := size + len(piece)) > limits.max_evidence_chars:
                break
    except RecursionError:
        raise too_deep(limits.max_depth) from None
    except (TypeError, ValueError) as error:
        raise InputError(f"Passage {place} of the evidence is not a JSON-like record: {error}.") from None
    return "".join(pieces)


def _plain_value(value: object) -> object:
    if isinstance(value, date | time | Decimal | UUID):
        return str(value)
    if isinstance(value, Mapping):
        return dict(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    if hasattr(value, "tolist"):  # NumPy's numbers, as in a row of a data frame.
        return value.tolist()
    raise TypeError(f"it holds {kind_of(value)}")


def _refuse_over(size: int, limit: int, what: str, setting: str) -> None:
    if size > limit:
        option = "--" + setting.replace("_", "-")
        raise LimitError(f"The {what} is longer than the limit of {limit:,} characters. Raise {setting} ({option}).")


def kind_of(value: object) -> str:
    return "None" if value is None else f"a value of type {type(value).__name__}"


@dataclass(frozen=True, slots=True)
class Chat:
    """Each turn's speaker and text, up to the user's last. It gives the answer its meaning, and is never evidence."""

    turns: tuple[tuple[str, str], ...] = ()

    @property
    def user_turns(self) -> list[str]:
        return [text for speaker, text in self.turns if speaker == "User"]

    def last_turns(self, tokens: int) -> list[tuple[str, str]]:
        """As much of the chat's end as fits in about `tokens`. Older replies give way to what the user said."""
        kept: list[tuple[str, str]] = []
        replies = 0
        for speaker, text in reversed(self.turns):
            if tokens < _LEAST_TOKENS:
                break
            replies += speaker != "User"
            if speaker == "User" or replies <= _ASSISTANT_TURNS:
                kept.append((speaker, _abridged(text, tokens if speaker == "User" else min(tokens, _ASSISTANT_TOKENS))))
                tokens -= estimate_tokens(kept[-1][1]) + 2
        return kept[::-1]


def read_chat(question: object, limits: Limits) -> Chat:
    """The chat of a question, which is a string or a list of messages."""
    if isinstance(question, list | tuple) and all(isinstance(message, Mapping) for message in question):
        turns = [turn for place, message in enumerate(question) if (turn := _turn(message, place))]
    elif isinstance(question, str | None):
        turns = [("User", question or "")]
    else:
        raise InputError(
            f'The question must be a string or a list of {{"role", "content"}} messages, not {kind_of(question)}.'
        )
    while turns and turns[-1][0] != "User":
        turns.pop()
    if turns:
        _refuse_over(len(turns[-1][1]), limits.max_evidence_chars, "question", "max_evidence_chars")
    return Chat(tuple((speaker, " ".join(text.split())) for speaker, text in turns if text.strip()))


def _turn(message: Mapping[str, object], place: int) -> tuple[str, str] | None:
    role, content = message.get("role", message.get("type")), message.get("content")
    if role is None:
        raise InputError(f"Message {place} of the question has no role.")
    if str(role) not in _ROLES:
        return None
    if isinstance(content, list):
        content = " ".join(str(part.get("text", "") if isinstance(part, Mapping) else part) for part in content)
    if not isinstance(content, str | None):
        raise InputError(f"The content of message {place} of the question must be a string, not {kind_of(content)}.")
    return _ROLES[str(role)], content or ""


def _abridged(text: str, tokens: int) -> str:
    """The start and the end of a long turn, since a question stands at one or the other."""
    reach = min(len(text), 8 * tokens)
    if reach == len(text) and estimate_tokens(text) <= tokens:
        return text
    while estimate_tokens(short := f"{text[: reach // 2]} ... {text[len(text) - reach // 2 :]}") > tokens:
        reach = reach * 9 // 10
    return short
