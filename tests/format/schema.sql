-- What the kept data folder defines. Each view is one line, whose query the test also runs from scratch.

CREATE STREAM events (id INT NOT NULL, account INT, kind TEXT, amount NUMERIC(8,2), tags TEXT[], ts TIMESTAMP,
  WATERMARK FOR ts AS ts - INTERVAL '1' MINUTE);
CREATE STREAM bulk (id INT NOT NULL);
CREATE STREAM bids (lot INT, price INT, note TEXT, ts TIMESTAMP, WATERMARK FOR ts AS ts - INTERVAL '1' HOUR);
CREATE STREAM lots (id INT, ts TIMESTAMP, closes TIMESTAMP, WATERMARK FOR ts AS ts - INTERVAL '1' HOUR);
CREATE TABLE accounts (id INT PRIMARY KEY, name TEXT NOT NULL DEFAULT 'nobody', tier INT CHECK (tier > 0));
CREATE TABLE rates (kind TEXT PRIMARY KEY, rate INT, ts TIMESTAMP, WATERMARK FOR ts AS ts);
CREATE TABLE samples (b BOOLEAN, s SMALLINT, l BIGINT, f REAL, d DOUBLE PRECISION, n NUMERIC, t TEXT, y BYTEA, day DATE,
  tod TIME, tz TIMESTAMPTZ, span INTERVAL, u UUID, j JSONB, a INT[]);
CREATE INDEX ON accounts (tier);
CREATE FUNCTION doubled(x NUMERIC) RETURNS NUMERIC LANGUAGE SQL IMMUTABLE RETURN x * 2;

