"""Windows: the neighbouring segments that the model judges in one pass."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from factrail.checking.segments import Segment
from factrail.models.protocols import NLIModel, Pair
from factrail.text.excerpt import Excerpt
from factrail.text.sentences import middle_break
from factrail.text.spans import Span

_WINDOW_TOKENS = 140
# A window of this size closes at the end of a paragraph, which keeps a topic together and lets a stream go on.
_ENOUGH_TOKENS = 100
# The share of the model's input that one segment may take. The rest is for its evidence.
_SEGMENT_SHARE = 1 / 3
_EARLIER_CHARACTERS = 160


@dataclass(frozen=True, slots=True)
class Window:
    """Some segments, and what they need of the answer before them. It depends on no text after its end."""

    segments: tuple[Segment, ...]
    earlier: str = ""

    @property
    def texts(self) -> tuple[str, ...]:
        return tuple(segment.text for segment in self.segments)

    @property
    def span(self) -> Span:
        return self.segments[0].start, self.segments[-1].end


def split_into_windows(
    segments: Iterable[Segment], model: NLIModel, max_segments: int, *, eager: bool = False
) -> list[Window]:
    """Group `segments` in order, after splitting any that is too long. If `eager`, the first stands alone."""
    overhead = model.count_tokens(Pair("", ""))

    def size(segment: Segment) -> int:
        return model.count_tokens(Pair("", segment.text)) - overhead

    groups: list[list[Segment]] = []
    room = 0
    for segment, tokens in _sized(segments, size, int(_SEGMENT_SHARE * model.max_tokens)):
        if not groups or tokens > room or len(groups[-1]) == max_segments:
            groups.append([])
            room = _WINDOW_TOKENS
        groups[-1].append(segment)
        room -= tokens
        if (eager and len(groups) == 1) or (segment.ends_block and room <= _WINDOW_TOKENS - _ENOUGH_TOKENS):
            room = -1
    return [Window(tuple(group), _earlier(before, group)) for before, group in zip([[], *groups], groups, strict=False)]


def _sized(segments: Iterable[Segment], size: Callable[[Segment], int], most: int) -> Iterator[tuple[Segment, int]]:
    for segment in segments:
        if (tokens := size(segment)) <= most or len(segment.words) < 2:
            yield segment, tokens
            continue
        cut = middle_break(segment.text, 0, len(segment.text))
        halves = [half for half in (segment.words[:cut].strip(), segment.words[cut:].strip()) if half]
        spans = _spans(halves, segment)
        parts = (replace(segment, start=a, end=b, words=half) for half, (a, b) in zip(halves, spans, strict=True))
        yield from _sized(parts, size, most)


def _spans(halves: list[Excerpt], segment: Segment) -> list[Span]:
    """A half that is all label, such as a long key, takes half of the stretch that the other leaves."""
    spans = [half.span() for half in halves]
    if len(spans) == 2 and None in spans:
        cut = ((spans[0][1] if spans[0] else segment.start) + (spans[1][0] if spans[1] else segment.end) + 1) // 2
        if segment.start < cut < segment.end:
            return [(segment.start, cut), (cut, segment.end)]
    return [span or (segment.start, segment.end) for span in spans]


def _earlier(before: list[Segment], group: list[Segment]) -> str:
    """What the window's first segment stands under, and the end of the previous window."""
    last = before[-1].text if before else ""
    if len(last) > _EARLIER_CHARACTERS:
        # Its start most likely has what a pronoun refers to.
        last = last[:_EARLIER_CHARACTERS].rsplit(" ", 1)[0] + " ..."
    return " ".join(dict.fromkeys([*group[0].context, last])).strip()
