package postgresql

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

const codeUndefinedColumn = "42703"

// BlockedTable is a table whose updates and deletes the server refuses because a publication carries them.
type BlockedTable struct {
	TableName
	// Reason completes "it ...".
	Reason string
}

// identifiedTable is a table that stores a publication's rows, and its replica identity.
type identifiedTable struct {
	TableName
	// Root is the table, maybe a partitioned one, by which the publication has it.
	Root TableName
	// Full says that the identity is the whole row. Key has its columns otherwise, and KeyTypes their types.
	Full          bool
	Key, KeyTypes []string
	// Generated are the generated columns in the identity.
	Generated []string
}

// ListBlockedTables returns the tables that could not be updated or deleted from under a publication.
// The server accepts such a publication, and fails the application's statements.
func (c *Client) ListBlockedTables(ctx context.Context, publication Publication) ([]BlockedTable, error) {
	if !slices.Contains(publication.Operations, "update") && !slices.Contains(publication.Operations, "delete") {
		return nil, nil
	}
	tables, err := client.Collect(c.identifiedTables(ctx, publication))
	if err != nil {
		return nil, err
	}
	narrowed := map[TableName]PublishedTable{}
	for _, table := range publication.Tables {
		narrowed[table.TableName] = table
	}

	var blocked []BlockedTable
	// Partitions mostly share their key, so each filter is tried once for each.
	probed := map[string]bool{}
	for _, table := range tables {
		published := narrowed[table.Root]
		reason := table.obstacle(published.Columns, c.atLeast(version18))
		if reason == "" && published.RowFilter != "" && !table.Full {
			probe := table.filterProbe(published.RowFilter)
			if _, tried := probed[probe]; !tried {
				if probed[probe], err = c.namesMissingColumn(ctx, publication.Database, probe); err != nil {
					return nil, err
				}
			}
			reason = when(probed[probe], "has a row filter on a column outside its replica identity, "+table.key())
		}
		if reason != "" {
			blocked = append(blocked, BlockedTable{table.TableName, reason})
		}
	}
	return slices.Compact(blocked), nil
}

// identifiedTables takes a partitioned table for its partitions, or for those to come if it has none.
func (c *Client) identifiedTables(ctx context.Context, publication Publication) client.Listing[identifiedTable] {
	var schemas, tables []string
	for _, table := range publication.Tables {
		schemas, tables = append(schemas, table.Schema), append(tables, table.Name)
	}
	columns := func(expression, condition string) string {
		return "ARRAY(SELECT " + expression + " FROM pg_attribute JOIN pg_type t ON t.oid = atttypid " +
			"WHERE attrelid = c.oid AND " + condition + " ORDER BY attnum)"
	}
	const inKey = "attnum = ANY ((i.indkey::int2[])[0:i.indnkeyatts - 1])"
	return list(ctx, c, publication.Database, pgx.RowToStructByPos[identifiedTable], `
		SELECT n.nspname, c.relname, json_build_object('Schema', rn.nspname, 'Name', root.relname), c.relreplident = 'f',
			`+columns("attname", inKey)+`,
			`+columns("CASE WHEN t.oid < "+firstUserOID+" THEN format_type(t.oid, NULL) ELSE 'text' END", inKey)+`,
			`+columns("attname", "attgenerated <> '' AND (c.relreplident = 'f' OR "+inKey+")")+`
		FROM pg_class root JOIN pg_namespace rn ON rn.oid = root.relnamespace,
			LATERAL (SELECT root.oid UNION SELECT relid FROM pg_partition_tree(root.oid) WHERE root.relkind = 'p') AS part (id)
			JOIN pg_class c ON c.oid = part.id JOIN pg_namespace n ON n.oid = c.relnamespace
			LEFT JOIN pg_index i ON i.indrelid = c.oid AND i.indimmediate AND i.indisvalid
				AND (c.relreplident = 'd' AND i.indisprimary OR c.relreplident = 'i' AND i.indisreplident)
		WHERE root.relkind IN ('r', 'p') AND `+userSchema("rn.nspname")+` AND c.relpersistence = 'p'
			AND (c.relkind = 'r' OR c.relkind = 'p' AND NOT EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid))
			AND ($1 OR rn.nspname = ANY ($2::text[])
				OR (rn.nspname, root.relname) IN (SELECT * FROM unnest($3::text[], $4::text[])))
		ORDER BY 1, 2`, publication.AllTables, publication.Schemas, schemas, tables)
}

// obstacle says what blocks the table's writes if only some columns are published, or all if there are none.
func (t identifiedTable) obstacle(columns []string, checksGenerated bool) string {
	switch {
	case !t.Full && len(t.Key) == 0:
		return "has no replica identity, such as a primary key that is not deferrable"
	case len(columns) > 0 && t.Full:
		return "has REPLICA IDENTITY FULL, which allows no list of columns"
	case len(columns) > 0 && len(client.Without(t.Key, columns)) > 0:
		return "has a list of columns that lacks a part of its replica identity, " + t.key()
	case len(columns) == 0 && checksGenerated && len(t.Generated) > 0:
		return "has the generated " + describe("column", t.Generated[0]) + " in its replica identity, and not in columns"
	}
	return ""
}

func (t identifiedTable) key() string {
	return "(" + strings.Join(t.Key, ", ") + ")"
}

// filterProbe is a query in which a row filter finds only the key's columns. It takes no privilege on the table.
func (t identifiedTable) filterProbe(filter string) string {
	columns := make([]string, len(t.Key))
	for i, name := range t.Key {
		columns[i] = "NULL::" + t.KeyTypes[i] + " AS " + quoteIdentifier(name)
	}
	return "SELECT FROM (SELECT " + strings.Join(columns, ", ") + ") AS " + quoteIdentifier(t.Root.Name) +
		" WHERE " + parenthesize(filter)
}

// namesMissingColumn has the server parse a query, and never runs it. Any other fault in it is left to the write.
func (c *Client) namesMissingColumn(ctx context.Context, database, query string) (bool, error) {
	err := c.withConn(ctx, database, func(conn *conn) error {
		ctx, cancel := context.WithTimeout(ctx, client.RequestTimeout)
		defer cancel()
		_, err := conn.PgConn().Prepare(ctx, "", query, nil)
		return err
	})
	if _, reported := errors.AsType[*pgconn.PgError](err); reported && !client.IsTransient(err) {
		return hasCode(err, codeUndefinedColumn), nil
	}
	return false, err
}
