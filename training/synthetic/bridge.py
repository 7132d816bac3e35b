"""Claims that join facts from separate passages through a shared entity."""

from dataclasses import dataclass
from random import Random

from .rows import Fault, Pair
from .templates import distinct, fill, load, passages


@dataclass(frozen=True, slots=True)
class _Link:
    """A relation that gives each `source` exactly one `target`."""

    source: str
    target: str
    phrase: str
    description: str = ""


def bridge_pair(rng: Random) -> Pair:
    """Two parallel chains of facts. The claim follows the first, whose last link the bad evidence breaks."""
    links = _choose_links(rng)
    types = [links[0].source, *(link.target for link in links)]
    chain, rival, spare = zip(*(distinct(rng, f"{{{kind}}}", 3) for kind in types), strict=True)
    shared = [
        _statement(rng, link).format(a=names[place], b=names[place + 1])
        for names in (chain, rival)
        for place, link in enumerate(links[:-1])
    ]
    fault: Fault = rng.choice(["contradicted", "unsupported", "unsupported"])
    if fault == "contradicted":
        good, bad = [(chain[-2], chain[-1]), (rival[-2], rival[-1])], [(chain[-2], rival[-1]), (rival[-2], chain[-1])]
    else:
        good, bad = [(chain[-2], chain[-1]), (spare[-2], rival[-1])], [(rival[-2], chain[-1]), (spare[-2], rival[-1])]
    wordings = [_statement(rng, links[-1]) for _ in good]
    versions = [
        shared + [wording.format(a=a, b=b) for wording, (a, b) in zip(wordings, ends, strict=True)]
        for ends in (good, bad)
    ]
    good_evidence, bad_evidence = passages(rng, *versions)
    return Pair(_claim(rng, links, chain), good_evidence, bad_evidence, fault)


def _choose_links(rng: Random) -> list[_Link]:
    known = [_Link(*entry) for entry in load("prose")["links"]]
    links = [rng.choice([link for link in known if link.description])]
    for _ in range(rng.choice([1, 1, 1, 2])):
        seen = {link.source for link in links} | {links[-1].target}
        onward = [link for link in known if link.source == links[-1].target and link.target not in seen]
        if onward and links[-1].description:
            links.append(rng.choice(onward))
    return links


def _statement(rng: Random, link: _Link) -> str:
    forms = [f"{{a}} {link.phrase}"] * 3
    if link.description:
        forms += [f"{{b}} is {link.description}", f"{link.description} is {{b}}"]
    return fill(rng, rng.choice(forms), {"a": "{a}", "b": "{b}"})


def _claim(rng: Random, links: list[_Link], chain: tuple[str, ...]) -> str:
    *early, middle, last = links
    start = fill(rng, early[0].description, {"a": chain[0]}) if early else chain[0]
    described = fill(rng, middle.description, {"a": start})
    end = fill(rng, last.phrase, {"b": f"[{chain[-1]}]"})
    relative, general = ("who", "someone who") if last.source == "person" else ("which", f"a {last.source} that")
    return rng.choice(
        [
            f"{described} {end}",
            f"{described} {end}",
            f"{chain[-2]}, {described}, {end}",
            f"{start} {fill(rng, middle.phrase, {'b': chain[-2]})}, {relative} {end}",
            f"{start} {fill(rng, middle.phrase, {'b': general})} {end}",
        ]
    )
