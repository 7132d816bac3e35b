"""Reading a yes or a no from a judge's reply. The wordings are in judge_replies.toml."""

import re
from collections.abc import Sequence
from functools import cache

from factrail import bundled
from factrail.models.generators.reasoning import without_reasoning

_SPELLINGS = (
    (r"[“”]", '"'),
    (r"[‘’]", "'"),
    (r"\bcan(?:'t| not)\b", "cannot"),
    (r"\bwon't\b", "will not"),
    (r"n't\b", " not"),
    (r"\b(it|that)'s\b", r"\1 is"),
    (r"\bi'd\b", "i would"),
    (r"\bi'm\b", "i am"),
    (r"~~[^~]*~~", " "),
    (r"```\w*(?=\n)|</?(?:answer|verdict|b|strong|p)>|\\(?:boxed|text)|[*`#${}\[\]]", ""),
    (r"(?<=[a-z])_(?=[a-z])", " "),
    (r"_|^[ \t]*[-•][ \t]", ""),
    (r":\s+", ": "),
    (r"[^\S\n]+", " "),
)
# A quotation of a few words may be the verdict; a longer one repeats the evidence or the claim.
_LONG_QUOTATION_WORDS = 4
_SENTENCE = re.compile(r"[^.!?\n]+[.!?]*")
_CLAUSE_BREAK = re.compile(r"[,;()—–]| - |(?<=^yes)(?::| (?=because |since |as ))|(?<=^no):")


def read_verdict(reply: str) -> bool | None:
    """True for a clear yes, False for a clear no, and None for anything else."""
    sentences = _statements(reply)
    if len(_verdicts(sentences)) > 1:
        sentences = _after_change_of_mind(sentences)
    verdicts = _verdicts(sentences)
    if len(verdicts) != 1 or _found("doubt", sentences):
        return None
    if verdicts == {False}:
        return False
    for index, sentence in enumerate(sentences):
        if yes := _from_plain_yes(sentence):
            return None if _found("reservation", [yes, *sentences[index + 1 :]]) else True
    return None


def _statements(reply: str) -> list[str]:
    """The judge's own sentences, in plain words: no reasoning, markup, quotations, questions or echoes."""
    text = without_reasoning(reply).lower()
    for pattern, replacement in _SPELLINGS:
        text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
    # An echo becomes a question, and goes with the others.
    text = _wordings()["echo"].sub("?", text)
    text = re.sub(r'"([^"\n]*)"', _unquoted, text)
    sentences = (sentence for sentence in _SENTENCE.findall(text) if "?" not in sentence)
    return [words for sentence in sentences if (words := sentence.replace("'", "").strip(" .!:>"))]


def _unquoted(quotation: re.Match[str]) -> str:
    return "quotation" if len(quotation[1].split()) >= _LONG_QUOTATION_WORDS else quotation[1]


def _verdicts(sentences: Sequence[str]) -> set[bool]:
    wordings = _wordings()
    clauses = [clause.strip() for sentence in sentences for clause in _CLAUSE_BREAK.split(sentence)]
    verdicts = set()
    if any(map(wordings["yes"].fullmatch, clauses)):
        verdicts.add(True)
    if any(map(wordings["no"].fullmatch, clauses)) or _found("denial", sentences):
        verdicts.add(False)
    return verdicts


def _from_plain_yes(sentence: str) -> str | None:
    """The rest of `sentence` from a yes that is about the whole claim, if it has one."""
    wordings, plain = _wordings(), True
    for clause in map(str.strip, _CLAUSE_BREAK.split(sentence)):
        if wordings["yes"].fullmatch(clause) and (plain or wordings["consequence"].match(clause)):
            return sentence[sentence.index(clause) :]
        plain = plain and (not clause or bool(wordings["lead_in"].fullmatch(clause)))
    return None


def _after_change_of_mind(sentences: list[str]) -> list[str]:
    for index in reversed(range(len(sentences))):
        if change := _wordings()["change_of_mind"].match(sentences[index]):
            return [re.sub(r"^(?: is\b)?[ ,:]*", "", sentences[index][change.end() :]), *sentences[index + 1 :]]
    return sentences


def _found(name: str, sentences: Sequence[str]) -> bool:
    return any(map(_wordings()[name].search, sentences))


@cache
def _wordings() -> dict[str, re.Pattern[str]]:
    lists = bundled.read_toml(__package__, "judge_replies.toml")
    patterns: dict[str, str] = {}
    for name, lines in lists.items():
        patterns[name] = re.sub(r"\{([a-z_]+)\}", lambda used: patterns[used[1]], f"(?:{'|'.join(lines)})")
    return {name: re.compile(rf"(?:(?<!\w)|(?=\W)){pattern}(?!\w)", re.MULTILINE) for name, pattern in patterns.items()}
