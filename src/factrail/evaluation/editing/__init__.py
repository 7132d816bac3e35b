"""The parts of MQuAKE: its cases, the memories of edits, the editors under test, and the asking of a case."""
