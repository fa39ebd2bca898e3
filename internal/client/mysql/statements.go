package mysql

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// killTimeout bounds the request that stops a cancelled statement.
const killTimeout = 5 * time.Second

// MaxResultRows is the most rows that Query returns.
const MaxResultRows = 1000

// Row is a row of a result by the names of its columns. NULL is nil.
type Row map[string]*string

// Execute runs a user's statements in order on one connection, however long they
// take, and calls done after each. Only the absence of the database given here is ErrNotFound.
func (c *Client) Execute(
	ctx context.Context,
	database string,
	statements []string,
	done func(index int, rowsAffected int64),
) error {
	return c.inUserSession(ctx, database, func(connection *sql.Conn) error {
		for index, statement := range statements {
			result, err := connection.ExecContext(ctx, statement)
			if err != nil {
				return fmt.Errorf("statement %d of %d: %w", index+1, len(statements), classifyUserStatement(err))
			}
			affected, err := result.RowsAffected()
			if err != nil {
				return err
			}
			done(index, affected)
		}
		// MySQL has no variable for this, but refuses the statement inside a transaction.
		_, err := connection.ExecContext(ctx, "SET TRANSACTION READ ONLY")
		if hasCode(err, codeInTransaction) {
			return client.Errorf(nil, "the statements left a transaction open, which was rolled back").
				WithRemedy("End them with COMMIT.")
		}
		return err
	})
}

// Query runs a user's query in a session that may not write.
func (c *Client) Query(ctx context.Context, database, statement string) ([]Row, error) {
	var result []Row
	err := c.inUserSession(ctx, database, func(connection *sql.Conn) error {
		if _, err := connection.ExecContext(ctx, "SET SESSION TRANSACTION READ ONLY"); err != nil {
			return err
		}
		return classifyUserStatement(readRows(ctx, connection, statement, func(rows *sql.Rows) (bool, error) {
			if len(result) == MaxResultRows {
				return false, client.Errorf(nil, "the query returns more than %d rows", MaxResultRows).
					WithRemedy("Have it return a count or a checksum.")
			}
			row, err := scanRow(rows)
			result = append(result, row)
			return err == nil, err
		}))
	})
	return result, err
}

func scanRow(rows *sql.Rows) (Row, error) {
	columns, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	values, targets := make([]*string, len(columns)), make([]any, len(columns))
	for i := range values {
		targets[i] = &values[i]
	}
	if err := rows.Scan(targets...); err != nil {
		return nil, err
	}
	row := Row{}
	for i, column := range columns {
		if _, repeated := row[column]; repeated {
			return nil, client.Errorf(nil, "the query returns two columns named %q", column).WithRemedy("Rename one with AS.")
		}
		row[column] = values[i]
	}
	return row, nil
}

// inUserSession provides a connection with the server's own SQL mode, which views and
// routines record. It is closed afterwards, since its user may have changed anything.
func (c *Client) inUserSession(ctx context.Context, database string, use func(*sql.Conn) error) error {
	return c.interruptibly(ctx, func(connection *sql.Conn) error {
		// This error is how database/sql is told to close it.
		defer func() { _ = connection.Raw(func(any) error { return driver.ErrBadConn }) }()
		prepare := "SET SESSION sql_mode = DEFAULT"
		if name := cmp.Or(database, c.database); name != "" {
			prepare += "; USE " + identifier(name)
		}
		switch _, err := connection.ExecContext(ctx, prepare); {
		case err == nil:
			return use(connection)
		case database == "":
			return err
		default:
			return absentOn(err, codeUnknownDatabase)
		}
	})
}

// interruptibly provides a connection for work that is long by nature. The server
// carries on with a statement whose client has gone, so on cancellation it is killed.
func (c *Client) interruptibly(ctx context.Context, use func(*sql.Conn) error) error {
	connection, err := c.pool.Conn(ctx)
	if err != nil {
		return classify(err)
	}
	asking, cancel := context.WithTimeout(ctx, client.RequestTimeout)
	defer cancel()
	var id uint64
	if err = connection.QueryRowContext(asking, "SELECT CONNECTION_ID()").Scan(&id); err == nil {
		err = use(connection)
	}
	_ = connection.Close()
	if err == nil || ctx.Err() == nil || id == 0 {
		return classify(err)
	}

	killing, cancel := context.WithTimeout(context.WithoutCancel(ctx), killTimeout)
	defer cancel()
	if err := c.exec(killing, fmt.Sprint("KILL QUERY ", id)); err != nil && !hasCode(err, codeNoSuchConnection) {
		return fmt.Errorf("%w; the statement may still be running on connection %d: %s", ctx.Err(), id, err.Error())
	}
	return ctx.Err()
}
