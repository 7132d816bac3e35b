"""The chat that an answer replies to. It gives the answer its meaning, and is never evidence."""

from collections.abc import Mapping
from dataclasses import dataclass

from factrail.checking.inputs import Limits, kind_of, refuse_over
from factrail.errors import InputError
from factrail.text.sentences import estimate_tokens

_ROLES = {"user": "User", "human": "User", "assistant": "Assistant", "ai": "Assistant"}
_ASSISTANT_TOKENS = 40
_ASSISTANT_TURNS = 2
_LEAST_TOKENS = 12


@dataclass(frozen=True, slots=True)
class Chat:
    """Each turn's speaker and text, up to the user's last."""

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
        refuse_over(len(turns[-1][1]), limits.max_evidence_chars, "question", "max_evidence_chars")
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
