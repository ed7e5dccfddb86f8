-- The table that LaraFly shares, less two indexes that no claim of either library reads.
CREATE TABLE firefly_eda_outbox (
    id             BIGINT IDENTITY NOT NULL PRIMARY KEY,
    destination    NVARCHAR(255) NOT NULL,
    channel        NVARCHAR(63) NOT NULL,
    event_type     NVARCHAR(255) NOT NULL,
    payload        NVARCHAR(MAX) NOT NULL,
    headers        NVARCHAR(MAX) NOT NULL,
    transaction_id NVARCHAR(255) NULL,
    status         NVARCHAR(255) DEFAULT 'PENDING' NOT NULL,
    attempts       INT DEFAULT 0 NOT NULL,
    error_message  NVARCHAR(MAX) NULL,
    created_at     DATETIME DEFAULT CURRENT_TIMESTAMP NOT NULL,
    processed_at   DATETIME NULL,
    failed_at      DATETIME NULL
);
