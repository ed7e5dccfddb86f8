-- The table that LaraFly shares, less two indexes that no claim of either library reads.
-- Times are text, as in 2026-10-12 09:35:15.250, and are compared as text.
CREATE TABLE firefly_eda_outbox (
    id             INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL,
    destination    VARCHAR NOT NULL,
    channel        VARCHAR NOT NULL,
    event_type     VARCHAR NOT NULL,
    payload        TEXT NOT NULL,
    headers        TEXT NOT NULL,
    transaction_id VARCHAR,
    status         VARCHAR DEFAULT 'PENDING' NOT NULL,
    attempts       INTEGER DEFAULT 0 NOT NULL,
    error_message  TEXT,
    created_at     DATETIME DEFAULT CURRENT_TIMESTAMP NOT NULL,
    processed_at   DATETIME,
    failed_at      DATETIME
);
