package postgresql

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// firstUserOID is the lowest number that the server gives to what a user makes.
const firstUserOID = "16384"

// withConn calls use with a connection to a database, or to the default one if the name is
// empty, and classifies the error. use must not ask for a second connection.
func (c *Client) withConn(ctx context.Context, database string, use func(*conn) error) error {
	database = cmp.Or(database, c.database)
	err := classify(c.withPooled(ctx, database, use))
	if errors.Is(err, client.ErrUnreachable) || hasCode(err, codeTooManyConnections) {
		// Whatever broke one connection has probably broken the idle ones.
		c.pool.closeIdle("")
	}
	if database == c.database || !hasCode(err, codeInvalidCatalogName, codeProtocolViolation) {
		return err
	}

	// A pooler has one code for all its refusals, so only the catalog can tell.
	_, lookup := one(ctx, c, "", describe("database", database), pgx.RowTo[bool],
		"SELECT true FROM pg_database WHERE datname = $1", database)
	return cmp.Or(lookup, err)
}

func (c *Client) withPooled(ctx context.Context, database string, use func(*conn) error) error {
	conn, err := c.pool.acquire(ctx, database)
	if err != nil {
		return err
	}
	defer c.pool.release(conn)
	return use(conn)
}

// prelude is the first statement of every transaction. With a fixed search path,
// a database's owner cannot put a function of theirs in the way of the
// administrator's queries, and the server qualifies every name that it prints.
func (c *Client) prelude() string {
	prelude := "SELECT pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true), " +
		"pg_catalog.set_config('jit', 'off', true)"
	if c.assumeRole != "" {
		prelude += ", pg_catalog.set_config('role', " + quoteLiteral(c.assumeRole) + ", true)"
	}
	return prelude
}

// newBatch starts a pipeline, which is one round trip and one transaction.
func (c *Client) newBatch() *pgx.Batch {
	batch := &pgx.Batch{}
	batch.Queue(c.prelude())
	return batch
}

// send runs a batch of queries whose answers are short.
func (c *Client) send(ctx context.Context, database string, batch *pgx.Batch) error {
	return c.withConn(ctx, database, func(conn *conn) error {
		ctx, cancel := context.WithTimeout(ctx, client.RequestTimeout)
		defer cancel()
		return conn.SendBatch(ctx, batch).Close()
	})
}

// list streams the rows of a query of the catalogs, in one round trip.
func list[T any](
	ctx context.Context, c *Client, database string, scan pgx.RowToFunc[T], sql string, args ...any,
) client.Listing[T] {
	return client.Stream(func(yield func(T) bool) error {
		return c.withConn(ctx, database, func(conn *conn) error {
			// Only the server's silence counts, not the time that the consumer takes.
			ctx, cancel := context.WithCancelCause(ctx)
			defer cancel(nil)
			silence := time.AfterFunc(client.RequestTimeout, func() { cancel(errSilent) })
			defer silence.Stop()

			batch := c.newBatch()
			batch.Queue(sql, args...).Query(func(rows pgx.Rows) error {
				for rows.Next() {
					object, err := scan(rows)
					if err != nil {
						return err
					}
					silence.Stop()
					wanted := yield(object)
					silence.Reset(client.RequestTimeout)
					if !wanted {
						break
					}
				}
				return nil
			})
			err := conn.SendBatch(ctx, batch).Close()
			if err != nil && errors.Is(context.Cause(ctx), errSilent) {
				return errSilent
			}
			return err
		})
	})
}

// one returns the first row of a query, or ErrNotFound naming what was sought.
func one[T any](
	ctx context.Context, c *Client, database, sought string, scan pgx.RowToFunc[T], sql string, args ...any,
) (T, error) {
	return client.First(list(ctx, c, database, scan, sql, args...), sought)
}

// userSchema is the condition that a schema's name is not one of the server's own.
func userSchema(column string) string {
	return "(" + column + " !~ '^pg_' AND " + column + " <> 'information_schema')"
}

// outsideExtensions is the condition that an object of a catalog belongs to no extension.
func outsideExtensions(catalog, oid string) string {
	return outsideExtensionsOf(quoteLiteral(catalog)+"::regclass", oid)
}

// outsideExtensionsOf is outsideExtensions for a catalog that is given by its OID.
func outsideExtensionsOf(catalog, oid string) string {
	return "NOT EXISTS (SELECT FROM pg_depend WHERE classid = " + catalog + " AND objid = " + oid + " AND deptype = 'e')"
}
