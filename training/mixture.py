"""The labelled examples, in parts. Each part has its own seed, so new data leaves the others as they are."""

from dataclasses import replace
from functools import partial
from itertools import chain

from factrail.checking.pipeline import segments_of
from factrail.checking.windows import split_into_windows
from factrail.models.protocols import Pair
from factrail.tuning.examples import Example, Target
from factrail.tuning.labelled import LabelledRow
from factrail.tuning.targets import make_examples

from . import augmenting, corrections, logs, sources

WIDE_SETS = (
    "fever_symmetric",
    "bump",
    "cg2c_doc",
    "condaqa",
    "contractnli",
    "d2t_spans",
    "equate",
    "folio",
    "pubmedqa",
    "quintd",
    "tabfact",
    "tatqa",
    "vitaminc",
)
ENGLISH, OTHER_LANGUAGES, FOR_REVISION = "English", "other languages", "revision"
FOREIGN_SETS = ("languages", "xquad")
# How the names of a group's parts begin. All other parts are in the English group.
_GROUPS = {OTHER_LANGUAGES: FOREIGN_SETS, FOR_REVISION: ("asides", "gaps", "idioms", "logs", "relatives", "staff")}

# A draw of an answer has about half of its errors. Draws 0 and 1 have opposite halves.
_DRAWS, _DRAWS_WHERE_SCARCE = 2, 4
_ECHOED_SHARE, _NAMED_SHARE = 0.12, 0.3
_GENERATED, _SHORT_ANSWERS, _QUOTATIONS, _UNFOUNDED = 1500, 900, 3000, 500
_PLAIN_NLI, _PROBES, _RELATIONS = 5000, 4000, 2500
_REPEATS_OF_SCARCE_PAIRS = 2
_PARTS_OF_LOGS, _LOGS_A_PART = 4, 700
# Of each written file.
_LONE_SMALL_TALK, _LONE_CLAIMS, _WITHOUT_EVIDENCE = 14, 5, 3
# Errors in real answers are scarce, and teach the most.
_WEIGHT_OF_REAL_ERRORS = 2.0
_NLI_TARGETS = {
    "entailment": Target(1),
    "neutral": Target(0, 0),
    "contradiction": Target(0, 1),
    "non-entailment": Target(0),
}


def parts():
    """For each part's name, the function of a workbench and a random generator that makes its examples."""
    written = sorted(path.stem for path in (sources.WRITTEN / "chats").glob("*.txt"))
    return {
        **{name: partial(_public_chats, name) for name in (*sources.CHAT_SETS, "languages")},
        **{name: partial(_public, name) for name in (*sources.CORE_SETS, *WIDE_SETS, "xquad")},
        "claims": _claims,
        "quotations": _quotations,
        "unfounded": _unfounded,
        "pairs": _pairs,
        "staff": _staff,
        **{f"logs-{number}": _logs for number in range(_PARTS_OF_LOGS)},
        **{name: partial(_written_chats, name) for name in written},
    }


def group_of(name):
    return next((group for group, beginnings in _GROUPS.items() if name.startswith(beginnings)), ENGLISH)


def _public_chats(name, bench, rng):
    return _examples(_variants(sources.chats(name), _DRAWS_WHERE_SCARCE, rng), bench, rng)


def _written_chats(name, bench, rng):
    families = sources.written_chats(name)
    draws = _DRAWS if group_of(name) == ENGLISH else _DRAWS_WHERE_SCARCE
    return [
        *_examples(_variants(families, draws, rng), bench, rng),
        *make_examples(_lone_sentences(families, rng), bench),
        *_without_evidence(_some(families, _WITHOUT_EVIDENCE, rng), bench),
    ]


def _public(name, bench, rng):
    examples = _examples([row for row in sources.public(name) if _has_known_window(row, bench)], bench, rng)
    return 2 * _stressing_errors(examples, rng) if name.startswith("ragtruth") else examples


def _claims(bench, rng):
    rows = [*sources.written_claims(), *sources.generated(_GENERATED, 1), *sources.short_answers(_SHORT_ANSWERS, 0)]
    return _examples([row for row in rows if _has_known_window(row, bench)], bench, rng)


def _quotations(bench, rng):
    passages = sorted({passage for row in sources.written_claims() for passage in row.evidence if len(passage) > 30})
    return _examples([augmenting.quoted(rng.choice(passages), rng) for _ in range(_QUOTATIONS)], bench, rng)


