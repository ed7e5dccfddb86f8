-- Leases, as in LaraFly. claimed_until is UTC, from the application's clock.
ALTER TABLE firefly_eda_outbox ADD claimed_by NVARCHAR(100) NULL;
ALTER TABLE firefly_eda_outbox ADD claimed_until DATETIME2(3) NULL;

CREATE INDEX firefly_eda_outbox_claim_idx ON firefly_eda_outbox (status, claimed_until);
