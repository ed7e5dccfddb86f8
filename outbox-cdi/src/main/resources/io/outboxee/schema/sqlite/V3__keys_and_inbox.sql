-- What LaraFly never sees. Its times are UTC.
ALTER TABLE firefly_eda_outbox ADD event_id VARCHAR;
ALTER TABLE firefly_eda_outbox ADD partition_key VARCHAR;
ALTER TABLE firefly_eda_outbox ADD delivery TEXT;
ALTER TABLE firefly_eda_outbox ADD stored_at DATETIME;
ALTER TABLE firefly_eda_outbox ADD settled_at DATETIME;

CREATE INDEX firefly_eda_outbox_event_idx ON firefly_eda_outbox (event_id);
-- The first unfinished rows of a key.
CREATE INDEX firefly_eda_outbox_key_idx ON firefly_eda_outbox (partition_key, status, id)
    WHERE partition_key IS NOT NULL;
-- Whether anybody holds a lease on a key.
CREATE INDEX firefly_eda_outbox_lease_idx ON firefly_eda_outbox (partition_key, claimed_by)
    WHERE partition_key IS NOT NULL AND claimed_by IS NOT NULL;

CREATE TABLE firefly_eda_inbox (
    subscriber   VARCHAR NOT NULL,
    event_id     VARCHAR NOT NULL,
    processed_at DATETIME NOT NULL,
    PRIMARY KEY (subscriber, event_id)
);

CREATE INDEX firefly_eda_inbox_age_idx ON firefly_eda_inbox (processed_at);
