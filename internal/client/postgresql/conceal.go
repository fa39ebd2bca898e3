package postgresql

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// By default the server logs the text of a statement that fails. No statement that takes a secret takes a bound
// parameter, and one that EXECUTE builds in a DO block is logged as the context of any error or warning. So the
// statement is prepared through the protocol, which logs nothing, and then run by its name.

// pipelineConcealing is pipeline with a statement in the middle, if that is not empty, that reaches no log.
// It must run inside a transaction.
func (c *conn) pipelineConcealing(ctx context.Context, before []string, secret string, after []string) error {
	if secret == "" {
		return c.pipeline(ctx, slices.Concat(before, after))
	}
	// A pooler may rename it, so it is found by a mark in its text.
	name := "datatier_" + strings.ToLower(rand.Text())
	mark := "/* " + name + " */ "
	execute := doBlock("BEGIN EXECUTE pg_catalog.format('EXECUTE %I', (SELECT name FROM pg_catalog.pg_prepared_statements" +
		" WHERE pg_catalog.starts_with(statement, " + quoteLiteral(mark) + "))); END")

	pipeline := c.PgConn().StartPipeline(ctx)
	send := func(statements ...string) {
		for _, statement := range statements {
			pipeline.SendQueryParams(statement, nil, nil, nil, nil)
		}
	}
	send(before...)
	pipeline.SendPrepare(name, mark+secret, nil)
	send(execute)
	pipeline.SendDeallocate(name)
	send(after...)
	err := cmp.Or(pipeline.Sync(), drain(pipeline), pipeline.Close())
	if err != nil && !c.IsClosed() && c.PgConn().Deallocate(ctx, name) != nil {
		c.spoiled = true
	}
	return err
}

// drain reads a pipeline's results up to the first error.
func drain(pipeline *pgconn.Pipeline) error {
	for {
		result, err := pipeline.GetResults()
		if rows, ok := result.(*pgconn.ResultReader); ok && err == nil {
			_, err = rows.Close()
		}
		if err != nil || result == nil {
			return err
		}
	}
}

// errFailuresLogged says that the client cannot keep the server from logging a statement that fails.
var errFailuresLogged = errors.New("the server logs failed statements")

// withUnloggedSession is withSession for a statement with a secret, which then cannot be run by name. It calls use
// only if the server will not log the session's failed statements.
func (c *Client) withUnloggedSession(ctx context.Context, database string, use func(*conn) error) error {
	// A pooler may send each statement to another session, so only what holds for the whole server counts.
	pooled := c.known().pooled
	return classifyChange(c.withSession(ctx, database, func(conn *conn) error {
		var unlogged bool
		err := conn.QueryRow(ctx, "SELECT setting = 'panic'"+
			when(pooled, " AND source IN ('configuration file', 'command line')")+
			" FROM pg_catalog.pg_settings WHERE name = 'log_min_error_statement'").Scan(&unlogged)
		if err == nil && !unlogged {
			if pooled {
				return errFailuresLogged
			}
			conn.spoiled = true
			err = conn.pipeline(ctx, []string{"SET log_min_error_statement = panic"})
		}
		switch {
		case hasCode(err, codeInsufficientPrivilege):
			return errFailuresLogged
		case err != nil:
			return err
		}
		return use(conn)
	}))
}
