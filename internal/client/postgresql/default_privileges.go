package postgresql

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// defaultACLKinds has the letters of pg_default_acl.defaclobjtype.
var defaultACLKinds = map[ObjectType]string{
	ObjectTable: "r", ObjectSequence: "S", ObjectFunction: "f", ObjectRoutine: "f", ObjectUserType: "T",
	ObjectSchema: "n", ObjectLargeObject: "L",
}

// DefaultPrivilegesKey says whose future objects, and which grantee.
type DefaultPrivilegesKey struct {
	Database, Owner, Role string
	ObjectType            ObjectType
	// Schema is empty for objects in any schema.
	Schema string
}

// DefaultPrivileges is what a role gets on the objects that an owner creates.
type DefaultPrivileges struct {
	DefaultPrivilegesKey
	held, grantable, all []string
}

// Holding returns the privileges, in a grant's own words if they mean the same.
func (d DefaultPrivileges) Holding(privileges []string, withGrantOption bool) Holding {
	holding := Holding{Privileges: d.ObjectType.normalize(d.held, privileges, d.all)}
	switch {
	case len(d.held) == 0:
		holding.WithGrantOption = &withGrantOption
	case len(d.grantable) == 0, len(d.grantable) == len(d.held):
		holding.WithGrantOption = new(len(d.grantable) > 0)
	}
	return holding
}

// FindDefaultPrivileges returns one role's. They exist, if only as none, while the roles and the schema do.
func (c *Client) FindDefaultPrivileges(ctx context.Context, key DefaultPrivilegesKey) (DefaultPrivileges, error) {
	found, err := client.First(c.defaultPrivileges(ctx, key.Database, `
		SELECT o.oid, coalesce(n.oid, 0), $4::"char", coalesce(r.oid, 0)
		FROM pg_roles o LEFT JOIN pg_roles r ON r.rolname = $2 LEFT JOIN pg_namespace n ON n.nspname = $3
		WHERE o.rolname = $1 AND (r.oid IS NOT NULL OR $2 = '`+Public+`') AND (n.oid IS NOT NULL OR $3 = '')`,
		key.Owner, key.Role, key.Schema, defaultACLKinds[key.ObjectType]), "the owner, the role or the schema")
	found.ObjectType = key.ObjectType
	return found, err
}

// ListDefaultPrivileges lists those that are not the built-in ones, in one database or in all if that is empty.
func (c *Client) ListDefaultPrivileges(ctx context.Context, database string) client.Listing[DefaultPrivileges] {
	return client.Filter(inDatabases(ctx, c, database, func(database string) client.Listing[DefaultPrivileges] {
		return c.defaultPrivileges(ctx, database, `
			SELECT DISTINCT defaclrole, defaclnamespace, defaclobjtype, grantee
			FROM pg_default_acl, LATERAL (SELECT grantee FROM aclexplode(defaclacl) UNION VALUES (0::oid), (defaclrole)) AS e`)
	}), func(d DefaultPrivileges) bool {
		var builtIn []string
		switch {
		case d.Schema != "":
		case d.Role == d.Owner:
			builtIn = d.all
		case d.Role == Public:
			builtIn = d.ObjectType.PublicPrivileges()
		}
		return !slices.Equal(d.held, builtIn)
	})
}

