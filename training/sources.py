"""The labelled rows that the shipped adapter learns from, source by source."""

import json
import os
import random
import re
import zlib
from collections import defaultdict
from dataclasses import replace
from functools import cache
from itertools import accumulate
from pathlib import Path

from factrail.datasets.probes.generation import generate_probes
from factrail.guard.repair import REFERS_BACK
from factrail.tuning.labelled import LabelledRow
from factrail.tuning.targets import with_inferred_spans

from . import synthetic
from .notation import UNSUPPORTED_KINDS, read_items
from .variants import Edit, Family, error_of_twin

WRITTEN = Path(__file__).with_name("written")
CORE_SETS = ("ragtruth_qa", "ragtruth_summary", "ragtruth_data2txt", "wice", "factcheck_gpt", "summedits", "q2")
CHAT_SETS = ("finance", "health", "rules", "software", "summaries", "support", "tools", "workplace")

# One source document in this many is kept from the adapter, to calibrate on and to choose between checkpoints.
_HELD_OUT_ONE_IN = dict.fromkeys(CORE_SETS, 6)
_OTHERS_HELD_OUT_ONE_IN = 14
_REFERENCES_HELD_OUT_ONE_IN = 7
# In these, some sentences claim nothing, and no label says which.
_WITH_SMALL_TALK = {"ragtruth_qa", "ragtruth_summary", "ragtruth_data2txt", "q2", "begin", "languages", *CHAT_SETS}
_NLI_SHARES = {"entailment": 0.4, "neutral": 0.3, "contradiction": 0.3}
_SYLLABLES = ("al", "bre", "cor", "da", "el", "fin", "go", "ha", "is", "ker", "lo", "mi", "nor", "su", "tev", "wyn")
_MARKS = {"+": "supported", "-": "contradicted", "~": "unsupported"}


def public(name, *, held_out=False):
    """The rows of a train file: those to train on, or those held out."""
    rows = [_labelled(row, name) for row in _split(name, held_out)]
    return with_inferred_spans(rows) if name in ("summedits", "bump") else rows


def chats(name):
    """The true answers of a chat set, each with the errors of its twins."""
    pairs = defaultdict(list)
    for row in _split(name, held_out=False):
        pairs[row["pair"]].append(row)
    families = []
    for rows in pairs.values():
        true, *twins = sorted(rows, key=lambda row: -row["label"])
        errors = [error_of_twin(true["answer"], t["answer"], t["spans"], t["kind"] in UNSUPPORTED_KINDS) for t in twins]
        families.append(Family(_labelled(true, name), tuple(errors)))
    return families


def written_chats(pattern):
    """The model-written and model-labelled answers of the files in written/chats that match `pattern`."""
    families = []
    for path in sorted((WRITTEN / "chats").glob(f"{pattern}.txt")):
        for item in read_items(path):
            evidence = [*item.passages, *(passage for row_id in item.row_ids for passage in _evidence_of(row_id))]
            row = LabelledRow(item.answer, evidence, True, item.chat, no_claims=item.no_claims)
            errors = [[Edit(e.start, e.end, e.text, e.kind in UNSUPPORTED_KINDS) for e in es] for es in item.errors]
            if all(_is_trained_on(row_id) for row_id in item.row_ids):
                families.append(Family(row, tuple(map(tuple, errors))))
    return families


def written_claims():
    """The model-written and model-labelled claims in written/claims, whose README gives the notation."""
    rows = []
    for path in sorted((WRITTEN / "claims").glob("*.txt")):
        for document in path.read_text("utf-8").strip().split("\n\n"):
            lines = document.split("\n")
            passages = [line[2:] for line in lines if line.startswith("> ")]
            for line in (line for line in lines if not line.startswith("> ")):
                pieces = re.split(r"\[\[|\]\]", line[2:])
                edges = list(accumulate(map(len, pieces)))
                spans = zip(edges[::2], edges[1::2], strict=False)
                rows.append(_with_status("".join(pieces), passages, _MARKS[line[0]], spans))
    return rows


def short_answers(count, seed):
    """SQuAD questions with their own answers, and with the answers to other questions on the same paragraph."""
    rng = random.Random(seed)
    rows = []
    for article in json.loads((_data() / "formats" / "squad_v1.1_dev_xquad_en.json").read_text("utf-8"))["data"]:
        for paragraph in article["paragraphs"]:
            answers = {question["question"]: question["answers"][0]["text"] for question in paragraph["qas"]}
            for question, answer in answers.items():
                words = set(answer.lower().split())
                others = [other for other in answers.values() if not words & set(other.lower().split())]
                is_true = not others or rng.random() < 0.5
                text = answer if is_true else rng.choice(others)
                rows.append(LabelledRow(text, paragraph["context"], is_true, question, ((0, len(text)),), no_claims=()))
    return rng.sample(rows, count)


