-- Freshet gives expressions and queries back as they were typed, so these are typed as PostgreSQL prints them.
CREATE ROLE readers;
CREATE ROLE ann LOGIN NOINHERIT CREATEROLE CONNECTION LIMIT 3;
GRANT readers TO ann;
CREATE SCHEMA shop AUTHORIZATION ann;
GRANT USAGE ON SCHEMA shop TO readers;

CREATE TABLE users (
  id bigint PRIMARY KEY,
  name varchar(20) NOT NULL DEFAULT 'nobody',
  email text UNIQUE,
  age int CHECK (age > 0),
  tags text[],
  balance numeric(12,2) DEFAULT 0,
  seen timestamptz(3) DEFAULT now(),
  months int GENERATED ALWAYS AS (age * 12) STORED
);
CREATE INDEX ON users (age, name);
CREATE TABLE shop."Order Lines" ("order" int, line smallint, sku uuid, extra jsonb);
CREATE UNIQUE INDEX by_line ON shop."Order Lines" ("order", line);

CREATE VIEW adults AS SELECT users.id,
    users.name
   FROM users
  WHERE users.age >= 18;
CREATE MATERIALIZED VIEW ages AS SELECT users.age,
    count(*) AS count
   FROM users
  GROUP BY users.age;
CREATE INDEX ON ages (age);

CREATE FUNCTION older(age int, years int) RETURNS int RETURN (age + years);
CREATE FUNCTION shop.label(text) RETURNS text STRICT LANGUAGE sql AS $$SELECT upper($1)$$;

GRANT SELECT ON adults TO readers;
GRANT INSERT, UPDATE ON users TO ann;
GRANT SELECT ON ages TO PUBLIC;
REVOKE ALL ON DATABASE freshet FROM PUBLIC;
GRANT CONNECT ON DATABASE freshet TO PUBLIC;

COMMENT ON TABLE users IS 'Who may buy';
COMMENT ON COLUMN users.email IS 'For receipts';
COMMENT ON VIEW adults IS 'Of age';
COMMENT ON INDEX users_age_name_idx IS 'For the birthday list';
COMMENT ON SCHEMA shop IS 'The web shop';
COMMENT ON ROLE ann IS 'Runs the shop';
COMMENT ON FUNCTION older IS 'Adds years';
