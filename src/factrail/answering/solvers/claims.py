"""The claim that a choice makes: its stem as a statement. A model judges that far better than a question.

There is no parser, so a claim can be clumsy. It is as clumsy for every choice of the question.
"""

from factrail.answering.solvers.patterns import pattern
from factrail.text.lexicon import word_list
from factrail.text.words import is_verb, lower_words

_BE = {"is", "are", "was", "were"}
_DO = {"do", "does", "did"}
_LINKS = {"where": "in", "when": "at", "how": "by"}


def claim_of(asked: str, choice: str) -> str:
    """`asked`, which is a question, an unfinished sentence or one with blanks, with `choice` as its answer."""
    asked = " ".join(asked.split())
    if pattern("blank").search(asked):
        claim = _fill_blanks(asked, choice.strip().rstrip("."))
    elif asked.endswith("?") or pattern("question").match(asked):
        claim = _answer(asked.rstrip("?:. "), choice.strip())
    else:
        claim = f"{asked.rstrip(':')} {choice.strip()}"
    claim = " ".join(claim.split()) or "."
    return claim[0].upper() + claim[1:] + "." * (claim[-1] not in ".?")


def _fill_blanks(asked: str, choice: str) -> str:
    parts = [part.strip() for part in choice.replace(";", ",").split(",")]
    fillings = iter(parts if len(parts) == len(pattern("blank").findall(asked)) else [choice])
    return pattern("blank").sub(lambda blank: next(fillings, blank[0]), asked)


def _answer(asked: str, choice: str) -> str:
    found = list(pattern("question_word").finditer(asked))
    fronted = next((wh for wh in found if pattern("lead_in").fullmatch(asked[: wh.start()])), None)
    wh = fronted or (found[-1] if found else None)
    if wh is None:
        return f"{asked}? {choice}"
    before, words = asked[: wh.start()], asked[wh.end() :].split()
    verb = _verb_place(words)
    noun, clause, phrase = " ".join(words[:verb]), words[verb:], _as_phrase(choice)
    if not fronted:
        return f"{before}{phrase} {' '.join(clause)}"
    if because := pattern("reason").search(asked[wh.start() :]):
        fact = _statement(because.string[because.end() :].split())
        return f"{before}{fact} {_linked('because', phrase)}"
    if not clause:
        noun, clause = "", words
    if _is_sentence(choice):
        return before + _with_sentence(asked[wh.start() :], clause, choice)
    if wh[0].lower() in ("how many", "how much"):
        phrase, noun = f"{phrase} {'' if noun in phrase else noun}", ""
    lead, comma, preposition = before.rpartition(", ")
    if link := preposition.strip().lower() or _LINKS.get(wh[0].lower()):
        return f"{lead}{comma}{_statement(clause)} {_linked(link, phrase)}"
    return before + _with_phrase(noun, clause, phrase)


def _linked(link: str, phrase: str) -> str:
    return phrase if pattern("own_link").match(phrase) else f"{link} {phrase}"


def _with_phrase(noun: str, clause: list[str], phrase: str) -> str:
    if _is_inverted(clause):
        return f"{f'the {noun} that ' if noun else 'what '}{_statement(clause)} is {phrase}"
    if noun:
        return f"{phrase} is the {noun} that {' '.join(clause)}"
    if clause[1:2] == ["the"] and clause[0] in _BE:
        return f"{' '.join(clause[1:])} {clause[0]} {phrase}"
    return f"{phrase} {' '.join(clause)}"


def _with_sentence(asked: str, clause: list[str], sentence: str) -> str:
    if condition := pattern("condition").search(asked):
        return f"{asked[condition.start() :]}, {_as_phrase(sentence)}"
    if pattern("about_truth").search(asked) or _is_inverted(clause) or asked.lower().startswith("how"):
        return _as_phrase(sentence)
    if clause[:1] and clause[0] in _BE and clause[1:2] and clause[1] in word_list("determiners"):
        return f"{' '.join(clause[1:])} {clause[0]} that {_as_phrase(sentence)}"
    return f"{_as_phrase(sentence)}, which {' '.join(clause)}"


def _verb_place(words: list[str]) -> int:
    """Where the words that name what is asked for end, and the verb or its adverb comes."""
    for place, word in enumerate(words):
        previous = words[place - 1] if place else ""
        if previous in word_list("determiners") | word_list("prepositions") | {"two", "three", "and", "or"}:
            continue
        following = words[place + 1] if place + 1 < len(words) else ""
        if word in word_list("auxiliaries") or pattern("adverb").fullmatch(word):
            return place
        if following and word.islower() and _looks_like_verb(word, previous, following):
            return place
    return len(words)


def _looks_like_verb(word: str, previous: str, following: str) -> bool:
    """A verb agrees with the noun before it: just one of the two ends in -s."""
    if word in word_list("function") or following in word_list("auxiliaries"):
        return False
    if word.endswith("ed"):
        return following in word_list("function")
    if is_verb(word):
        return bool(previous) or not is_verb(following)
    if following == "of" or pattern("adverb").fullmatch(following):
        return False
    ends_in_s = [each.endswith("s") and not each.endswith(("ss", "us", "is", "'s")) for each in (previous, word)]
    return ends_in_s[0] != ends_in_s[1] and (bool(previous) or following in word_list("determiners"))


def _is_inverted(clause: list[str]) -> bool:
    """Whether a subject follows the auxiliary, so that what is asked for is not the subject."""
    if len(clause) < 3 or clause[0] not in word_list("auxiliaries") or clause[1].lower() == "not":
        return False
    if clause[0] in _DO:
        return True
    opens_subject = clause[1] in word_list("determiners") | word_list("subject_pronouns") or clause[1].istitle()
    return opens_subject and clause[0] not in _BE | {"has", "have", "had"}


def _statement(clause: list[str]) -> str:
    """A clause with its auxiliary back behind the subject, or dropped if the subject's end cannot be told."""
    if not clause or clause[0] not in word_list("auxiliaries"):
        return " ".join(clause)
    auxiliary, *words = clause
    if auxiliary not in _BE:
        return " ".join(words)
    ends = (place for place, word in enumerate(words) if place and pattern("predicate").fullmatch(word))
    end = next(ends, len(words))
    return " ".join([*words[:end], auxiliary, *words[end:]])


def _is_sentence(choice: str) -> bool:
    return choice[0].isupper() and choice.endswith(".") and len(lower_words(choice)) > 1


def _as_phrase(choice: str) -> str:
    first = choice.split()[0]
    lower = first.istitle() and first != "I" and (first.lower() in word_list("function") or _is_sentence(choice))
    return (choice[0].lower() + choice[1:] if lower else choice).rstrip(".")
