"""The walk through an answer's blocks and sentences."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from factrail.checking.claims import lists, questions
from factrail.checking.claims.chatter import asserted_part, cited_numbers
from factrail.checking.claims.claim import Claim
from factrail.checking.claims.pronouns import Referents
from factrail.text.excerpt import Excerpt
from factrail.text.lexicon import phrase_pattern
from factrail.text.markdown import Block, plain, row_in_words
from factrail.text.sentences import sentence_spans
from factrail.text.words import has_verb

_MAX_LEAD_IN_LENGTH = 300
# The numbers of a list that is written on one line: "Steps: 1. Wash. 2. Dry."
_FIRST_NUMBER = re.compile(r"(?<=:) 1\.$")
_NEXT_ITEM_NUMBER = re.compile(r"(?<=:) 1\.$|^\d{1,2}\.$")
_ENCLOSED = re.compile(r'"[^"]*"|“[^“”]*”|\([^()]*\)|\[[^\[\]]*\]')
_OPENING_MARK = re.compile(r'(?<!\d)"|[“(\[]')
_STOP = re.compile(r"[.!?。！？][\W\d]{0,12}$")


def find_claims(blocks: list[Block], question: str | None = None) -> list[Claim]:
    """The claims in an answer's blocks, in order."""
    asked = questions.last_question(question or "")
    blocks = _claiming(blocks)
    # "Certainly!" before an explanation is politeness. With no other claim, it is the answer.
    return _Reader(asked, assent_is_reply=False).read(blocks) or _Reader(asked, assent_is_reply=True).read(blocks)


def find_finished_claims(blocks: list[Block], question: str | None = None) -> list[Claim]:
    """The claims of an unfinished answer that the text still to come is unlikely to change."""
    if not (blocks := _claiming(blocks)):
        return []
    claims = _Reader(questions.last_question(question or ""), assent_is_reply=False).read(blocks)
    unfinished = _start_of_unfinished(blocks[-1])
    return [claim for claim in claims if claim.end <= unfinished]


class _Reader:
    """Keeps what later sentences need of earlier ones."""

    def __init__(self, question: str, assent_is_reply: bool) -> None:
        self.claims: list[Claim] = []
        self._question = question
        self._assent_is_reply = assent_is_reply
        self._proposition = questions.proposition(question)
        self._referents = Referents()
        self._heading: Excerpt | None = None
        self._lead_ins: list[tuple[int, Excerpt]] = []
        """Open lead-ins, each with the indent that its items must exceed."""

    def read(self, blocks: list[Block]) -> list[Claim]:
        for block, following in zip(blocks, [*blocks[1:], None], strict=False):
            self._read_block(block, following)
        return self.claims

    def _read_block(self, block: Block, following: Block | None) -> None:
        if block.kind == "row":
            self._read_row(block)
            return
        if block.kind != "paragraph" or not _continues_lead_in(block):
            self._lead_ins = [(indent, text) for indent, text in self._lead_ins if indent < _depth(block)]
        for sentence, is_last in _flag_last(block.sentences()):
            text = plain(sentence if is_last else sentence.remove(_NEXT_ITEM_NUMBER if self.claims else _FIRST_NUMBER))
            is_reply = (
                self._assent_is_reply and not self.claims and self._proposition and questions.split_yes_or_no(text)
            )
            self._read_part(sentence, text if is_reply else asserted_part(text), block, following if is_last else None)

    def _read_part(self, sentence: Excerpt, text: Excerpt | None, block: Block, following: Block | None) -> None:
        """`text` is what the sentence asserts, and `following` the next block if that comes right after it."""
        if text is None:
            self._read_talk(sentence, _depth(block))
        elif block.kind == "heading" and following and lists.is_label(text.text):
            self._heading = None if lists.is_generic(text.text) else text.rstrip(": ")
        elif following and _leads_in(block, text.text, following):
            self._read_lead_in(sentence, text.rstrip(":. "), _depth(block), following)
        else:
            self._read_sentence(sentence, text, block)

    def _read_row(self, row: Block) -> None:
        words = row_in_words(row).remove(phrase_pattern("marker"))
        spans = sentence_spans(words.text) if words.span() else []
        for start, end in spans:
            self._add(row.content if len(spans) == 1 else words[start:end], words[start:end])

    def _read_lead_in(self, sentence: Excerpt, text: Excerpt, depth: int, following: Block) -> None:
        is_open = phrase_pattern("open_ending").search(text.text) or phrase_pattern("list_pointer").search(text.text)
        is_repeated = following.kind == "item" and lists.needs_lead_in(plain(following.content).text, text.text)
        if not (is_open or is_repeated or lists.is_label(text.text)) or following.kind == "heading":
            self._add(sentence, text)
        if not lists.is_generic(text.text) and len(text) <= _MAX_LEAD_IN_LENGTH:
            self._lead_ins.append((depth, self._referents.readings(text)[0]))

    def _read_sentence(self, sentence: Excerpt, text: Excerpt, block: Block) -> None:
        if not self.claims and (reply := questions.split_yes_or_no(text)):
            word, denied, rest = reply
            if self._proposition:
                self._add(word if rest else sentence, Excerpt.join([self._proposition]), denied=denied)
            elif not rest:
                self._add(sentence, Excerpt.join([f"{self._question}? " if self._question else "", word]))
            if not (remainder := asserted_part(rest)):
                return
            sentence, text = (remainder if self._proposition else sentence), remainder
        self._add(sentence, *self._in_context(text, block))

    def _in_context(self, text: Excerpt, block: Block) -> list[Excerpt]:
        if self._lead_ins and lists.needs_lead_in(text.text, self._lead_ins[-1][1].text):
            return [lists.under_lead_in(text, self._lead_ins[-1][1])]
        if self._heading and (
            lists.is_fragment(text.text) or (block.kind == "item" and lists.lacks_subject(text.text))
        ):
            return [lists.under_lead_in(text, self._heading)]
        if (not self.claims or block.kind == "item") and (phrase := questions.short_answer(text, self._question)):
            return questions.readings_with_question(phrase, self._question)
        return [text]

    def _add(self, sentence: Excerpt, statement: Excerpt, *others: Excerpt, denied: bool = False) -> None:
        if span := sentence.span():
            readings = tuple(map(as_sentence, [*self._referents.readings(statement), *others]))
            self.claims.append(Claim(*span, readings, denied, cited_numbers(sentence.text)))
            self._referents = self._referents.after(statement.text)

    def _read_talk(self, sentence: Excerpt, depth: int) -> None:
        """Talk claims nothing, but it may say what a list is of, or hold the markers of the claim before it."""
        text = plain(sentence).remove(phrase_pattern("attribution"))
        if (topic := phrase_pattern("announced_topic").search(text.text)) and not lists.is_generic(topic[1]):
            self._lead_ins.append((depth, text[slice(*topic.span(1))]))
        elif self.claims and phrase_pattern("marker").match(sentence.text):
            last = self.claims[-1]
            self.claims[-1] = replace(last, markers=last.markers + cited_numbers(sentence.text))


