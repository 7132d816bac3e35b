"""Each way in, on small and large inputs, beside the time that the models alone take. It uses one thread.

    FACTRAIL_DATA=... python benchmarks/interfaces.py [--calls 6]

Commands run inside this process, so they count the loading of their models but not Python's start.
"""

import argparse
import contextlib
import io
import json
import os
import random
import tempfile
import threading
import time
from http.server import ThreadingHTTPServer
from pathlib import Path

from guard import ROUTE, Upstream, chat_rows, request_for
from speed import one_answer_a_source
from starlette.testclient import TestClient

import factrail
from factrail.cli import root_command
from factrail.models.onnx.runtime import Runtime
from factrail.server.app import create_app
from factrail.server.settings import Settings

DATA = Path(os.environ["FACTRAIL_DATA"])
LARGE_WORDS = 2_000
FIELDS = ("answer", "evidence", "question")

in_models = []


def time_the_models():
    run = Runtime._run

    def timed(*arguments):
        started = time.perf_counter()
        outputs = run(*arguments)
        in_models.append(time.perf_counter() - started)
        return outputs

    Runtime._run = timed


def measure(work, items):
    """Milliseconds an item, and the share of them that is spent outside the models."""
    in_models.clear()
    started = time.perf_counter()
    work(items)
    seconds = time.perf_counter() - started
    return f"{1000 * seconds / len(items):,.0f} ms, {1 - sum(in_models) / seconds:.0%}"


def each(work):
    return lambda items: list(map(work, items))


def command(*arguments):
    with contextlib.redirect_stdout(io.StringIO()), contextlib.suppress(SystemExit):
        root_command()(list(map(str, arguments)), standalone_mode=False)


def large_rows():
    """RAGTruth answers, with textbook prose after their evidence."""
    words = (DATA / "corpus" / "openstax.txt").read_text("utf-8").split()
    for number, row in enumerate(row for row in one_answer_a_source(DATA) if isinstance(row["evidence"], str)):
        filler = words[number * LARGE_WORDS :][: max(0, LARGE_WORDS - len(row["evidence"].split()))]
        yield row | {"evidence": f"{row['evidence']}\n\n{' '.join(filler)}"}


def checking(checker, client, folder):
    def given(row):
        return {field: row[field] for field in FIELDS}

    def as_file(rows):
        (path := folder / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        return path

    def stream(row):
        return list(checker.check_stream((f"{w} " for w in row["answer"].split(" ")), row["evidence"], row["question"]))

    def from_the_page(row):
        question = row["question"] if isinstance(row["question"], str) else None
        return client.post("/internal/check", json=given(row) | {"question": question}).raise_for_status()

    output = ["-o", folder / "verdicts.jsonl", "--overwrite"]
    return {
        "The library": each(lambda row: checker.check(**given(row))),
        "A stream": each(stream),
        "HTTP": each(lambda row: client.post("/v1/check", json=given(row)).raise_for_status()),
        "The proxy": each(lambda row: client.post(ROUTE, json=request_for(row)).raise_for_status()),
        "The Check page, with repair": each(from_the_page),
        "`batch`": lambda rows: command("batch", as_file(rows), *output, "--threads", 1),
        "`evaluate`": lambda rows: command("evaluate", "grounding", as_file(rows), "--threads", 1),
    }


def knowledge(checker, kb, pages, calls):
    """The cells for adding `pages`, and then for questions and corrections that are made from their facts."""
    added = measure(each(kb.add), pages)
    facts = [fact.text for fact in kb.facts() if len(fact.text.split()) > 8]
    questions, edits = (random.Random(seed).sample(facts, calls) for seed in (0, 1))

    def edit(fact):
        with contextlib.suppress(factrail.InputError):  # It may ask which fact is meant.
            kb.edit(" ".join([*fact.split()[:-1], "Oslo."]), dry_run=True)

    def ask(fact):
        return factrail.ask(f"What {' '.join(fact.split()[2:]).rstrip('.')}?", kb, checker=checker)

    ask(facts[0]), edit(facts[0])
    return {
        "`kb add`, a page": added,
        "`ask`": measure(each(ask), questions),
        "`kb edit`": measure(each(edit), edits),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--calls", type=int, default=6, help="for each cell")
    calls = parser.parse_args().calls
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    time_the_models()
    checker = factrail.Checker(threads=1)
    checker.check("It rained.", "It rained all day.")
    small, large = random.Random(0).sample(chat_rows("dev"), calls), list(large_rows())[:calls]
    print(f"| | A chat answer | A RAG answer, {LARGE_WORDS:,} words of evidence |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as name, ThreadingHTTPServer(("127.0.0.1", 0), Upstream) as upstream:
        threading.Thread(target=upstream.serve_forever, daemon=True).start()
        os.environ["FACTRAIL_HOME"], folder = name, Path(name)
        settings = Settings(kb=folder / "kb", upstream=f"http://127.0.0.1:{upstream.server_port}")
        with TestClient(create_app(checker, settings), base_url="http://localhost") as client:
            for way, work in checking(checker, client, folder).items():
                print(f"| {way} | {measure(work, small)} | {measure(work, large)} |", flush=True)
        upstream.shutdown()
        pages, columns = sorted((DATA / "handbook" / "docs").rglob("*.md")), []
        for some in (pages[:2], pages):
            with factrail.KnowledgeBase(folder / f"kb-{len(some)}") as kb:
                columns.append(knowledge(checker, kb, some, calls))
    print(f"\n| | 2 pages | {len(pages)} pages |\n|---|---|---|")
    for way in columns[0]:
        print(f"| {way} | {' | '.join(column[way] for column in columns)} |")


if __name__ == "__main__":
    main()
