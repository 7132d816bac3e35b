"""How much of each source a stage of training sees."""

import random
from dataclasses import replace
from functools import partial
from itertools import chain

from factrail.models.protocols import Pair
from factrail.tuning.examples import Example, Target
from factrail.tuning.labelled import LabelledRow
from factrail.tuning.targets import make_examples

from . import augmenting, corrections, sources

# Rows of each public set, half of them true where it has enough. Each stage takes the next ones.
PUBLIC_ROWS = {
    "ragtruth_qa": 150,
    "ragtruth_summary": 170,
    "ragtruth_data2txt": 130,
    "wice": 130,
    "factcheck_gpt": 300,
    "summedits": 380,
    "q2": 220,
    "fever_symmetric": 220,
    "bump": 80,
    "cg2c_doc": 250,
    "condaqa": 280,
    "contractnli": 90,
    "d2t_spans": 30,
    "equate": 400,
    "folio": 150,
    "pubmedqa": 110,
    "quintd": 80,
    "tabfact": 130,
    "tatqa": 120,
    "vitaminc": 150,
    "xquad": 16,
}
WRITTEN_CLAIMS = 300
GENERATED = 200
SHORT_ANSWERS = 100
OTHER_LANGUAGES = 25
WITHOUT_EVIDENCE = 120
PLAIN_NLI = 600
PROBES = 900
RELATIONS = 700
ECHOED_SHARE = 0.12
UNFOUNDED = 150
QUOTATIONS = 1000
NAMED_SHARE = 0.45
LONE_SMALL_TALK, LONE_CLAIMS = 900, 350
# Errors in real answers are scarce, and teach the most.
_WEIGHT_OF_REAL_ERRORS = 2.0
_NLI_TARGETS = {
    "entailment": Target(1),
    "neutral": Target(0, 0),
    "contradiction": Target(0, 1),
    "non-entailment": Target(0),
}


def stage_examples(number, stage, bench):
    """The examples of the stage `number`, counted from 0."""
    rng, turn = random.Random(number), partial(_turn, number, stage.others)
    chats = [family for name in sources.CHAT_SETS for family in sources.chats(name)]
    random.Random(0).shuffle(chats)
    first, last, draw = stage.chats
    rows = [family.variant(draw) for family in chats[round(first * len(chats)) : round(last * len(chats))]]
    written = {subject: sources.written_chats(f"{subject}-*") for subject in stage.written}
    rows += [
        family.variant(n) for subject, draws in stage.written.items() for n in draws for family in written[subject]
    ]
    if stage.augmented:
        rows = [augmenting.with_echo(row, rng) if rng.random() < ECHOED_SHARE else row for row in rows]
        rows += _unfounded(rng, number)
    rows += [family.variant(number) for family in rng.sample(sources.chats("languages"), OTHER_LANGUAGES)]
    rows += [row for name in PUBLIC_ROWS if "ragtruth" not in name for row in turn(name)]
    rows += rng.sample(sources.written_claims(), round(stage.others * WRITTEN_CLAIMS))
    rows += sources.generated(round(stage.others * GENERATED), number + 1)
    rows += sources.short_answers(round(stage.others * SHORT_ANSWERS), number)
    if stage.quotations:
        passages = sorted(
            {passage for row in sources.written_claims() for passage in row.evidence if len(passage) > 30}
        )
        rows += [augmenting.quoted(rng.choice(passages), rng) for _ in range(QUOTATIONS)]
        rows = [augmenting.with_sources(row, rng) if rng.random() < NAMED_SHARE else row for row in rows]
    real = [row for name in PUBLIC_ROWS if "ragtruth" in name for row in turn(name)]
    pairs = sources.plain_nli(PLAIN_NLI, number + 1) + sources.probes(PROBES, number + 1)
    pairs += sources.relations(RELATIONS, number) if stage.augmented else []
    pairs += sources.references() if stage.references else []
    pairs += [pair for pattern in stage.corrections for pair in corrections.pairs(pattern)]
    # Rows with the same evidence go together, so that its embeddings are still remembered.
    rows.sort(key=lambda row: repr(row.evidence))
    return [
        *make_examples(rows, bench),
        *_stressing_errors(make_examples(real, bench), rng),
        *_without_evidence(rng.sample([*chain(*written.values())], WITHOUT_EVIDENCE), bench),
        *(Example(Pair(premise, hypothesis), (_NLI_TARGETS[label],)) for premise, hypothesis, label in pairs),
        *make_examples(_lone_sentences(number) if stage.lone_sentences else [], bench),
    ]


def _turn(number, share, name):
    """The stage's turn of a public set's true rows, and of its false ones."""
    rows = sources.public(name)
    random.Random(0).shuffle(rows)
    sides = [[row for row in rows if row.supported == label] for label in (True, False)]
    half = PUBLIC_ROWS[name] // 2
    return [side[(number * half + place) % len(side)] for side in sides for place in range(round(share * half))]


def _unfounded(rng, number):
    """Bare verdicts on another question's evidence, and everyday statements on unrelated evidence or on none."""
    bare = [family.row for family in sources.written_chats("verdicts-*") if augmenting.is_bare(family.row)]
    unrelated = [premise for premise, _, _ in sources.plain_nli(UNFOUNDED, number + 10)]
    statements = [LabelledRow(text, "", True) for _, text, _ in sources.plain_nli(2 * UNFOUNDED, number + 20)]
    statements += rng.sample(sources.public("fever_symmetric"), UNFOUNDED // 2)
    others = [row.evidence for row in rng.sample(sources.written_claims(), UNFOUNDED)]
    return [
        *map(augmenting.unfounded, rng.sample(bare, UNFOUNDED), others),
        *(augmenting.unfounded(row, rng.choice(["", rng.choice(unrelated)])) for row in statements),
    ]


def _lone_sentences(number):
    """A greeting or a refusal that is all of an answer claims nothing, even when nothing was retrieved."""
    rng = random.Random(number)
    found = [augmenting.lone_sentences(family.row) for family in sources.written_chats("*")]
    small_talk, claims = ([*{row.answer: row for row in chain(*side)}.values()] for side in zip(*found, strict=True))
    # The shortest are the likeliest to stand alone.
    small_talk.sort(key=lambda row: len(row.answer) * rng.random())
    rows = small_talk[:LONE_SMALL_TALK] + [augmenting.unfounded(row, "") for row in rng.sample(claims, LONE_CLAIMS)]
    unrelated = [premise for premise, _, _ in sources.plain_nli(UNFOUNDED, number + 30)]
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
