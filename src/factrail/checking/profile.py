"""A profile: how a claim's features become its score, and the threshold for that score."""

import json
import math
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from factrail.checking.findings import Finding
from factrail.checking.verdict import DEFAULT_THRESHOLD, valid_threshold
from factrail.errors import InputError
from factrail.models.load import adapter_folder
from factrail.models.protocols import NLIModel

FORMAT = 2
IN_ADAPTER_FOLDER = "profile.json"
FEATURES = (
    "bias",
    "support",
    "word_risk",
    "absent_words",
    "coverage",
    "similarity",
    "doubtful_quantity",
    "answer_length",
)


def features_for(model: NLIModel) -> tuple[str, ...]:
    """The features to fit. Across languages a true claim shares no words with its evidence, so those say nothing."""
    return ("bias", "support", "word_risk", "answer_length") if model.is_multilingual else FEATURES


@dataclass(frozen=True, slots=True)
class Profile:
    """The weights of a logistic model. The default takes the entailment model's probability as it is."""

    weights: Mapping[str, float] = field(default_factory=lambda: {"support": 1.0})
    threshold: float = DEFAULT_THRESHOLD
    model: str | None = None
    revision: str | None = None
    """Of the model that it was fitted to."""
    notes: Mapping[str, Any] = field(default_factory=dict)
    format: int = FORMAT
    """Format 1 was fitted to the scores of release 0.1.0, which read each claim alone."""

    def score(self, finding: Finding) -> float:
        """How well the evidence supports the claim, from 0 to 1."""
        if finding.must_fail:
            return 0.0  # No weight and no threshold may let it through.
        total = min(
            sum(weight * features.get(name, 0.0) for name, weight in self.weights.items())
            for features in feature_sets(finding)
        )
        return (1 + math.tanh(total / 2)) / 2

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the profile as JSON."""
        from factrail.files.writing import atomic_write

        fields = asdict(self)
        with atomic_write(os.fspath(path)) as file:
            print(json.dumps({"factrail_profile": fields.pop("format"), **fields}, indent=2), file=file)


def feature_sets(finding: Finding) -> list[dict[str, float]]:
    """The sets of features that a claim is weighed by. It scores as the lowest."""
    features = finding.features()
    if features["coverage"] == 1 and features["support"] < 0:
        # The premise has every word, but in other roles. Only the model can see that, so nothing outvotes it.
        return [features, {"support": features["support"]}]
    return [features]


def why_stale(profile: Profile, model: NLIModel) -> str | None:
    """Why `model`'s scores are not the ones that `profile` was fitted to, if they are not."""
    if profile.format < FORMAT:
        return "The profile was fitted to the scores of an earlier factrail"
    if profile.revision not in (None, model.revision):
        fitted, loaded = f"{profile.model} ({profile.revision})", f"{model.name} ({model.revision})"
        return f"The profile was fitted to {fitted}, not to {loaded}"
    return None


def own_profile(model: NLIModel) -> Profile:
    """The profile in the folder of the model's adapter, if there is one, else the default."""
    folder = adapter_folder(model.name)
    return read_profile(folder / IN_ADAPTER_FOLDER) if folder and (folder / IN_ADAPTER_FOLDER).exists() else Profile()


def read_profile(path: str | os.PathLike[str]) -> Profile:
    """The profile that `factrail calibrate` wrote to `path`."""
    from factrail.files.opening import read_text

    try:
        stored = json.loads(read_text(os.fspath(path)))
        if stored["factrail_profile"] > FORMAT:
            raise InputError(f"{path} is a profile of a newer factrail (format {stored['factrail_profile']}). Upgrade.")
        weights = {name: float(weight) for name, weight in stored["weights"].items()}
        if not weights or not set(weights) <= set(FEATURES) or not all(map(math.isfinite, weights.values())):
            raise ValueError(f"its weights must be finite numbers named {', '.join(FEATURES)}")
        threshold = valid_threshold(stored["threshold"])
        return Profile(
            weights, threshold, stored["model"], stored["revision"], stored["notes"], stored["factrail_profile"]
        )
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path} is not a valid profile ({cause}). Make one with factrail calibrate.") from None
