package postgresql

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// everyObject is the object of an access that is not limited to one.
const everyObject = "*"

// builtInPrivileges are those that the server's own roles have on every object of a kind.
var builtInPrivileges = map[string]map[ObjectType][]string{
	"pg_read_all_data":  {ObjectTable: {"SELECT"}, ObjectSequence: {"SELECT"}, ObjectSchema: {"USAGE"}},
	"pg_write_all_data": {ObjectTable: {"DELETE", "INSERT", "UPDATE"}, ObjectSequence: {"UPDATE"}, ObjectSchema: {"USAGE"}},
	"pg_maintain":       {ObjectTable: {privilegeMaintain}},
}

// audit gathers the access that a query asks about.
type audit struct {
	client *Client
	client.AccessQuery
	// held is what each role has in its own name, and everything what an administrator has.
	held       map[string][]client.Access
	everything []client.Access
	// found says that an object is asked about and exists, and possible that it can have the privilege.
	found, possible bool
}

// Audit returns every role with its effective privileges in one database, or in all. It fails if it cannot read one of them.
func (c *Client) Audit(ctx context.Context, query client.AccessQuery) ([]client.Account, error) {
	a := &audit{client: c, AccessQuery: query, held: map[string][]client.Access{}}
	if err := a.normalizePrivilege(); err != nil {
		return nil, err
	}
	graph, err := c.readRoleGraph(ctx)
	if err == nil {
		err = a.readDatabases(ctx)
	}
	switch {
	case err != nil:
		return nil, err
	case a.Object == "":
		a.addUnlimited()
	case !a.found:
		return nil, client.Errorf(client.ErrNotFound, "%s does not exist", describe("object", a.Object)).
			WithRemedy("Write it as schema.name, with no quotes. Without database, start with the database's name too.")
	case !a.possible:
		return nil, client.Errorf(nil, "%s is not a privilege on %q", a.Privilege, a.Object)
	}
	var accounts []client.Account
	for _, role := range graph {
		accounts = append(accounts, a.account(graph, role))
	}
	return accounts, nil
}

func (a *audit) normalizePrivilege() error {
	if a.Privilege == "" {
		return nil
	}
	var known []string
	for _, kind := range AccessKinds {
		all := a.client.allPrivileges(kind)
		if expanded, _ := kind.expand([]string{a.Privilege}, all); len(expanded) == 1 && !isAll(a.Privilege) {
			a.Privilege = expanded[0]
			return nil
		}
		known = append(known, all...)
	}
	return client.Errorf(nil, "%q is not a privilege on this server, which has %s", a.Privilege,
		strings.Join(sortedSet(known), ", "))
}

func isAll(privilege string) bool {
	return strings.HasPrefix(strings.ToUpper(strings.TrimSpace(privilege)), AllPrivileges)
}

// readDatabases enters only those whose contents the query may be about. A template's are nobody's data.
func (a *audit) readDatabases(ctx context.Context) error {
	type row struct {
		Name, Owner string
		Open        bool
		Entries     []aclEntry
	}
	databases, err := client.Collect(list(ctx, a.client, "", pgx.RowToStructByPos[row], `
		SELECT datname, pg_get_userbyid(datdba), datallowconn AND NOT datistemplate AND datname NOT IN `+droppedDatabases+`,
			`+entriesJSON("coalesce(datacl, acldefault('d', datdba))")+`
		FROM pg_database WHERE $1::text IN ('', datname::text) ORDER BY 1`, a.Scope))
	if err == nil && len(databases) == 0 {
		err = client.Errorf(client.ErrNotFound, "%s does not exist", describe("database", a.Scope))
	}
	if err != nil {
		return err
	}
	for _, d := range databases {
		database := &accessObject{securable: securable{Name: d.Name, Owner: d.Owner, Entries: d.Entries}, of: ObjectDatabase}
		if a.Object == "" || a.Object == d.Name || a.Object == database.String() {
			a.add(database, database.String(), "", d.Owner)
		}
		prefix := when(a.Scope == "", d.Name+".")
		onDatabases := a.Privilege == privilegeConnect || a.Privilege == "TEMPORARY"
		if onDatabases && (a.Object == "" || a.found) || a.Scope == "" && !d.Open ||
			a.Object != "" && !strings.HasPrefix(a.Object, prefix) {
			continue
		}
		// One of all that has gone meanwhile gives no access.
		if err := a.readContents(ctx, database, prefix); err != nil && (a.Scope != "" || !errors.Is(err, client.ErrNotFound)) {
			return unseen(d.Name, err)
		}
	}
	return nil
}

func unseen(database string, err error) error {
	if !errors.Is(err, client.ErrPermission) && !errors.Is(err, client.ErrAuthentication) {
		return err
	}
	return client.Errorf(client.ErrPermission, "the provider's login cannot see into %s: %v", describe("database", database), err).
		WithRemedy("It needs CONNECT on that database, and a line of pg_hba.conf that admits it. " +
			`To leave the database out, name another in database, or ask only about the privilege "CONNECT".`)
}

