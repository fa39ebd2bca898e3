package postgresql

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// Content is something that a drop would take with it.
type Content struct {
	// Kind is a noun, such as "table".
	Kind string
	// Name is empty for large objects, which are only counted.
	Name  string
	Count int64
	// Data says that it stores rows or values. Otherwise it is a definition, such as a function.
	Data bool
}

// candidate is a Content that counts if its probe, a query, returns true. With no probe it always counts.
type candidate struct {
	Content
	Probe string
}

// ListContents lists what users have put in a schema, or in the whole database if that is empty.
func (c *Client) ListContents(ctx context.Context, database, schema string) client.Listing[Content] {
	inScope := "$1::text IN ('', n.nspname) AND " + userSchema("n.nspname")
	return c.contents(ctx, database, `
		SELECT `+relationKind+`, `+relationName+`, 1, c.relkind IN ('r', 'p', 'm', 'S'),
			CASE c.relkind WHEN 'S' THEN `+probe("''")+` ELSE '' END
		FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE c.relkind IN ('r', 'p', 'm', 'S', 'v', 'f') AND `+inScope+`
			AND `+outsideExtensions("pg_class", "c.oid")+` AND NOT `+columnSequence+`
		UNION ALL
		SELECT CASE p.prokind WHEN 'p' THEN 'procedure' ELSE 'function' END, n.nspname || '.' || p.proname, 1, false, ''
		FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace
		WHERE `+inScope+` AND `+standalone("pg_proc", "p.oid")+`
		UNION ALL
		SELECT 'type', n.nspname || '.' || t.typname, 1, false, ''
		FROM pg_type t JOIN pg_namespace n ON n.oid = t.typnamespace
		WHERE `+inScope+` AND `+standalone("pg_type", "t.oid")+`
		UNION ALL
		SELECT 'extension', x.extname::text, 1, false, ''
		FROM pg_extension x JOIN pg_namespace n ON n.oid = x.extnamespace WHERE n.nspname = $1::text
		UNION ALL
		SELECT 'replication slot', slot_name::text, 1, false, ''
		FROM pg_replication_slots WHERE $1::text = '' AND database = current_database() AND NOT temporary
		UNION ALL
		SELECT 'large object', '', count(*), true, '' FROM pg_largeobject_metadata WHERE $1::text = '' HAVING count(*) > 0
		UNION ALL `+selectExtensionData("$1::text IN ('', n.nspname)"), schema)
}

// ListExtensionContents lists an extension's tables and sequences that hold users' data.
func (c *Client) ListExtensionContents(ctx context.Context, extension Extension) client.Listing[Content] {
	return c.contents(ctx, extension.Database, selectExtensionData("x.extname = $1"), extension.Name)
}

// ListExtensionDependents is listDependents for an extension.
func (c *Client) ListExtensionDependents(ctx context.Context, extension Extension) client.Listing[Content] {
	return c.listDependents(ctx, extension.Database, "pg_extension WHERE extname = $1", extension.Name)
}

// ListSchemaDependents is listDependents for a schema, without what the schema itself holds.
func (c *Client) ListSchemaDependents(ctx context.Context, database, name string) client.Listing[Content] {
	return c.listDependents(ctx, database, "pg_namespace WHERE nspname = $1", name)
}

// ListForeignServerDependents is listDependents for a foreign server.
func (c *Client) ListForeignServerDependents(ctx context.Context, server ForeignServer) client.Listing[Content] {
	return c.listDependents(ctx, server.Database, "pg_foreign_server WHERE srvname = $1", server.Name)
}

// ListFunctionDependents is listDependents for the function with those ArgumentTypes.
func (c *Client) ListFunctionDependents(ctx context.Context, function Function) client.Listing[Content] {
	return c.listDependents(ctx, function.Database, "pg_proc WHERE "+function.condition())
}

// listDependents lists the data and the restrictive policies that DROP ... CASCADE would take along
// with an object. It follows pg_depend as the server does: to all that depends on an object, and
// from a part, such as a view's rule, to the whole.
func (c *Client) listDependents(ctx context.Context, database, from string, args ...any) client.Listing[Content] {
	const outsideRoot = "(n.tableoid, n.oid) NOT IN (TABLE root)"
	otherExtensions := "(x.tableoid, x.oid) IN (SELECT catalog, id FROM dropped EXCEPT TABLE root) AND " + outsideRoot
	return c.contents(ctx, database, `
		WITH RECURSIVE root AS (SELECT tableoid AS catalog, oid AS id FROM `+from+`), dropped (catalog, id, part) AS (
			SELECT catalog, id, 0 FROM root
			UNION
			SELECT next.* FROM dropped d, LATERAL (
				SELECT classid, objid, objsubid FROM pg_depend
				WHERE refclassid = d.catalog AND refobjid = d.id AND d.part IN (0, refobjsubid)
				UNION ALL
				SELECT refclassid, refobjid, refobjsubid FROM pg_depend
				WHERE classid = d.catalog AND objid = d.id AND objsubid = d.part AND deptype IN ('i', 'e')
			) AS next
		)
		SELECT CASE d.part WHEN 0 THEN `+relationKind+` ELSE 'column' END, concat_ws('.', n.nspname, c.relname, a.attname),
			1, true, `+probe("''")+`
		FROM dropped d JOIN pg_class c ON (c.tableoid, c.oid) = (d.catalog, d.id)
			JOIN pg_namespace n ON n.oid = c.relnamespace
			LEFT JOIN pg_attribute a ON (a.attrelid, a.attnum) = (c.oid, d.part)
		WHERE c.relkind IN ('r', 'm') AND `+outsideRoot+` AND `+takesSpace+` AND CASE d.part
			WHEN 0 THEN `+outsideExtensions("pg_class", "c.oid")+`
			ELSE a.attgenerated <> 'v' AND (d.catalog, d.id, 0) NOT IN (TABLE dropped) END
		UNION ALL
		SELECT 'restrictive policy', p.polname || ' on ' || p.polrelid::regclass::text, 1, false, ''
		FROM dropped d JOIN pg_policy p ON (p.tableoid, p.oid) = (d.catalog, d.id)
		WHERE NOT p.polpermissive AND ('pg_class'::regclass::oid, p.polrelid, 0) NOT IN (TABLE dropped)
		UNION ALL `+selectExtensionData(otherExtensions), args...)
}

