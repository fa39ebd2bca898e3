package postgresql

import (
	"cmp"
	"context"
	"hash/fnv"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// lockTimeout keeps a statement that waits behind a migration from making the
// application queue behind it for long. The operation is then tried again.
const lockTimeout = "10s"

// userSearchPath undoes the prelude's, for SQL that a user wrote.
const userSearchPath = "SET LOCAL search_path TO DEFAULT"

// change is one transaction.
type change struct {
	// database is where it runs. Roles and databases are changed from the default
	// one, which the empty name stands for, because advisory locks are per database.
	database string
	// locks name what it alters. The server fails concurrent updates of one catalog
	// row instead of queueing them, so changes that share a name take turns.
	locks []string
	// borrow are the roles whose privileges it needs. See borrowRoles.
	borrow []roleSet
	// as is the role that runs the statements, and so owns what they create. It is borrowed too.
	as string
	// member is the role whose memberships it changes, if any.
	member string
	// userNames resolves names by the login's own search path, for SQL that a user wrote.
	userNames bool
	// long lifts the limit on its duration.
	long bool
	// secret is a statement that must reach no log. It runs first.
	secret string
	// statements each hold exactly one; the server refuses more.
	statements []string
}

// apply carries out a change in one round trip. One with no statements sends nothing.
func (c *Client) apply(ctx context.Context, change change) error {
	_, err := c.applyNoting(ctx, change)
	return err
}

// applyNoting is apply that also returns the server's warnings.
func (c *Client) applyNoting(ctx context.Context, change change) (warnings []*pgconn.Notice, err error) {
	if len(change.statements) == 0 && change.secret == "" {
		return nil, nil
	}
	err = c.withChange(ctx, change, func(ctx context.Context, conn *conn) error {
		err := conn.pipelineConcealing(ctx, c.opening(change), change.secret,
			slices.Concat(change.statements, c.closing(change)))
		warnings = conn.warnings
		return err
	})
	return warnings, err
}

// applyAndAsk is apply for a change with no secret. In the same round trip, it asks a question about the result.
func (c *Client) applyAndAsk(ctx context.Context, change change, question string) (yes bool, err error) {
	batch := &pgx.Batch{}
	queue(batch, slices.Concat(c.opening(change), change.statements))
	batch.Queue(question).QueryRow(func(row pgx.Row) error { return row.Scan(&yes) })
	queue(batch, c.closing(change))
	err = c.withChange(ctx, change, func(ctx context.Context, conn *conn) error { return conn.SendBatch(ctx, batch).Close() })
	return yes, err
}

// transact runs a change's statements, then work in the same transaction, and commits.
func (c *Client) transact(ctx context.Context, change change, work func(context.Context, *conn) error) error {
	return c.withChange(ctx, change, func(ctx context.Context, conn *conn) error {
		if err := conn.pipelineConcealing(ctx, c.opening(change), change.secret, change.statements); err != nil {
			return err
		}
		if err := work(ctx, conn); err != nil {
			return err
		}
		return conn.pipeline(ctx, c.closing(change))
	})
}

func (c *Client) withChange(ctx context.Context, change change, run func(context.Context, *conn) error) error {
	release, err := c.holdMemberships(ctx, change)
	if err != nil {
		return err
	}
	defer release()
	return classifyChange(c.withConn(ctx, change.database, func(conn *conn) error {
		if !change.long {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, client.RequestTimeout)
			defer cancel()
		}
		err := run(ctx, conn)
		if err != nil && !conn.IsClosed() {
			// If this fails too, the pool sees the open transaction and closes the connection.
			_ = conn.pipeline(ctx, []string{"ROLLBACK"})
		}
		return err
	}))
}

func (c *Client) opening(change change) []string {
	statements := []string{
		"BEGIN ISOLATION LEVEL READ COMMITTED", c.prelude(), "SET LOCAL lock_timeout = " + quoteLiteral(lockTimeout),
	}
	for _, name := range slices.Sorted(slices.Values(change.locks)) {
		statements = append(statements, advisoryLock(name))
	}
	if borrowed := change.borrowed(); len(borrowed) > 0 {
		statements = append(statements, c.borrowRoles(borrowed))
	}
	if change.as != "" {
		statements = append(statements, c.setRole(change.as))
	}
	if change.userNames {
		statements = append(statements, userSearchPath)
	}
	return statements
}

func (c *Client) closing(change change) []string {
	if len(change.borrowed()) == 0 {
		return []string{"COMMIT"}
	}
	return []string{c.setRole(""), c.prelude(), returnRoles, "COMMIT"}
}

func (change change) borrowed() []roleSet {
	if change.as == "" {
		return change.borrow
	}
	return append(slices.Clip(change.borrow), roleNamed(change.as))
}

// setRole acts as a role for the rest of the transaction, or as the client's own if the name is empty.
func (c *Client) setRole(role string) string {
	return "SET LOCAL ROLE " + quoteLiteral(cmp.Or(role, c.CurrentRole()))
}

func advisoryLock(name string) string {
	key := fnv.New64a()
	key.Write([]byte(applicationName + name))
	return "SELECT pg_advisory_xact_lock(" + strconv.FormatUint(key.Sum64()>>1, 10) + ")"
}

// pipeline sends statements in one round trip, and stops at the first that fails.
func (c *conn) pipeline(ctx context.Context, statements []string) error {
	batch := &pgx.Batch{}
	queue(batch, statements)
	return c.SendBatch(ctx, batch).Close()
}

func queue(batch *pgx.Batch, statements []string) {
	for _, statement := range statements {
		batch.Queue(statement)
	}
}

// withSession calls use with a connection that is in no transaction, for statements that
// refuse to run in one. They are long by nature, so only ctx bounds them.
func (c *Client) withSession(ctx context.Context, database string, use func(*conn) error) error {
	return c.withConn(ctx, database, func(conn *conn) error {
		// Through a pooler, the role would stay set for its next client instead.
		if c.assumeRole != "" && !c.known().pooled {
			conn.spoiled = true
			if err := conn.pipeline(ctx, []string{"SET ROLE " + quoteLiteral(c.assumeRole)}); err != nil {
				return err
			}
		}
		return use(conn)
	})
}

// applyAlone runs one statement outside a transaction.
func (c *Client) applyAlone(ctx context.Context, database, statement string) error {
	return classifyChange(c.withSession(ctx, database, func(conn *conn) error {
		return conn.PgConn().ExecParams(ctx, statement, nil, nil, nil, nil).Read().Err
	}))
}
