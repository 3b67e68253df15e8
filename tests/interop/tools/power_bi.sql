-- Npgsql loads types in one message, and knows an array by its receive function
/*** types ***/
SELECT nspname, t.typname, t.oid, t.typrelid, t.typbasetype, t.typnotnull,
       CASE WHEN receive.proname = 'array_recv' THEN 'a' ELSE t.typtype END AS kind,
       CASE WHEN receive.proname = 'array_recv' THEN t.typelem
            WHEN t.typtype = 'r' THEN rngsubtype
            WHEN t.typtype = 'm' THEN (SELECT rngtypid FROM pg_range WHERE rngmultitypid = t.oid)
            ELSE 0 END AS element
FROM pg_type AS t
JOIN pg_proc AS receive ON receive.oid = t.typreceive
JOIN pg_namespace AS n ON n.oid = t.typnamespace
LEFT OUTER JOIN pg_class AS c ON c.oid = t.typrelid
LEFT OUTER JOIN pg_range ON rngtypid = t.oid
WHERE (t.typtype IN ('b', 'r', 'm', 'e', 'd') OR c.relkind = 'c')
  AND t.oid IN (SELECT atttypid FROM pg_attribute WHERE attrelid = 'samples'::regclass AND attnum > 0)
ORDER BY t.oid;
/*** fields of composites ***/
SELECT t.oid, attname, atttypid FROM pg_type AS t JOIN pg_class AS c ON c.oid = typrelid JOIN pg_attribute ON attrelid = c.oid
WHERE typtype = 'c' AND relkind = 'c' AND attnum > 0 AND NOT attisdropped ORDER BY t.oid, attnum;
/*** labels of enums ***/
SELECT pg_type.oid, enumlabel FROM pg_enum JOIN pg_type ON pg_type.oid = enumtypid ORDER BY oid, enumsortorder

-- the character set
select character_set_name from INFORMATION_SCHEMA.character_sets

-- the navigator
select TABLE_SCHEMA, TABLE_NAME, TABLE_TYPE from INFORMATION_SCHEMA.tables
where TABLE_SCHEMA not in ('information_schema', 'pg_catalog', 'freshet') order by TABLE_SCHEMA, TABLE_NAME

-- a connection goes back to the pool
DISCARD ALL

-- columns
select COLUMN_NAME, ORDINAL_POSITION, IS_NULLABLE,
       case when data_type like '%unsigned%' then DATA_TYPE || '!' else DATA_TYPE end as DATA_TYPE
from INFORMATION_SCHEMA.columns where TABLE_SCHEMA = 'public' and TABLE_NAME = 'spending' order by ORDINAL_POSITION

-- relationships
select r.CONSTRAINT_SCHEMA || '_' || r.CONSTRAINT_NAME, k.COLUMN_NAME, k.ORDINAL_POSITION
from (select distinct constraint_catalog, constraint_schema, constraint_name, unique_constraint_schema, unique_constraint_name
      from INFORMATION_SCHEMA.REFERENTIAL_CONSTRAINTS) r
inner join INFORMATION_SCHEMA.KEY_COLUMN_USAGE k
  on k.CONSTRAINT_SCHEMA = r.UNIQUE_CONSTRAINT_SCHEMA and k.CONSTRAINT_NAME = r.UNIQUE_CONSTRAINT_NAME

-- keys
select c.CONSTRAINT_SCHEMA || '_' || c.CONSTRAINT_NAME as NAME, k.COLUMN_NAME, k.ORDINAL_POSITION, c.CONSTRAINT_TYPE
from INFORMATION_SCHEMA.table_constraints c inner join INFORMATION_SCHEMA.key_column_usage k
  on k.CONSTRAINT_SCHEMA = c.CONSTRAINT_SCHEMA and k.CONSTRAINT_NAME = c.CONSTRAINT_NAME and k.TABLE_NAME = c.TABLE_NAME
where c.TABLE_NAME = 'accounts' and c.CONSTRAINT_TYPE in ('PRIMARY KEY', 'UNIQUE') order by 1

-- a folded query
select "rows"."account" as "account", sum(cast("rows"."total" as decimal)) as "a0"
from (select "$Table"."account", "$Table"."total" from "public"."spending" "$Table") "rows"
group by "account" order by "account" limit 1000001
