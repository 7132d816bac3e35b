"""`ask` on a folder of documents: the outcomes by kind of question, and its time beside a RAG check's.

FACTRAIL_DATA=... python benchmarks/questions.py [FOLDER]

FOLDER has docs/ and questions.jsonl, whose rows have a `kind`, a `question`, and `answers` of which any is right.
The default is benchmarks/handbook, which is model-written and model-labelled.
"""

import json
import os
import re
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path
from statistics import median

from speed import one_answer_a_source

import factrail

OWN = Path(__file__).with_name("handbook")
MOST_WORDS = 25
RAG_ANSWERS = 36


def outcome(answer, keys):
    if answer is None:
        return "missing" if keys else "declined"
    has_key = any(re.search(rf"(?<!\w){re.escape(key)}", answer.replace("’", "'"), re.IGNORECASE) for key in keys)
    return "right" if has_key and len(answer.split()) <= MOST_WORDS else "wrong"


def cpu_timed(function, *arguments):
    started = time.process_time()
    return function(*arguments), time.process_time() - started


def main(folder=OWN):
    counts, asking = defaultdict(Counter), []
    with tempfile.TemporaryDirectory() as scratch, factrail.KnowledgeBase(scratch) as kb:
        kb.add(Path(folder, "docs"))
        for case in map(json.loads, Path(folder, "questions.jsonl").read_text("utf-8").splitlines()):
            answer, seconds = cpu_timed(factrail.ask, case["question"], kb)
            counts[case["kind"]][outcome(answer.answer, case["answers"])] += 1
            asking.append(seconds)
    print(json.dumps(counts))
    rows = one_answer_a_source(Path(os.environ["FACTRAIL_DATA"]))[:RAG_ANSWERS]
    checking = [cpu_timed(factrail.check, row["answer"], row["evidence"], row["question"])[1] for row in rows]
    print(f"Median CPU seconds: {median(asking):.2f} for ask, and {median(checking):.2f} for a RAG check")


if __name__ == "__main__":
    main(*sys.argv[1:])
