-- a connection from the pool
SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL READ UNCOMMITTED;
SET SESSION TIMEZONE TO 'Europe/Paris';
SHOW timezone;
SELECT current_catalog

-- tables
SELECT n.nspname, c.relname, CASE c.relkind WHEN 'r' THEN 'table' WHEN 'v' THEN 'view' WHEN 'm' THEN 'stored' END AS kind,
       d.description, coalesce(nullif(s.n_live_tup, 0), 1) > 0 AS plausible
FROM pg_catalog.pg_namespace n
JOIN pg_catalog.pg_class c ON c.relnamespace = n.oid AND c.relkind IN ('r', 'p', 'v', 'f', 'm')
LEFT JOIN pg_stat_user_tables s ON s.relname = c.relname AND s.schemaname = n.nspname
LEFT JOIN pg_catalog.pg_description d ON d.classoid = 'pg_class'::regclass AND d.objoid = c.oid AND d.objsubid = 0
WHERE n.nspname !~ '^(pg_|information_schema|freshet)'
ORDER BY kind, 1, 2

-- privileges
SELECT name, pg_catalog.has_schema_privilege(current_user, schemaname, 'USAGE'),
       pg_catalog.has_any_column_privilege(current_user, '"' || schemaname || '"."' || name || '"', 'SELECT'),
       pg_catalog.has_table_privilege(current_user, format('%I.%I', schemaname, name), 'select')
FROM (SELECT schemaname, tablename AS name FROM pg_catalog.pg_tables
      UNION SELECT schemaname, viewname FROM pg_catalog.pg_views
      UNION SELECT schemaname, matviewname FROM pg_catalog.pg_matviews) AS relations
WHERE schemaname IN ('public', 'reports') ORDER BY 1

-- enums
SELECT typname FROM pg_type WHERE oid IN (SELECT DISTINCT enumtypid FROM pg_enum)

-- fields, with those of materialized views listed once
SELECT c.table_name, c.ordinal_position - 1 AS place, c.column_name, format('"%s"."%s"', c.udt_schema, c.udt_name),
       keys.column_name IS NOT NULL AS in_key, c.column_default,
       c.is_nullable = 'NO' AND c.is_identity = 'NO' AND c.is_generated <> 'ALWAYS' AS required,
       col_description(CAST(CAST(format('%I.%I', CAST(c.table_schema AS text), c.table_name) AS regclass) AS oid),
                       c.ordinal_position)
FROM information_schema.columns c
LEFT JOIN (SELECT table_schema, table_name, column_name
           FROM information_schema.key_column_usage
           JOIN information_schema.table_constraints USING (table_schema, table_name, constraint_name)
           WHERE constraint_type = 'PRIMARY KEY') keys USING (table_schema, table_name, column_name)
WHERE c.table_name IN ('accounts', 'payments', 'Big Spenders', 'tiers')
UNION ALL
SELECT relname, attnum - 1, attname, format('%s', typname), false, NULL, false, col_description(r.oid, attnum)
FROM pg_catalog.pg_class r JOIN pg_catalog.pg_attribute ON attrelid = r.oid JOIN pg_catalog.pg_type t ON t.oid = atttypid
WHERE relkind = 'm' AND attnum >= 1
ORDER BY 1, 2

-- constraints and their columns
SELECT conname, attname, confrelid, confkey FROM pg_constraint
JOIN pg_namespace n ON n.oid = connamespace AND nspname = 'public'
JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)
WHERE contype <> 'f'::char ORDER BY 1, 2

-- the first column of each index
SELECT trim(BOTH '"' FROM pg_catalog.pg_get_indexdef(indexrelid, place, false)) AS field
FROM (SELECT indexrelid, (information_schema._pg_expandarray(indkey)).n AS place FROM pg_catalog.pg_index
      WHERE indrelid = 'accounts'::regclass AND pg_catalog.pg_get_expr(indpred, indrelid) IS NULL) keys
WHERE place = 1 ORDER BY 1

-- a probe for the right to read
SELECT TRUE AS "_" FROM "reports"."Big Spenders" WHERE 1 <> 1 LIMIT 0

-- a sample for fingerprints
SELECT substring("public"."accounts"."email", 1, 5) FROM "public"."accounts" TABLESAMPLE SYSTEM (100) ORDER BY 1

-- a chart by week, where weeks start on Sunday
SELECT date_trunc('week', paid + INTERVAL '1 day') + INTERVAL '-1 day' AS week, count(*),
       percentile_cont(0.5) WITHIN GROUP (ORDER BY amount) AS median, stddev_pop(CAST(amount AS float))::real
FROM payments WHERE paid < date_trunc('month', now() + INTERVAL '1 month') GROUP BY 1 ORDER BY 1

-- custom columns of time
SELECT CAST(extract(dow FROM paid) AS integer), CAST(paid AS date), timezone('Asia/Tokyo', paid),
       extract(month FROM age(date_trunc('day', paid), TIMESTAMPTZ '2024-01-01')),
       make_time(extract(hour FROM paid)::integer, 0, 0.0), to_timestamp('20240301101500', 'YYYYMMDDHH24MISS')
FROM payments ORDER BY paid

-- custom columns of text and JSON
SELECT substring(email FROM '[a-z]+$'), split_part(email, '@', 1), (profile #>> array['address', 'city']::text[])::text,
       (profile #>> '{age}')::decimal, length(CAST(profile AS text))
FROM accounts ORDER BY id
