"""Users' text as tokens: never cut, never padded, and never read as a control token."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer
from tokenizers.models import BPE
from tokenizers.pre_tokenizers import ByteLevel
from tokenizers.processors import RobertaProcessing

from factrail.errors import LimitError, ModelError, first_line
from factrail.models.protocols import ModelInput, Pair

MAX_TOKENS = 512

# Added to an attention score to hide a token. It is finite, so that it stays a number in every precision.
HIDDEN = -30_000.0
_SURROGATE = re.compile("[\ud800-\udfff]")


class ClaimToken(NamedTuple):
    """A token's place in the model's input, and its characters in the claim."""

    place: int
    start: int
    end: int


class Tokens(NamedTuple):
    """A model's input: `[CLS]` once for each segment, the premise and `[SEP]`, then each segment and its `[SEP]`."""

    ids: list[int]
    owners: list[int]
    """The segment that each token belongs to, or -1 for the premise."""
    words: list[list[ClaimToken]]
    """The tokens that a token head reads: those of each segment that are more than white space."""


def read_tokenizer(folder: Path) -> Tokenizer:
    """The `plain_tokenizer` of the checkpoint in `folder`."""
    path = folder / "tokenizer.json"
    try:
        return plain_tokenizer(path.read_text(encoding="utf-8"))
    except Exception as error:  # The tokenizers library raises Exception itself.
        raise ModelError(f"{path} cannot be read ({first_line(error)}). Restore it from the model's source.") from error


def roberta_tokenizer(folder: Path) -> Tokenizer:
    """RoBERTa's tokenizer, for a checkpoint that has its vocabulary and merges but no tokenizer.json."""
    vocabulary, merges = BPE.read_file(str(folder / "vocab.json"), str(folder / "merges.txt"))
    tokenizer = Tokenizer(BPE(vocabulary, merges))
    tokenizer.pre_tokenizer = ByteLevel(add_prefix_space=False)
    last, first = ((token, vocabulary[token]) for token in ("</s>", "<s>"))
    tokenizer.post_processor = RobertaProcessing(last, first, trim_offsets=False, add_prefix_space=False)
    return tokenizer


def plain_tokenizer(definition: str) -> Tokenizer:
    """The tokenizer that a tokenizer.json defines, changed so that a literal "[SEP]" in a text is ordinary text."""
    settings = json.loads(definition) | {"truncation": None, "padding": None}
    added = settings["added_tokens"]
    if settings["model"].get("type") == "Unigram":
        # These vocabularies also hold control tokens as pieces. No piece with a space can match: spaces become "▁".
        control = {token["content"] for token in added if token["special"]}
        pieces = settings["model"]["vocab"]
        settings["model"]["vocab"] = [[f" {piece}" if piece in control else piece, score] for piece, score in pieces]
    # Tokens past the vocabulary's end are numbered by their order, so those stay, under names that no text holds.
    settings["added_tokens"] = [
        token | {"content": token["content"] + "\0\uffff"} if token["special"] else token
        for token in added
        if not token["special"] or token["id"] >= len(settings["model"]["vocab"])
    ]
    return Tokenizer.from_str(json.dumps(settings))


def encodable(text: str) -> str:
    """`text` with each lone surrogate, which tokenizers refuse, replaced by one character, so that offsets hold."""
    return _SURROGATE.sub("\ufffd", text)


def encode(tokenizer: Tokenizer, item: ModelInput | Pair) -> Tokens:
    """The whole of `item` as DeBERTa's input. With one segment, that is an ordinary pair."""
    first, *premise = tokenizer.encode(encodable(item.premise)).ids
    count = len(item.segments)
    tokens = Tokens([first] * count + premise, [*range(count)] + [-1] * len(premise), [])
    for owner, segment in enumerate(item.segments):
        encoding = tokenizer.encode(encodable(segment), add_special_tokens=False)
        tokens.words.append(_claim_tokens(encoding, segment, len(tokens.ids)))
        tokens.ids.extend([*encoding.ids, premise[-1]])
        tokens.owners.extend([owner] * (len(encoding) + 1))
    return tokens


def attention_mask(owners: Sequence[int]) -> NDArray[np.float32]:
    """What is added to the attention scores, by query and key."""
    owner = np.asarray(owners)
    return np.where(sees(owner, np.arange(len(owner)) > owner.max()), np.float32(0), np.float32(HIDDEN))


def sees(owners: Any, is_word: Any) -> Any:
    """Which tokens attend to which, by query and key, for arrays or tensors whose last axis is the token.

    A `[CLS]` sees the premise and its own segment. A segment's words also see the words of the segments before it.
    The premise sees everything.
    """
    query, key = owners[..., :, None], owners[..., None, :]
    are_words = is_word[..., :, None] & is_word[..., None, :]
    return (query < 0) | (key < 0) | (query == key) | ((key < query) & are_words)


def _claim_tokens(encoding: Encoding, claim: str, first_place: int) -> list[ClaimToken]:
    tokens = []
    for place, (start, end) in enumerate(encoding.offsets, first_place):
        if word := claim[start:end].strip():
            first = claim.index(word, start)
            tokens.append(ClaimToken(place, first, first + len(word)))
    return tokens


def require_fit(model: str, tokens: int, max_tokens: int) -> None:
    """Refuse an input that the model could read only by cutting it."""
    if tokens > max_tokens:
        raise LimitError(
            f"A premise and its claim take {tokens:,} tokens, and {model} reads at most {max_tokens:,}. Split them."
        )
