// Checks of pgx. They print the transcript that ../transcript.py describes.
package main

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

var ctx = context.Background()

func main() {
	run("every type, in text and binary", everyType)
	run("every way to execute", executionModes)
	run("batches", batches)
	run("nested transactions", nestedTransactions)
	run("a cancel request", cancelRequest)
	run("a pool", pool)
	run("database/sql, as under Grafana", standardLibrary)
	run("login", login)
}

// A check fails by panicking.
func run(name string, check func(*pgx.Conn)) {
	fmt.Println("==", name)
	defer func() {
		if failure := recover(); failure != nil {
			fmt.Println("!!", strings.ReplaceAll(fmt.Sprint(failure), "\n", "\n!! "))
		}
	}()
	conn := must(pgx.Connect(ctx, ""))
	defer conn.Close(ctx)
	check(conn)
}

func succeed(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	succeed(err)
	return value
}

func expect[T any](actual, expected T) {
	if !reflect.DeepEqual(actual, expected) {
		panic(fmt.Sprintf("expected %v, but got %v", expected, actual))
	}
}

func expectState(err error, state string) {
	var refusal *pgconn.PgError
	if !errors.As(err, &refusal) || refusal.Code != state {
		panic(fmt.Sprintf("expected the error %s, but got %v", state, err))
	}
}

func scalar[T any](conn *pgx.Conn, query string, arguments ...any) T {
	return must(pgx.CollectOneRow(must(conn.Query(ctx, query, arguments...)), pgx.RowTo[T]))
}
