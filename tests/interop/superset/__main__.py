"""Connects Superset, and checks in Chromium that a chart follows events."""

import argparse
import contextlib
import importlib
import json
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .. import servers
from ..servers import Environment
from ..suites import ROOT
from ..transcript import expect
from .instance import Api, throwaway_superset

PATIENCE_MILLISECONDS = 120_000
REGIONS = 3
SCHEMA = """
CREATE STREAM orders (region TEXT, amount NUMERIC(10,2), placed TIMESTAMP);
CREATE VIEW sales_by_minute AS
  SELECT date_trunc('minute', placed) AS minute, region, sum(amount) AS revenue
  FROM orders GROUP BY 1, 2;
CREATE VIEW sales_by_region AS SELECT region, sum(amount) FROM orders GROUP BY 1;
GRANT SELECT ON sales_by_minute, sales_by_region TO analyst;
"""
CHART = {
    "viz_type": "echarts_timeseries_line",
    "x_axis": "minute",
    "x_axis_time_format": "%H:%M",
    "xAxisLabelInterval": "auto",
    "xAxisLabelRotation": 0,
    "x_axis_title_margin": 15,
    "time_grain_sqla": "PT1M",
    "groupby": ["region"],
    "metrics": [
        {"expressionType": "SQL", "sqlExpression": "sum(revenue)", "label": "revenue"}
    ],
    "show_legend": True,
}


def place_orders(database: Environment, first_minute: int, minutes: int) -> None:
    servers.psql(
        database,
        f"""INSERT INTO orders
        SELECT (ARRAY['Americas', 'Asia', 'Europe'])[s % {REGIONS} + 1],
               20 + s % {REGIONS} * 12 + random() * 20
                 + 9 * sin(s / 400.0 + s % {REGIONS}),
               TIMESTAMP '2025-06-02 09:00' + s * INTERVAL '1 second'
        FROM generate_series({first_minute * 60}, {(first_minute + minutes) * 60 - 1}) s
        """,
    )


def add_chart(api: Api, database: Environment) -> int:
    """Sends what the forms for a database, a dataset and a chart send."""
    connection = {
        "database_name": "Freshet",
        "engine": "postgresql",
        "configuration_method": "dynamic_form",
        "parameters": {
            "host": database["PGHOST"],
            "port": int(database["PGPORT"]),
            "database": "freshet",
            "username": "analyst",
            "password": database["PGPASSWORD"],
            "encryption": True,
        },
    }
    api.call("database/validate_parameters/", connection)
    source = api.call("database/", connection)["id"]
    listed = api.call(f"database/{source}/tables/?q=(schema_name:public)")["result"]
    views = sorted(item["value"] for item in listed if item["type"] == "view")
    expect(views, ["sales_by_minute", "sales_by_region"])
    print("Superset lists the views", *views)

    query = {"database_id": source, "schema": "public"}
    query["sql"] = "SELECT count(*) AS regions FROM sales_by_region"
    expect(api.call("sqllab/execute/", query)["data"], [{"regions": REGIONS}])
    print("SQL Lab runs a query")

    view = {"database": source, "schema": "public", "table_name": "sales_by_minute"}
    dataset = api.call("dataset/", view)["id"]
    chart = {
        "slice_name": "Revenue by minute",
        "viz_type": CHART["viz_type"],
        "datasource_id": dataset,
        "datasource_type": "table",
        "params": json.dumps(CHART | {"datasource": f"{dataset}__table"}),
    }
    return int(api.call("chart/", chart)["id"])


def draw(page: Any, chart: int) -> tuple[int, str]:
    """The number of points of each line, and the picture."""
    with page.expect_response("**/api/v1/chart/data*") as answer:
        page.goto(f"/explore/?slice_id={chart}")
    if not answer.value.ok:
        raise OSError(f"the chart's query failed: {answer.value.text()}")
    canvas = page.locator(".chart-container canvas").first
    picture, previous = canvas.evaluate("canvas => canvas.toDataURL()"), None
    while picture != previous:  # The lines are drawn with an animation.
        page.wait_for_timeout(1000)
        picture, previous = canvas.evaluate("canvas => canvas.toDataURL()"), picture
    return len(answer.value.json()["result"][0]["data"]), picture


@contextlib.contextmanager
def logged_in_page() -> Iterator[Any]:
    playwright: Any = importlib.import_module("playwright.sync_api")
    with throwaway_superset() as superset, playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        size = {"width": 1440, "height": 860}
        page = browser.new_page(base_url=superset.url, viewport=size)
        page.context.set_default_timeout(PATIENCE_MILLISECONDS)
        page.goto("/login/")
        page.fill("#username", "admin")
        page.fill("#password", superset.admin_password)
        page.press("#password", "Enter")
        page.wait_for_url("**/welcome/")
        yield page


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev superset", description=__doc__)
    option = parser.add_argument
    option("--program", type=Path, default=ROOT / "build" / "bin" / "freshet")
    option("--screenshot", type=Path, default=ROOT / "build" / "superset.png")
    given = parser.parse_args()
    with servers.certificate() as tls, servers.freshet(given.program, tls) as database:
        role = f"CREATE ROLE analyst LOGIN PASSWORD '{database['PGPASSWORD']}';"
        servers.psql(database, role + SCHEMA)
        place_orders(database, 0, 30)
        with logged_in_page() as page:
            chart = add_chart(Api(page), database)
            points, before = draw(page, chart)
            expect(points, 30)
            place_orders(database, 30, 30)
            points, after = draw(page, chart)
            expect((points, after != before), (60, True))
            page.screenshot(path=given.screenshot)
    print(f"The chart grew from 30 minutes to 60. It is in {given.screenshot}")


if __name__ == "__main__":
    try:
        main()
    except OSError as error:
        sys.exit(f"superset: {error}")
