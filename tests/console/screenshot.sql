-- What stands around examples/fraud.sql in docs/console.png. FOLDER and URL are filled in.

CREATE STREAM logins (card INT NOT NULL, country TEXT, ok BOOLEAN, ts TIMESTAMP, WATERMARK FOR ts AS ts - INTERVAL '1' SECOND)
WITH (connector = 'datagen', rows_per_second = '24000', retention = '1 minute', "card.min" = '1000', "card.max" = '99999',
      "country.values" = 'DE, FR, GB, US, BR, JP', "ok.values" = 't, t, t, t, t, t, t, t, t, f');

CREATE TABLE merchants (name TEXT PRIMARY KEY, team TEXT);
INSERT INTO merchants VALUES ('books', 'retail'), ('fuel', 'mobility'), ('games', 'digital'), ('jewels', 'retail'),
                             ('travel', 'mobility');

CREATE VIEW risk_by_team AS
SELECT team, sum(at_risk) AS at_risk FROM alerts_by_merchant JOIN merchants ON merchant = name GROUP BY team;

CREATE VIEW revenue AS
SELECT window_start, merchant, sum(amount) AS revenue FROM TUMBLE(payments, ts, INTERVAL '2' SECOND)
GROUP BY window_start, window_end, merchant EMIT FINAL;

CREATE VIEW failed_logins AS SELECT card, country, ts FROM logins WHERE NOT ok;

CREATE VIEW takeovers WITH (retention = '10 minutes') AS
SELECT p.card, l.country, p.amount, p.ts FROM payments p JOIN failed_logins l
ON l.card = p.card AND p.ts BETWEEN l.ts AND l.ts + INTERVAL '5' SECOND
WHERE p.amount > 500;

CREATE VIEW logins_by_country AS SELECT country, count(*) AS logins FROM logins GROUP BY country;

CREATE SINK freeze_cards FROM takeovers WITH (connector = 'webhook', url = 'URL');
CREATE SINK ledger FROM revenue WITH (connector = 'file', path = 'FOLDER/ledger', roll_interval = '1 second');
