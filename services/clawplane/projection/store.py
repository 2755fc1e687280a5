"""The schema of runtime.db. Each noun's module holds the statements for its own tables.

Times are milliseconds since 1970, and states are the numbers of the protos' enums. Agent ids and
session keys are stored in lower case, as gateways compare them.
"""

FILE_NAME = "runtime.db"

# Everything in these tables can be folded again from `events`.
READ_MODELS = ("profiles", "agents", "runs", "messages", "approvals", "links", "usage")

# Add a script for each change, and never edit one that has been released.
MIGRATIONS = (
    """
    CREATE TABLE events (
        id INTEGER PRIMARY KEY,
        type TEXT NOT NULL,
        profile TEXT NOT NULL,
        agent_id TEXT NOT NULL,
        session_key TEXT NOT NULL,
        run_id TEXT NOT NULL,
        streamed INTEGER NOT NULL,  -- holds a run's text, so compaction looks at it
        document BLOB NOT NULL
    );
    CREATE INDEX events_by_agent ON events (agent_id, profile);
    CREATE INDEX events_streamed ON events (run_id, profile) WHERE streamed;

    -- The last batch of each producer, and the answer that it got.
    CREATE TABLE sources (name TEXT PRIMARY KEY, batch INTEGER NOT NULL, repeats BLOB NOT NULL)
        WITHOUT ROWID;
    -- The one event kept of each kind that restates everything, such as `health`.
    CREATE TABLE snapshots (
        profile TEXT, name TEXT, event_id INTEGER NOT NULL, PRIMARY KEY (profile, name)
    ) WITHOUT ROWID;
    -- Ended runs whose deltas are still to be deleted.
    CREATE TABLE compactions (profile TEXT NOT NULL, run_id TEXT NOT NULL);

    CREATE TABLE tokens (
        name TEXT PRIMARY KEY COLLATE NOCASE,
        role INTEGER NOT NULL,
        digest TEXT NOT NULL,
        created_at INTEGER NOT NULL,
        created_by TEXT NOT NULL
    ) WITHOUT ROWID;

    -- Apart from `events`, which every viewer can read.
    CREATE TABLE audit (
        id INTEGER PRIMARY KEY,
        entry_id TEXT NOT NULL,
        at INTEGER NOT NULL,
        actor TEXT NOT NULL,
        action TEXT NOT NULL,
        profile TEXT NOT NULL,
        error TEXT,
        request BLOB NOT NULL
    );

    CREATE TABLE profiles (
        name TEXT PRIMARY KEY,
        is_default INTEGER NOT NULL DEFAULT 0,
        removed INTEGER NOT NULL DEFAULT 0,
        status INTEGER NOT NULL,
        reason TEXT,
        error TEXT,
        remedy TEXT,
        as_of INTEGER,
        heard_at INTEGER,
        gap_since INTEGER  -- the start of the earliest gap that has not been searched
    ) WITHOUT ROWID;

    CREATE TABLE agents (
        profile TEXT,
        position INTEGER,
        agent_id TEXT NOT NULL,  -- as the runtime writes it
        name TEXT NOT NULL,
        session_key TEXT NOT NULL,
        PRIMARY KEY (profile, position)
    ) WITHOUT ROWID;

    CREATE TABLE runs (
        id INTEGER PRIMARY KEY,  -- of its run.started event
        profile TEXT NOT NULL,
        run_id TEXT NOT NULL,
        agent_id TEXT NOT NULL,
        session_key TEXT NOT NULL,
        state INTEGER NOT NULL,
        begun INTEGER NOT NULL DEFAULT 0,  -- the runtime has been heard working on it
        streamed INTEGER NOT NULL DEFAULT 0,
        refused INTEGER NOT NULL DEFAULT 0,
        imported INTEGER NOT NULL,
        error TEXT,
        merged_into TEXT,
        counted INTEGER,  -- 1 if the tokens below are the whole count, 0 if not, NULL if unsettled
        input INTEGER NOT NULL DEFAULT 0,
        output INTEGER NOT NULL DEFAULT 0,
        cache_read INTEGER NOT NULL DEFAULT 0,
        cache_write INTEGER NOT NULL DEFAULT 0,
        started_at INTEGER NOT NULL,
        updated_at INTEGER NOT NULL,
        ended_at INTEGER,
        end_id INTEGER,  -- of its run.ended event
        reply_id INTEGER,  -- of its last message from the agent
        draft TEXT,  -- the reply so far, until it becomes a message
        UNIQUE (run_id, profile)
    );
    CREATE INDEX runs_by_agent ON runs (agent_id, profile);
    CREATE INDEX runs_by_session ON runs (session_key, profile);
    CREATE INDEX runs_open ON runs (profile, agent_id) WHERE ended_at IS NULL;

    CREATE TABLE messages (
        id INTEGER PRIMARY KEY,  -- of the event that brought it
        profile TEXT NOT NULL,
        session_key TEXT NOT NULL,
        run_id TEXT NOT NULL,
        role TEXT NOT NULL,
        at INTEGER NOT NULL,
        runtime_id TEXT,  -- NULL for a message of ours that the runtime has not yet reported back
        -- Orders a session: -1 before its last reset, 0 imported, 1 heard by us.
        era INTEGER NOT NULL,
        text TEXT NOT NULL
    );
    CREATE INDEX messages_by_session ON messages (session_key, profile, era);
    -- Holds no text, only the words of `words.words_of`. Marks are letters in Indic scripts.
    CREATE VIRTUAL TABLE search USING fts5(
        words,
        content = '',
        tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
    );

    CREATE TABLE approvals (
        id INTEGER PRIMARY KEY,  -- of the event that brought it
        profile TEXT NOT NULL,
        approval_id TEXT NOT NULL,
        agent_id TEXT NOT NULL,
        session_key TEXT NOT NULL,
        run_id TEXT NOT NULL,
        state INTEGER NOT NULL,
        decision INTEGER,
        allowed_decisions TEXT NOT NULL,
        reason TEXT,
        created_at INTEGER NOT NULL,
        expires_at INTEGER,
        ended_at INTEGER,
        cwd TEXT NOT NULL,
        command TEXT NOT NULL,
        rank INTEGER AS (id + iif(ended_at IS NULL, 1 << 62, 0)),  -- pending first, then newest
        UNIQUE (approval_id, profile)
    );
    CREATE INDEX approvals_by_rank ON approvals (rank);
    CREATE INDEX approvals_pending ON approvals (profile, agent_id) WHERE ended_at IS NULL;

    CREATE TABLE links (
        profile TEXT,
        follow_up_id TEXT,
        approval_id TEXT NOT NULL,
        run_id TEXT NOT NULL,
        ended INTEGER NOT NULL DEFAULT 0,
        PRIMARY KEY (profile, follow_up_id)
    ) WITHOUT ROWID;
    CREATE INDEX links_open ON links (profile) WHERE NOT ended
    """,
    """
    ALTER TABLE agents ADD COLUMN model TEXT;
    ALTER TABLE runs ADD COLUMN model TEXT;  -- NULL until a count has come
    ALTER TABLE runs ADD COLUMN retryable INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE runs ADD COLUMN cost INTEGER NOT NULL DEFAULT 0;  -- in billionths of a dollar
    ALTER TABLE runs ADD COLUMN unpriced INTEGER NOT NULL DEFAULT 0;  -- tokens that `cost` lacks
    UPDATE runs SET model = '', unpriced = input + output + cache_read + cache_write
        WHERE input + output + cache_read + cache_write > 0;
    -- The day on which it ended, if it may have used tokens that we have not heard of.
    ALTER TABLE runs ADD COLUMN uncounted_on TEXT AS (iif(
        refused OR merged_into IS NOT NULL OR (counted AND model IS NOT NULL),
        NULL,
        date(ended_at / 1000, 'unixepoch')
    ));

    CREATE TABLE usage (
        day TEXT,
        profile TEXT,
        agent_id TEXT,
        model TEXT,  -- empty if it is not known
        input INTEGER NOT NULL DEFAULT 0,
        output INTEGER NOT NULL DEFAULT 0,
        cache_read INTEGER NOT NULL DEFAULT 0,
        cache_write INTEGER NOT NULL DEFAULT 0,
        cost INTEGER NOT NULL DEFAULT 0,
        unpriced INTEGER NOT NULL DEFAULT 0,
        uncounted INTEGER NOT NULL,  -- runs
        PRIMARY KEY (day, profile, agent_id, model)
    ) WITHOUT ROWID;
    -- A run's count can arrive after its end, so this is kept in step wherever a run changes.
    CREATE TRIGGER uncounted_runs AFTER UPDATE OF ended_at, counted, model ON runs
    WHEN old.uncounted_on IS NOT new.uncounted_on BEGIN
        UPDATE usage SET uncounted = uncounted - 1 WHERE day = old.uncounted_on
            AND profile = old.profile AND agent_id = old.agent_id AND model = '';
        INSERT INTO usage (day, profile, agent_id, model, uncounted)
            SELECT new.uncounted_on, new.profile, new.agent_id, '', 1
            WHERE new.uncounted_on IS NOT NULL
            ON CONFLICT DO UPDATE SET uncounted = uncounted + 1;
    END
    """,
    "ALTER TABLE approvals ADD COLUMN host TEXT",
    "ALTER TABLE tokens ADD COLUMN agent TEXT",
    """
    -- Only a query that names its condition gets it. Others have narrower ones.
    CREATE INDEX runs_by_profile ON runs (profile) WHERE id > 0;
    CREATE INDEX runs_by_ending ON runs (state) WHERE ended_at IS NOT NULL;
    CREATE INDEX audit_by_actor ON audit (actor);
    CREATE INDEX audit_by_action ON audit (action)
    """,
    """
    -- One row: the id up to which retention has deleted events.
    CREATE TABLE retention AS
        SELECT coalesce(max(batch), 0) AS floor FROM sources WHERE name = 'retention';
    -- When events were imported, as they carry older times.
    CREATE TABLE imports (first_id INTEGER PRIMARY KEY, at INTEGER NOT NULL);
    INSERT INTO imports SELECT batch, repeats FROM sources WHERE name GLOB 'imported:*';
    DELETE FROM sources WHERE name = 'retention' OR name GLOB 'imported:*'
    """,
)
