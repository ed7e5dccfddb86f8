-- The table that LaraFly shares, less two indexes that no claim of either library reads.
-- For MySQL and MariaDB. JSON is held as text, because MySQL's JSON type rounds decimals.
CREATE TABLE firefly_eda_outbox (
    id             BIGINT UNSIGNED NOT NULL AUTO_INCREMENT PRIMARY KEY,
    destination    VARCHAR(255) NOT NULL,
    channel        VARCHAR(63) NOT NULL,
    event_type     VARCHAR(255) NOT NULL,
    payload        LONGTEXT NOT NULL,
    headers        LONGTEXT NOT NULL,
    transaction_id VARCHAR(255) NULL,
    status         VARCHAR(255) DEFAULT 'PENDING' NOT NULL,
    attempts       INT UNSIGNED DEFAULT 0 NOT NULL,
    error_message  TEXT NULL,
    created_at     TIMESTAMP DEFAULT CURRENT_TIMESTAMP NOT NULL,
    processed_at   TIMESTAMP NULL,
    failed_at      TIMESTAMP NULL
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC DEFAULT CHARACTER SET utf8mb4 COLLATE utf8mb4_bin;
