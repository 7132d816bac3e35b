"""Finding the facts that an edit replaces: retrieve the nearest, ask the model of each, and refuse where in doubt."""

from dataclasses import dataclass

from factrail.errors import InputError
from factrail.knowledge.facts import AmbiguousEditError, Doubt, Fact, Hit, Statement
from factrail.knowledge.grammar import SUBJECT_PRONOUN, read_triples
from factrail.knowledge.ingest.statements import sentences_of
from factrail.knowledge.retriever import Retriever
from factrail.knowledge.store.corrections import plain_text
from factrail.knowledge.update_pairs import remainder_pair, setting_of, update_pair
from factrail.models.protocols import NLIModel
from factrail.text.quantities import find_quantities

# Probabilities that the edit replaces a fact: from which it does, from which it warns of one that it leaves current,
# and from which it asks if it has no sure target. A needless question costs less than a stale fact, so that one is low.
SURE, REPORTED, DOUBTFUL = 0.7, 0.3, 0.01
# The probability that a replaced fact also says something else, from which the edit asks.
PARTIAL = 0.5

_NEAR_THE_EDIT, _NEAR_ITS_TARGET = 12, 6
# The model errs most on facts about other things, so it does not read those that score this far under the best hit.
_SEARCH_MARGIN = 0.4
# A different fact that comes this close to the likeliest could as well be the one that is meant.
_LEAD = 0.25
_CAUSES: dict[Doubt, str] = {
    "unsure": "It is not certain what this corrects",
    "several": "This could correct any of several different facts",
    "partial": "The fact to correct also says other things, which would be lost with it",
}
_ADVICE = "Name each fact to supersede with --replaces ID, or add the sentence with kb add --text."


@dataclass(frozen=True, slots=True)
class EditPlan:
    """What an edit would do. It has no statement if the knowledge base already holds it."""

    statements: list[Statement]
    targets: list[Fact]
    rivals: dict[Fact, float]
    """The other facts that it may contradict, each with the probability."""


def plan_edit(statement: Statement, named: list[Fact] | None, retriever: Retriever, model: NLIModel) -> EditPlan:
    """Find the targets, unless they are named. The new fact takes its place under their heading."""
    if len(list(sentences_of(statement))) > 1:
        raise InputError("An edit is one sentence. Make one edit for each.")
    scores = score_candidates(statement, named or [], retriever, model)
    spared = _only_under_heading(statement, scores, model)
    candidates = {fact: score for fact, score in scores.items() if score >= DOUBTFUL and fact not in spared}
    targets = choose_targets(statement, candidates, model) if named is None else named
    rivals = {fact: score for fact, score in candidates.items() if score >= REPORTED and fact not in targets}
    if not targets and any(_is_copy(fact, statement) for fact in scores):
        return EditPlan([], [], rivals)
    context = next((target.context for target in targets if target.context), "")
    topic = targets[0].topic if targets and SUBJECT_PRONOUN.match(statement.text) else ""
    return EditPlan([statement._replace(context=context, topic=topic)], targets, rivals)


def score_candidates(new: Statement, named: list[Fact], retriever: Retriever, model: NLIModel) -> dict[Fact, float]:
    """The facts near a statement, each with the probability that it replaces them, the likeliest first."""
    setting = setting_of(named[0]) if named else ""

    def scored(hits: list[Hit]) -> dict[Fact, float]:
        facts = [hit.fact for hit in hits if hit.fact not in named]
        predictions = model.judge([update_pair(fact.text, setting_of(fact), new.text, setting) for fact in facts])
        return {fact: _score(fact, new, each.contradiction) for fact, each in zip(facts, predictions, strict=True)}

    hits = retriever.search(new.text, _NEAR_THE_EDIT, by_meaning=True)
    scores = dict.fromkeys(named, 1.0) | scored([hit for hit in hits if hit.score >= hits[0].score - _SEARCH_MARGIN])
    # Nothing but chance could make the model prefer one value of a relation to another.
    alike = [fact for fact in scores if fact not in named and _differs_only_in_value(fact, new)]
    scores |= dict.fromkeys(alike, max((scores[fact] for fact in alike), default=0.0))
    # Other places that state the old value resemble the old sentence more than they do the new one.
    if scores and scores[best := max(scores, key=scores.__getitem__)] >= DOUBTFUL:
        hits = [hit for hit in retriever.search(best.text, _NEAR_ITS_TARGET, by_meaning=True) if hit.fact not in scores]
        more = {fact: score for fact, score in scored(hits).items() if score >= DOUBTFUL}
        scores |= {fact: score for fact, score in more.items() if _state_one_value(best, fact, model)}
    return dict(sorted(scores.items(), key=lambda item: (-item[1], item[0].id)))


