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
	// Open says that one of its partitions shows its rows to whoever names it. Only reads set it.
	Open bool
}

// Partition is a partition or an inheritance child, at any depth. A query that names one meets none of
// its parent's policies.
type Partition struct {
	TableName
	Secured, Forced, HasPolicies bool
	// Foreign says that it is a foreign table, which cannot have row security, and Granted that a role other
	// than its owner has privileges on it.
	Foreign, Granted bool
}

const (
	hasPolicies = "EXISTS (SELECT FROM pg_policy WHERE polrelid = p.oid)"
	// partitionsOf joins a table c to each of its partitions p.
	partitionsOf = `(WITH RECURSIVE below (id) AS (
			SELECT inhrelid FROM pg_inherits WHERE inhparent = c.oid
			UNION SELECT inhrelid FROM pg_inherits JOIN below ON inhparent = id
		) TABLE below) AS below JOIN pg_class p ON p.oid = below.id`
	grantedToOthers = `(EXISTS (SELECT FROM aclexplode(p.relacl) WHERE grantee <> p.relowner)
		OR EXISTS (SELECT FROM pg_attribute WHERE attrelid = p.oid AND attacl <> '{}'))`
	hasOpenPartition = `(c.relhassubclass AND EXISTS (SELECT FROM ` + partitionsOf + ` WHERE CASE p.relkind
		WHEN 'f' THEN ` + grantedToOthers + `
		ELSE NOT p.relrowsecurity OR c.relforcerowsecurity AND NOT p.relforcerowsecurity AND NOT ` + hasPolicies + ` END))`

	selectRowSecurity = `
		SELECT current_database(), nspname, relname, relforcerowsecurity, ` + hasOpenPartition + `
		FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
		WHERE relrowsecurity`
)

// FindRowSecurity gives client.ErrNotFound for a table that has row security off.
func (c *Client) FindRowSecurity(ctx context.Context, database, schema, table string) (RowSecurity, error) {
	return one(ctx, c, database, describe("row security on table", table), pgx.RowToStructByPos[RowSecurity],
		selectRowSecurity+" AND nspname = $1 AND relname = $2", schema, table)
}

// ListRowSecurity streams users' tables that have row security on, in a database or in all if its name is empty.
// It leaves out the partitions that are merely closed along with their table.
func (c *Client) ListRowSecurity(ctx context.Context, database string) client.Listing[RowSecurity] {
	const closedAlong = `SELECT p.oid FROM pg_class c, LATERAL (SELECT p.* FROM ` + partitionsOf + `) AS p
		WHERE c.relrowsecurity AND c.relhassubclass AND NOT ` + hasOpenPartition + `
			AND p.relforcerowsecurity = c.relforcerowsecurity AND NOT ` + hasPolicies
	return inDatabases(ctx, c, database, func(database string) client.Listing[RowSecurity] {
		return list(ctx, c, database, pgx.RowToStructByPos[RowSecurity],
			selectRowSecurity+" AND "+userSchema("nspname")+" AND "+outsideExtensions("pg_class", "c.oid")+
				" AND c.oid NOT IN ("+closedAlong+") ORDER BY nspname, relname")
	})
}

// ListPartitions returns a table's partitions.
func (c *Client) ListPartitions(ctx context.Context, security RowSecurity) ([]Partition, error) {
	return client.Collect(list(ctx, c, security.Database, pgx.RowToStructByPos[Partition], `
		SELECT pn.nspname, p.relname, p.relrowsecurity, p.relforcerowsecurity, `+hasPolicies+`, p.relkind = 'f',
			`+grantedToOthers+`
		FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace,
			LATERAL (SELECT p.* FROM `+partitionsOf+`) AS p JOIN pg_namespace pn ON pn.oid = p.relnamespace
		WHERE n.nspname = $1 AND c.relname = $2 ORDER BY 1, 2`, security.Schema, security.Table))
}

// EnableRowSecurity has a table's policies enforced, and in the same transaction does the same for some partitions.
func (c *Client) EnableRowSecurity(ctx context.Context, security RowSecurity, partitions []TableName) error {
	return c.alterRowSecurity(ctx, security, partitions,
		"ENABLE ROW LEVEL SECURITY, "+when(!security.Force, "NO ")+"FORCE ROW LEVEL SECURITY")
}

// DisableRowSecurity opens all the rows of a table, and of some partitions, to whoever has privileges on them.
func (c *Client) DisableRowSecurity(ctx context.Context, security RowSecurity, partitions []TableName) error {
	return c.alterRowSecurity(ctx, security, partitions, "DISABLE ROW LEVEL SECURITY, NO FORCE ROW LEVEL SECURITY")
}

func (c *Client) alterRowSecurity(
	ctx context.Context, security RowSecurity, partitions []TableName, actions string,
) error {
	tables := append([]TableName{{security.Schema, security.Table}}, partitions...)
	altering := change{database: security.Database, borrow: []roleSet{tableOwners(tables)}, userNames: true}
	for _, table := range tables {
		altering.statements = append(altering.statements, "ALTER TABLE ONLY "+table.quoted()+" "+actions)
	}
	return c.apply(ctx, altering)
}
