// Appends, queries and subscribes with pgx. The PG variables name the server.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/jackc/pgx/v5"
)

func main() {
	ctx := context.Background()
	db := must(pgx.Connect(ctx, ""))
	defer db.Close(ctx)
	must(db.Exec(ctx, "DROP STREAM IF EXISTS visits CASCADE"))
	must(db.Exec(ctx, "CREATE STREAM visits (url TEXT)"))
	must(db.Exec(ctx, "CREATE VIEW pages AS SELECT url, count(*) AS n FROM visits GROUP BY url"))

	// COPY is the fastest way to append. Once it returns, the view has the rows.
	visits := pgx.CopyFromRows([][]any{{"/home"}, {"/cart"}, {"/home"}})
	must(db.CopyFrom(ctx, pgx.Identifier{"visits"}, []string{"url"}, visits))

	var url string
	var epoch, diff, n int64
	check(db.QueryRow(ctx, "SELECT url, n FROM pages WHERE url = $1", "/home").Scan(&url, &n))
	fmt.Printf("%s has %d views\n", url, n)

	// First come the view's rows, then its changes, until the context is cancelled.
	following, stop := context.WithCancel(ctx)
	defer stop()
	follower := must(pgx.Connect(ctx, ""))
	changes := must(follower.Query(following, "SUBSCRIBE pages"))
	for seen := 0; seen < 4 && changes.Next(); seen++ {
		check(changes.Scan(&epoch, &diff, &url, &n))
		fmt.Printf("%+d %s %d\n", diff, url, n)
		if seen == 0 {
			must(db.Exec(ctx, "INSERT INTO visits VALUES ($1)", "/home"))
		}
	}
	check(changes.Err())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