def choose_targets(new: Statement, candidates: dict[Fact, float], model: NLIModel) -> list[Fact]:
    """The likeliest candidate and those that state the same value, or an `AmbiguousEditError`."""
    if not candidates:
        return []
    best, *others = candidates
    targets = [best, *(fact for fact in others if _state_one_value(best, fact, model))]
    if any(candidates[fact] < SURE for fact in targets):
        raise _refusal("unsure", candidates)
    if any(candidates[fact] > candidates[best] - _LEAD for fact in others if fact not in targets):
        raise _refusal("several", candidates)
    remainders = [remainder_pair(update_pair(fact.text, setting_of(fact), new.text)) for fact in targets]
    if any(prediction.entailment >= PARTIAL for prediction in model.judge(remainders)):
        raise _refusal("partial", candidates)
    return targets


def _only_under_heading(new: Statement, scores: dict[Fact, float], model: NLIModel) -> set[Fact]:
    """The facts that the edit seems to replace only because they are read under a heading that it contradicts."""
    headings = {(fact.source, fact.text) for fact, score in scores.items() if score >= REPORTED}
    under = [fact for fact in scores if (fact.source, fact.context) in headings]
    alone = model.judge([update_pair(fact.text, "", new.text) for fact in under])
    return {fact for fact, prediction in zip(under, alone, strict=True) if prediction.contradiction < DOUBTFUL}


def _is_copy(fact: Fact, new: Statement) -> bool:
    return plain_text(fact.text) == plain_text(new.text)


def _score(fact: Fact, new: Statement, contradiction: float) -> float:
    """The model's probability, unless the two are short facts with no heading that differ only in their value.

    Triples are then rivals by definition. Sentences are, unless the model takes them for two values that can both hold.
    """
    if _is_copy(fact, new):
        return 0.0
    is_rival = _differs_only_in_value(fact, new) and ((fact.value and new.value) or contradiction >= REPORTED)
    return 1.0 if is_rival else contradiction


def _differs_only_in_value(fact: Fact, new: Statement) -> bool:
    old_triple, new_triple = next(read_triples(fact), None), next(read_triples(new), None)
    if fact.context or _is_copy(fact, new) or not (old_triple and new_triple):
        return False
    return old_triple._replace(value=new_triple.value) == new_triple


def _state_one_value(one: Fact, other: Fact, model: NLIModel) -> bool:
    """Whether two facts stand or fall together, as a limit does with a sentence that mentions it."""
    if plain_text(one.text) == plain_text(other.text):
        return one.context == other.context or not (one.context and other.context)
    both_ways = model.judge([update_pair(one.text, "", other.text), update_pair(other.text, "", one.text)])
    # The least doubt counts here too: a fact that may state the old value must not be left current unasked.
    if any(prediction.entailment >= DOUBTFUL for prediction in both_ways):
        return True
    are_rivals = all(prediction.contradiction >= SURE for prediction in both_ways)
    return not are_rivals and not _numbers(one.text).isdisjoint(_numbers(other.text))


def _numbers(text: str) -> set[str]:
    return {text[slice(*quantity.number_span)].casefold() for quantity in find_quantities(text)}


def _refusal(doubt: Doubt, candidates: dict[Fact, float]) -> AmbiguousEditError:
    lines = []
    for fact in candidates:
        heading = f" under {fact.context!r}" if fact.context else ""
        lines.append(f"  {fact.id}: {fact.text!r}{heading} ({fact.place})")
    message = "\n".join([f"{_CAUSES[doubt]}, so nothing was changed. {_ADVICE}", *lines])
    return AmbiguousEditError(message, tuple(candidates), doubt)
