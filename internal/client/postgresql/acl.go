package postgresql

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// securable is an object and its access control list.
type securable struct {
	Schema, Name string
	// Arguments are a routine's types, and Columns all of a table's.
	Arguments, Columns []string
	Owner              string
	// Actable says that the client has or can borrow the owner's privileges.
	Actable bool
	BuiltIn bool
	// Procedure tells one from a function, among routines.
	Procedure bool
	// OutOfReach marks what an extension installed as a superuser, unless the client is one.
	OutOfReach bool
	Entries    []aclEntry
}

// aclEntry is one privilege of one grantee from one grantor.
type aclEntry struct {
	Grantee, Grantor, Privilege, Column string
	Grantable                           bool
	// Revocable says that the client has or can borrow the grantor's privileges, and
	// Assumable that the grantor can run a statement about the object for it.
	Revocable, Assumable bool
}

// label is how a grant names the object.
func (s *securable) label(t ObjectType) string {
	if t.isRoutine() {
		return s.Name + "(" + strings.Join(s.Arguments, ", ") + ")"
	}
	return s.Name
}

// kind is t, but says which of the two a routine is.
func (s *securable) kind(t ObjectType) ObjectType {
	switch {
	case t != ObjectRoutine:
		return t
	case s.Procedure:
		return ObjectProcedure
	}
	return ObjectFunction
}

// reference is how a statement names the object. The server has quoted the argument types.
func (s *securable) reference(t ObjectType) string {
	if !t.InSchema() {
		return quoteIdentifier(s.Name)
	}
	return quoteIdentifier(s.Schema, s.Name) + strings.TrimPrefix(s.label(t), s.Name)
}

// catalogQuery selects the objects of a kind as catalog, oid, namespace, name, arguments, owner and acl.
// A null list means the built-in default, not no privileges.
func catalogQuery(t ObjectType) string {
	from := func(catalog, prefix, namespace, arguments, owner, kind, condition string) string {
		return "SELECT tableoid, oid, " + namespace + "::oid, " + prefix + "name, " + arguments +
			"::oid[], " + owner + "::oid, " +
			"coalesce(" + prefix + "acl, acldefault('" + kind + "', " + owner + ")) FROM " + catalog + " x WHERE " + condition
	}
	routines := func(condition string) string {
		return from("pg_proc", "pro", "pronamespace", "proargtypes", "proowner", "f", condition)
	}
	switch t {
	case ObjectDatabase:
		return from("pg_database", "dat", "NULL", "NULL", "datdba", "d", "true")
	case ObjectSchema:
		return from("pg_namespace", "nsp", "NULL", "NULL", "nspowner", "n", "true")
	case ObjectTable, ObjectColumn:
		return from("pg_class", "rel", "relnamespace", "NULL", "relowner", "r", "relkind IN ('r', 'p', 'v', 'm', 'f')")
	case ObjectSequence:
		return from("pg_class", "rel", "relnamespace", "NULL", "relowner", "s", "relkind = 'S'")
	case ObjectFunction:
		return routines("prokind <> 'p'")
	case ObjectProcedure:
		return routines("prokind = 'p'")
	case ObjectUserType:
		// Arrays, multiranges and the row types of tables have no privileges of their own.
		return from("pg_type", "typ", "typnamespace", "NULL", "typowner", "T", `typisdefined AND typtype <> 'm'
			AND typsubscript <> 'array_subscript_handler'::regproc
				AND (typrelid = 0 OR (SELECT relkind FROM pg_class WHERE oid = typrelid) = 'c')`)
	case ObjectForeignDataWrapper:
		return from("pg_foreign_data_wrapper", "fdw", "NULL", "NULL", "fdwowner", "F", "true")
	case ObjectForeignServer:
		return from("pg_foreign_server", "srv", "NULL", "NULL", "srvowner", "S", "true")
	case ObjectLanguage:
		return from("pg_language", "lan", "NULL", "NULL", "lanowner", "l", "lanpltrusted")
	case ObjectTablespace:
		return from("pg_tablespace", "spc", "NULL", "NULL", "spcowner", "t", "true")
	case ObjectParameter:
		return from("pg_parameter_acl", "par", "NULL", "NULL", bootstrapSuperuser, "p", "true")
	default:
		return routines("true")
	}
}

