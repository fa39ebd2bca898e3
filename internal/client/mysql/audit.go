package mysql

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// audit is all that decides who may do what. Its maps are by an account's stored form.
type audit struct {
	grantTables
	accounts     map[Account]accountLogin
	grants       map[Account][]granted
	restrictions map[Account]map[string]Privileges
	// roles are the accounts that one can act as: those that are granted to it, and those that it is a proxy for.
	roles map[Account][]Account
	// public are the roles that every user has.
	public []Account
	// hosts lists the grantees by their name.
	hosts map[string][]Account
}

// Audit returns every account, with the part of its effective access that the query asks about.
func (c *Client) Audit(ctx context.Context, query client.AccessQuery) ([]client.Account, error) {
	a, err := c.readAudit(ctx)
	if err != nil {
		return nil, err
	}
	filter, err := c.auditFilter(ctx, query)
	if err != nil {
		return nil, err
	}
	accounts := make([]client.Account, 0, len(a.accounts))
	for _, account := range a.accounts {
		accounts = append(accounts, a.describe(account, filter))
	}
	return accounts, nil
}

func (c *Client) readAudit(ctx context.Context) (a audit, err error) {
	server := c.Server()
	a = audit{
		grants: map[Account][]granted{}, restrictions: map[Account]map[string]Privileges{},
		roles: map[Account][]Account{}, hosts: map[string][]Account{},
	}
	sources := append(server.sourcesInDatabases("TRUE", "TRUE"), server.sourcesOnServer()...)
	if a.grantTables, err = c.readGrantTables(ctx, sources); err != nil {
		return a, err
	}
	for _, row := range a.rows {
		grantee := server.stored(row.grantee)
		if a.grants[grantee] == nil {
			a.hosts[grantee.Name] = append(a.hosts[grantee.Name], grantee)
		}
		a.grants[grantee] = append(a.grants[grantee], row)
		if row.object.Kind == kindProxy && row.object.Name != everyProxied {
			a.roles[grantee] = append(a.roles[grantee], server.stored(ParseMember(row.object.Name)))
		}
	}
	edges, err := c.roleEdges(ctx, "TRUE")
	if err != nil {
		return a, err
	}
	for _, edge := range edges {
		member := server.stored(edge.member)
		a.roles[member] = append(a.roles[member], edge.role)
	}
	for restrictions, err := range c.ListRestrictions(ctx) {
		if err != nil {
			return a, err
		}
		a.restrictions[server.stored(restrictions.Account)] = restrictions.Databases
	}
	if a.public, err = c.publicRoles(ctx); err != nil {
		return a, err
	}
	a.accounts, err = c.accountLogins(ctx, "TRUE")
	return a, err
}

// everyProxied is the account of a PROXY grant on all accounts.
const everyProxied = "@"

const accountPart = "(`(?:[^`]|``)*`|'(?:[^']|'')*'|\"(?:[^\"]|\"\")*\"|[^,@\\s]+)"

var listedAccount = regexp.MustCompile(accountPart + `(?:\s*@\s*` + accountPart + `)?`)

func (c *Client) publicRoles(ctx context.Context) ([]Account, error) {
	if c.Server().MariaDB {
		return []Account{RoleAccount("PUBLIC")}, nil
	}
	list, err := queryValue[string](ctx, c, "SELECT COALESCE(@@global.mandatory_roles, '')")
	return parseAccounts(list), err
}

// parseAccounts reads a list of accounts as MySQL's mandatory_roles has it.
func parseAccounts(list string) []Account {
	unquote := func(part string) string {
		if len(part) < 2 || !strings.Contains("`'\"", part[:1]) {
			return part
		}
		return strings.ReplaceAll(part[1:len(part)-1], part[:1]+part[:1], part[:1])
	}
	var accounts []Account
	for _, match := range listedAccount.FindAllStringSubmatch(list, -1) {
		accounts = append(accounts, UserAccount(unquote(match[1]), cmp.Or(unquote(match[2]), AnyHost)))
	}
	return accounts
}

// route is a way by which the grants of a holder apply to an account.
type route struct {
	holder  Account
	way     client.Way
	through string
	// borrowed says that the holder is another account that the server matches by host, for less than its global grant.
	borrowed bool
}

// routes counts a role whether or not it is active, since its member can activate it.
func (a audit) routes(account Account) []route {
	self := a.server.stored(account)
	routes := []route{{holder: self, way: client.WayDirect}}
	for _, role := range a.closure(a.roles[self]) {
		way := client.WayRole
		if role.IsBuiltIn() {
			way = client.WayBuiltInRole
		}
		routes = append(routes, route{holder: role, way: way, through: a.name(role)})
	}
	if account.IsRole() {
		return routes
	}
	for _, role := range a.closure(a.public) {
		routes = append(routes, route{holder: role, way: client.WayPublic, through: a.name(role)})
	}
	// The server finds grants by the user's name and the client's address, not by the account that it logged in to.
	for name, way := range map[string]client.Way{account.Name: client.WayPattern, "": client.WayPublic} {
		for _, other := range a.hosts[name] {
			if other != self && !other.IsRole() && (other.Host == blankHost || hostMatches(other.Host, account.Host)) {
				routes = append(routes, route{holder: other, way: way, through: a.name(other), borrowed: true})
			}
		}
	}
	return routes
}

