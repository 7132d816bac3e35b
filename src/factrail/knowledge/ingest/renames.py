"""Pairing new files with the sources whose files have gone."""

import posixpath
from collections import defaultdict

from factrail.knowledge.ingest.fingerprints import Fingerprints, dice
from factrail.knowledge.store.sources import StoredSource, is_gone

_LEAST_SIMILARITY = 0.5
# A sentence that more pages have is boilerplate, and would pair every page with every other.
_MOST_PAGES_A_SENTENCE = 50


def find_renames(
    files: dict[str, str], vanished: list[StoredSource], elsewhere: list[StoredSource], fingerprints: Fingerprints
) -> dict[str, StoredSource]:
    """The source that each new file continues, by the file's location. `files` gives the path to read for each.

    `vanished` are missing from the folders that are being added. Of the sources `elsewhere`, only one with the same
    bytes or in the same folder can be a file's earlier self, since users also add files and then delete them.
    """
    if not files:
        return {}
    digests = {location: fingerprints.digest(file) for location, file in files.items()}
    folders, contents = set(map(posixpath.dirname, files)), set(digests.values())
    near = [each for each in elsewhere if each.digest in contents or posixpath.dirname(each.path) in folders]
    sources = [source for source in vanished + [each for each in near if is_gone(each.path)] if source.is_held]

    by_digest = defaultdict(list)
    for source in sources:
        by_digest[source.digest].append(source)
    renames = {location: by_digest[digest].pop(0) for location, digest in digests.items() if by_digest[digest]}
    unpaired = {source for same in by_digest.values() for source in same}

    by_sentence = defaultdict(list)
    for source in unpaired:
        for sentence in fingerprints.of_source(source):
            by_sentence[sentence].append(source)
    pairs = []
    for location in files.keys() - renames.keys() if unpaired else ():
        sentences = fingerprints.of_file(files[location])
        sharing = (by_sentence.get(sentence, []) for sentence in sentences)
        candidates = {source for some in sharing if len(some) <= _MOST_PAGES_A_SENTENCE for source in some}
        pairs += [(dice(sentences, fingerprints.of_source(source)), location, source) for source in candidates]
    for similarity, location, source in sorted(pairs, reverse=True):
        if similarity >= _LEAST_SIMILARITY and location not in renames and source in unpaired:
            renames[location] = source
            unpaired.remove(source)
    return renames
