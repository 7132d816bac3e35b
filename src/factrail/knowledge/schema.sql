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
