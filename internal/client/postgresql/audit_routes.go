package postgresql

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// route is another relation through which a table's rows can be reached.
type route struct {
	OID uint32
	// View says that its columns are not the table's.
	View bool
	// Privileges are those on it that reach the rows.
	Privileges []string
}

// routesQuery takes a relation, and a column or "". A security_invoker view is closed: it checks the reader's own rights, even
// beneath another view. A view has no dependency on the columns of a whole row, which its tree has as column 0.
const routesQuery = `
	WITH RECURSIVE ancestor (id) AS (
		SELECT $1::oid UNION SELECT inhparent FROM pg_inherits, ancestor WHERE inhrelid = id
	), descendant (id) AS (
		SELECT $1::oid UNION SELECT inhrelid FROM pg_inherits, descendant WHERE inhparent = id
	), route (id, is_view, is_open) AS (
		SELECT id, false, true FROM (TABLE ancestor UNION TABLE descendant) AS family
		WHERE $2::name = '' OR EXISTS (SELECT FROM pg_attribute WHERE attrelid = id AND attname = $2)
		UNION
		SELECT v.oid, true, v.relkind = 'm' OR is_open AND NOT coalesce(
			(SELECT option_value::bool FROM pg_options_to_table(v.reloptions) WHERE option_name = 'security_invoker'), false)
		FROM route
			JOIN pg_depend d ON d.refclassid = 'pg_class'::regclass AND d.refobjid = id AND d.classid = 'pg_rewrite'::regclass
			JOIN pg_rewrite w ON w.oid = d.objid AND w.ev_type = '1' AND w.ev_class <> id
			JOIN pg_class v ON v.oid = w.ev_class
		WHERE is_view OR $2 = '' OR strpos(w.ev_action::text, ':varattno 0 ') > 0
			OR EXISTS (SELECT FROM pg_attribute WHERE attrelid = id AND attnum = d.refobjsubid AND attname = $2)
	)
	SELECT id, is_view, CASE
		WHEN is_view THEN 'SELECT'::text || ARRAY(
			SELECT privilege FROM (VALUES ('UPDATE', 4), ('INSERT', 8), ('DELETE', 16)) AS event (privilege, mask)
			WHERE pg_relation_is_updatable(id, false) & mask <> 0)
		WHEN relkind = 'p' OR id IN (TABLE descendant) THEN ARRAY['SELECT', 'UPDATE', 'DELETE', 'TRUNCATE', 'INSERT']
		ELSE ARRAY['SELECT', 'UPDATE', 'DELETE', 'TRUNCATE'] END
	FROM route JOIN pg_class c ON c.oid = id WHERE is_open AND id <> $1`

// addRoutes notes who reaches a table, or a column of it, through a parent, a partition or child, or a view.
func (a *audit) addRoutes(ctx context.Context, access *DatabaseAccess, table *accessObject, column, prefix, databaseOwner string) error {
	routes, err := client.Collect(list(ctx, a.client, access.Database, pgx.RowToStructByPos[route], routesQuery, table.OID, column))
	byOID := make(map[uint32]route, len(routes))
	for _, found := range routes {
		byOID[found.OID] = found
	}
	for _, o := range access.objects {
		if found, ok := byOID[o.OID]; ok && o.of == ObjectTable {
			privileges := among(a.privilegesOn(table, column), found.Privileges)
			a.addHolders(o, prefix+o.qualifiedName(), when(!found.View, column), privileges, databaseOwner)
		}
	}
	return err
}
