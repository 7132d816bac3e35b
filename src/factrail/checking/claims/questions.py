"""Reading a short answer with its question: "Who built it?" and "Ada" make "Ada built it"."""

import re
from itertools import pairwise

from factrail.text.excerpt import Excerpt
from factrail.text.lexicon import phrase_pattern, word_list
from factrail.text.sentences import sentence_spans
from factrail.text.words import content_terms, content_words, has_verb, is_verb, lower_words

_WH = re.compile(
    r"\b(?:how (?:many|much|long|old|far|often|big|large|tall|high|fast)"
    r"|who|whom|whose|what|which|when|where|why|how)\b",
    re.IGNORECASE,
)
_CONTRACTED_IS = re.compile(r"\b(who|what|when|where|how)['’]s\b", re.IGNORECASE)
_TIME_ALLOWED = re.compile(r"how (?:long|much time|many (\w+s)) (?:do|does|did|will) (.+? have) (to .+)", re.IGNORECASE)
_SHORTENED = {"ca": "can", "wo": "will"}
_DO = {"do", "does", "did"}
_BE = {"is", "are", "was", "were"}
_LINKS = {"when": "in", "where": "in", "why": "because of", "how": "by"}
_OBJECTS = {"me", "you", "him", "us", "them"}
_MEASURES = {"how long", "how much", "how many", "how old", "how far"}
_AFTER_MEASURE = {"to", "for", "in", "on", "at", "per", "from", "before", "after", "until", "if", "when"}
_MAX_SHORT_WORDS = 12
_MAX_WORDS_WITH_DUMMY = 5


def last_question(question: str) -> str:
    """The sentence of a user's message that a short answer replies to."""
    if phrase_pattern("true_or_false").search(question):
        return question
    sentences = [question[start:end] for start, end in sentence_spans(question)] or [""]
    asked = next((sentence for sentence in reversed(sentences) if sentence.endswith("?")), sentences[-1])
    return _CONTRACTED_IS.sub(r"\1 is", phrase_pattern("request").sub("", asked, count=1)).rstrip(" ?.!")


def split_yes_or_no(sentence: Excerpt) -> tuple[Excerpt, bool, Excerpt] | None:
    """A sentence's opening "Yes" or "No", whether it is a no, and the rest of the sentence."""
    match = phrase_pattern("reply").match(sentence.text)
    if match is None:
        return None
    is_no = phrase_pattern("denial").match(match[0]) is not None
    return sentence[: match.end()].rstrip(" ,;:—–-"), is_no, sentence[match.end() :]


def proposition(question: str) -> str | None:
    """What a "Yes" to the question asserts, or None if the question does not ask for a yes or a no."""
    if phrase_pattern("true_or_false").search(question):
        statement = phrase_pattern("true_or_false").sub(" ", question).strip(" ?")
        return proposition(statement) or statement or None
    if tag := phrase_pattern("tag").search(question):
        return question[: tag.start()] + "."
    if phrase_pattern("favour").match(question):
        return None
    preamble, comma, asked = question.rpartition(", ")
    if not _is_auxiliary(asked.partition(" ")[0]):
        preamble, comma, asked = "", "", question
    auxiliary, *words = asked.split() or [""]
    if not words or not _is_auxiliary(auxiliary):
        return None
    positive = re.sub(r"n['’]t$", "", auxiliary.lower())
    return preamble + comma + _uninverted(_SHORTENED.get(positive, positive), words) + "."


def short_answer(text: Excerpt, question: str) -> Excerpt | None:
    """The phrase in `text` that needs the question to mean anything, as "Paris" does in "It's Paris"."""
    dummy = phrase_pattern("dummy_subject").match(text.text) if _WH.search(question) else None
    phrase = text[dummy.end() :] if dummy and len(lower_words(text.text)) <= _MAX_WORDS_WITH_DUMMY else text
    return phrase if _is_phrase(phrase.text, question) else None


def _is_phrase(text: str, question: str) -> bool:
    words = lower_words(text)
    if not (words and question) or words[0] in word_list("subject_pronouns") or has_verb(text) or ": " in text:
        return False
    terms = [word.term for word in content_words(text)]
    restates_subject = len(terms) > 2 and text.endswith(".") and terms[0] in content_terms(question)
    if restates_subject or phrase_pattern("how_to").match(question):
        return False
    opens_phrase = words[0] in word_list("prepositions") | {"a", "an", "because"} or words[0][0].isdigit()
    ordinary = sum(word.islower() and word not in word_list("function") for word in text.split())
    return len(words) <= _MAX_SHORT_WORDS and (opens_phrase or ordinary <= 3 or not text.endswith("."))


def readings_with_question(answer: Excerpt, question: str) -> list[Excerpt]:
    """What a short answer may mean. "How long do I have to pay?" asks for the time allowed, or for the time needed."""
    allowed = _TIME_ALLOWED.fullmatch(question)
    if not allowed:
        return [_with_question(answer, question)]
    amount = _filled(_uncapitalised(answer), [allowed[1]] if allowed[1] else [])
    return [_with_question(answer, question), Excerpt.join([f"{allowed[2]} ", amount, f" {allowed[3]}."])]


