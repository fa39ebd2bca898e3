package postgresql

import (
	"context"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// Schema is a schema. When one is written, an empty owner is left to the server.
type Schema struct {
	Database, Name, Owner, Description string
	// System is pg_catalog and its like. BuiltIn adds public, and an extension's own.
	System, BuiltIn bool
}

// ValidateSchemaName is ValidateName for a schema that is to be created.
func ValidateSchemaName(name string) error {
	if strings.HasPrefix(name, "pg_") {
		return errors.New("names that start with pg_ are reserved for the server's own schemas")
	}
	return ValidateName(name)
}

// FindSchema returns one schema.
func (c *Client) FindSchema(ctx context.Context, database, name string) (Schema, error) {
	return client.First(c.schemas(ctx, database, "n.nspname = $2", name), describe("schema", name))
}

// ListSchemas lists the schemas of one database by name, or of all if that is empty.
func (c *Client) ListSchemas(ctx context.Context, database string) client.Listing[Schema] {
	return inDatabases(ctx, c, database, func(database string) client.Listing[Schema] {
		return client.Concat(omit[Schema](ctx, c, database, c.publicSchemaChanges()+" UNION ALL "+unmanagedComments()),
			c.schemas(ctx, database, "true"))
	})
}

func (c *Client) schemas(ctx context.Context, database, condition string, args ...any) client.Listing[Schema] {
	return list(ctx, c, database, pgx.RowToStructByPos[Schema], `
		SELECT $1::text, n.nspname, pg_get_userbyid(n.nspowner), coalesce(obj_description(n.oid, 'pg_namespace'), ''),
			NOT `+userSchema("n.nspname")+`,
			n.oid < `+firstUserOID+` OR NOT `+userSchema("n.nspname")+` OR NOT `+outsideExtensions("pg_namespace", "n.oid")+`
		FROM pg_namespace n WHERE `+condition+` ORDER BY n.nspname`, append([]any{database}, args...)...)
}

// CreateSchema creates a schema.
func (c *Client) CreateSchema(ctx context.Context, schema Schema) error {
	statement := "CREATE SCHEMA " + quoteIdentifier(schema.Name)
	if schema.Owner != "" {
		statement += " AUTHORIZATION " + quoteIdentifier(schema.Owner)
	}
	return c.changeSchema(ctx, Schema{Owner: schema.Owner}, schema, statement)
}

// UpdateSchema sends what differs.
func (c *Client) UpdateSchema(ctx context.Context, from, to Schema) error {
	return c.changeSchema(ctx, from, to)
}

func (c *Client) changeSchema(ctx context.Context, from, to Schema, statements ...string) error {
	name := quoteIdentifier(to.Name)
	if from.Description != to.Description {
		statements = append(statements, "COMMENT ON SCHEMA "+name+" IS "+quoteLiteral(to.Description))
	}
	if to.Owner != "" && to.Owner != from.Owner {
		statements = append(statements, "ALTER SCHEMA "+name+" OWNER TO "+quoteIdentifier(to.Owner))
	}
	return c.apply(ctx, change{
		database:   to.Database,
		locks:      []string{describe("schema", to.Name)},
		borrow:     []roleSet{currentDatabaseOwner, schemaOwner(to.Name), roleNamed(to.Owner)},
		statements: statements,
	})
}

// DropSchema drops an empty schema, or with cascade one and all that it holds.
func (c *Client) DropSchema(ctx context.Context, database, name string, cascade bool) error {
	statement := "DROP SCHEMA " + quoteIdentifier(name)
	if cascade {
		statement += " CASCADE"
	}
	err := c.apply(ctx, change{
		database:   database,
		locks:      []string{describe("schema", name)},
		borrow:     []roleSet{schemaOwner(name)},
		long:       cascade,
		statements: []string{statement},
	})
	if hasCode(err, codeDependentObjects) {
		return withRemedy(err, "Drop those objects first, or set force_destroy and apply, to drop them with the schema.")
	}
	return err
}
