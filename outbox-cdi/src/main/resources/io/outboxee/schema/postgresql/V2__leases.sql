-- Leases, as in LaraFly. claimed_until is UTC, from the application's clock.
ALTER TABLE firefly_eda_outbox ADD claimed_by VARCHAR(100);
ALTER TABLE firefly_eda_outbox ADD claimed_until TIMESTAMP(3);

CREATE INDEX firefly_eda_outbox_claim_idx ON firefly_eda_outbox (status, claimed_until);
