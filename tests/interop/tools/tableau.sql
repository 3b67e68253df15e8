-- the session
SET client_min_messages TO warning;
SHOW "lc_collate"

-- a probe for temporary tables (may be refused)
CREATE LOCAL TEMPORARY TABLE "#probe" ("COL" INTEGER) ON COMMIT PRESERVE ROWS

-- a probe for SELECT INTO (may be refused)
SELECT * INTO TEMPORARY TABLE "#other probe" FROM (SELECT 1 AS COL) AS probe LIMIT 1

-- cleaning up after a probe
DROP TABLE IF EXISTS "#probe"

-- a top-n filter by subquery, in place of a temporary table
SELECT CAST(TRUNC(EXTRACT(YEAR FROM "payments"."paid")) AS INTEGER) AS "yr:paid:ok",
       DATE_TRUNC('MONTH', CAST("payments"."paid" AS TIMESTAMP)) AS "tmn:paid:ok", SUM("payments"."amount") AS "sum:amount:ok"
FROM "public"."payments" "payments"
INNER JOIN (SELECT "account", SUM("amount") AS "$measure" FROM "public"."payments" GROUP BY 1
            ORDER BY 2 DESC NULLS LAST LIMIT 1) "t0" ON ("payments"."account" IS NOT DISTINCT FROM "t0"."account")
GROUP BY 1, 2 HAVING (COUNT(1) > 0) ORDER BY 2
