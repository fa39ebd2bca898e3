package postgresql

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// ListGrants lists what was granted on users' objects in one database, or anywhere if
// that is empty, as a person would write it: one element for each grantee and set
// of privileges. It names its objects, unless it covers all that a schema holds and
// default privileges give the same on those that are made later.
func (c *Client) ListGrants(ctx context.Context, database string) client.Listing[Rights] {
	serverWide := func(t ObjectType, condition string) client.Listing[Rights] {
		return c.grantsOn(ctx, "", t, condition, nil)
	}
	inside := inDatabases(ctx, c, database, func(database string) client.Listing[Rights] {
		return c.grantsIn(ctx, database)
	})
	if database != "" {
		return client.Concat(serverWide(ObjectDatabase, "o.name = "+quoteLiteral(database)), inside)
	}
	listings := []client.Listing[Rights]{
		serverWide(ObjectDatabase, "o.name NOT IN ('template0', 'template1') AND o.name !~ "+quoteLiteral(cloudDatabases)+
			" AND o.name NOT IN "+droppedDatabases),
		serverWide(ObjectTablespace, "true"),
	}
	if c.atLeast(version15) {
		listings = append(listings, serverWide(ObjectParameter, "true"))
	}
	return client.Concat(append(listings, inside)...)
}

func (c *Client) grantsIn(ctx context.Context, database string) client.Listing[Rights] {
	return func(yield func(Rights, error) bool) {
		defaults, err := client.Collect(c.ListDefaultPrivileges(ctx, database))
		if err != nil {
			yield(Rights{}, err)
			return
		}
		listings := []client.Listing[Rights]{c.grantsOn(ctx, database, ObjectSchema, userSchema("o.name"), nil)}
		for _, t := range []ObjectType{
			ObjectTable, ObjectColumn, ObjectSequence, ObjectFunction, ObjectProcedure, ObjectUserType,
		} {
			listings = append(listings, c.grantsOn(ctx, database, t, userSchema("n.nspname"), defaults))
		}
		for _, t := range []ObjectType{ObjectForeignDataWrapper, ObjectForeignServer, ObjectLanguage} {
			listings = append(listings, c.grantsOn(ctx, database, t, "true", nil))
		}
		client.Concat(append(listings, c.grantsOnCatalogs(ctx, database))...)(yield)
	}
}

// grantsOnCatalogs lists what users' roles were given in the server's own schemas.
func (c *Client) grantsOnCatalogs(ctx context.Context, database string) client.Listing[Rights] {
	// The server records no dependency on its own roles.
	const granted = " IN ('pg_catalog', 'information_schema') " +
		"AND (o.catalog, o.oid) IN (SELECT classid, objid FROM pg_shdepend WHERE deptype = 'a' " +
		"AND dbid = (SELECT oid FROM pg_database WHERE datname = current_database()))"
	listings := []client.Listing[Rights]{
		omit[Rights](ctx, c, database, unmanagedGrants),
		c.grantsOn(ctx, database, ObjectSchema, "o.name"+granted, nil),
	}
	for _, t := range []ObjectType{ObjectTable, ObjectColumn, ObjectFunction} {
		listings = append(listings, c.grantsOn(ctx, database, t, "n.nspname"+granted, nil))
	}
	return client.Filter(client.Concat(listings...), func(rights Rights) bool {
		return rights.Role != Public && !strings.HasPrefix(rights.Role, "pg_")
	})
}

// grantsOn holds one schema's objects in memory at a time.
func (c *Client) grantsOn(
	ctx context.Context, database string, t ObjectType, condition string, defaults []DefaultPrivileges,
) client.Listing[Rights] {
	if t == ObjectColumn {
		condition += " AND EXISTS (SELECT FROM pg_attribute WHERE attrelid = o.oid AND attacl IS NOT NULL)"
	}
	return client.Stream(func(yield func(Rights) bool) error {
		var objects []securable
		flush := func() bool {
			defer func() { objects = nil }()
			return !slices.ContainsFunc(c.summarize(database, t, objects, defaults),
				func(rights Rights) bool {
					rights.noteMixedOptions(ctx)
					return !yield(rights)
				})
		}
		for object, err := range list(ctx, c, database, pgx.RowToStructByPos[securable], c.aclQuery(t, nil, condition)) {
			if err != nil {
				return err
			}
			// A grant on a database, a schema or columns is about that one object.
			alone := t == ObjectDatabase || t == ObjectSchema || t == ObjectColumn
			if len(objects) > 0 && (alone || object.Schema != objects[0].Schema) && !flush() {
				return nil
			}
			object.index()
			c.noteOwnersLosses(ctx, database, t, &object)
			objects = append(objects, object)
		}
		flush()
		return nil
	})
}

// noteOwnersLosses names what was revoked from an object's owner, whose rights are never listed.
func (c *Client) noteOwnersLosses(ctx context.Context, database string, t ObjectType, object *securable) {
	if t == ObjectColumn || object.BuiltIn {
		return
	}
	held, _ := cell{object: object}.held(object.Owner)
	if lost := client.Without(c.allPrivileges(t), held); len(lost) > 0 {
		leaveOut(ctx, "the revocation of %s on %s %q%s from its owner %q: an owner's privileges are not listed",
			strings.Join(lost, ", "), strings.ToLower(t.keyword()), when(t.InSchema(), object.Schema+".")+object.label(t),
			when(database != "", " in "+describe("database", database)), object.Owner)
	}
}

