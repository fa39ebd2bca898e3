package postgresql

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// AccessKinds are the kinds of object that an access policy and an audit cover.
// They are in the order of a policy's writes, which may need a right on a later kind to reach an earlier one.
var AccessKinds = []ObjectType{ObjectTable, ObjectSequence, ObjectRoutine, ObjectSchema, ObjectDatabase}

// DatabaseAccess is who holds which privilege in one database.
type DatabaseAccess struct {
	Database string
	// Connected names the accounts, other than the client's, that have a session there.
	// ShutOut are those of them that the policy does not admit.
	Connected, ShutOut []string

	client *Client
	// objects are in the order of AccessKinds, and defaults stand for those that are yet to be created.
	objects, defaults []*accessObject
	// roles holds those of the roles asked about that exist.
	roles map[string]bool
}

// accessObject is an object with everybody's privileges on it. Its OutOfReach says that
// a superuser owns it and the client cannot act for that role.
type accessObject struct {
	securable
	OID uint32
	// Ancestors are the tables that it is a partition or a child of, at any depth.
	Ancestors []TableName
	of        ObjectType
	// future marks default privileges. Owner is then the creator, and Schema is empty for all schemas.
	future bool
}

// accessScope says what to read besides the privileges on users' objects.
type accessScope struct {
	// roles are looked for. tables have their columns read, as do those with privileges on a column.
	roles, tables []string
	// admitted are the roles that are to have CONNECT.
	admitted      []string
	systemSchemas bool
}

// FindAccess reads, in one round trip, all that a policy is compared with.
func (c *Client) FindAccess(ctx context.Context, policy AccessPolicy) (*DatabaseAccess, error) {
	scope := accessScope{roles: policy.Roles(), admitted: slices.Concat(policy.Administrators, c.OwnRoles())}
	for _, grant := range policy.Grants {
		// Compare reports what is no privilege.
		onDatabase, _ := ObjectDatabase.expand(grant.Privileges[ObjectDatabase], ObjectDatabase.Privileges())
		if slices.Contains(onDatabase, privilegeConnect) {
			scope.admitted = append(scope.admitted, grant.Role)
		}
		if len(grant.Columns) > 0 {
			scope.tables = append(scope.tables, grant.Objects...)
		}
	}
	return c.readAccess(ctx, policy.Database, scope)
}

// ListAccess lists the access to one database, or to each if the name is empty.
func (c *Client) ListAccess(ctx context.Context, database string) client.Listing[*DatabaseAccess] {
	return inDatabases(ctx, c, database, func(database string) client.Listing[*DatabaseAccess] {
		return client.Fetch(func() ([]*DatabaseAccess, error) {
			access, err := c.readAccess(ctx, database, accessScope{})
			return []*DatabaseAccess{access}, err
		})
	})
}

func (c *Client) readAccess(ctx context.Context, database string, scope accessScope) (*DatabaseAccess, error) {
	access := &DatabaseAccess{Database: database, client: c}
	var roles []string
	batch := c.newBatch()
	const connected = `SELECT DISTINCT usename FROM pg_stat_activity a JOIN pg_database d ON d.oid = a.datid
		WHERE d.datname = current_database() AND usename NOT IN (session_user, current_user)`
	batch.Queue(`SELECT ARRAY(SELECT rolname FROM pg_roles WHERE rolname = ANY ($1::name[])), ARRAY(`+connected+` ORDER BY 1),
		ARRAY(`+connected+` AND NOT $3::bool AND NOT EXISTS (SELECT FROM pg_roles r
			WHERE (r.oid = d.datdba OR rolname = ANY ($2::name[])) AND pg_has_role(a.usesysid, r.oid, 'USAGE')) ORDER BY 1)`,
		scope.roles, scope.admitted, slices.Contains(scope.admitted, Public)).
		QueryRow(func(row pgx.Row) error { return row.Scan(&roles, &access.Connected, &access.ShutOut) })
	for _, kind := range AccessKinds {
		batch.Queue(accessQuery(kind, scope)).Query(func(rows pgx.Rows) error {
			objects, err := collectAccessObjects(rows, kind)
			access.objects = append(access.objects, objects...)
			return err
		})
	}
	batch.Queue(`
		SELECT pg_get_userbyid(defaclrole), coalesce(nspname, ''), defaclobjtype::text, ` + entriesJSON("defaclacl") + `
		FROM pg_default_acl LEFT JOIN pg_namespace n ON n.oid = defaclnamespace
		WHERE defaclnamespace = 0 OR ` + userSchema("nspname") + ` ORDER BY 1, 2, 3`).Query(access.collectDefaults)
	err := c.send(ctx, database, batch)
	access.roles = setOf(roles)
	return access, err
}