// aclQuery selects securables in order of schema, under a condition on o and on its
// schema n. With grantees it selects only those roles' entries, and finds out
// what a write needs to know; without, it selects everybody's.
func (c *Client) aclQuery(t ObjectType, grantees []string, condition string) string {
	entries, columns := "SELECT *, ''::name AS attname FROM "+explode("o.acl"), "NULL::name[]"
	if t == ObjectTable || t == ObjectColumn {
		entries += " UNION ALL SELECT e.*, attname FROM pg_attribute, aclexplode(attacl) e " +
			"WHERE attrelid = o.oid AND attacl IS NOT NULL AND NOT attisdropped"
	}
	if t == ObjectColumn {
		columns = "ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = o.oid AND NOT attisdropped)"
	}
	actable, powers, whose := "false", "", "true"
	if len(grantees) > 0 {
		actable = c.canAct("o.owner", "USAGE")
		powers = ", 'Revocable', " + c.canAct("e.grantor", "USAGE") +
			", 'Assumable', " + c.canAct("e.grantor", c.setRoleRight()) +
			" AND (n.oid IS NULL OR has_schema_privilege(e.grantor, n.oid, 'USAGE'))"
		whose = "e.grantee = ANY (ARRAY(" + string(rolesNamed(grantees)) +
			when(slices.Contains(grantees, Public), " UNION ALL SELECT 0") + "))"
	}
	procedure := "false"
	if t == ObjectRoutine {
		procedure = "(SELECT prokind = 'p' FROM pg_proc WHERE oid = o.oid)"
	}
	inExtension := "NOT " + outsideExtensionsOf("o.catalog", "o.oid")
	return `
		SELECT coalesce(n.nspname, ''), o.name,
			ARRAY(SELECT format_type(id, NULL) FROM unnest(o.arguments) WITH ORDINALITY AS a (id, position)
				ORDER BY position), ` + columns + `,
			pg_get_userbyid(o.owner), ` + actable + `, ` + inExtension + `, ` + procedure + `,
			` + inExtension + ` AND ` + isSuperuser("o.owner") + ` AND NOT pg_has_role(o.owner, 'USAGE'),
			(SELECT json_agg(json_build_object('Grantee', ` + granteeName(
		"e.grantee") + `, 'Grantor', pg_get_userbyid(e.grantor),
				'Privilege', e.privilege_type, 'Column', e.attname, 'Grantable', e.is_grantable` + powers + `))
			FROM (` + entries + `) e WHERE ` + whose + `)
		FROM (` + catalogQuery(t) + `) AS o (catalog, oid, namespace, name, arguments, owner, acl)
			LEFT JOIN pg_namespace n ON n.oid = o.namespace
		WHERE ` + condition + ` ORDER BY 1, 2, 3`
}

// explode is aclexplode for a list that may be long. The server stores such a list compressed, and
// aclexplode unpacks it again for each entry. So it gets a copy, and null for one that is empty.
func explode(acl string) string {
	return "aclexplode(nullif(array_cat(" + acl + ", '{}'), '{}'))"
}

func isSuperuser(oid string) string {
	return "(SELECT rolsuper FROM pg_roles WHERE oid = " + oid + ")"
}

// setRoleRight is what pg_has_role calls the right to SET ROLE.
func (c *Client) setRoleRight() string {
	if c.atLeast(version16) {
		return "SET"
	}
	return "MEMBER"
}

// canAct is the condition that the client has a right to a role, or that borrowRoles can get it.
func (c *Client) canAct(oid, right string) string {
	grantor := "CASE " + oid + " WHEN 'pg_database_owner'::regrole THEN (" + string(currentDatabaseOwner) +
		") ELSE " + oid + " END"
	mayGrant := "pg_has_role(" + grantor + ", 'MEMBER WITH ADMIN OPTION')"
	if !c.atLeast(version16) {
		mayGrant += " OR (SELECT rolcreaterole FROM pg_roles WHERE rolname = current_user)"
	}
	return "(pg_has_role(" + oid + ", '" + right + "') OR (" + mayGrant + ") AND NOT " + isSuperuser(grantor) + ")"
}

// FindRights returns what a role holds on the objects of a target.
func (c *Client) FindRights(ctx context.Context, target GrantTarget) (Rights, error) {
	rights, err := c.readRights(ctx, target)
	if err != nil {
		return rights, err
	}
	return rights.Narrow(target)
}

// scopeRights is what some roles hold on some objects of one Scope. Callers share it, so nobody may change it.
type scopeRights struct {
	// roles are those that exist, sorted.
	roles []string
	// objects are sorted by name, and may be more than a target means.
	objects []securable
}

