"""Claims of one to four facts about a JSON record."""

from collections.abc import Callable
from random import Random
from typing import Any

from .facts import ABSENT, Fact, Fields, feature_fact, fee_fact, flag_fact, rating_fact, value_fact
from .rows import Pair
from .schedule import schedule_fact
from .templates import distinct, fill, listing, load, unmarked

_KEY_STYLES: list[Callable[[str], str]] = [
    lambda key: key.replace(" ", "_"),
    lambda key: key[0] + key.title().replace(" ", "")[1:],
    lambda key: key.title().replace(" ", ""),
]


def record_pair(rng: Random) -> Pair:
    """A description of a record, and the record again with one of the described facts changed."""
    domains = list(load("records").values())
    (domain,) = rng.choices(domains, [domain.get("weight", 1) for domain in domains])
    facts = _all_facts(rng, domain)
    told = _choose_told(rng, facts)
    target = rng.choice(told)
    phrases = [fact.phrase if fact is target else unmarked(fact.phrase) for fact in told]
    name, other_name = distinct(rng, domain["name"], 2)
    name_key, style = (fill(rng, domain.get("name_key", "name")),), rng.choice(_KEY_STYLES)
    subject = fill(rng, domain.get("named", "{x}"), {"x": name})
    in_list = rng.random() < 0.15

    kept = [fact for fact in facts if fact in told or rng.random() < (0.2 if in_list else 0.7)]
    good: Fields = {name_key: name}
    for fact in kept:
        good |= rng.sample(list(fact.good.items()), len(fact.good)) if _is_unordered(fact) else fact.good
        if fact not in told and rng.random() < 0.4:
            good |= fact.change
    bad = good | target.change

    question = fill(rng, "{question} ") + subject + "." if rng.random() < 0.1 else None
    versions: list[dict[str, Any]]
    if in_list:
        # The neighbour holds whatever the named object lacks.
        step, key, rename = rng.choice([1, -1]), fill(rng, "<results|items|data|matches>"), {name_key: other_name}
        versions = [{key: [_nest(own), _nest(other | rename)][::step]} for own, other in [(good, bad), (bad, good)]]
    else:
        subject = rng.choice([subject, subject, fill(rng, domain["subject"])])
        wrapper = fill(rng, "<data|result|response>") if rng.random() < 0.1 else None
        versions = [{wrapper: _nest(fields)} if wrapper else _nest(fields) for fields in (good, bad)]
    claim = f"{fill(rng, '{opener}')} {subject} {listing(rng, phrases)}"
    return Pair(claim, _restyle(versions[0], style), _restyle(versions[1], style), target.fault, question)


def _all_facts(rng: Random, domain: dict[str, Any]) -> list[Fact]:
    facts = [value_fact(rng, *entry) for entry in domain["values"]]
    facts += [flag_fact(rng, *entry) for entry in domain["flags"]]
    facts += [fee_fact(rng, *entry) for entry in domain.get("fees", [])]
    facts += [feature_fact(rng, *entry) for entry in domain["features"]]
    if domain.get("hours"):
        facts.append(schedule_fact(rng))
    if domain.get("reviews"):
        facts.append(rating_fact(rng))
    rng.shuffle(facts)
    return facts


def _choose_told(rng: Random, facts: list[Fact]) -> list[Fact]:
    """Up to three short facts, or a long one with at most one short one before it."""
    (first,) = rng.choices(facts, [5 if len(fact.good) > 2 else 1 for fact in facts])
    short = [fact for fact in facts if fact is not first and len(fact.good) <= 2]
    extra = rng.choice([0, 0, 1] if len(first.good) > 2 else [0, 1, 1, 2])
    return [*rng.sample(short, extra), first]


def _is_unordered(fact: Fact) -> bool:
    return all(path[-1].islower() for path in fact.good)


def _nest(fields: Fields) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for (*parents, key), value in fields.items():
        if value is not ABSENT:
            owner = record
            for parent in parents:
                owner = owner.setdefault(parent, {})
            owner[key] = value
    return record


def _restyle(value: Any, style: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {style(key): _restyle(inner, style) for key, inner in value.items()}
    return [_restyle(inner, style) for inner in value] if isinstance(value, list) else value
