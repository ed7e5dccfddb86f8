-- What LaraFly never sees. Its times are UTC.
-- Ids and keys are binary, so that letter case and accents count. 190 characters take up to
-- 380 UTF-16 units.
ALTER TABLE firefly_eda_outbox ADD event_id NVARCHAR(380) COLLATE Latin1_General_100_BIN2 NULL;
ALTER TABLE firefly_eda_outbox ADD partition_key NVARCHAR(380) COLLATE Latin1_General_100_BIN2 NULL;
ALTER TABLE firefly_eda_outbox ADD delivery NVARCHAR(MAX) NULL;
ALTER TABLE firefly_eda_outbox ADD stored_at DATETIME2(3) NULL;
ALTER TABLE firefly_eda_outbox ADD settled_at DATETIME2(3) NULL;

CREATE INDEX firefly_eda_outbox_event_idx ON firefly_eda_outbox (event_id);
-- The first unfinished rows of a key.
CREATE INDEX firefly_eda_outbox_key_idx ON firefly_eda_outbox (partition_key, status, id);
-- Whether anybody holds a lease on a key.
CREATE INDEX firefly_eda_outbox_lease_idx ON firefly_eda_outbox (partition_key, claimed_by);

-- A clustered key holds 900 bytes, a nonclustered one 1,700.
CREATE TABLE firefly_eda_inbox (
    subscriber   NVARCHAR(380) COLLATE Latin1_General_100_BIN2 NOT NULL,
    event_id     NVARCHAR(380) COLLATE Latin1_General_100_BIN2 NOT NULL,
    processed_at DATETIME2(3) NOT NULL,
    PRIMARY KEY NONCLUSTERED (subscriber, event_id)
);

CREATE INDEX firefly_eda_inbox_age_idx ON firefly_eda_inbox (processed_at);
