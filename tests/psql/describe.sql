-- describe.out is from PostgreSQL 15, made by `initdb -U freshet --locale=C -E UTF8`, in a database named freshet whose
-- schema public belongs to that role:
--   psql -qX -f schema.sql && psql -aqX -f describe.sql | sed -E 's/[0-9]+ (bytes|kB|MB)/SIZE/' > describe.out
\pset format unaligned
\d
\d+
\d users
\d+ users
\d+ adults
\d+ ages
\d users_pkey
\d+ users_age_name_idx
\d shop.*
\dt
\dt+ shop.*
\dv
\dv+
\dm
\dm+
\di
\di+
\dn public
\dn+ shop
\du ann
\du+ readers
\df
\df+ older
\df+ shop.*
\df pg_catalog.sqrt
\sf older
\sf shop.label(text)
\sv adults
\l freshet
\l+ freshet
\dp
\dp shop.*
\dd
\ddp
\dD
\dE
\des
\dP
\drds
\dRp
\dRs
\ds
\dT
\dX
\dy
\da
\do
\dO
\db pg_default
SELECT id, name, balance, tags, now() AS at FROM users \gdesc
SET search_path = shop, public;
\d
\di