def _with_question(answer: Excerpt, question: str) -> Excerpt:
    """The question as a statement, with the answer in the place of what it asks for."""
    answer = _uncapitalised(answer)
    wh = _WH.search(question)
    if wh is None:
        return Excerpt.join([question, ": ", answer, "."])
    before, asks, after = question[: wh.start()], wh[0].lower(), question[wh.end() :].split()
    verb_at = next((place for place, word in enumerate(after) if is_verb(word.lower())), None)
    if verb_at and verb_at == len(after) - 1 and after[0] in word_list("determiners"):
        after, verb_at = [after[-1], *after[:-1]], 0  # "what the fee is"
    noun, clause = (after, []) if verb_at is None else (after[:verb_at], after[verb_at:])
    counted = asks in ("how many", "how much", "whose") or not clause
    filled = _filled(answer, noun if counted else [])
    if not clause or not _is_inverted(asks, clause):
        return Excerpt.join([before, filled, *(f" {word}" for word in clause), "."])
    if asks in _MEASURES and before.strip().lower() not in word_list("prepositions"):
        words = _uninverted(clause[0].lower(), clause[1:]).split()
        return Excerpt.join([before, _with_measure(words, filled, is_duration=asks == "how long" and not noun), "."])
    fronted = before.strip().lower() in word_list("prepositions")
    link = before.strip().lower() if fronted else _LINKS.get(asks, "")
    if not link and noun[-1:] in (["year"], ["month"], ["century"], ["decade"]):
        link = "in"
    if {lower_words(answer.text)[0], clause[-1].lower()} & (word_list("prepositions") | {"because"}):
        link = ""
    statement = _uninverted(clause[0].lower(), clause[1:])
    return Excerpt.join(["" if fronted else before, statement, f" {link} " if link else " ", filled, "."])


def _uncapitalised(answer: Excerpt) -> Excerpt:
    answer = answer.rstrip(" .!")
    first = answer.text.partition(" ")[0].lower()
    is_number = first in word_list("number_openers") and answer.text[1:] == answer.text[1:].lower()
    is_small = first in word_list("function") - {"i", "us", "it", "may", "will"}
    return answer.with_initial(str.lower) if is_small or is_number else answer


def _filled(answer: Excerpt, noun: list[str]) -> Excerpt:
    """The answer with the words for what it counts, unless it has them."""
    kept = [word for word in noun if not content_terms(word) & content_terms(answer.text)]
    return Excerpt.join([answer[:2] if kept and answer.text.lower() == "none" else answer, *(f" {w}" for w in kept)])


def _with_measure(words: list[str], measure: Excerpt, is_duration: bool) -> Excerpt:
    """A measure follows its verb: "I pay $40 for a permit". With most verbs, a duration comes last, after "for"."""
    end = _end_of_verb(words)
    verb = [word for word in words[:end] if word not in _OBJECTS][-1:]
    if is_duration and word_list("measuring_verbs").isdisjoint(verb):
        opener = lower_words(measure.text)[0]
        is_linked = words[-1] in _BE | word_list("prepositions") or opener in word_list("prepositions") - {"about"}
        return Excerpt.join([" ".join(words), " " if is_linked else " for ", measure])
    return Excerpt.join([" ".join(words[:end]), " ", measure, *(f" {word}" for word in words[end:])])


def _end_of_verb(words: list[str]) -> int:
    """Where the phrases that follow a statement's verb start. Its end, if the verb cannot be told."""
    verbs = (
        place
        for place, (before, word) in enumerate(pairwise(words), 1)
        if before.lower() in word_list("subject_pronouns")
        or (before.lower() not in word_list("determiners") and (is_verb(word) or is_verb(f"{word}s")))
    )
    for place in range(next(verbs, len(words)) + 1, len(words) - 1):
        # "Have to" and "need to" only lead up to the verb.
        if words[place] in _AFTER_MEASURE and not (words[place] == "to" and words[place - 1] in word_list("obliging")):
            return place
    return len(words)


def _is_auxiliary(word: str) -> bool:
    return word.lower().replace("’", "'") in word_list("auxiliaries")


def _is_inverted(asks: str, clause: list[str]) -> bool:
    """Whether a subject follows the verb, so that what is asked for is not the subject."""
    if len(clause) < 2 or not _is_auxiliary(clause[0]):
        return False
    following = clause[1]
    if asks in _LINKS or (clause[0].lower() in _DO and following != "not"):
        return True
    return following in word_list("determiners") | word_list("subject_pronouns") or not following.islower()


def _uninverted(auxiliary: str, words: list[str]) -> str:
    """Put the auxiliary back after the subject. "Do" is dropped: a model forgives the missing inflection."""
    if auxiliary in _DO:
        return " ".join(words)
    length = _subject_length(auxiliary, words)
    return " ".join([*words[:length], auxiliary, *words[length:]])


def _subject_length(auxiliary: str, words: list[str]) -> int:
    if words[0].lower() in word_list("subject_pronouns"):
        return 1
    least = 2 if words[0].lower() in word_list("determiners") else 1
    for place in range(least, len(words)):
        word = words[place]
        follows_link = words[place - 1] in word_list("prepositions") | word_list("determiners")
        if not follows_link and (is_verb(word) or word in word_list("predicates") or word in ("a", "an", "the")):
            return place
    if auxiliary in _BE:
        return len(words)
    names = next((place for place, word in enumerate(words[least:], least) if word.islower()), len(words))
    return min(names, len(words) - 1)
