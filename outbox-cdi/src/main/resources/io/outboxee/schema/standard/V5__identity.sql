-- What tells an event from another with the same id. An entry without these matches by its id alone.
ALTER TABLE firefly_eda_inbox ADD identity_hash BIGINT;
ALTER TABLE firefly_eda_inbox ADD fingerprint BIGINT;
ALTER TABLE firefly_eda_inbox ADD outbox_id BIGINT;
-- The event's id, where another event has taken it and event_id holds a hash instead.
ALTER TABLE firefly_eda_inbox ADD shared_id VARCHAR(380);