// selectExtensionData selects the candidates among the relations of extensions x, in their schemas n.
//
// An extension may say which rows of a table are its users'. Where it does not, they are all those that its
// scripts did not write. A script records a relation as a member with the very command that creates it,
// which tells it from one that was added later, as a queue's is.
func selectExtensionData(condition string) string {
	return `
		SELECT ` + relationKind + `, ` + relationName + `, 1, true, ` + probe(`CASE
			WHEN declared IS NOT NULL THEN declared
			WHEN scripted THEN format('WHERE xmin::text <> ALL (%L)', ARRAY[x.xmin::text, e.xmin::text] || ARRAY(
				SELECT DISTINCT xmin::text FROM pg_depend
				WHERE (refclassid, refobjid, deptype, classid) = (x.tableoid, x.oid, 'e', 'pg_proc'::regclass)))
			ELSE '' END`) + `
		FROM pg_extension x
			JOIN pg_depend e ON (e.refclassid, e.refobjid, e.deptype) = (x.tableoid, x.oid, 'e')
			JOIN pg_class c ON (c.tableoid, c.oid) = (e.classid, e.objid)
			JOIN pg_namespace n ON n.oid = c.relnamespace,
			LATERAL (SELECT x.extcondition[array_position(x.extconfig, c.oid)], EXISTS (
				SELECT FROM pg_depend made
				WHERE ((made.classid, made.objid) = (c.tableoid, c.oid) OR (made.refclassid, made.refobjid) = (c.tableoid, c.oid))
					AND made.deptype <> 'e' AND made.xmin = e.xmin AND made.cmin = e.cmin
			)) AS member (declared, scripted)
		WHERE (c.relkind = 'r' OR c.relkind IN ('m', 'S') AND NOT scripted) AND NOT ` + columnSequence + `
			AND ` + takesSpace + ` AND ` + condition
}

// Expressions about a relation c in its schema n.
const (
	relationName = "n.nspname || '.' || c.relname"
	relationKind = `CASE c.relkind WHEN 'm' THEN 'materialized view' WHEN 'S' THEN 'sequence' WHEN 'v' THEN 'view'
		WHEN 'f' THEN 'foreign table' ELSE 'table' END`
	// takesSpace needs no privilege on the relation, but stays true for a while after its rows are deleted.
	takesSpace = "pg_relation_size(c.oid) > 0"
	// columnSequence is part of a table, and counted with it.
	columnSequence = `(c.relkind = 'S' AND EXISTS (
		SELECT FROM pg_depend WHERE (classid, objid, refclassid) = (c.tableoid, c.oid, c.tableoid)
			AND deptype IN ('a', 'i')))`
)

// probe is an expression for the query that asks whether a sequence c was used, or whether a table c has a
// row that passes a WHERE clause. It is empty if the login cannot see them all, so that the relation counts.
func probe(where string) string {
	return `CASE
		WHEN NOT has_schema_privilege(n.oid, 'USAGE') OR NOT has_table_privilege(c.oid, 'SELECT')
			OR row_security_active(c.oid) THEN ''
		WHEN c.relkind = 'S' THEN format('SELECT is_called OR last_value <> %s FROM %I.%I',
			(SELECT seqstart FROM pg_sequence WHERE seqrelid = c.oid), n.nspname, c.relname)
		ELSE format('SELECT EXISTS (SELECT FROM ONLY %I.%I %s)', n.nspname, c.relname, ` + where + `) END`
}

// standalone is the condition that an object is no part of an extension or of another object.
func standalone(catalog, oid string) string {
	return "NOT EXISTS (SELECT FROM pg_depend WHERE classid = " + quoteLiteral(catalog) + "::regclass AND objid = " + oid +
		" AND deptype IN ('e', 'i'))"
}

// contents runs a query of candidates, and then all their probes in one more round trip. Tables come first.
func (c *Client) contents(ctx context.Context, database, query string, args ...any) client.Listing[Content] {
	return client.Fetch(func() ([]Content, error) {
		candidates, err := client.Collect(list(ctx, c, database, pgx.RowToStructByPos[candidate],
			"SELECT * FROM ("+query+") AS o (kind, name, count, data, probe) ORDER BY data DESC, kind <> 'table', kind, name",
			args...))
		if err != nil {
			return nil, err
		}
		empty, probes := make([]bool, len(candidates)), c.newBatch()
		// Should row security have come on meanwhile, this fails the probe rather than hide rows from it.
		probes.Queue("SELECT set_config('row_security', 'off', true)")
		unprobed := probes.Len()
		for i, candidate := range candidates {
			if candidate.Probe != "" {
				probes.Queue("SELECT NOT (" + candidate.Probe + ")").QueryRow(func(row pgx.Row) error {
					return row.Scan(&empty[i])
				})
			}
		}
		if probes.Len() > unprobed {
			err = c.send(ctx, database, probes)
		}
		var contents []Content
		for i, candidate := range candidates {
			if !empty[i] {
				contents = append(contents, candidate.Content)
			}
		}
		return contents, err
	})
}
