-- The tables of a save, which docs/save-format.md explains.
CREATE TABLE save (
    project TEXT NOT NULL,
    world TEXT NOT NULL,
    base BLOB NOT NULL,
    next_id INTEGER NOT NULL,
    revision INTEGER NOT NULL
);
CREATE TABLE changes (
    id INTEGER PRIMARY KEY,
    removed INTEGER NOT NULL,
    x REAL,
    y REAL,
    rotation REAL,
    details BLOB,
    sprite TEXT,
    layer TEXT,
    shape INTEGER,
    flip_x INTEGER,
    flip_y INTEGER,
    scale_x REAL,
    scale_y REAL,
    cell INTEGER
);
CREATE INDEX orphans ON changes (id) WHERE cell = -1;
CREATE TABLE frames (
    sprite TEXT PRIMARY KEY,
    min_x REAL NOT NULL,
    min_y REAL NOT NULL,
    max_x REAL NOT NULL,
    max_y REAL NOT NULL
) WITHOUT ROWID;
CREATE TABLE buckets (
    number INTEGER PRIMARY KEY,
    cell INTEGER NOT NULL,
    id INTEGER NOT NULL,
    entries BLOB NOT NULL
);
CREATE UNIQUE INDEX bucket_starts ON buckets (cell, id);
CREATE VIRTUAL TABLE boxes USING rtree (number, min_x, max_x, min_y, max_y);
CREATE TABLE hidden (
    run INTEGER PRIMARY KEY,
    slots BLOB NOT NULL
);
