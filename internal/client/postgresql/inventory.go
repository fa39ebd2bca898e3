package postgresql

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// TableTypes are the kinds of relation that ListTables returns.
var TableTypes = []string{"table", "partitioned_table", "view", "materialized_view", "foreign_table"}

// Selection narrows a listing of schemas, tables or sequences. What is empty narrows nothing.
type Selection struct {
	Schemas []string
	// LikeAny, LikeAll and NotLike hold patterns for LIKE, and Regexp one for the ~ operator.
	LikeAny, LikeAll, NotLike []string
	Regexp                    string
	// System includes the server's own schemas.
	System bool
}

// SchemaSummary is a schema's name and its owner's.
type SchemaSummary struct {
	Name, Owner string
}

// Relation is a table or the like, or a sequence.
type Relation struct {
	TableName
	Owner string
	// Type is one of TableTypes, or a sequence's data type.
	Type string
}

// ListSchemaSummaries streams a database's schemas by name.
func (c *Client) ListSchemaSummaries(
	ctx context.Context, database string, selection Selection,
) client.Listing[SchemaSummary] {
	return selected[SchemaSummary](ctx, c, database, selection, "nspname",
		"SELECT nspname, pg_get_userbyid(nspowner) FROM pg_namespace WHERE true")
}

// ListTables streams a database's tables, views and the like, whether or not the login has privileges on them.
func (c *Client) ListTables(ctx context.Context, database string, selection Selection) client.Listing[Relation] {
	return selected[Relation](ctx, c, database, selection, "relname", `
		SELECT nspname, relname, pg_get_userbyid(relowner),
			(ARRAY[`+quoteLiterals(TableTypes)+`])[strpos('rpvmf', relkind::text)]
		FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace WHERE strpos('rpvmf', relkind::text) > 0`)
}

// ListSequences streams a database's sequences, whether or not the login has privileges on them.
func (c *Client) ListSequences(ctx context.Context, database string, selection Selection) client.Listing[Relation] {
	return selected[Relation](ctx, c, database, selection, "relname", `
		SELECT nspname, relname, pg_get_userbyid(relowner), format_type(seqtypid, NULL)
		FROM pg_sequence JOIN pg_class c ON c.oid = seqrelid JOIN pg_namespace n ON n.oid = relnamespace WHERE true`)
}

// selected adds a selection's conditions on the column name to a query that ends in a WHERE clause.
func selected[T any](
	ctx context.Context, c *Client, database string, selection Selection, name, query string,
) client.Listing[T] {
	return list(ctx, c, database, pgx.RowToStructByPos[T], query+`
		AND coalesce(nspname = ANY (nullif($1::text[], '{}')), $2 OR `+userSchema("nspname")+`)
		AND coalesce(`+name+` LIKE ANY (nullif($3::text[], '{}')), true)
		AND coalesce(`+name+` LIKE ALL ($4::text[]), true)
		AND coalesce(`+name+` NOT LIKE ALL ($5::text[]), true)
		AND `+name+` ~ $6
		ORDER BY nspname, `+name, selection.Schemas, selection.System, selection.LikeAny, selection.LikeAll,
		selection.NotLike, selection.Regexp)
}