CREATE VIEW filtered AS SELECT id, doubled(amount) AS twice FROM events WHERE kind <> 'view';
CREATE VIEW totals AS SELECT account, count(*) AS n, sum(amount) AS total, avg(amount) AS mean, min(kind) AS least, count(DISTINCT kind) AS kinds FROM events GROUP BY account;
CREATE VIEW tiers AS SELECT tier, min(name) AS least, max(id) AS top, string_agg(name, ',' ORDER BY id) AS names FROM accounts GROUP BY tier;
CREATE VIEW rolled_up AS SELECT account, kind, count(*) AS n FROM events GROUP BY ROLLUP (account, kind);
CREATE VIEW kinds AS SELECT DISTINCT kind FROM events;
CREATE VIEW named AS SELECT e.id, a.name FROM events e FULL JOIN accounts a ON a.id = e.account;
CREATE VIEW idle AS SELECT id FROM accounts a WHERE NOT EXISTS (SELECT FROM events e WHERE e.account = a.id AND kind = 'buy');
CREATE VIEW pairs AS SELECT a.id, b.id AS near FROM events a LEFT JOIN events b ON a.account = b.account AND b.id <> a.id AND b.ts BETWEEN a.ts - INTERVAL '5' MINUTE AND a.ts + INTERVAL '5' MINUTE;
CREATE VIEW priced AS SELECT e.id, r.rate FROM events e JOIN rates FOR SYSTEM_TIME AS OF e.ts AS r ON r.kind = e.kind;
CREATE VIEW surplus AS SELECT account FROM events EXCEPT ALL SELECT id FROM accounts;
CREATE VIEW everyone AS WITH ids AS (SELECT DISTINCT account FROM events) SELECT account FROM ids UNION ALL SELECT -account FROM ids UNION ALL VALUES (0);
CREATE VIEW tagged AS SELECT id, tag FROM events, unnest(tags) AS tag;
CREATE VIEW largest AS SELECT id, amount FROM events ORDER BY amount DESC, id LIMIT 3;
CREATE VIEW latest AS SELECT DISTINCT ON (account) account, id FROM events ORDER BY account, ts DESC;
CREATE VIEW ranked AS SELECT id, rank() OVER (ORDER BY tier) AS place FROM accounts;
CREATE VIEW running AS SELECT id, sum(amount) OVER (PARTITION BY account ORDER BY ts) AS so_far, count(*) OVER (PARTITION BY account ORDER BY ts RANGE INTERVAL '4' MINUTE PRECEDING) AS lately FROM events;
CREATE VIEW tumbled AS SELECT window_start, count(*) AS n FROM TUMBLE(events, ts, INTERVAL '5' MINUTE) GROUP BY window_start, window_end;
CREATE VIEW hopped AS SELECT window_start, sum(amount) AS total FROM HOP(events, ts, INTERVAL '2' MINUTE, INTERVAL '6' MINUTE) GROUP BY window_start, window_end;
CREATE VIEW cumulated AS SELECT window_end, max(amount) AS top FROM TABLE(CUMULATE(TABLE events, DESCRIPTOR(ts), INTERVAL '5' MINUTE, INTERVAL '1' HOUR)) GROUP BY window_start, window_end;
CREATE VIEW sessions AS SELECT account, window_start, count(*) AS n FROM TABLE(SESSION(TABLE events PARTITION BY account, DESCRIPTOR(ts), INTERVAL '4' MINUTE)) GROUP BY account, window_start, window_end;
CREATE VIEW in_sessions AS SELECT id, window_start, window_end FROM TABLE(SESSION(TABLE events PARTITION BY account, DESCRIPTOR(ts), INTERVAL '4' MINUTE));
CREATE VIEW recent AS SELECT id FROM events WHERE ts > now() - INTERVAL '55' MINUTE;
CREATE VIEW stacked AS SELECT n, count(*) AS accounts FROM totals GROUP BY n;
CREATE VIEW many_groups AS SELECT id / 2 AS pair, count(*) AS n FROM bulk GROUP BY 1;
CREATE VIEW won AS SELECT l.id, count(*) AS n, max(b.note) AS note FROM lots l JOIN bids b ON l.id = b.lot AND b.ts BETWEEN l.ts AND l.closes GROUP BY l.id;
CREATE VIEW variety AS SELECT lot, count(DISTINCT price) AS prices, count(DISTINCT price) FILTER (WHERE note < 'n2') AS early, count(DISTINCT note) AS notes, sum(DISTINCT price / 2.0) AS halves FROM bids GROUP BY lot;
CREATE VIEW repeated AS SELECT a.lot, b.lot AS other FROM (SELECT lot, count(*) AS n FROM bids GROUP BY lot) a JOIN (SELECT lot, count(*) AS n FROM bids GROUP BY lot) b ON a.n = b.n;
CREATE INDEX ON totals (n);

-- These show a row only once it is decided, or depend on when it came. The test has their rows written out.
CREATE VIEW closed
  AS SELECT window_start, count(*) AS n FROM TUMBLE(events, ts, INTERVAL '5' MINUTE) GROUP BY window_start, window_end
  EMIT FINAL;
CREATE VIEW looked_up
  AS SELECT e.id, a.name FROM events e JOIN accounts FOR SYSTEM_TIME AS OF PROCTIME() AS a ON a.id = e.account
  WHERE kind = 'buy';
CREATE VIEW funnels
  AS SELECT * FROM events MATCH_RECOGNIZE (
    PARTITION BY account ORDER BY ts MEASURES FIRST(V.id) AS first, count(V.id) AS views, B.id AS bought
    PATTERN (V+ B) WITHIN INTERVAL '30' MINUTE DEFINE V AS kind = 'view', B AS kind = 'buy');

CREATE VIEW steps
  AS SELECT count(*) FROM bids MATCH_RECOGNIZE (
    PARTITION BY lot ORDER BY ts MEASURES A.price AS price PATTERN (A B) DEFINE B AS B.price = A.price + 5);

CREATE ROLE analyst LOGIN;
GRANT SELECT ON totals TO analyst;

-- The folder "out" in the server's working folder, wherever that is.
CREATE SINK purchases FROM looked_up WITH (connector = 'file', path = '/proc/self/cwd/out', format = 'csv',
  header = 'false', roll_interval = '1 second');
ALTER SINK purchases PAUSE;
