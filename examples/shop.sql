-- A shop's orders, made up by the server as it runs, and three views of them. Load it with `psql --file`.

CREATE STREAM orders (
  id BIGINT NOT NULL,
  region TEXT NOT NULL,
  amount NUMERIC(8,2) NOT NULL,
  ts TIMESTAMP,
  WATERMARK FOR ts AS ts - INTERVAL '1' SECOND
) WITH (
  retention = '10 minutes',
  connector = 'datagen',
  rows_per_second = '1000',
  "id.sequence" = '1',
  "region.values" = 'north, south, east, west',
  "amount.min" = '5',
  "amount.max" = '500'
);

-- Running totals, which change with every order.
CREATE VIEW sales_by_region AS
SELECT region, count(*) AS orders, sum(amount) AS revenue, max(amount) AS largest
FROM orders
GROUP BY region;

-- A row for every two seconds, shown once no more orders can fall into it.
CREATE VIEW sales_per_window AS
SELECT window_start, count(*) AS orders, sum(amount) AS revenue
FROM TUMBLE(orders, ts, INTERVAL '2' SECOND)
GROUP BY window_start, window_end
EMIT FINAL;

-- A view of a view.
CREATE VIEW best_window AS
SELECT max(revenue) AS revenue FROM sales_per_window;
