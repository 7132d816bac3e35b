"""The questions that editing asks of the default model. Its adapter is trained on these very words."""

from pathlib import PurePosixPath

from factrail.knowledge.facts import Fact
from factrail.models.protocols import Pair

_CHARACTERS_READ = 600
_SETTING_READ = 160


def update_pair(old: str, old_setting: str, new: str, new_setting: str = "") -> Pair:
    """Contradiction means that `new` replaces `old`, entailment that it repeats it, and neutral that both can hold."""
    return Pair(_line("Stored fact", old, old_setting), _line("Proposed update", new, new_setting))


def remainder_pair(pair: Pair) -> Pair:
    """For an update that replaces a fact, entailment means that the fact also says something that would be lost."""
    return Pair(f"{pair.premise}\n{pair.claim}", "The stored fact has a second part that the update omits.")


def setting_of(fact: Fact) -> str:
    """Its page and its heading. A fact has only the nearest heading, so the page's name stands in for the title."""
    page = PurePosixPath(fact.source or "").stem.replace("-", " ").replace("_", " ").capitalize()
    return ": ".join(filter(None, dict.fromkeys([page, fact.setting])))


def _line(role: str, text: str, setting: str) -> str:
    return f"{role}{f' [{setting[:_SETTING_READ]}]' if setting else ''}: {text[:_CHARACTERS_READ]}"
