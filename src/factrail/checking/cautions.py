"""The warnings of a verdict: what a reader should know that does not change it."""

import re
from collections import defaultdict
from collections.abc import Iterator

from factrail.checking.case import Case
from factrail.checking.findings import Finding
from factrail.checking.inputs import Document
from factrail.checking.premises import PremiseSelector
from factrail.checking.profile import Profile
from factrail.models.protocols import Entailer
from factrail.text.language import why_not_english
from factrail.text.markdown import Block
from factrail.text.words import content_terms

_MULTILINGUAL = re.compile(r"multiling|mdeberta|xlm|xnli", re.IGNORECASE)
# A cited passage is wrong if it has less than this share of the claim's words that the best passage has.
_WRONG_PASSAGE_SHARE = 0.75


def warnings_about(case: Case, findings: list[Finding], model: Entailer, profile: Profile) -> tuple[str, ...]:
    """Every warning that a case deserves."""
    warnings = [*_about_language(case.answer, case.documents, model.name), *_about_code(case.blocks, case.documents)]
    if profile.revision not in (None, model.revision):
        warnings.append(
            f"The profile was fitted to {profile.model} ({profile.revision}), not to {model.name} ({model.revision}), "
            "so its rates may not hold. Run factrail calibrate again."
        )
    if case.selector is None:
        return (*warnings, case.why_no_evidence) if case.why_no_evidence else tuple(warnings)
    return (*warnings, *_about_markers(findings, case.documents, case.selector))


def _about_language(answer: str, documents: list[Document], model: str) -> Iterator[str]:
    """Warn once of the answer, and once of the evidence, if they are not in the model's language."""
    if _MULTILINGUAL.search(model):
        return
    for what, texts in (("answer", [answer]), ("evidence", [document.text for document in documents])):
        if reason := next(filter(None, map(why_not_english, texts)), None):
            yield (
                f"The {what} does not look like English ({reason}), so the verdict is unreliable. "
                "Choose a multilingual model with --model."
            )


def _about_code(blocks: list[Block], documents: list[Document]) -> Iterator[str]:
    """Warn of code that the evidence does not hold, since code is not judged."""
    lines = {" ".join(block.content.text.split()) for block in blocks if block.kind == "code"}
    evidence = " ".join(word for document in documents for word in document.text.split()) if lines else ""
    if not all(line in evidence for line in lines):
        yield "The answer has code that is not in the evidence. Code blocks are not checked."


def _about_markers(findings: list[Finding], documents: list[Document], selector: PremiseSelector) -> Iterator[str]:
    """Warn of citation markers that name the wrong passage. One passage may hold its own numbering."""
    if len(documents) < 2:
        return
    sources = [document.source or "" for document in documents]
    is_numbered = all(source.isdecimal() and len(source) < 9 for source in sources)
    numbers = list(map(int, sources)) if is_numbered else range(1, len(documents) + 1)
    # The chunks of one document may share its number.
    places = defaultdict(list)
    for place, number in enumerate(numbers):
        places[number].append(place)
    for finding in findings:
        claim, best = finding.claim, finding.look.premise.cited[0].citation.passage
        for number in claim.markers:
            if number not in places:
                yield f"The claim at character {claim.start} cites [{number}], but there is no such passage."
        named = [place for number in claim.markers for place in places.get(number, ())]
        terms = [term for term in content_terms(finding.look.pair.claim) if selector.mentions(term, best)]
        held = sum(any(selector.mentions(term, place) for place in named) for term in terms)
        if named and held < _WRONG_PASSAGE_SHARE * len(terms):
            cited = "".join(f"[{number}]" for number in claim.markers if number in places)
            yield f"The claim at character {claim.start} cites {cited}, but its evidence is in [{numbers[best]}]."
