package postgresql

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// The commands that a policy can apply to.
const (
	CommandAll    = "ALL"
	CommandSelect = "SELECT"
	CommandInsert = "INSERT"
	CommandUpdate = "UPDATE"
	CommandDelete = "DELETE"
)

// Policy is a row security policy.
type Policy struct {
	Database, Schema, Table, Name string
	Command                       string
	Restrictive                   bool
	// Roles may be empty, which means Public.
	Roles []string
	// Using and WithCheck are expressions, or empty.
	Using, WithCheck string
}

const selectPolicies = `
	SELECT current_database(), nspname, relname, polname,
		CASE polcmd WHEN 'r' THEN 'SELECT' WHEN 'a' THEN 'INSERT' WHEN 'w' THEN 'UPDATE'
			WHEN 'd' THEN 'DELETE' ELSE 'ALL' END,
		NOT polpermissive,
		ARRAY(SELECT CASE WHEN id = 0 THEN 'public' ELSE pg_get_userbyid(id) END FROM unnest(polroles) AS id),
		coalesce(pg_get_expr(polqual, polrelid), ''), coalesce(pg_get_expr(polwithcheck, polrelid), '')
	FROM pg_policy JOIN pg_class c ON c.oid = polrelid JOIN pg_namespace n ON n.oid = relnamespace`

// FindPolicy returns one policy of a table.
func (c *Client) FindPolicy(ctx context.Context, database, schema, table, name string) (Policy, error) {
	return one(ctx, c, database, describe("policy", name), pgx.RowToStructByPos[Policy],
		selectPolicies+" WHERE nspname = $1 AND relname = $2 AND polname = $3", schema, table, name)
}

// ListPolicies streams the policies of users' tables in a database, or in all if its name is empty.
func (c *Client) ListPolicies(ctx context.Context, database string) client.Listing[Policy] {
	return inDatabases(ctx, c, database, func(database string) client.Listing[Policy] {
		return list(ctx, c, database, pgx.RowToStructByPos[Policy],
			selectPolicies+" WHERE "+userSchema("nspname")+" AND "+outsideExtensions("pg_class", "c.oid")+
				" ORDER BY nspname, relname, polname")
	})
}

// CreatePolicy adds a policy to a table.
func (c *Client) CreatePolicy(ctx context.Context, policy Policy) error {
	return c.apply(ctx, tableChange(policy.Database, policy.Schema, policy.Table, policy.create()))
}

// UpdatePolicy changes a policy. What ALTER POLICY cannot change is done by making
// it anew in the same transaction, so that no query sees the table without it.
func (c *Client) UpdatePolicy(ctx context.Context, prior, next Policy) error {
	statements := []string{"ALTER POLICY " + next.target() + next.rules()}
	if prior.Command != next.Command || prior.Restrictive != next.Restrictive ||
		prior.Using != "" && next.Using == "" || prior.WithCheck != "" && next.WithCheck == "" {
		statements = []string{"DROP POLICY " + next.target(), next.create()}
	}
	return c.apply(ctx, tableChange(next.Database, next.Schema, next.Table, statements...))
}

// ReplacePolicy puts one policy in the place of another, which may have any name or table, so that no query
// finds neither.
func (c *Client) ReplacePolicy(ctx context.Context, prior, next Policy) error {
	replacing := tableChange(next.Database, next.Schema, next.Table, "DROP POLICY IF EXISTS "+next.target(), next.create())
	if prior.Database != next.Database {
		if err := c.apply(ctx, replacing); err != nil {
			return err
		}
		return client.IgnoreNotFound(c.DropPolicy(ctx, prior))
	}
	replacing.borrow = append(replacing.borrow, schemaOwner(prior.Schema), tableOwner(prior.Schema, prior.Table))
	replacing.statements = append([]string{"DROP POLICY IF EXISTS " + prior.target()}, replacing.statements...)
	return c.apply(ctx, replacing)
}

// DropPolicy removes a policy.
func (c *Client) DropPolicy(ctx context.Context, policy Policy) error {
	return c.apply(ctx, tableChange(policy.Database, policy.Schema, policy.Table, "DROP POLICY "+policy.target()))
}

func (p Policy) target() string {
	return quoteIdentifier(p.Name) + " ON " + quoteIdentifier(p.Schema, p.Table)
}

func (p Policy) create() string {
	return "CREATE POLICY " + p.target() + when(p.Restrictive, " AS RESTRICTIVE") + " FOR " + p.Command + p.rules()
}

func (p Policy) rules() string {
	return " TO " + when(len(p.Roles) == 0, Public) + quoteIdentifiers(p.Roles) +
		when(p.Using != "", " USING "+parenthesize(p.Using)) +
		when(p.WithCheck != "", " WITH CHECK "+parenthesize(p.WithCheck))
}

// tableChange acts as a table's owner.
func tableChange(database, schema, table string, statements ...string) change {
	return change{
		database:   database,
		borrow:     []roleSet{schemaOwner(schema), tableOwner(schema, table)},
		userNames:  true,
		statements: statements,
	}
}