// closure returns the roles and all that they hold.
func (a audit) closure(roles []Account) []Account {
	var all []Account
	seen := map[Account]bool{}
	for pending := slices.Clone(roles); len(pending) > 0; pending = pending[1:] {
		if role := pending[0]; !seen[role] {
			seen[role], all, pending = true, append(all, role), append(pending, a.roles[role]...)
		}
	}
	return all
}

// name returns how the audit writes an account that is in its stored form.
func (a audit) name(stored Account) string {
	account := cmp.Or(a.accounts[stored].Account, stored)
	if account.IsRole() {
		return account.Name
	}
	return account.Name + "@" + strings.TrimSuffix(account.Host, blankHost)
}

func (a audit) describe(account accountLogin, filter auditFilter) client.Account {
	described := client.Account{Name: a.name(a.server.stored(account.Account)), CanLogin: account.canLogin}
	routes := a.routes(account.Account)
	// While a role is active, MySQL counts an escaped name among the patterns, and so need not prefer it.
	hidesPatterns := a.server.MariaDB || escapePattern(filter.database) == filter.database ||
		!slices.ContainsFunc(routes, func(r route) bool { return r.way != client.WayDirect })
	for _, route := range routes {
		hidden := hidesPatterns && a.hasExactGrant(route.holder, filter.database)
		for _, row := range a.grants[route.holder] {
			if route.borrowed && !row.isBorrowable() {
				continue
			}
			if a.makesAdministrator(row) {
				described.Administrator = true
				described.Access = append(described.Access, client.Access{
					Privilege: cmp.Or(filter.privilege, privilegeAll), Object: "*.*",
					Way: client.WayAdministrator, Through: route.through,
				})
			}
			// Between an exact name and the same name unescaped, the order is the server's whim.
			if _, exact := a.exactDatabase(row); !exact && hidden && row.database != filter.database {
				continue
			}
			for _, privilege := range a.matching(row, filter) {
				described.Access = append(described.Access, a.access(row, privilege, route))
			}
		}
	}
	return described
}

// isBorrowable reports whether the row applies to other accounts than its own. Of an anonymous user's, only
// those on a whole database do.
func (row granted) isBorrowable() bool {
	kind := row.object.Kind
	return kind == KindDatabase || row.grantee.Name != "" && kind != kindServer && kind != kindProxy
}

// hasExactGrant reports whether an account has a grant on a database by its name, which hides those on patterns.
func (a audit) hasExactGrant(holder Account, database string) bool {
	return database != "" && slices.ContainsFunc(a.grants[holder], func(row granted) bool {
		_, exact := a.exactDatabase(row)
		return row.object.Kind == KindDatabase && exact && a.reaches(row, database)
	})
}

func (a audit) access(row granted, privilege Privilege, route route) client.Access {
	access := client.Access{Privilege: privilege.Name, Way: route.way, Through: route.through}
	switch database, exact := a.exactDatabase(row); {
	case row.object.Kind == kindServer:
		access.Object = "*.*"
	case row.object.Kind == kindProxy:
		access.Object = row.object.Name
	case !exact:
		if access.Object = row.database + ".*"; route.way == client.WayDirect {
			access.Way, access.Through = client.WayPattern, row.database
		}
	case row.object.Kind == KindDatabase:
		access.Object = database + ".*"
	case row.object.Kind != KindTable:
		access.Object = strings.ToLower(string(row.object.Kind)) + " " + database + "." + row.object.Name
	case privilege.Column != "":
		access.Object = database + "." + row.object.Name + "." + privilege.Column
	default:
		access.Object = database + "." + row.object.Name
	}
	return access
}

// makesAdministrator reports whether a row lets its holder become any account, or write the grant tables.
func (a audit) makesAdministrator(row granted) bool {
	takesOver := func(privilege Privilege) bool {
		return slices.Contains([]string{
			"SUPER", "CREATE USER", "ROLE_ADMIN", "SET_USER_ID", "SET_ANY_DEFINER", "SET USER",
		}, privilege.Name)
	}
	writes := func(privilege Privilege) bool { return privilege.Name == "INSERT" || privilege.Name == "UPDATE" }
	return slices.ContainsFunc(row.privileges, takesOver) || row.object == Object{kindProxy, everyProxied} ||
		slices.ContainsFunc(row.privileges, writes) && slices.ContainsFunc(a.matching(row, onGrantTables), writes)
}

var onGrantTables = auditFilter{database: "mysql", objects: []Object{
	{KindTable, "user"}, {KindTable, "global_priv"}, {KindTable, "global_grants"}, {KindTable, "db"},
	{KindTable, "tables_priv"}, {KindTable, "columns_priv"}, {KindTable, "role_edges"}, {KindTable, "roles_mapping"},
}}
