"""Writing one negative for an answer."""

import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from factrail import bundled
from factrail.checking.inputs import Evidence, QuestionOrChat
from factrail.datasets.negatives.edits import Replacement, apply_replacement, changed_words
from factrail.datasets.negatives.lexicon import is_negated, table
from factrail.datasets.negatives.rejection import rejection
from factrail.datasets.negatives.rules import details, negation, quantities, roles, swaps, words
from factrail.datasets.negatives.source import TrueAnswer, read_source
from factrail.models.generators import CutReplyError, Generator
from factrail.text.sentences import estimate_tokens

Rule = Callable[[TrueAnswer, str, random.Random], Iterator[Replacement]]

# A rule that seldom applies has a high weight, so that the kinds come out well mixed.
_RULES: list[tuple[str, Rule, float]] = [
    ("roles", roles.roles, 12),
    ("unit", quantities.unit, 4),
    ("date", quantities.date, 5),
    ("number", quantities.number, 4),
    ("swap", swaps.swap, 5),
    ("swap", swaps.other_reply, 1.5),
    ("swap", swaps.other_noun, 0.6),
    ("antonym", words.antonym, 3),
    ("substitution", swaps.substitution, 2),
    ("negation", negation.negation, 1.2),
    ("detail", details.detail, 0.4),
]
# Each try looks through the evidence, so these keep the work linear in a long row.
_STATEMENTS_TO_TRY = 50
_EDITS_TO_TRY = 20
_TRIES = 3
_SPARE_TOKENS = 64
_TAGGED = re.compile(r"<answer>(.*?)(?:</answer>|$)", re.DOTALL)
_LABEL = re.compile(
    r"(?:sure\W+)?(?:here(?:'s| is) )?\W*(?:the |a )?(?:\w+ ){0,2}(?:answer|version)[*_]*:[*_]*\s*", re.IGNORECASE
)
_QUOTED = re.compile(r"[\"“`]+([^\"“”`]*)[\"”`]+")


@dataclass(frozen=True, slots=True)
class Negative:
    """A changed answer. `text[start:end]` holds the changed words, and `kind` names the change."""

    text: str
    kind: str
    """number, date, unit, swap, substitution, negation, antonym, roles, detail, or llm."""
    start: int
    end: int


def write_negative(
    answer: str, evidence: Evidence, question: QuestionOrChat = None, *, seed: int, generator: Generator | None = None
) -> Negative | None:
    """Change `answer` so that `evidence` no longer supports it: by rules, or by asking `generator`.

    Returns None when no change passes the checks. The result depends only on the arguments.
    """
    source = read_source(answer, evidence, question)
    rng = random.Random(ascii((seed, source.question, source.answer, source.evidence)))
    negatives = _by_rules(source, rng) if generator is None else _by_prompt(source, generator, rng)
    return next(negatives, None) if source.statements() else None


def _by_rules(source: TrueAnswer, rng: random.Random) -> Iterator[Negative]:
    spans = source.statements()
    rng.shuffle(spans)
    for kind, rule, _ in sorted(_RULES, key=lambda entry: rng.expovariate(entry[2])):
        for start, end in spans[:_STATEMENTS_TO_TRY]:
            statement = source.answer[start:end]
            edits = list(dict.fromkeys(rule(source, statement, rng)))
            for edit in rng.sample(edits, min(len(edits), _EDITS_TO_TRY)):
                changed = apply_replacement(statement, edit)[0]
                # "Not in 2010" is likely to be as true as "not in 2007".
                is_under_negation = kind not in ("negation", "detail") and is_negated(statement, edit.start)
                if not is_under_negation and not rejection(source, statement, changed):
                    text = source.answer[:start] + changed + source.answer[end:]
                    yield Negative(text, kind, *(start + offset for offset in changed_words(statement, changed)))


def _by_prompt(source: TrueAnswer, generator: Generator, rng: random.Random) -> Iterator[Negative]:
    for text in _ask_for_changes(source, generator, rng):
        if not rejection(source, source.answer, text):
            yield Negative(text, "llm", *changed_words(source.answer, text))


def _ask_for_changes(source: TrueAnswer, generator: Generator, rng: random.Random) -> Iterator[str]:
    """The LLM's changed answers, asked for one at a time. A refusal or an endless reply gives none."""
    template = bundled.read_text(__package__, "prompt.txt")
    question = f"\n<question>\n{source.question}\n</question>\n" if source.question else ""
    for change in rng.sample(table("changes")["changes"], _TRIES):
        prompt = template.format(change=change, evidence=source.evidence, question=question, answer=source.answer)
        try:
            reply = generator.reply(prompt, max_tokens=2 * estimate_tokens(source.answer) + _SPARE_TOKENS)
        except CutReplyError:
            continue
        text = _unwrapped(reply.strip(), source.answer)
        if replace(source, answer=text).statements():
            yield text


def _unwrapped(reply: str, answer: str) -> str:
    """The reply without tags, a label or quotation marks that the answer did not have."""
    if tagged := _TAGGED.search(reply):
        reply = tagged[1].strip()
    if (label := _LABEL.match(reply)) and not _LABEL.match(answer):
        reply = reply[label.end() :]
    quoted = _QUOTED.fullmatch(reply)
    return quoted[1].strip() if quoted and not _QUOTED.fullmatch(answer) else reply
