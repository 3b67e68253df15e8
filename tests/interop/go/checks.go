package main

import (
	"database/sql"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	_ "github.com/jackc/pgx/v5/stdlib"
)

const newAccount = "INSERT INTO accounts (id, email) VALUES ($1, $2)"

func expectEchoes(conn *pgx.Conn) {
	expect(scalar[int](conn, "SELECT count(*) FROM garbled"), 0)
	expect(must(conn.Exec(ctx, "DELETE FROM echoes")).RowsAffected(), 3)
}

func everyType(conn *pgx.Conn) {
	for _, format := range []pgx.QueryResultFormats{{pgx.TextFormatCode}, {pgx.BinaryFormatCode}} {
		result := must(conn.Query(ctx, "SELECT * FROM samples ORDER BY id", format))
		var names, marks []string
		for i, field := range result.FieldDescriptions() {
			names = append(names, field.Name)
			marks = append(marks, fmt.Sprint("$", i+1))
		}
		rows := must(pgx.CollectRows(result, func(row pgx.CollectableRow) ([]any, error) { return row.Values() }))
		for _, row := range rows {
			must(conn.Exec(ctx, "INSERT INTO echoes VALUES ("+strings.Join(marks, ", ")+")", row...))
		}
		expectEchoes(conn)
		must(conn.CopyFrom(ctx, pgx.Identifier{"echoes"}, names, pgx.CopyFromRows(rows)))
		expectEchoes(conn)
	}
}

func executionModes(conn *pgx.Conn) {
	succeed(conn.Ping(ctx))
	const query = "SELECT array_agg(note ORDER BY paid) FROM payments WHERE account = ANY($1) AND paid < $2"
	for _, mode := range []pgx.QueryExecMode{
		pgx.QueryExecModeCacheStatement, pgx.QueryExecModeCacheDescribe, pgx.QueryExecModeDescribeExec,
		pgx.QueryExecModeExec, pgx.QueryExecModeSimpleProtocol,
	} {
		april := time.Date(2024, 4, 1, 0, 0, 0, 0, time.UTC)
		expect(scalar[[]string](conn, query, mode, []int64{1, 9}, april), []string{"tea", "books"})
	}
	succeed(conn.DeallocateAll(ctx))
}

func batches(conn *pgx.Conn) {
	send := func(ids ...int) error {
		batch := &pgx.Batch{}
		for _, id := range ids {
			batch.Queue(newAccount, id, fmt.Sprint("batch ", id))
		}
		batch.Queue("SELECT count(*) FROM accounts WHERE email LIKE $1", "batch%").QueryRow(func(row pgx.Row) error {
			var count int
			err := row.Scan(&count)
			fmt.Println(count)
			return err
		})
		return conn.SendBatch(ctx, batch).Close()
	}
	succeed(send(10, 11))
	expectState(send(12, 1, 13), "23505")
	expect(scalar[int](conn, "SELECT count(*) FROM accounts WHERE email LIKE 'batch%'"), 2)
}

func nestedTransactions(conn *pgx.Conn) {
	outer := must(conn.BeginTx(ctx, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadWrite}))
	must(outer.Exec(ctx, newAccount, 20, "outer"))
	inner := must(outer.Begin(ctx))
	_, err := inner.Exec(ctx, newAccount, 21, nil)
	expectState(err, "23502")
	succeed(inner.Rollback(ctx))
	succeed(outer.Commit(ctx))
	expect(scalar[string](conn, "SELECT email FROM accounts WHERE id = 20"), "outer")

	failed := must(conn.Begin(ctx))
	_, err = failed.Exec(ctx, "SELECT 1 / $1", 0)
	expectState(err, "22012")
	expect(failed.Commit(ctx), pgx.ErrTxCommitRollback)
}

func cancelRequest(conn *pgx.Conn) {
	ended := make(chan error)
	go func() {
		_, err := conn.Exec(ctx, "SELECT endless()")
		ended <- err
	}()
	for {
		select {
		case err := <-ended:
			expectState(err, "57014")
			succeed(conn.Ping(ctx))
			return
		case <-time.After(200 * time.Millisecond):
			succeed(conn.PgConn().CancelRequest(ctx))
		}
	}
}

func pool(conn *pgx.Conn) {
	const writes = 50
	pool := must(pgxpool.New(ctx, "pool_max_conns=5"))
	defer pool.Close()
	results := make(chan error, writes)
	for i := 0; i < writes; i++ {
		go func() {
			_, err := pool.Exec(ctx, "UPDATE accounts SET balance = balance + $1 WHERE id = $2", 1, 2)
			results <- err
		}()
	}
	for i := 0; i < writes; i++ {
		succeed(<-results)
	}
	expect(scalar[int](conn, "SELECT balance FROM accounts WHERE id = 2"), writes)
}

func standardLibrary(*pgx.Conn) {
	db := must(sql.Open("pgx", ""))
	defer db.Close()
	succeed(db.Ping())
	rows := must(must(db.Prepare("SELECT email, balance FROM accounts WHERE id = $1")).Query(1))
	for _, column := range must(rows.ColumnTypes()) {
		length, _ := column.Length()
		precision, scale, _ := column.DecimalSize()
		fmt.Println(column.Name(), column.DatabaseTypeName(), length, precision, scale)
	}
	for rows.Next() {
		var email, balance string
		succeed(rows.Scan(&email, &balance))
		fmt.Println(email, balance)
	}
	succeed(rows.Err())
}

func login(*pgx.Conn) {
	options := "user=analyst sslmode=verify-full sslrootcert=" + os.Getenv("CERTIFICATE")
	analyst := must(pgx.Connect(ctx, options))
	defer analyst.Close(ctx)
	expect(scalar[string](analyst, "SELECT current_user"), "analyst")
	_, err := pgx.Connect(ctx, options+" password=wrong")
	expectState(err, "28P01")
}
