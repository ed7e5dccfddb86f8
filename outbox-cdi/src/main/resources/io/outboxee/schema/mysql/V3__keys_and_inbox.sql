-- What LaraFly never sees. Its times are UTC.
-- Ids and keys are binary, so that letter case and accents count.
ALTER TABLE firefly_eda_outbox ADD event_id VARCHAR(190) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NULL;
ALTER TABLE firefly_eda_outbox ADD partition_key VARCHAR(190) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NULL;
ALTER TABLE firefly_eda_outbox ADD delivery TEXT CHARACTER SET utf8mb4 NULL;
ALTER TABLE firefly_eda_outbox ADD stored_at DATETIME(3) NULL;
ALTER TABLE firefly_eda_outbox ADD settled_at DATETIME(3) NULL;

CREATE INDEX firefly_eda_outbox_event_idx ON firefly_eda_outbox (event_id);
-- The first unfinished rows of a key.
CREATE INDEX firefly_eda_outbox_key_idx ON firefly_eda_outbox (partition_key, status, id);
-- Whether anybody holds a lease on a key.
CREATE INDEX firefly_eda_outbox_lease_idx ON firefly_eda_outbox (partition_key, claimed_by);

CREATE TABLE firefly_eda_inbox (
    subscriber   VARCHAR(190) NOT NULL,
    event_id     VARCHAR(190) NOT NULL,
    processed_at DATETIME(3) NOT NULL,
    PRIMARY KEY (subscriber, event_id)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC DEFAULT CHARACTER SET utf8mb4 COLLATE utf8mb4_bin;

CREATE INDEX firefly_eda_inbox_age_idx ON firefly_eda_inbox (processed_at);