// readContents adds the objects of a database. prefix starts each of their names.
func (a *audit) readContents(ctx context.Context, database *accessObject, prefix string) error {
	sought := strings.TrimPrefix(a.Object, prefix)
	parts := strings.Split(sought, ".")
	scope := accessScope{systemSchemas: IsSystemSchema(parts[0])}
	// Any name can hold a dot, so any run of inner parts may be a table's.
	for first := 1; first < len(parts); first++ {
		for end := first + 1; end < len(parts); end++ {
			scope.tables = append(scope.tables, strings.Join(parts[first:end], "."))
		}
	}
	access, err := a.client.readAccess(ctx, database.Name, scope)
	if err != nil {
		return err
	}
	for _, o := range access.objects {
		name := when(o.Schema != "", o.Schema+".") + o.Name
		column, inside := strings.CutPrefix(sought, name+".")
		switch {
		case o.of == ObjectDatabase:
			continue
		case a.Object == "", sought == name, o.of == ObjectRoutine && matchesSignature(sought, name, o.Arguments):
			column = ""
		case !inside || !slices.Contains(o.Columns, column):
			continue
		}
		a.add(o, prefix+o.qualifiedName(), column, database.Owner)
		if a.Object != "" && o.of == ObjectTable {
			if err := a.addRoutes(ctx, access, o, column, prefix, database.Owner); err != nil {
				return err
			}
		}
	}
	return nil
}

// privilegesOn returns those that the query asks about, on an object or on one column of it.
func (a *audit) privilegesOn(o *accessObject, column string) []string {
	privileges := a.client.allPrivileges(o.of)
	if column != "" {
		privileges = ObjectColumn.Privileges()
	}
	if a.Privilege != "" {
		return among(privileges, []string{a.Privilege})
	}
	return privileges
}

// add notes who has what on an object, or on one column of it.
func (a *audit) add(o *accessObject, name, column, databaseOwner string) {
	privileges := a.privilegesOn(o, column)
	a.found, a.possible = true, a.possible || len(privileges) > 0
	a.addHolders(o, name, column, privileges, databaseOwner)
	if a.Object == "" {
		return
	}
	for _, privilege := range privileges {
		a.everything = append(a.everything, client.Access{Privilege: privilege, Object: name})
		for role, byKind := range builtInPrivileges {
			if slices.Contains(byKind[o.of], privilege) {
				a.held[role] = append(a.held[role], client.Access{Privilege: privilege, Object: name, Way: client.WayBuiltInRole})
			}
		}
	}
}

// addHolders notes the object's owner, and those who were granted any of some privileges.
func (a *audit) addHolders(o *accessObject, name, column string, privileges []string, databaseOwner string) {
	note := func(role, privilege, name string, way client.Way) {
		access := client.Access{Privilege: privilege, Object: name, Way: way}
		if role == databaseOwnerRole {
			role, access.Way = databaseOwner, client.WayOwnership
		}
		a.held[role] = append(a.held[role], access)
	}
	for _, entry := range o.Entries {
		concerned := column == "" || entry.Column == "" || entry.Column == column
		if entry.Grantee != o.Owner && concerned && slices.Contains(privileges, entry.Privilege) {
			note(entry.Grantee, entry.Privilege, name+when(entry.Column != "", "."+entry.Column), client.WayDirect)
		}
	}
	if a.Object == "" && a.Privilege == "" {
		privileges = []string{AllPrivileges}
	}
	for _, privilege := range privileges {
		// An owner that has revoked a privilege from itself can take it again.
		note(o.Owner, privilege, name, client.WayOwnership)
	}
}

// addUnlimited notes the access that is to every object, for a query that names none.
func (a *audit) addUnlimited() {
	a.everything = []client.Access{{Privilege: cmp.Or(a.Privilege, AllPrivileges), Object: everyObject}}
	for role, byKind := range builtInPrivileges {
		for _, privileges := range byKind {
			for _, privilege := range privileges {
				if a.Privilege == "" || a.Privilege == privilege {
					a.held[role] = append(a.held[role],
						client.Access{Privilege: privilege, Object: everyObject, Way: client.WayBuiltInRole})
				}
			}
		}
	}
}

func (a *audit) account(graph roleGraph, role auditedRole) client.Account {
	account := client.Account{Name: role.Name, CanLogin: role.Login}
	give := func(accesses []client.Access, way client.Way, through string) {
		for _, access := range accesses {
			access.Way, access.Through = cmp.Or(way, access.Way), when(through != role.Name, through)
			if access.Way == client.WayDirect && access.Through != "" {
				access.Way = client.WayRole
			}
			account.Access = append(account.Access, access)
		}
	}
	if !isBuiltInRole(role.Name) {
		give(a.held[Public], client.WayPublic, "")
	}
	now, granting := graph.reach(role.Name, false), graph.reach(role.Name, true)
	for name := range granting.holds {
		accesses := a.held[name]
		if a.AccessQuery == (client.AccessQuery{}) {
			accesses = slices.Concat(accesses, serverWideAccess(graph[name], granting.becomes[name], name != role.Name))
		}
		if now.holds[name] {
			give(accesses, "", name)
		} else {
			give(accesses, client.WayAdministrator, name)
		}
	}
	for _, name := range a.client.administrators(graph, granting) {
		account.Administrator = true
		give(a.everything, client.WayAdministrator, name)
	}
	return account
}

// serverWideAccess returns what a role gives outside any database: its attributes to those
// who can act as it, and to its members whatever the server lets one of its own roles do.
func serverWideAccess(role auditedRole, actsAs, isMember bool) (accesses []client.Access) {
	if isMember && isBuiltInRole(role.Name) {
		accesses = append(accesses, client.Access{Privilege: "MEMBER", Object: role.Name, Way: client.WayBuiltInRole})
	}
	for _, attribute := range role.Attributes {
		if actsAs {
			accesses = append(accesses, client.Access{Privilege: attribute, Object: everyObject, Way: client.WayDirect})
		}
	}
	return accesses
}
