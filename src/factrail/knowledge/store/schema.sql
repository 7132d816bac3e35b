-- Version 1 of a knowledge base's record. No row is ever deleted.
-- Never edit a released version. Append a "-- Version N" section that migrates it: see files/database.py.

CREATE TABLE changes (
    id        INTEGER PRIMARY KEY,
    token     TEXT NOT NULL,      -- random, so that an index cannot mistake another history for this one
    at        TEXT NOT NULL,      -- ISO 8601, UTC
    action    TEXT NOT NULL,      -- add, edit, retract or undo
    undoes    INTEGER REFERENCES changes,
    last_fact INTEGER NOT NULL    -- the change added the facts after the previous change's last, up to this one
);

CREATE TABLE sources (
    id   INTEGER PRIMARY KEY,
    key  TEXT NOT NULL UNIQUE,    -- a file's absolute path, or the name that a caller gave
    name TEXT NOT NULL            -- as citations show it
);

CREATE TABLE facts (
    id        INTEGER PRIMARY KEY,
    change    INTEGER NOT NULL REFERENCES changes,
    state     TEXT NOT NULL,      -- current, superseded, retracted, removed (from its file) or undone
    source    INTEGER REFERENCES sources,
    ordinal   INTEGER NOT NULL,   -- among the facts of its source
    position  TEXT NOT NULL,      -- such as "line 12", "row 3" or a JSON Pointer
    continues INTEGER NOT NULL,   -- whether it follows another sentence of its paragraph
    text      TEXT NOT NULL,
    context   TEXT NOT NULL,      -- the heading above it, or the record that it belongs to
    topic     TEXT NOT NULL,      -- the name that an opening pronoun stands for
    subject   TEXT,               -- with `value`, where the fact was given as a triple
    value     TEXT
);

CREATE INDEX facts_by_source ON facts (source, ordinal);

CREATE TABLE transitions (
    change INTEGER NOT NULL REFERENCES changes,
    fact   INTEGER NOT NULL REFERENCES facts,
    before TEXT NOT NULL,
    after  TEXT NOT NULL,
    PRIMARY KEY (change, fact)
) WITHOUT ROWID;

CREATE INDEX transitions_by_fact ON transitions (fact);

-- Version 2: a source keeps its identity when its file moves, and a correction is recorded apart from a fact's state.

CREATE TABLE movable_sources (
    id             INTEGER PRIMARY KEY,
    name           TEXT NOT NULL,  -- as citations show it, and as callers name it
    path           TEXT,           -- where its file was last seen, if it has one
    path_from_base TEXT,           -- the same, relative to the knowledge base's folder
    digest         TEXT,           -- of the file and of how it was read, while the facts are those of that reading
    retracted_by   INTEGER REFERENCES changes
);
INSERT INTO movable_sources (id, name, path)
SELECT id, name, CASE WHEN key LIKE '/%' THEN key WHEN key LIKE '_:\%' OR key LIKE '\\%' THEN replace(key, '\', '/') END
FROM sources;
DROP TABLE sources;
ALTER TABLE movable_sources RENAME TO sources;

CREATE TABLE source_changes (
    change        INTEGER NOT NULL REFERENCES changes,
    source        INTEGER NOT NULL REFERENCES sources,
    event         TEXT NOT NULL,   -- added, updated, renamed, moved, removed or skipped
    name          TEXT NOT NULL,
    path          TEXT,
    previous_name TEXT NOT NULL,
    previous_path TEXT,
    PRIMARY KEY (change, source)
) WITHOUT ROWID;

-- Set on the change at the root of a chain of undos.
ALTER TABLE changes ADD COLUMN is_undone INTEGER NOT NULL DEFAULT 0;
WITH RECURSIVE chain (id, root, depth) AS (
    SELECT id, id, 0 FROM changes WHERE undoes IS NULL
    UNION ALL SELECT changes.id, root, depth + 1 FROM changes JOIN chain ON undoes = chain.id
)
UPDATE changes SET is_undone = 1
WHERE id IN (SELECT root FROM (SELECT root, max(id), depth FROM chain GROUP BY root) WHERE depth % 2);

-- The facts that an edit or a retraction applies to, whether or not they are in their sources at present.
CREATE TABLE corrections (
    fact   INTEGER NOT NULL REFERENCES facts,
    change INTEGER NOT NULL REFERENCES changes,
    PRIMARY KEY (fact, change)
) WITHOUT ROWID;
INSERT INTO corrections
SELECT fact, changes.id FROM transitions JOIN changes ON changes.id = transitions.change JOIN facts ON facts.id = fact
WHERE action IN ('edit', 'retract') AND after IN ('superseded', 'retracted') AND (is_undone OR state != 'current');
