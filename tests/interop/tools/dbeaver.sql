-- the session
SELECT current_schema(), session_user;
SHOW search_path;
SELECT version() LIKE 'PostgreSQL 15%'

-- the database
SELECT datname, pg_encoding_to_char(encoding), datcollate, datconnlimit
FROM (SELECT db.* FROM pg_catalog.pg_database db WHERE datallowconn AND NOT datistemplate) every_column
WHERE datname = current_database()

-- settings
SELECT name, setting FROM (SELECT * FROM pg_catalog.pg_settings) every_column
WHERE name IN ('standard_conforming_strings', 'server_encoding') ORDER BY 1

-- keywords
SELECT string_agg(word, ',' ORDER BY word) FROM pg_catalog.pg_get_keywords() WHERE word IN ('select', 'ilike')

-- schemas
SELECT nspname FROM (
  SELECT n.*, description FROM pg_catalog.pg_namespace n
  LEFT OUTER JOIN pg_catalog.pg_description ON objoid = n.oid AND classoid = 'pg_namespace'::regclass) every_column
WHERE nspname IN ('public', 'reports') ORDER BY 1

-- types
SELECT typname, typlen, typtype, typcategory, typelem, typarray, relkind, base FROM (
  SELECT t.*, relkind, format_type(nullif(typbasetype, 0), typtypmod) AS base
  FROM pg_catalog.pg_type t LEFT OUTER JOIN pg_class c ON c.oid = typrelid) every_column
WHERE oid IN (SELECT atttypid FROM pg_attribute WHERE attrelid = 'samples'::regclass AND attnum > 0) ORDER BY oid

-- the relations of a schema whose OID is given as a bigint
SELECT relname, relkind, relpersistence, relispartition, relhassubclass, relrowsecurity, reloptions, bound, key FROM (
  SELECT c.*, pg_catalog.pg_get_expr(relpartbound, c.oid) AS bound, pg_catalog.pg_get_partkeydef(c.oid) AS key
  FROM pg_catalog.pg_class c) every_column
WHERE relnamespace = 'public'::regnamespace::oid::int8 AND relkind NOT IN ('i', 'I', 'c') ORDER BY 1

-- columns
SELECT attname, atttypid, atttypmod, attnotnull, attndims, attinhcount, attislocal, attidentity, attgenerated,
       attacl::text[], attfdwoptions, fallback, description, sequence FROM (
  SELECT a.*, pg_catalog.pg_get_expr(adbin, adrelid, true) AS fallback, description, objid AS sequence
  FROM pg_catalog.pg_attribute a
  LEFT OUTER JOIN pg_catalog.pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
  LEFT OUTER JOIN pg_catalog.pg_description ON objoid = attrelid AND objsubid = attnum
  LEFT OUTER JOIN pg_depend ON deptype = 'i' AND classid = refclassid AND refobjid = attrelid AND refobjsubid = attnum) c
WHERE attrelid = 'accounts'::regclass::oid::int8 AND attnum > 0 AND NOT attisdropped ORDER BY attnum

-- indexes
SELECT relname, indkey, indoption, indisunique, indisprimary, indisvalid, indclass IS NOT NULL, reltablespace, expression,
       pg_catalog.pg_relation_size(indexrelid) >= 0, pg_catalog.pg_stat_get_numscans(indexrelid) >= 0
FROM (SELECT i.*, pg_catalog.pg_get_expr(indexprs, indrelid, true) AS expression FROM pg_catalog.pg_index i) every_column
INNER JOIN pg_catalog.pg_class c ON c.oid = indexrelid
WHERE indrelid = 'accounts'::regclass ORDER BY 1

-- constraints
SELECT conname, contype, conkey, condeferrable,
       CASE WHEN contype = 'c' THEN "substring"(pg_get_constraintdef(oid), 7) LIKE '(%balance >= %)'
            ELSE pg_get_constraintdef(oid) ~ '^(PRIMARY KEY|UNIQUE) \(' END
FROM (SELECT c.* FROM pg_catalog.pg_constraint c) every_column WHERE conrelid = 'accounts'::regclass ORDER BY 1

-- functions
SELECT proname, prokind, proargnames, proargtypes, prorettype, proretset, pg_catalog.pg_get_expr(proargdefaults, 0), lanname
FROM (SELECT p.* FROM pg_catalog.pg_proc p) every_column JOIN pg_catalog.pg_language l ON l.oid = prolang
WHERE pronamespace = 'public'::regnamespace ORDER BY 1

-- a view's definition and a table's size
SELECT pg_get_viewdef('spending'::regclass::oid, true) ILIKE '%GROUP BY%',
       pg_catalog.pg_total_relation_size('accounts'::regclass::oid::int8) >= 0

-- roles
SELECT rolname, rolsuper, rolcanlogin, description
FROM (SELECT r.* FROM pg_catalog.pg_roles r) every_column LEFT JOIN pg_catalog.pg_shdescription ON objoid = oid
WHERE rolname = current_user

-- the other folders of the navigator
SELECT collname FROM (SELECT * FROM pg_catalog.pg_collation) c WHERE collname IN ('C', 'default') ORDER BY 1;
SELECT extname FROM (SELECT * FROM pg_catalog.pg_extension) e WHERE extname <> 'plpgsql';
SELECT spcname, pg_tablespace_location(oid) FROM pg_catalog.pg_tablespace WHERE spcname = 'pg_default';
SELECT pg_catalog.pg_encoding_to_char(contoencoding) FROM pg_catalog.pg_conversion WHERE conname = 'none';
SELECT inhrelid, inhparent, inhseqno FROM pg_catalog.pg_inherits;
SELECT tgname FROM pg_catalog.pg_trigger WHERE tgrelid = 'accounts'::regclass
