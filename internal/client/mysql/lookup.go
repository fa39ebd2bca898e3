package mysql

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// reader is query or lookup.
type reader[T any] func(context.Context, *Client, string, func(*sql.Rows) (T, error)) client.Listing[T]

// question is the statement of a lookup, and what takes in each of its rows.
type question struct {
	statement string
	visit     func(*sql.Rows) error
}

// lookup is query for one quick statement of our own with few rows. It shares its request with concurrent lookups.
func lookup[T any](ctx context.Context, c *Client, statement string, scan func(*sql.Rows) (T, error)) client.Listing[T] {
	return client.Fetch(func() ([]T, error) {
		var objects []T
		failure, err := c.lookups.Ask(ctx, question{statement, func(rows *sql.Rows) error {
			object, err := scan(rows)
			objects = append(objects, object)
			return err
		}}, c.sendLookups)
		if err = cmp.Or(err, failure); err != nil {
			return nil, classify(err)
		}
		return objects, nil
	})
}

// sendLookups returns each question's own error. The server stops at one that fails, so the rest are sent again.
func (c *Client) sendLookups(ctx context.Context, questions []question) ([]error, error) {
	failures := make([]error, len(questions))
	for next := 0; next < len(questions); next++ {
		connection, err := c.pool.Conn(ctx)
		if err != nil {
			return nil, err
		}
		answered, err := readAnswers(ctx, connection, questions[next:])
		_ = connection.Close()
		if err = classify(err); errors.Is(err, client.ErrUnreachable) {
			return nil, err
		}
		if next += answered; next < len(questions) {
			failures[next] = err
		}
	}
	return failures, nil
}

// readAnswers returns how many questions were answered in full, and the error of the next.
func readAnswers(ctx context.Context, connection *sql.Conn, questions []question) (answered int, err error) {
	statements := make([]string, len(questions))
	for i, asked := range questions {
		statements[i] = asked.statement
	}
	ctx, cancel := context.WithTimeout(ctx, client.RequestTimeout)
	defer cancel()
	rows, err := connection.QueryContext(ctx, strings.Join(statements, "; "))
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	for i, asked := range questions {
		// A missing result must not pass for an empty one, which says that an object is absent.
		if i > 0 && !rows.NextResultSet() {
			return i, cmp.Or(rows.Err(), errors.New("the server did not answer every statement of a request"))
		}
		for rows.Next() {
			if err := asked.visit(rows); err != nil {
				return i, err
			}
		}
		if err := rows.Err(); err != nil {
			return i, err
		}
	}
	return len(questions), nil
}
