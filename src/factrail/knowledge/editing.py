"""Finding the facts that an edit replaces: retrieve the nearest, ask the model of each, and refuse where in doubt."""

from dataclasses import dataclass

from factrail.errors import InputError
from factrail.knowledge.corrections import plain_text
from factrail.knowledge.facts import AmbiguousEditError, Doubt, Fact, Statement
from factrail.knowledge.grammar import SUBJECT_PRONOUN
from factrail.knowledge.searching import search
from factrail.knowledge.statements import sentences_of
from factrail.knowledge.store import OpenFiles
from factrail.knowledge.update_pairs import remainder_pair, setting_of, update_pair
from factrail.models.protocols import Entailer
from factrail.text.quantities import find_quantities

# Probabilities that the edit replaces a fact: from which it does, from which it asks, and from which it warns.
SURE, DOUBTFUL, POSSIBLE = 0.8, 0.5, 0.2
# The probability that a replaced fact also says something else, from which the edit asks.
PARTIAL = 0.7

_NEAR_THE_EDIT, _NEAR_ITS_TARGET = 12, 6
_CAUSES: dict[Doubt, str] = {
    "unsure": "It is not certain what this corrects",
    "several": "This could correct any of several different facts",
    "partial": "The fact to correct also says other things, which would be lost with it",
}


@dataclass(frozen=True, slots=True)
class EditPlan:
    """What an edit would do. It has no statement if the base already holds it."""

    statements: list[Statement]
    targets: list[Fact]
    rivals: dict[Fact, float]
    """The other facts that it may contradict, each with the probability."""


def plan_edit(statement: Statement, named: list[Fact] | None, files: OpenFiles, model: Entailer) -> EditPlan:
    """Find the targets, unless they are named. The new fact takes its place under their heading."""
    if len(list(sentences_of(statement))) > 1:
        raise InputError("An edit is one sentence. Make one edit for each.")
    scores = score_candidates(statement, named or [], files, model)
    targets = choose_targets(statement, scores, model) if named is None else named
    rivals = {fact: score for fact, score in scores.items() if score >= POSSIBLE and fact not in targets}
    if not targets and any(_is_copy(fact, statement) for fact in scores):
        return EditPlan([], [], rivals)
    context = next((target.context for target in targets if target.context), "")
    topic = targets[0].topic if targets and SUBJECT_PRONOUN.match(statement.text) else ""
    return EditPlan([statement._replace(context=context, topic=topic)], targets, rivals)


def score_candidates(new: Statement, named: list[Fact], files: OpenFiles, model: Entailer) -> dict[Fact, float]:
    """The facts near a statement, each with the probability that it replaces them, the likeliest first."""
    scores = dict.fromkeys(named, 1.0)
    setting = setting_of(named[0]) if named else ""

    def score_near(text: str, count: int) -> None:
        facts = [hit.fact for hit in search(*files, text, count, by_meaning=True) if hit.fact not in scores]
        judgements = model.judge([update_pair(fact.text, setting_of(fact), new.text, setting) for fact in facts])
        for fact, judgement in zip(facts, judgements, strict=True):
            scores[fact] = 0.0 if _is_copy(fact, new) else max(judgement.contradiction, _is_other_value(fact, new))

    score_near(new.text, _NEAR_THE_EDIT)
    # Other places that state the old value resemble the old sentence more than they do the new one.
    if scores and scores[best := max(scores, key=scores.__getitem__)] >= DOUBTFUL:
        score_near(best.text, _NEAR_ITS_TARGET)
    return dict(sorted(scores.items(), key=lambda item: (-item[1], item[0].id)))


def choose_targets(new: Statement, scores: dict[Fact, float], model: Entailer) -> list[Fact]:
    """The facts to supersede, or an `AmbiguousEditError`."""
    likely = [fact for fact, score in scores.items() if score >= DOUBTFUL]
    remainders = [remainder_pair(update_pair(fact.text, setting_of(fact), new.text)) for fact in likely]
    doubt: Doubt
    if any(scores[fact] < SURE for fact in likely):
        doubt = "unsure"
    elif not all(_state_one_value(likely[0], other, model) for other in likely[1:]):
        doubt = "several"
    elif any(judgement.entailment >= PARTIAL for judgement in model.judge(remainders)):
        doubt = "partial"
    else:
        return likely
    raise _refusal(doubt, [fact for fact, score in scores.items() if score >= POSSIBLE])


def _is_copy(fact: Fact, new: Statement) -> bool:
    return plain_text(fact.text) == plain_text(new.text)


def _is_other_value(fact: Fact, new: Statement) -> float:
    """1 if both were given as triples, and only their values differ. That takes no model."""
    if not (fact.value and new.value) or fact.context:
        return 0.0
    return float(fact.text.rpartition(fact.value)[0].casefold() == new.text.rpartition(new.value)[0].casefold())


def _state_one_value(one: Fact, other: Fact, model: Entailer) -> bool:
    """Whether two facts stand or fall together, as a limit does with a sentence that mentions it."""
    if plain_text(one.text) == plain_text(other.text):
        return one.context == other.context or not (one.context and other.context)
    both_ways = model.judge([update_pair(one.text, "", other.text), update_pair(other.text, "", one.text)])
    if any(judgement.entailment >= DOUBTFUL for judgement in both_ways):
        return True
    are_rivals = all(judgement.contradiction >= SURE for judgement in both_ways)
    return not are_rivals and not _numbers(one.text).isdisjoint(_numbers(other.text))


def _numbers(text: str) -> set[str]:
    return {text[slice(*quantity.number_span)].casefold() for quantity in find_quantities(text)}


def _refusal(doubt: Doubt, candidates: list[Fact]) -> AmbiguousEditError:
    advice = "Name each fact to supersede with --replaces ID, or add the sentence with kb add --text."
    lines = [f"  {fact.id}: {fact.text!r} ({fact.place})" for fact in candidates]
    message = "\n".join([f"{_CAUSES[doubt]}, so nothing was changed. {advice}", *lines])
    return AmbiguousEditError(message, tuple(candidates), doubt)
