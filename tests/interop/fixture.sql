-- What every suite finds. In PostgreSQL a table stands in for each stream.

CREATE TABLE accounts (
  id bigint PRIMARY KEY,
  email varchar(40) NOT NULL UNIQUE,
  tier text NOT NULL DEFAULT 'free',
  balance numeric(12,2) CHECK (balance >= 0),
  profile jsonb
);
CREATE INDEX accounts_by_tier ON accounts (tier, balance);
INSERT INTO accounts VALUES
  (1, 'ada@example.com', 'gold', 120.50, '{"address": {"city": "London"}, "age": 36}'),
  (2, 'kurt@example.org', 'free', 0, '{"address": {"city": "Brno"}}'),
  (3, 'emmy@example.com', 'free', NULL, NULL);

CREATE STREAM payments (account bigint NOT NULL, amount numeric(10,2), note text, paid timestamptz);
INSERT INTO payments VALUES
  (1, 10.00, 'tea', '2024-03-01 10:00:10+00'),
  (1, 25.50, 'books', '2024-03-01 10:04:59+00'),
  (2, 3.25, NULL, '2024-03-01 10:05:00+00'),
  (1, 99.99, 'fare', '2024-04-15 23:30:00+00');

CREATE VIEW spending AS SELECT account, count(*) AS payments, sum(amount) AS total FROM payments GROUP BY account;
CREATE MATERIALIZED VIEW tiers AS SELECT tier, count(*) AS members FROM accounts GROUP BY tier;
CREATE SCHEMA reports;
CREATE VIEW reports."Big Spenders" AS SELECT account, total FROM spending WHERE total > 100;
CREATE FUNCTION with_tax(net numeric, rate numeric) RETURNS numeric RETURN round(net * (1 + rate), 2);

COMMENT ON TABLE accounts IS 'Who can pay';
COMMENT ON COLUMN accounts.email IS 'Where receipts go';
COMMENT ON VIEW spending IS 'Totals by account';

-- Something to cancel.
CREATE FUNCTION endless() RETURNS bigint LANGUAGE sql AS $$
  SELECT count(*) FROM generate_series(1, 100000) a, generate_series(1, 100000) b, generate_series(1, 100000) c
  WHERE (a + b + c) % 7 = 0
$$;

-- A driver reads `samples` into its language's values and writes those to `echoes`. `garbled` must then be empty.
-- These are values that every language can hold; drivers/wire_formats.py has the extreme ones.
CREATE TABLE samples (
  id int, a_bool boolean, a_int2 smallint, a_int8 bigint, a_float4 real, a_float8 double precision, a_numeric numeric,
  a_text text, a_varchar varchar(10), a_date date, a_time time, a_timestamp timestamp, a_timestamptz timestamptz,
  a_interval interval, a_bytea bytea, a_uuid uuid, a_jsonb jsonb,
  bools boolean[], int2s smallint[], int4s int[], int8s bigint[], float4s real[], float8s double precision[],
  numerics numeric[], texts text[], varchars varchar[], dates date[], times time[], timestamps timestamp[],
  timestamptzs timestamptz[], intervals interval[], byteas bytea[], uuids uuid[], jsonbs jsonb[]
);
INSERT INTO samples VALUES
  (1, true, -32768, 9223372036854775807, 1.5, -2.25e100, -12345678901234567890.0625,
   E'it''s "é" \\ 🌊\t\n', 'short', '2024-02-29', '23:59:58', '1999-12-31 23:59:59.125', '2024-06-01 12:00:00.5+02',
   '3 days 04:05:06', '\x00ff5c27', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '{"a": [1, 2.5, null], "b": "é"}',
   '{t,f,NULL}', '{1,-2}', '{2147483647,NULL}', '{-9007199254740993}', '{0.25}', '{1e-300,2}',
   '{1.5,-20000}', '{"a,b","",NULL,"NULL","q\"\\"}', '{x,"y z"}', '{1969-07-20}', '{00:00:01}',
   '{"2000-01-01 00:00:00"}', '{"2038-01-19 03:14:08+00"}', '{"1 day 00:00:01"}', '{"\\x0102"}',
   '{00000000-0000-0000-0000-000000000001}', '{"{\"k\": true}"}'),
  (2, false, 0, 0, 0, 0, 0, '', '', '1970-01-01', '00:00', '1970-01-01', '1970-01-01 00:00+00', '0', '',
   '00000000-0000-0000-0000-000000000000', '{}',
   '{}', '{}', '{}', '{}', '{}', '{}', '{}', '{}', '{}', '{}', '{}', '{}', '{}', '{}', '{}', '{}', '{}');
INSERT INTO samples (id) VALUES (3);
CREATE TABLE echoes AS SELECT * FROM samples WITH NO DATA;
CREATE VIEW garbled AS
  (SELECT * FROM samples EXCEPT SELECT * FROM echoes) UNION ALL (SELECT * FROM echoes EXCEPT SELECT * FROM samples);