// noteMixedOptions is for rights that are the same on all their cells.
func (r Rights) noteMixedOptions(ctx context.Context) {
	cells, _ := r.cells()
	for _, cell := range cells {
		if held, grantable := cell.held(r.Role); len(grantable) > 0 && len(grantable) < len(held) {
			leaveOutOf(ctx, &r.GrantTarget,
				"the grant option of role %q for %s on %s %q%s: a grant has it for all its privileges or none",
				r.Role, strings.Join(grantable, ", "), strings.ToLower(r.ObjectType.keyword()), cell.object.Name,
				when(r.session() != "", " in "+describe("database", r.Database)))
		}
	}
}

// summarize groups the cells of some objects by grantee and privileges.
func (c *Client) summarize(database string, t ObjectType, objects []securable, defaults []DefaultPrivileges) []Rights {
	groups := map[string][]cell{}
	for i := range objects {
		for role, cells := range objects[i].grantees(t) {
			for _, cell := range cells {
				if held, grantable := cell.held(role); !c.goesWithoutSaying(t, cell.object, role, held, grantable) {
					key := strings.Join([]string{role, strings.Join(held, ","), strings.Join(grantable, ",")}, "\x00")
					groups[key] = append(groups[key], cell)
				}
			}
		}
	}

	var summary []Rights
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		role, _, _ := strings.Cut(key, "\x00")
		rights := Rights{
			GrantTarget{Database: database, Role: role, ObjectType: t, Schema: objects[0].Schema},
			scopeRights{objects: objects}, c.allPrivileges(t),
		}
		switch cells := groups[key]; {
		case t == ObjectDatabase:
			rights.Database = objects[0].Name
		case t == ObjectSchema:
			rights.Schema = objects[0].Name
		case t == ObjectColumn:
			rights.Objects = []string{objects[0].Name}
			for _, cell := range cells {
				rights.Columns = append(rights.Columns, cell.column)
			}
		case !t.InSchema() || !rights.meantForAll(cells, defaults):
			for _, cell := range cells {
				rights.Objects = append(rights.Objects, cell.object.label(t))
			}
		}
		summary = append(summary, rights)
	}
	return summary
}

// meantForAll reports whether cells, on which the role holds the same, are all of a schema's objects,
// and each of their owners gives it just that on the next one.
func (r Rights) meantForAll(cells []cell, defaults []DefaultPrivileges) bool {
	everything, _ := r.resolve()
	everything = slices.DeleteFunc(everything, func(object *securable) bool { return object.Owner == r.Role })
	if !slices.EqualFunc(cells, everything, func(c cell, object *securable) bool { return c.object == object }) {
		return false
	}
	held, grantable := cells[0].held(r.Role)
	return !slices.ContainsFunc(everything, func(object *securable) bool {
		nextHeld, nextGrantable := r.onNextObject(object.Owner, defaults)
		return !slices.Equal(held, nextHeld) || !slices.Equal(grantable, nextGrantable)
	})
}

// onNextObject returns what the role gets on the next object that an owner makes in the schema, and may pass on.
func (r Rights) onNextObject(owner string, defaults []DefaultPrivileges) (held, grantable []string) {
	var anywhere, here []string
	if r.Role == Public {
		anywhere = r.ObjectType.PublicPrivileges()
	}
	for _, d := range defaults {
		sameKind := d.ObjectType == r.ObjectType || d.ObjectType.isRoutine() && r.ObjectType.isRoutine()
		switch {
		case !sameKind || d.Owner != owner || d.Role != r.Role:
		case d.Schema == "":
			anywhere, grantable = d.held, append(grantable, d.grantable...)
		case d.Schema == r.Schema:
			here, grantable = d.held, append(grantable, d.grantable...)
		}
	}
	return sortedSet(slices.Concat(anywhere, here)), sortedSet(grantable)
}

// grantees returns the cells on which each role holds something.
// Public may hold less than it did, so it is always there.
func (s *securable) grantees(t ObjectType) map[string][]cell {
	cells := map[string][]cell{}
	if t != ObjectColumn {
		cells[Public] = []cell{{object: s}}
	}
	for _, entry := range s.Entries {
		if held := (cell{s, entry.Column}); (t == ObjectColumn) == (entry.Column != "") &&
			!slices.Contains(cells[entry.Grantee], held) {
			cells[entry.Grantee] = append(cells[entry.Grantee], held)
		}
	}
	return cells
}

// goesWithoutSaying recognises the rights that nobody granted, and the CONNECT that keepConnect did.
func (c *Client) goesWithoutSaying(t ObjectType, object *securable, role string, held, grantable []string) bool {
	switch {
	case role == object.Owner:
		return true
	case role != Public:
		return t == ObjectDatabase && c.IsOwnRole(role) && len(grantable) == 0 &&
			slices.Equal(held, []string{privilegeConnect})
	case object.BuiltIn:
		return true
	case t == ObjectSchema && object.Name == "public" && c.atLeast(version15):
		return slices.Equal(held, []string{"USAGE"})
	case t == ObjectSchema && object.Name == "public":
		return slices.Equal(held, t.Privileges())
	}
	return slices.Equal(held, t.PublicPrivileges())
}