def plain_nli(count, seed):
    """MNLI's premise, hypothesis and label. They keep "contradicted" apart from "unsupported"."""
    rows = _lines(_data() / "formats" / "mnli_dev_taxinli.jsonl")
    rng = random.Random(seed)
    return [
        (row["sentence1"], row["sentence2"], label)
        for label, share in _NLI_SHARES.items()
        for row in rng.sample([row for row in rows if row["gold_label"] == label], round(share * count))
    ]


def relations(count, seed):
    """Pairs about one relation in two wordings, or about two that are easily confused, between made-up names."""
    text = "\n".join(line for line in (WRITTEN / "relations.txt").read_text("utf-8").split("\n") if line[:1] != "#")
    families = [paragraph.split("\n") for paragraph in text.strip().split("\n\n")]
    rng, pairs = random.Random(seed), []

    def sentence(line, subject, value):
        return rng.choice(line.removeprefix("1 ").split(" | ")).replace("X", subject).replace("Y", value) + "."

    for _ in range(count):
        x, y, other = ("".join(rng.sample(_SYLLABLES, rng.randint(2, 3))).title() for _ in range(3))
        line, rival = rng.sample(rng.choice(families), 2)
        hypothesis, label = rng.choice(
            [(sentence(line, x, y), "entailment"), (sentence(rival, x, y), "neutral")] * 3
            + [(sentence(line, x, other), "contradiction" if line.startswith("1") else "neutral")]
        )
        pairs.append((sentence(line, x, y), hypothesis, label))
    return pairs


def references(*, held_out=False):
    """Sentences that do or do not lean on the one before them, as the pairs that trimming asks about."""
    lines = [line for line in (WRITTEN / "references.txt").read_text("utf-8").splitlines() if line[:2] in ("< ", "= ")]
    return [
        (re.sub(r"\*\*|`", "", line[2:]), REFERS_BACK, "entailment" if line[0] == "<" else "neutral")
        for number, line in enumerate(lines)
        if (number % _REFERENCES_HELD_OUT_ONE_IN == 0) == held_out
    ]


def generated(count, seed):
    """Our templates' records, tables and small puzzles."""
    return [_with_status(row.answer, row.evidence, row.status, row.spans) for row in synthetic.generate(count, seed)]


def probes(count, seed):
    """Our own pairs in the subcases of HANS."""
    return [(probe.premise, probe.hypothesis, probe.label) for probe in generate_probes(count, seed=seed)]


def _labelled(row, name):
    spans = tuple(map(tuple, row.get("spans") or ())) or None
    contradicted = {"contradiction": True, "neutral": False}.get(row.get("nli"))
    labelled = LabelledRow(row["answer"], row["evidence"], bool(row["label"]), row["question"], spans, contradicted)
    return replace(labelled, group=row["group"], place=row["id"], no_claims=None if name in _WITH_SMALL_TALK else ())


def _with_status(answer, evidence, status, spans):
    supported, contradicted = status == "supported", status == "contradicted"
    return LabelledRow(answer, evidence, supported, spans=tuple(spans), contradicted=contradicted, no_claims=())


def _split(name, held_out):
    return [row for row in _train_file(name).values() if (row["group"] in _held_out_groups(name)) == held_out]


@cache
def _held_out_groups(name):
    groups = sorted({row["group"] for row in _train_file(name).values()}, key=lambda group: zlib.crc32(group.encode()))
    return set(groups[:: _HELD_OUT_ONE_IN.get(name, _OTHERS_HELD_OUT_ONE_IN)])


def _find(row_id):
    names = (*CORE_SETS, "bump", "cg2c_doc", "condaqa", "contractnli", "pubmedqa", "tatqa", "tabfact", *CHAT_SETS)
    for name in names:
        if row := _train_file(name).get(row_id):
            return name, row
    raise ValueError(f"A written chat names {row_id}, which is neither a passage of its file nor a public train row.")


def _evidence_of(row_id):
    evidence = _find(row_id)[1]["evidence"]
    return evidence if isinstance(evidence, list) else [evidence]


def _is_trained_on(row_id):
    name, row = _find(row_id)
    return row["group"] not in _held_out_groups(name)


@cache
def _train_file(name):
    [path] = _data().glob(f"*/{name}.train.jsonl")
    return {row["id"]: row for row in _lines(path)}


def _data():
    return Path(os.environ["FACTRAIL_DATA"])


@cache
def _lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]
