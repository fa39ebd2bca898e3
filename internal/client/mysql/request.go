package mysql

import (
	"context"
	"database/sql"
	"strings"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// exec sends statements in one round trip. The server stops at the first that fails.
func (c *Client) exec(ctx context.Context, statements ...string) error {
	if len(statements) == 0 {
		return nil
	}
	connection, err := c.pool.Conn(ctx)
	if err != nil {
		return classify(err)
	}
	defer connection.Close()
	ctx, cancel := context.WithTimeout(ctx, client.RequestTimeout)
	defer cancel()
	_, err = connection.ExecContext(ctx, strings.Join(statements, "; "))
	return classify(err)
}

// query streams a statement's rows. The timeout covers each wait for the server,
// but neither the wait for a free connection nor the time that the reader takes.
func query[T any](ctx context.Context, c *Client, statement string, scan func(*sql.Rows) (T, error)) client.Listing[T] {
	return client.Stream(func(yield func(T) bool) error {
		connection, err := c.pool.Conn(ctx)
		if err != nil {
			return classify(err)
		}
		defer connection.Close()
		ctx, cancel := context.WithCancelCause(ctx)
		defer cancel(nil)
		silence := time.AfterFunc(client.RequestTimeout, func() { cancel(context.DeadlineExceeded) })
		defer silence.Stop()

		err = readRows(ctx, connection, statement, func(rows *sql.Rows) (bool, error) {
			silence.Stop()
			defer silence.Reset(client.RequestTimeout)
			object, err := scan(rows)
			return err == nil && yield(object), err
		})
		if err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		return classify(err)
	})
}

// readRows calls visit on each row of each result, until it wants no more.
func readRows(
	ctx context.Context,
	connection *sql.Conn,
	statement string,
	visit func(*sql.Rows) (more bool, err error),
) error {
	rows, err := connection.QueryContext(ctx, statement)
	if err != nil {
		return err
	}
	defer rows.Close()
	for more := true; more; more = rows.NextResultSet() {
		for rows.Next() {
			if wanted, err := visit(rows); !wanted {
				return err
			}
		}
	}
	return rows.Err()
}

// queryValue returns the one value that a statement answers with.
func queryValue[T any](ctx context.Context, c *Client, statement string) (T, error) {
	return client.First(query(ctx, c, statement, scanValue[T]), "the value")
}

func scanValue[T any](rows *sql.Rows) (value T, err error) {
	err = rows.Scan(&value)
	return value, err
}