def _unfounded(bench, rng):
    """Bare verdicts on another question's evidence, and everyday statements on unrelated evidence or on none."""
    bare = [family.row for family in sources.written_chats("verdicts-*") if augmenting.is_bare(family.row)]
    unrelated = [premise for premise, _, _ in sources.plain_nli(_UNFOUNDED, 10)]
    statements = [LabelledRow(text, "", True) for _, text, _ in sources.plain_nli(2 * _UNFOUNDED, 20)]
    statements += rng.sample(sources.public("fever_symmetric"), _UNFOUNDED // 2)
    others = [row.evidence for row in rng.sample(sources.written_claims(), _UNFOUNDED)]
    rows = [
        *map(augmenting.unfounded, rng.choices(bare, k=_UNFOUNDED), others),
        *(augmenting.unfounded(row, rng.choice(["", rng.choice(unrelated)])) for row in statements),
    ]
    return _examples(rows, bench, rng)


def _pairs(bench, rng):
    """What trimming, the knowledge base and the solvers ask the model, with no pipeline around it."""
    pairs = sources.plain_nli(_PLAIN_NLI, 1) + sources.probes(_PROBES, 1) + sources.relations(_RELATIONS, 0)
    scarce = sources.references() + corrections.pairs("*.txt") + corrections.pairs("hard/*.txt")
    return _pair_examples(pairs + _REPEATS_OF_SCARCE_PAIRS * scarce)


def _staff(bench, rng):
    """Corrections to handbooks, beside as many of the other hard ones, and new probes."""
    new, hard = corrections.pairs("staff/*.txt"), corrections.pairs("hard/*.txt")
    return _pair_examples(_REPEATS_OF_SCARCE_PAIRS * new + _some(hard, len(new), rng) + sources.probes(_PROBES // 2, 2))


def _logs(bench, rng):
    return _examples(logs.rows(_LOGS_A_PART, rng), bench, rng)


def _pair_examples(pairs):
    return [Example(Pair(premise, hypothesis), (_NLI_TARGETS[label],)) for premise, hypothesis, label in pairs]


def _variants(families, draws, rng):
    rows = [family.variant(draw) for family in families for draw in range(draws)]
    rows += [family.row for family in families] if draws == _DRAWS_WHERE_SCARCE else []
    distinct = {(row.answer, repr(row.question), repr(row.evidence)): row for row in rows}.values()
    return [augmenting.with_echo(row, rng) if rng.random() < _ECHOED_SHARE else row for row in distinct]


def _examples(rows, bench, rng):
    # Rows with the same evidence go together, so that its embeddings are still remembered.
    rows = sorted(rows, key=lambda row: repr(row.evidence))
    return make_examples([augmenting.with_sources(r, rng) if rng.random() < _NAMED_SHARE else r for r in rows], bench)


def _has_known_window(row, bench):
    """Whether the label says which window is wrong, if any is. Otherwise a trained model would have to."""
    if row.supported or row.spans:
        return True
    return len(split_into_windows(segments_of(row.answer, bench.open(row)), bench.model, bench.model.max_segments)) == 1


def _lone_sentences(families, rng):
    """A greeting or a refusal that is all of an answer claims nothing, even when nothing was retrieved."""
    found = [augmenting.lone_sentences(family.row) for family in families]
    small_talk, claims = ([*{row.answer: row for row in chain(*side)}.values()] for side in zip(*found, strict=True))
    # The shortest are the likeliest to stand alone.
    small_talk.sort(key=lambda row: len(row.answer) * rng.random())
    rows = small_talk[:_LONE_SMALL_TALK] + [augmenting.unfounded(row, "") for row in _some(claims, _LONE_CLAIMS, rng)]
    unrelated = [premise for premise, _, _ in sources.plain_nli(len(rows), rng.random())]
    return [
        replace(row, evidence=rng.choice(["", "", rng.choice(unrelated)]), question=rng.choice([row.question, None]))
        for row in rows
    ]


def _stressing_errors(examples, rng):
    """Every window with an error, and two in three of the others."""
    kept = [e for e in examples if any(target.support == 0 for target in e.targets) or rng.random() < 2 / 3]
    return [
        replace(e, targets=tuple(t if t.support else replace(t, weight=_WEIGHT_OF_REAL_ERRORS) for t in e.targets))
        for e in kept
    ]


def _without_evidence(families, bench):
    """With no evidence, a greeting still claims nothing, and everything else is unsupported."""
    examples = make_examples([replace(family.row, evidence="") for family in families], bench)
    return [replace(e, targets=tuple(Target(0, 0, 1) if t.claim else t for t in e.targets)) for e in examples]


def _some(items, count, rng):
    return rng.sample(items, min(count, len(items)))
