"""The warnings of a verdict: what a reader should know that does not change it."""

from collections.abc import Iterator
from functools import cache

from factrail.checking.case import Case
from factrail.checking.findings import Finding
from factrail.checking.inputs import Document
from factrail.checking.markup import lay_out
from factrail.checking.retrieval import Index
from factrail.models.protocols import NLIModel
from factrail.text.language import ENGLISH, language_of
from factrail.text.words import content_terms

# A cited passage is wrong if it has less than this share of the claim's words that the best passage has.
_WRONG_PASSAGE_SHARE = 0.75


def warnings_about(answer: str, case: Case, findings: list[Finding], model: NLIModel) -> Iterator[str]:
    """Every warning that an answer and its evidence deserve."""
    chunks = case.index.chunks
    yield from _about_language(answer, case, model)
    yield from _about_code(lay_out(answer, case.limits.max_depth).code, case.documents)
    if case.bases and findings and not any(finding.match.cited for finding in findings):
        yield "The knowledge base has no fact that bears on the answer."
    elif not (case.bases or chunks):
        yield "The evidence is empty, so it supports nothing."
    if case.chunker.assistant_turns:
        yield "The evidence holds a chat. The assistant's turns in it are not evidence, and were not read."
    yield from _about_markers([finding for finding in findings if finding.match.cited], case.documents, case.index)


def _about_language(answer: str, case: Case, model: NLIModel) -> Iterator[str]:
    """Warn once of the answer, and once of the evidence, if they are not in the model's language."""
    if model.is_multilingual:
        return
    for what, language in (("answer", language_of(answer)), ("evidence", case.language)):
        if language != ENGLISH:
            yield (
                f"The {what} does not look like English (its language code seems to be {language}), so the verdict "
                "is unreliable. Choose --model multilingual."
            )


def _about_code(code: list[str], documents: list[Document]) -> Iterator[str]:
    """Warn of code that the evidence does not hold, since code is not judged."""
    lines = {" ".join(line.split()) for line in code}
    evidence = " ".join(word for document in documents for word in document.text.split()) if lines else ""
    if not all(line in evidence for line in lines):
        yield "The answer has code that is not in the evidence. Code blocks are not checked."


def _about_markers(findings: list[Finding], documents: list[Document], index: Index) -> Iterator[str]:
    """Warn of citation markers that name the wrong passage. One passage may hold its own numbering."""
    if len(documents) < 2:
        return
    sources = [document.source or "" for document in documents]
    is_numbered = all(source.isdecimal() and len(source) < 9 for source in sources)
    numbers = list(map(int, sources)) if is_numbered else range(1, len(documents) + 1)
    # The chunks of one document may share its number.
    known = set(numbers)

    @cache
    def holders(term: str) -> tuple[set[int], set[int]]:
        """The places and the numbers of the passages that have the term."""
        places = {index.chunks[place].passage for place in index.places.get(term, ())}
        return places, {numbers[place] for place in places}

    for finding in findings:
        claim, best = finding.segment, finding.match.cited[0].passage
        for number in claim.markers:
            if number not in known:
                yield f"The claim at character {claim.start} cites [{number}], but there is no such passage."
        named = known.intersection(claim.markers)
        terms = [term for term in content_terms(claim.text) if best in holders(term)[0]]
        held = sum(not named.isdisjoint(holders(term)[1]) for term in terms)
        if named and held < _WRONG_PASSAGE_SHARE * len(terms):
            cited = "".join(f"[{number}]" for number in claim.markers if number in known)
            yield f"The claim at character {claim.start} cites {cited}, but its evidence is in [{numbers[best]}]."
