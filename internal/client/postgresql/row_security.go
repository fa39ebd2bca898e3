package postgresql

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// RowSecurity is the fact that a table's policies are enforced.
type RowSecurity struct {
	Database, Schema, Table string
	// Force subjects the table's owner to them too.
	Force bool
}

const selectRowSecurity = `
	SELECT current_database(), nspname, relname, relforcerowsecurity
	FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
	WHERE relrowsecurity`

// FindRowSecurity gives client.ErrNotFound for a table that has row security off.
func (c *Client) FindRowSecurity(ctx context.Context, database, schema, table string) (RowSecurity, error) {
	return one(ctx, c, database, describe("row security on table", table), pgx.RowToStructByPos[RowSecurity],
		selectRowSecurity+" AND nspname = $1 AND relname = $2", schema, table)
}

// ListRowSecurity streams users' tables that have row security on, in a database or in all if its name is empty.
func (c *Client) ListRowSecurity(ctx context.Context, database string) client.Listing[RowSecurity] {
	return inDatabases(ctx, c, database, func(database string) client.Listing[RowSecurity] {
		return list(ctx, c, database, pgx.RowToStructByPos[RowSecurity],
			selectRowSecurity+" AND "+userSchema("nspname")+" AND "+outsideExtensions("pg_class", "c.oid")+
				" ORDER BY nspname, relname")
	})
}

// EnableRowSecurity has a table's policies enforced.
func (c *Client) EnableRowSecurity(ctx context.Context, security RowSecurity) error {
	return c.alterRowSecurity(ctx, security,
		"ENABLE ROW LEVEL SECURITY, "+when(!security.Force, "NO ")+"FORCE ROW LEVEL SECURITY")
}

// DisableRowSecurity opens all of a table's rows to whoever has privileges on it.
func (c *Client) DisableRowSecurity(ctx context.Context, security RowSecurity) error {
	return c.alterRowSecurity(ctx, security, "DISABLE ROW LEVEL SECURITY, NO FORCE ROW LEVEL SECURITY")
}

func (c *Client) alterRowSecurity(ctx context.Context, security RowSecurity, actions string) error {
	return c.apply(ctx, tableChange(security.Database, security.Schema, security.Table,
		"ALTER TABLE ONLY "+quoteIdentifier(security.Schema, security.Table)+" "+actions))
}