// Covers reports whether the role existed when the scope was read for it.
func (s scopeRights) Covers(role string) bool {
	_, found := slices.BinarySearch(s.roles, role)
	return found || role == Public
}

// readRights is FindRights that does not mind if the objects are missing.
func (c *Client) readRights(ctx context.Context, target GrantTarget) (Rights, error) {
	found, err := askTogether(ctx, c.rightsReads.Get(target.Scope()), target, c.readRightsOfAll)
	if err == nil && !found.Covers(target.Role) {
		missing := client.Errorf(client.ErrNotFound, "%s does not exist", describe("role", target.Role))
		if strings.EqualFold(target.Role, Public) {
			missing.Remedy = `For every role, write "public" in lower case.`
		}
		err = missing
	}
	return Rights{GrantTarget: target, scopeRights: found, all: c.allPrivileges(target.ObjectType)}, err
}

// readRightsOfAll answers for targets that have the same Scope.
func (c *Client) readRightsOfAll(ctx context.Context, targets []GrantTarget) ([]scopeRights, error) {
	var grantees, names []string
	for _, target := range targets {
		grantees, names = append(grantees, target.Role), append(names, target.candidates()...)
	}
	if slices.ContainsFunc(targets, func(target GrantTarget) bool { return len(target.Named()) == 0 }) {
		names = nil
	}
	found, err := c.readScope(ctx, targets[0], sortedSet(grantees), sortedSet(names))
	return slices.Repeat([]scopeRights{found}, len(targets)), err
}

// ListRights lists a target's Scope as one value for all roles, since a server may have thousands and many scopes.
func (c *Client) ListRights(ctx context.Context, target GrantTarget) client.Listing[Rights] {
	return client.Fetch(func() ([]Rights, error) {
		found, err := c.readScope(ctx, target, nil, nil)
		return []Rights{{GrantTarget: target, scopeRights: found, all: c.allPrivileges(target.ObjectType)}}, err
	})
}

// readScope reads a target's Scope in one round trip: the grantees or all roles, and the objects with those names or all.
func (c *Client) readScope(ctx context.Context, target GrantTarget, grantees, names []string) (scopeRights, error) {
	var found scopeRights
	if err := c.CheckPrivileges(target.ObjectType, nil); err != nil {
		return found, err
	}
	schemaExists, whichRoles, condition := "true", "true", "true"
	if len(grantees) > 0 {
		whichRoles = "rolname IN (" + quoteLiterals(grantees) + ")"
	}
	if target.ObjectType.InSchema() {
		schemaExists, condition = "EXISTS ("+string(schemaOwner(target.Schema))+")",
			"n.nspname = "+quoteLiteral(target.Schema)
	}
	if len(names) > 0 {
		condition += " AND o.name IN (" + quoteLiterals(names) + ")"
	}

	var hasSchema bool
	batch := c.newBatch()
	batch.Queue("SELECT ARRAY(SELECT rolname FROM pg_roles WHERE " + whichRoles + "), " + schemaExists).
		QueryRow(func(row pgx.Row) error { return row.Scan(&found.roles, &hasSchema) })
	batch.Queue(c.aclQuery(target.ObjectType, grantees, condition)).Query(func(rows pgx.Rows) (err error) {
		found.objects, err = pgx.CollectRows(rows, pgx.RowToStructByPos[securable])
		return err
	})
	err := c.send(ctx, target.session(), batch)
	if err == nil && !hasSchema {
		err = client.Errorf(client.ErrNotFound, "%s does not exist", describe("schema", target.Schema))
	}
	slices.Sort(found.roles)
	for i := range found.objects {
		found.objects[i].index()
		// The tables of a schema mostly have the same list, and a plan keeps this to its end.
		if i > 0 && slices.Equal(found.objects[i].Entries, found.objects[i-1].Entries) {
			found.objects[i].Entries = found.objects[i-1].Entries
		}
	}
	return found, err
}

// index sorts the entries by grantee, as entriesOf needs them.
func (s *securable) index() {
	slices.SortStableFunc(s.Entries, func(a, b aclEntry) int { return strings.Compare(a.Grantee, b.Grantee) })
}

func (s *securable) entriesOf(role string) []aclEntry {
	start, _ := slices.BinarySearchFunc(s.Entries, role, func(entry aclEntry, role string) int {
		return strings.Compare(entry.Grantee, role)
	})
	end := start
	for end < len(s.Entries) && s.Entries[end].Grantee == role {
		end++
	}
	return s.Entries[start:end]
}