// defaultPrivileges reads those of each owner, namespace, kind and grantee that keys selects.
func (c *Client) defaultPrivileges(
	ctx context.Context, database, keys string, args ...any,
) client.Listing[DefaultPrivileges] {
	// The row for all schemas is absent while it equals the built-in default. One for a schema only adds.
	return list(ctx, c, database, func(row pgx.CollectableRow) (DefaultPrivileges, error) {
		d := DefaultPrivileges{DefaultPrivilegesKey: DefaultPrivilegesKey{Database: database}}
		var kind string
		err := row.Scan(&d.Owner, &d.Schema, &kind, &d.Role, &d.held, &d.grantable)
		for t, letter := range defaultACLKinds {
			if letter == kind && t != ObjectRoutine {
				d.ObjectType = t
			}
		}
		d.held, d.all = sortedSet(d.held), c.allPrivileges(d.ObjectType)
		return d, err
	}, `
		SELECT pg_get_userbyid(k.owner), coalesce(n.nspname, ''), k.kind::text, `+granteeName("k.grantee")+`, e.*
		FROM (`+keys+`) AS k (owner, namespace, kind, grantee)
			LEFT JOIN pg_namespace n ON n.oid = k.namespace
			LEFT JOIN pg_default_acl d ON (d.defaclrole, d.defaclnamespace, d.defaclobjtype) = (k.owner, k.namespace, k.kind),
			LATERAL (
				SELECT array_agg(privilege_type), array_agg(privilege_type) FILTER (WHERE is_grantable)
				FROM aclexplode(coalesce(d.defaclacl, CASE k.namespace
					WHEN 0 THEN acldefault(replace(k.kind::text, 'S', 's')::"char", k.owner) END))
				WHERE grantee = k.grantee
			) AS e
		ORDER BY 1, 2, 3, 4`, args...)
}

// SetDefaultPrivileges makes them exactly these.
func (c *Client) SetDefaultPrivileges(
	ctx context.Context, key DefaultPrivilegesKey, privileges []string, withGrantOption bool,
) error {
	all := c.allPrivileges(key.ObjectType)
	wanted, err := key.ObjectType.expand(privileges, all)
	if err != nil {
		return err
	}
	kind := grantPrivilege
	if withGrantOption {
		kind = grantWithOption
	}
	// Nobody sees the moment between the two, as they commit together.
	return c.alterDefaultPrivileges(ctx, key,
		append(key.statements(revokePrivilege, all), key.statements(kind, wanted)...))
}

// RevokeDefaultPrivileges takes away those listed, other than an owner's own.
func (c *Client) RevokeDefaultPrivileges(ctx context.Context, key DefaultPrivilegesKey, privileges []string) error {
	listed, err := key.ObjectType.expand(privileges, c.allPrivileges(key.ObjectType))
	if err != nil || key.Role == key.Owner && key.Schema == "" {
		return err
	}
	return c.alterDefaultPrivileges(ctx, key, key.statements(revokePrivilege, listed))
}

// CheckRevoked fails if they still have what RevokeDefaultPrivileges should have taken.
func (d DefaultPrivileges) CheckRevoked(privileges []string) error {
	listed, err := d.ObjectType.expand(privileges, d.all)
	if remaining := among(d.held, listed); len(remaining) > 0 && (d.Role != d.Owner || d.Schema != "") {
		return client.Errorf(nil, "role %q still gets %s", d.Role, strings.Join(remaining, ", ")).
			WithRemedy("If another tool grants it again, stop that first.")
	}
	return err
}

func (c *Client) alterDefaultPrivileges(ctx context.Context, key DefaultPrivilegesKey, statements []string) error {
	if err := c.CheckPrivileges(key.ObjectType, nil); err != nil {
		return err
	}
	return c.apply(ctx, change{
		database:   key.Database,
		locks:      []string{describe("default privileges of", key.Owner)},
		borrow:     []roleSet{roleNamed(key.Owner)},
		statements: statements,
	})
}

func (key DefaultPrivilegesKey) statements(kind editKind, privileges []string) []string {
	if len(privileges) == 0 {
		return nil
	}
	scope := "FOR ROLE " + quoteIdentifier(key.Owner)
	if key.Schema != "" {
		scope += " IN SCHEMA " + quoteIdentifier(key.Schema)
	}
	return []string{
		fmt.Sprintf("ALTER DEFAULT PRIVILEGES %s %s", scope,
			kind.statement(strings.Join(privileges, ", "), key.ObjectType.keyword()+"S", key.Role)),
	}
}