def _claiming(blocks: list[Block]) -> list[Block]:
    return list(_without_source_list([block for block in blocks if block.kind != "code"]))


def _start_of_unfinished(last: Block) -> int:
    """Where the sentence that is being written starts, in the answer."""
    text, start = last.content.text, 0
    if last.kind in ("paragraph", "item") and not text.startswith("|"):
        # A quotation or a bracket becomes one sentence when it closes. A very long sentence is cut anew as it grows.
        closed = _ENCLOSED.sub(lambda match: " " * len(match[0]), text)
        limit = opening.start() if (opening := _OPENING_MARK.search(closed)) else len(text)
        for before, after in pairwise(sentence_spans(text)):
            if after[0] <= limit and _STOP.search(text, *before):
                start = after[0]
    return (last.content[start:].span() or (0, 0))[0]


def _depth(block: Block) -> int:
    return block.indent if block.kind == "item" else -1


def _flag_last(sentences: list[Excerpt]) -> Iterator[tuple[Excerpt, bool]]:
    return ((sentence, sentence is sentences[-1]) for sentence in sentences)


def _leads_in(block: Block, text: str, following: Block) -> bool:
    has_items = following.kind == "item" and (block.kind != "item" or following.indent > block.indent)
    return text.endswith(":") or (has_items and not text.endswith((".", "!")) and lists.is_label(text))


def _continues_lead_in(paragraph: Block) -> bool:
    """Whether a line is an item that has no bullet."""
    return lists.is_fragment(paragraph.content.text) and not plain(paragraph.content).text.endswith(":")


def _without_source_list(blocks: list[Block]) -> Iterator[Block]:
    """Drop the titles and links that follow "Sources:" after an answer. A sentence there is still a claim."""
    in_list = False
    for place, block in enumerate(blocks):
        text = plain(block.content).text
        is_title = (
            not text.endswith(":")
            and not phrase_pattern("figure").search(text)
            and not (has_verb(text) and text.endswith("."))
        )
        in_list = in_list and is_title and block.kind in ("item", "paragraph")
        in_list = in_list or (place > 0 and phrase_pattern("sources_title").fullmatch(text) is not None)
        if not (in_list or (place > 0 and phrase_pattern("source_note").match(text))):
            yield block


def as_sentence(statement: Excerpt) -> Excerpt:
    """`statement` with a capital and a stop."""
    statement = statement.rstrip(" ,;:").with_initial(str.upper)
    return statement if statement.text.endswith((".", "!", "?", '"', "”", "。")) else Excerpt.join([statement, "."])
