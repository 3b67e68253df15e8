-- Card payments, made up by the server as it runs, and a rule that finds card testing. `./dev demo` loads this file.

CREATE STREAM payments (
  card INT NOT NULL,
  merchant TEXT NOT NULL,
  amount NUMERIC(8,2) NOT NULL,
  ts TIMESTAMP,
  WATERMARK FOR ts AS ts - INTERVAL '0.2' SECOND
) WITH (
  retention = '10 minutes',
  connector = 'datagen',
  rows_per_second = '1000',
  "card.min" = '1000',
  "card.max" = '1199',
  "merchant.values" = 'books, fuel, games, jewels, travel',
  "amount.values" = '0.50, 0.99, 1.25, 7.80, 12.00, 18.40, 25.00, 39.99, 54.10, 86.00, 140.00, 920.00'
);

-- Three or more tiny charges in a row show a thief that the card works. Then comes the large one.
CREATE VIEW card_testing AS
SELECT * FROM payments MATCH_RECOGNIZE (
  PARTITION BY card ORDER BY ts
  MEASURES MATCH_ROWTIME() AS raised, count(probe.*) AS probes, big.merchant AS merchant, big.amount AS amount
  PATTERN (probe{3,} big) WITHIN INTERVAL '10' SECOND
  DEFINE probe AS amount < 2, big AS amount >= 500
);

-- Alerts are rows like any others.
CREATE VIEW alerts_by_merchant AS
SELECT merchant, count(*) AS alerts, sum(amount) AS at_risk FROM card_testing GROUP BY merchant;
