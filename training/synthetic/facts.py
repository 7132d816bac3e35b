"""Things that can be said of a record, each with the fields that make it true and the fields that do not."""

import re
from dataclasses import dataclass
from random import Random
from typing import Any

from .rows import Fault
from .templates import distinct, fill, listing

ABSENT = object()
Fields = dict[tuple[str, ...], Any]


@dataclass(frozen=True, slots=True)
class Fact:
    """`phrase` follows a singular subject. It holds of `good`, and no longer once `change` is laid over it."""

    phrase: str
    good: Fields
    change: Fields
    fault: Fault


def flag_fact(rng: Random, key: str, affirmed: str, denied: str) -> Fact:
    """A boolean, affirmed or denied."""
    path, truth = (fill(rng, key),), rng.random() < 0.6
    spell = _spelling(rng)
    wrong, fault = _spoil(rng, spell[not truth], 0.5)
    return Fact(f"[{fill(rng, affirmed if truth else denied)}]", {path: spell[truth]}, {path: wrong}, fault)


def value_fact(rng: Random, key: str, values: str, phrase: str, rival_key: str | None = None) -> Fact:
    """A name or number. Where there is a rival key, the wrong record holds the claimed value under that key."""
    path = (fill(rng, key),)
    claimed, other = distinct(rng, values, 2)
    wrong, fault = _spoil(rng, _typed(other), 0.3)
    good: Fields = {path: _typed(claimed)}
    change: Fields = {path: wrong}
    if rival_key:
        rival = (fill(rng, rival_key),)
        good[rival], change[rival] = _typed(other), _typed(claimed)
    return Fact(fill(rng, phrase, {"x": f"[{claimed}]"}), good, change, fault)


def fee_fact(rng: Random, key: str, thing: str) -> Fact:
    """A service that is "free", "paid" or "no"."""
    path, none = (fill(rng, key),), fill(rng, "<no|no|none|not available>")
    phrase, right, wrong = rng.choice(
        [
            ("<offers|provides|has> [<free|complimentary> {x}]", "free", rng.choice([none, "paid"])),
            ("<offers|provides|has> [{x}]", rng.choice(["free", "paid"]), none),
            ("[<does not offer|has no|does not provide> {x}]", none, rng.choice(["free", "paid"])),
            ("[<charges for {x}|offers {x} for a fee>]", "paid", "free"),
        ]
    )
    spoilt, fault = _spoil(rng, wrong, 0.35)
    return Fact(fill(rng, phrase, {"x": thing}), {path: right}, {path: spoilt}, fault)


def feature_fact(rng: Random, key: str, has: str, lacks: str, features: str) -> Fact:
    """Several booleans in one phrase: "offers A and B but not C"."""
    group = fill(rng, key)
    entries = [fill(rng, entry).split("=") for entry in features.split(", ")]
    entries = rng.sample(entries, rng.randint(4, min(7, len(entries))))
    present, missing = rng.choice([(1, 0), (2, 0), (3, 0), (4, 0), (0, 1), (0, 2), (0, 3), (1, 1), (2, 1), (3, 1)])
    target = rng.randrange(present + missing)
    nouns = [f"[{entry[-1]}]" if place == target else entry[-1] for place, entry in enumerate(entries)]
    parts = [fill(rng, has, {"x": listing(rng, nouns[:present])})] if present else []
    if missing:
        parts.append(fill(rng, lacks, {"x": listing(rng, nouns[present : present + missing], "or")}))
    if present and missing and has.endswith("{x}") and rng.random() < 0.4:
        parts[1] = f"not {nouns[present]}"
    phrase = fill(rng, "<,|> but ").join(parts)

    if group and not missing and rng.random() < 0.3:
        names = [entry[0] for entry in entries]
        listed = rng.sample(names[: present + 1], len(names[: present + 1]))
        rest = [name for name in listed if name != names[target]] + names[present + 1 : present + 2]
        return Fact(phrase, {(group,): listed}, {(group,): rest}, "unsupported")

    spell = _spelling(rng)
    paths = [(group, entry[0]) if group else (entry[0],) for entry in entries]
    values: list[object] = [spell[place < present] for place in range(present + missing)]
    values += rng.choices([*spell, None], k=len(paths) - len(values))
    wrong, fault = _spoil(rng, spell[target >= present], 0.5)
    return Fact(phrase, dict(zip(paths, values, strict=True)), {paths[target]: wrong}, fault)


def rating_fact(rng: Random) -> Fact:
    """The rating of the whole, against the ratings of single reviews."""
    whole = (fill(rng, "<overall rating|average rating|business stars|rating|average stars>"),)
    reviews = (fill(rng, "<reviews|review info|recent reviews|customer reviews>"),)
    stars_key, text_key = fill(rng, "<review stars,review text|stars,text|rating,comment>").split(",")
    claimed, other = rng.sample([2.0, 2.5, 3.0, 3.5, 4.0, 4.5, 5.0], 2)
    stars = [float(int(claimed)), float(int(other)), float(rng.randint(1, 5))]
    while abs(sum(stars) / len(stars) - claimed) < 0.3:  # Else the reviews alone would bear the claim out.
        stars[-1] = float(rng.randint(1, 5))
    rng.shuffle(stars)
    texts = [fill(rng, "{praise}" if star > 3 else "{complaint}") for star in stars]
    listed = [{stars_key: star, text_key: text} for star, text in zip(stars, texts, strict=True)]
    wrong, fault = _spoil(rng, other, 0.25)
    phrase = fill(rng, "{rated}").replace("#", f"[{claimed:g}]" if rng.random() < 0.6 else f"[{claimed}]")
    return Fact(phrase, {whole: claimed, reviews: listed}, {whole: wrong}, fault)


def _spelling(rng: Random) -> tuple[bool | str, bool | str]:
    spellings: list[tuple[bool | str, bool | str]] = [(False, True), ("no", "yes"), ("False", "True"), ("No", "Yes")]
    return rng.choices(spellings, [16, 1, 1, 1])[0]


def _spoil(rng: Random, opposite: object, unknown_share: float) -> tuple[object, Fault]:
    if rng.random() < unknown_share:
        return rng.choice([None, None, None, ABSENT]), "unsupported"
    return opposite, "contradicted"


def _typed(value: str) -> str | int:
    return int(value) if re.fullmatch(r"[1-9]\d*", value) else value
