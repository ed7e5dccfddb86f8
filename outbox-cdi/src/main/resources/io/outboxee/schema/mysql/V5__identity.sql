-- What tells an event from another with the same id. An entry without these matches by its id alone.
ALTER TABLE firefly_eda_inbox ADD identity_hash BIGINT;
ALTER TABLE firefly_eda_inbox ADD fingerprint BIGINT;
ALTER TABLE firefly_eda_inbox ADD outbox_id BIGINT;
-- The event's id, where another event has taken it and event_id holds a hash instead.
ALTER TABLE firefly_eda_inbox ADD shared_id VARCHAR(190) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NULL;
-- The payload as it was written, where payload has MySQL's JSON type and that would round one of its numbers.
ALTER TABLE firefly_eda_outbox ADD exact_payload LONGTEXT CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NULL;
ALTER TABLE firefly_eda_deliveries ADD exact_payload LONGTEXT CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NULL;