// accessQuery selects each distinct access control list once, with the objects that have it.
// So its answer grows with the objects plus the grantees, and not with their product.
func accessQuery(kind ObjectType, scope accessScope) string {
	condition, dependencies, details := userSchema("n.nspname"), "'e'", ""
	switch kind {
	case ObjectDatabase:
		condition = "o.name = current_database()"
	case ObjectSchema:
		condition = userSchema("o.name")
	case ObjectRoutine:
		// The server makes a range type's constructors, which no migration or default privilege has a say in.
		dependencies += ", 'i'"
		details = `, 'Procedure', (SELECT prokind = 'p' FROM pg_proc WHERE oid = o.oid),
			'Arguments', ARRAY(SELECT format_type(id, NULL) FROM unnest(o.arguments) WITH ORDINALITY AS a (id, position)
				ORDER BY position)`
	case ObjectTable:
		details = `, 'Entries', (SELECT json_agg(json_build_object(` + entryFields() + `, 'Column', attname))
				FROM pg_attribute, aclexplode(attacl) e WHERE attrelid = o.oid AND attacl IS NOT NULL AND NOT attisdropped),
			'Columns', CASE WHEN o.name = ANY (ARRAY[` + quoteLiterals(sortedSet(scope.tables)) + `]::name[])
					OR EXISTS (SELECT FROM pg_attribute WHERE attrelid = o.oid AND attacl IS NOT NULL)
				THEN ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = o.oid AND NOT attisdropped) END,
			'Ancestors', (WITH RECURSIVE ancestor (id) AS (
					SELECT inhparent FROM pg_inherits WHERE inhrelid = o.oid
					UNION SELECT inhparent FROM pg_inherits, ancestor WHERE inhrelid = id
				) SELECT json_agg((SELECT json_build_object('Schema', nspname, 'Name', relname)
					FROM pg_class p JOIN pg_namespace s ON s.oid = relnamespace WHERE p.oid = id)) FROM ancestor)`
	}
	if scope.systemSchemas && kind != ObjectDatabase {
		condition = "true"
	}
	return `
		SELECT pg_get_userbyid(o.owner), ` + isSuperuser("o.owner") + ` AND NOT pg_has_role(o.owner, 'USAGE'),
			` + entriesJSON("o.acl") + `,
			json_agg(json_build_object('OID', o.oid::int8, 'Schema', n.nspname, 'Name', o.name, 'BuiltIn', EXISTS (
				SELECT FROM pg_depend WHERE classid = o.catalog AND objid = o.oid AND deptype IN (` + dependencies + `)
			)` + details + `))
		FROM (` + catalogQuery(kind) + `) AS o (catalog, oid, namespace, name, arguments, owner, acl)
			LEFT JOIN pg_namespace n ON n.oid = o.namespace
		WHERE ` + condition + ` GROUP BY o.owner, o.acl`
}

// entryFields are the members of an aclEntry, for a row e of aclexplode.
func entryFields() string {
	return "'Grantee', " + granteeName("e.grantee") + ", 'Grantor', pg_get_userbyid(e.grantor), " +
		"'Privilege', e.privilege_type, 'Grantable', e.is_grantable"
}

func entriesJSON(acl string) string {
	return "(SELECT json_agg(json_build_object(" + entryFields() + ")) FROM " + explode(acl) + " e)"
}

func collectAccessObjects(rows pgx.Rows, kind ObjectType) (all []*accessObject, err error) {
	for rows.Next() {
		var common securable
		var objects []*accessObject
		if err := rows.Scan(&common.Owner, &common.OutOfReach, &common.Entries, &objects); err != nil {
			return nil, err
		}
		for _, o := range objects {
			o.of, o.Owner, o.OutOfReach = kind, common.Owner, common.OutOfReach
			o.Entries = append(slices.Clip(common.Entries), o.Entries...)
		}
		all = append(all, objects...)
	}
	slices.SortFunc(all, func(a, b *accessObject) int {
		return cmp.Or(cmp.Compare(a.Schema, b.Schema), cmp.Compare(a.Name, b.Name), slices.Compare(a.Arguments, b.Arguments))
	})
	return all, nil
}

func (a *DatabaseAccess) collectDefaults(rows pgx.Rows) error {
	for rows.Next() {
		o, letter := &accessObject{future: true}, ""
		if err := rows.Scan(&o.Owner, &o.Schema, &letter, &o.Entries); err != nil {
			return err
		}
		for _, o.of = range AccessKinds {
			if defaultACLKinds[o.of] == letter {
				a.defaults = append(a.defaults, o)
				break
			}
		}
	}
	return nil
}

// String names the object in a sentence.
func (o *accessObject) String() string {
	if o.future {
		return o.of.noun() + "s that " + o.Owner + " creates" + when(o.Schema != "", " in schema "+o.Schema)
	}
	return o.kind(o.of).noun() + " " + o.qualifiedName()
}

func (o *accessObject) qualifiedName() string {
	return when(o.Schema != "", o.Schema+".") + o.label(o.of)
}

// schemaName is the schema that the object is, or is in.
func (o *accessObject) schemaName() string {
	if o.of == ObjectSchema {
		return o.Name
	}
	return o.Schema
}

// OwnRoles returns the role that the client logs in as, and the one that it acts as.
func (c *Client) OwnRoles() []string {
	return []string{c.known().login, c.known().role}
}

// isBuiltInRole reports whether a role is one of the server's own, whose prefix no other may have.
func isBuiltInRole(name string) bool {
	return strings.HasPrefix(name, "pg_")
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}
