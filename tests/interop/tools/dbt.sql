-- the target schema
create schema if not exists "marts";
select distinct nspname from pg_namespace where nspname ilike 'MARTS'

-- a view and a table are built
create view "freshet"."marts"."big" as (select account, total from "freshet"."public"."spending" where total > 100);
create table "freshet"."marts"."frozen" as (select * from "freshet"."marts"."big");
create unique index if not exists "frozen_key" on "freshet"."marts"."frozen" using btree (account)

-- a view is rebuilt under a spare name and swapped in
BEGIN;
create view "freshet"."marts"."big__new" as (select account, total from "freshet"."public"."spending" where total > 1);
alter table "freshet"."marts"."big" rename to "big__old";
alter table "freshet"."marts"."big__new" rename to "big";
comment on view "freshet"."marts"."big" is $note$Spent more than $$1, it's said$note$;
comment on column "freshet"."marts"."big".total is $note$In euros$note$;
COMMIT;
drop view if exists "freshet"."marts"."big__old" cascade;
select *, obj_description('marts.big'::regclass, 'pg_class') from marts.big order by account

-- the relations of a schema
select tablename as name, 'table' as type from pg_tables where schemaname ilike 'marts'
union all select viewname, 'view' from pg_views where schemaname ilike 'marts'
union all select matviewname, 'materialized_view' from pg_matviews where schemaname ilike 'public'
order by 1

-- which view reads what
select distinct reader.relname as reader, source.relname as source
from pg_rewrite rule
join pg_class reader on reader.oid = rule.ev_class
join pg_depend d on d.objid = rule.oid and d.classid = 'pg_rewrite'::regclass and d.deptype = 'n'
join pg_class source on source.oid = d.refobjid and source.oid != reader.oid
join pg_namespace n on n.oid = reader.relnamespace
where n.nspname in ('public', 'marts', 'reports') and not pg_is_other_temp_schema(n.oid)
order by 1, 2

-- columns
select column_name, data_type, character_maximum_length, numeric_precision, numeric_scale
from "freshet".INFORMATION_SCHEMA.columns where table_name = 'accounts' order by ordinal_position

-- indexes
select i.relname, amname, indisunique, array_to_string(array_agg(attname order by attnum), ',')
from pg_index join pg_class i on i.oid = indexrelid join pg_am m on m.oid = i.relam
join pg_attribute on attrelid = indrelid and attnum = ANY(indkey)
where indrelid = 'accounts'::regclass group by 1, 2, 3 order by 1

-- grants
grant select on "freshet"."marts"."big" to "analyst";
select grantee, privilege_type from information_schema.role_table_grants
where grantor = current_role and grantee != current_role and table_schema = 'marts'

-- an incremental model stages its rows in a temporary table (may be refused)
create temporary table "frozen__stage" as (select * from "freshet"."marts"."big")

-- the schema is dropped
drop schema if exists "marts" cascade
