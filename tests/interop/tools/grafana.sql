-- the version
SELECT current_setting('server_version_num')::int / 10000 AS major

-- no TimescaleDB
SELECT extversion FROM pg_extension WHERE extname = 'timescaledb'

-- a ping that is only a comment

-- the schema picker
SELECT schema_name FROM information_schema.schemata WHERE schema_name IN ('public', 'reports', 'pg_catalog') ORDER BY 1

-- the table picker qualifies only what is off the search path
WITH path AS (
  SELECT CASE WHEN trim(items[n]) = '"$user"' THEN user ELSE trim(items[n]) END AS item
  FROM string_to_array(current_setting('search_path'), ',') items,
       generate_series(array_lower(string_to_array(current_setting('search_path'), ','), 1),
                       array_upper(string_to_array(current_setting('search_path'), ','), 1)) AS n)
SELECT CASE WHEN quote_ident(table_schema) IN (SELECT item FROM path) THEN ''
            ELSE quote_ident(table_schema) || '.' END || quote_ident(table_name) AS "table"
FROM information_schema.tables
WHERE quote_ident(table_schema) IN ('public', 'reports')
ORDER BY CASE WHEN quote_ident(table_schema) IN (SELECT item FROM path) THEN 0 ELSE 1 END, 1

-- the column picker
SELECT quote_ident(column_name) AS "column", data_type FROM information_schema.columns
WHERE CASE array_length(parse_ident('public.samples'), 1)
        WHEN 2 THEN quote_ident(table_schema) = (parse_ident('public.samples'))[1]
                AND table_name = (parse_ident('public.samples'))[2]
      END
ORDER BY ordinal_position

-- a time series
SELECT floor(extract(epoch FROM paid) / 300) * 300 AS "time", account::text AS metric, avg(amount) AS value
FROM payments WHERE paid BETWEEN '2024-03-01T00:00:00Z' AND '2024-03-01T23:59:59.999Z'
GROUP BY 1, 2 ORDER BY 1, 2
