-- The table that LaraFly shares, less two indexes that no claim of either library reads.
CREATE TABLE firefly_eda_outbox (
    id             BIGSERIAL PRIMARY KEY,
    destination    VARCHAR(255) NOT NULL,
    channel        VARCHAR(63) NOT NULL,
    event_type     VARCHAR(255) NOT NULL,
    payload        JSON NOT NULL,
    headers        JSON NOT NULL,
    transaction_id VARCHAR(255),
    status         VARCHAR(255) DEFAULT 'PENDING' NOT NULL,
    attempts       INTEGER DEFAULT 0 NOT NULL,
    error_message  TEXT,
    created_at     TIMESTAMP(0) DEFAULT CURRENT_TIMESTAMP NOT NULL,
    processed_at   TIMESTAMP(0),
    failed_at      TIMESTAMP(0)
);
