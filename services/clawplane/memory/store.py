"""The schema of memory.db. Each noun's module holds the statements for its own tables."""

from clawplane.core.words import TOKENIZER

FILE_NAME = "memory.db"

# Add a script for each change, and never edit one that has been released.
MIGRATIONS = (
    f"""
    CREATE TABLE spaces (
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL UNIQUE,
        title TEXT NOT NULL DEFAULT '',
        description TEXT NOT NULL DEFAULT '',
        public INTEGER NOT NULL DEFAULT 0,
        is_default INTEGER NOT NULL DEFAULT 0
    );

    CREATE TABLE facts (
        id INTEGER PRIMARY KEY AUTOINCREMENT,  -- a forgotten fact's id is never another's
        space INTEGER NOT NULL,
        key TEXT NOT NULL,
        owner TEXT,
        audience TEXT,
        kind TEXT NOT NULL,
        author TEXT NOT NULL,
        thread TEXT NOT NULL,
        occurred_at INTEGER NOT NULL,
        saved_at INTEGER NOT NULL,
        saved_by TEXT NOT NULL,
        session_key TEXT,
        run_id TEXT,
        first_id INTEGER,  -- of its first version, if that is another
        supersedes INTEGER,
        superseded_by INTEGER,
        traits INTEGER NOT NULL,  -- see question.py
        source_url TEXT NOT NULL,
        title TEXT NOT NULL,
        metadata BLOB NOT NULL,
        content TEXT NOT NULL,
        UNIQUE (space, key)
    );
    CREATE INDEX facts_by_space ON facts (space);
    CREATE INDEX facts_by_time ON facts (space, occurred_at);
    CREATE INDEX facts_by_first ON facts (first_id) WHERE first_id IS NOT NULL;
    -- It holds no text. A row's id has its space in the upper bits, so that a space is a range.
    CREATE VIRTUAL TABLE words USING fts5(text, content = '', tokenize = "{TOKENIZER}");
    -- Facts are embedded in the order of their ids. A vector has a signed byte to a dimension.
    CREATE TABLE vectors (fact INTEGER PRIMARY KEY, vector BLOB NOT NULL);
    CREATE TABLE embedder (fingerprint TEXT NOT NULL);

    CREATE TABLE types (
        space INTEGER, sort INTEGER, slug TEXT, record BLOB NOT NULL,  -- a MemoryType
        PRIMARY KEY (space, sort, slug)
    ) WITHOUT ROWID;
    CREATE TABLE entities (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        space INTEGER NOT NULL,
        slug TEXT NOT NULL,
        type TEXT NOT NULL,
        name TEXT NOT NULL,
        parent INTEGER,
        metadata TEXT NOT NULL,
        content TEXT NOT NULL,
        UNIQUE (space, slug)
    );
    CREATE INDEX entities_by_name ON entities (space, name COLLATE NOCASE);
    CREATE INDEX entities_by_type ON entities (space, type);
    CREATE INDEX entities_by_parent ON entities (parent) WHERE parent IS NOT NULL;
    CREATE VIRTUAL TABLE names USING fts5(name, tokenize = "{TOKENIZER}");
    CREATE TABLE relationships (
        id INTEGER PRIMARY KEY,
        space INTEGER NOT NULL,
        source INTEGER NOT NULL,
        target INTEGER NOT NULL,
        type TEXT NOT NULL,
        confidence REAL,
        metadata TEXT NOT NULL,
        UNIQUE (source, target, type)
    );
    CREATE INDEX relationships_by_target ON relationships (target);
    CREATE INDEX relationships_by_type ON relationships (space, type);
    CREATE TABLE subjects (fact INTEGER, entity INTEGER, PRIMARY KEY (fact, entity)) WITHOUT ROWID;
    CREATE INDEX subjects_by_entity ON subjects (entity)
    """,
)
