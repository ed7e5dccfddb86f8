-- What LaraFly never sees. Its times are UTC.
ALTER TABLE firefly_eda_outbox ADD event_id VARCHAR(190) COLLATE "C";
ALTER TABLE firefly_eda_outbox ADD partition_key VARCHAR(190) COLLATE "C";
ALTER TABLE firefly_eda_outbox ADD delivery TEXT;
ALTER TABLE firefly_eda_outbox ADD stored_at TIMESTAMP(3);
ALTER TABLE firefly_eda_outbox ADD settled_at TIMESTAMP(3);

-- Claims read this index. They compare status in the "C" collation, so that stale statistics
-- cannot send them to one of LaraFly's indexes instead.
CREATE INDEX firefly_eda_outbox_ready_idx ON firefly_eda_outbox (claimed_until, id)
    WHERE status COLLATE "C" = 'PENDING';
CREATE INDEX firefly_eda_outbox_failed_idx ON firefly_eda_outbox (id)
    WHERE status COLLATE "C" = 'FAILED';
CREATE INDEX firefly_eda_outbox_event_idx ON firefly_eda_outbox (event_id);
-- The first unfinished rows of a key.
CREATE INDEX firefly_eda_outbox_key_idx ON firefly_eda_outbox (partition_key, status COLLATE "C", id)
    WHERE partition_key IS NOT NULL;
-- Whether anybody holds a lease on a key.
CREATE INDEX firefly_eda_outbox_lease_idx ON firefly_eda_outbox (partition_key, claimed_by)
    WHERE partition_key IS NOT NULL AND claimed_by IS NOT NULL;

CREATE TABLE firefly_eda_inbox (
    subscriber   VARCHAR(190) COLLATE "C" NOT NULL,
    event_id     VARCHAR(190) COLLATE "C" NOT NULL,
    processed_at TIMESTAMP(3) NOT NULL,
    PRIMARY KEY (subscriber, event_id)
);

CREATE INDEX firefly_eda_inbox_age_idx ON firefly_eda_inbox (processed_at);
