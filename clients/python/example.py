"""Appends, queries and subscribes with psycopg 3. The PG variables name the server."""

import psycopg

with psycopg.connect(autocommit=True) as db, psycopg.connect() as follower:
    db.execute("DROP STREAM IF EXISTS visits CASCADE")
    db.execute("CREATE STREAM visits (url TEXT)")
    db.execute(
        "CREATE VIEW pages AS SELECT url, count(*) AS n FROM visits GROUP BY url"
    )

    # COPY is the fastest way to append. Once it returns, the view has the rows.
    with db.cursor().copy("COPY visits FROM STDIN") as copy:
        for url in "/home", "/cart", "/home":
            copy.write_row([url])

    for url, n in db.execute("SELECT url, n FROM pages WHERE url = %s", ["/home"]):
        print(f"{url} has {n} views")

    # First come the view's rows, then its changes. A fetch waits only for one row.
    with follower.cursor("changes") as changes:
        changes.execute("SUBSCRIBE pages")
        db.execute("INSERT INTO visits VALUES (%s)", ["/home"])
        seen = 0
        while seen < 4:
            for _epoch, diff, url, n in changes.fetchmany(100):
                print(f"{diff:+} {url} {n}")
                seen += 1
