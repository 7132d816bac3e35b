"""The knowledge base: how it scales, and what embeddings add to a search.

FACTRAIL_DATA=... python benchmarks/knowledge.py scale [--copies 10]
FACTRAIL_DATA=... OPENSEARCH_HOME=... PYTHONPATH=tests python benchmarks/knowledge.py opensearch [--copies 10]
FACTRAIL_DATA=... python benchmarks/knowledge.py recall
python benchmarks/knowledge.py sync
"""

import argparse
import json
import os
import resource
import sqlite3
import tempfile
import time
from pathlib import Path
from statistics import fmean, median

from factrail import KnowledgeBase
from factrail.text.sentences import sentence_spans
from factrail.text.words import content_words

QUERIES = 200
PAGES = 1000


def corpus_and_queries(data, folder, copies):
    """The textbook corpus so many times over, and exam questions."""
    files = []
    for copy in range(copies):
        for original in sorted((data / "corpus").glob("*.txt")):
            files.append(folder / f"{copy}-{original.name}")
            files[-1].write_bytes(original.read_bytes())
    with (data / "exams" / "ARC-Easy-Dev.jsonl").open(encoding="utf-8") as lines:
        return files, [json.loads(line)["question"]["stem"] for line in lines][:QUERIES]


def scale(data, folder, copies):
    """Add the corpus, and search it. SQLite's FTS5 is the peer."""
    files, queries = corpus_and_queries(data, folder, copies)
    base = KnowledgeBase(folder / "base")
    adding, searching = seconds(base.add, *files), median(seconds(base.search, query) for query in queries)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{base.count():,} facts: add {adding:.1f} s, search {searching * 1000:.1f} ms (median), peak {peak:.0f} MB")
    if copies == 1:
        peer_adding, peer_searching = with_fts5(folder, files, queries)
        print(f"FTS5 alone: add {peer_adding:.1f} s, search {peer_searching * 1000:.1f} ms")
        print(
            f"Against FTS5: add takes {adding / peer_adding:.1f} times as long, search {searching / peer_searching:.2f}"
        )


def opensearch(data, folder, copies):
    """Load the corpus into a server of its own, with a 1 GB heap, and search it. The embedded index is the peer."""
    import httpx
    from opensearch_servers import running_opensearch

    files, queries = corpus_and_queries(data, folder, copies)
    with KnowledgeBase(folder / "base") as base, running_opensearch(Path(os.environ["OPENSEARCH_HOME"]), "") as url:
        base.add(*files, find_conflicts=False)
        embedded = [base.search(query) for query in queries]
        here = median(seconds(base.search, query) for query in queries)
        loading = seconds(base.use_index, url)
        served = [base.search(query) for query in queries]
        there = median(seconds(base.search, query) for query in queries)
        totals = httpx.get(f"{url}/factrail-*/_stats/store", trust_env=False).json()["_all"]["primaries"]
        print(
            f"{base.count():,} facts: bulk load {loading:.1f} s, {totals['store']['size_in_bytes'] / 1e6:.0f} MB there"
        )
    same = fmean(
        [hit.fact.text for hit in one[:1]] == [hit.fact.text for hit in other[:1]]
        for one, other in zip(embedded, served, strict=True)
    )
    print(f"Search (median, second pass): OpenSearch {there * 1000:.1f} ms, embedded {here * 1000:.1f} ms")
    print(f"The same best hit for {same:.1%} of {len(queries)} queries")


def with_fts5(folder, files, queries):
    database = sqlite3.connect(folder / "peer.sqlite")

    def add():
        with database:
            database.execute("CREATE VIRTUAL TABLE facts USING fts5(text, tokenize = porter)")
            for file in files:
                database.executemany("INSERT INTO facts VALUES (?)", zip(file.read_text("utf-8").splitlines()))

    def search(query):
        words = " OR ".join(f'"{query[word.start : word.end]}"' for word in content_words(query))
        database.execute("SELECT text FROM facts WHERE facts MATCH ? ORDER BY rank LIMIT 10", (words,)).fetchall()

    return seconds(add), median(seconds(search, query) for query in queries)


def recall(data, folder):
    """How often a SQuAD question finds the sentence that holds its answer, among all the file's sentences."""
    sentences, wanted = [], []
    for article in json.loads((data / "formats" / "squad_v1.1_dev_xquad_en.json").read_bytes())["data"]:
        for paragraph in article["paragraphs"]:
            spans = sentence_spans(paragraph["context"])
            for asked in paragraph["qas"]:
                earlier = sum(end <= asked["answers"][0]["answer_start"] for _, end in spans)
                wanted.append((asked["question"], len(sentences) + earlier + 1))
            sentences += [paragraph["context"][start:end] for start, end in spans]
    base = KnowledgeBase(folder / "base")
    (folder / "sentences.txt").write_text("\n".join(" ".join(sentence.split()) for sentence in sentences), "utf-8")
    base.add(folder / "sentences.txt", format="sentences", find_conflicts=False)
    assert base.count() == len(sentences), "a fact's id must be its sentence's number"
    for by_meaning in (False, True):
        found = [
            ([hit.fact.id for hit in base.search(query, 5, by_meaning=by_meaning)], fact) for query, fact in wanted
        ]
        first, among = fmean(hits[:1] == [fact] for hits, fact in found), fmean(fact in hits for hits, fact in found)
        print(f"{len(wanted):,} questions, by_meaning={by_meaning}: first {first:.1%}, among five {among:.1%}")


def sync(folder):
    """Add a folder of short pages, and add it again unchanged. Longer pages only lower the ratio."""
    for number in range(PAGES):
        page = folder / "docs" / f"team-{number // 50}" / f"page-{number}.md"
        page.parent.mkdir(parents=True, exist_ok=True)
        page.write_text(
            f"# Office {number}\n\nThe office opens at {number % 12 + 1}. It has {number + 2} desks.\n\n"
            f"## Visitors\n\nVisitors sign in at gate {number}. They wear a badge.\n"
        )
    with KnowledgeBase(folder / "warm-up") as base:
        base.add(page)  # Imports are no part of the first time.
    times = []
    for _ in range(2):
        started = time.process_time()
        with KnowledgeBase(folder / "base") as base:
            change = base.add(folder / "docs", find_conflicts=False)
        times.append(time.process_time() - started)
        print(f"{PAGES:,} pages: {change.added_count:,} facts added in {times[-1]:.3f} s of CPU time")
    print(f"Adding them again takes {times[1] / times[0]:.3f} of the first time")


def seconds(function, *arguments):
    started = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - started


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["scale", "opensearch", "recall", "sync"])
    parser.add_argument("--copies", type=int, default=1)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.what == "sync":
            sync(Path(scratch))
        elif arguments.what == "recall":
            recall(Path(os.environ["FACTRAIL_DATA"]), Path(scratch))
        else:
            measure = {"scale": scale, "opensearch": opensearch}[arguments.what]
            measure(Path(os.environ["FACTRAIL_DATA"]), Path(scratch), arguments.copies)
