"""Users' text as tokens: never cut, never padded, and never read as a control token."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from tokenizers import Encoding, Tokenizer

from factrail.errors import LimitError, ModelError
from factrail.models.messages import one_line
from factrail.models.protocols import Pair

MAX_TOKENS = 512

_SURROGATE = re.compile("[\ud800-\udfff]")


class ClaimToken(NamedTuple):
    """A token's place in the model's input, and its characters in the claim."""

    place: int
    start: int
    end: int


def read_tokenizer(folder: Path) -> Tokenizer:
    """The `plain_tokenizer` of the checkpoint in `folder`."""
    path = folder / "tokenizer.json"
    try:
        return plain_tokenizer(path.read_text(encoding="utf-8"))
    except Exception as error:  # The tokenizers library raises Exception itself.
        raise ModelError(f"{path} cannot be read ({one_line(error)}). Restore it from the model's source.") from error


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


def encode_pair(tokenizer: Tokenizer, pair: Pair) -> Encoding:
    """The whole of `pair` as a model's input."""
    return tokenizer.encode(encodable(pair.premise), encodable(pair.claim))


def claim_tokens(encoding: Encoding, claim: str) -> list[ClaimToken]:
    """The tokens that a token head reads: those of the encoded pair's claim that are more than white space."""
    tokens = []
    for place, (side, (start, end)) in enumerate(zip(encoding.sequence_ids, encoding.offsets, strict=True)):
        if side == 1 and (word := claim[start:end].strip()):
            first = claim.index(word, start)
            tokens.append(ClaimToken(place, first, first + len(word)))
    return tokens


def require_fit(model: str, tokens: int, max_tokens: int) -> None:
    """Refuse an input that the model could read only by cutting it."""
    if tokens > max_tokens:
        raise LimitError(
            f"A premise and its claim take {tokens:,} tokens, and {model} reads at most {max_tokens:,}. Split them."
        )
