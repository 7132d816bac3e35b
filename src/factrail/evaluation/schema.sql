-- Version 1 of the run store. Columns marked JSON hold ASCII JSON, so that any text survives.
-- Never edit a released version. Append a "-- Version N" section that migrates it: see files/database.py.
-- A new key in `definition` is a new version too, since an older factrail would fail on it.

CREATE TABLE runs (
    number     INTEGER PRIMARY KEY,
    id         TEXT NOT NULL UNIQUE,
    started    TEXT NOT NULL,    -- ISO 8601, UTC
    definition TEXT NOT NULL,    -- JSON: plan, data hashes, system, version
    total      INTEGER NOT NULL,
    usage      TEXT NOT NULL     -- JSON: LLM requests and tokens so far
);

CREATE TABLE items (
    run      INTEGER NOT NULL REFERENCES runs,
    position INTEGER NOT NULL,
    item     TEXT NOT NULL,      -- JSON: [id, inputs, expected, groups, source, error]
    PRIMARY KEY (run, position)
);

CREATE TABLE results (
    run      INTEGER NOT NULL REFERENCES runs,
    position INTEGER NOT NULL,
    credit   REAL NOT NULL,
    seconds  REAL,
    output   TEXT NOT NULL,      -- JSON
    error    TEXT,               -- JSON
    PRIMARY KEY (run, position)
);

-- Lists of runs count from this index alone.
CREATE INDEX results_summary ON results (run, credit, error);
