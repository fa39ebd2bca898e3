package mongodb

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// The accounts that no command lists.
const (
	// memberAccount is what the members of a replica set log in as, and so does whoever has their key.
	memberAccount = "local.__system"
	// anonymousAccount is whoever connects, where the server does not check rights.
	anonymousAccount = "anonymous"
)

// source is where some of an account's privileges come from.
type source struct {
	way        client.Way
	through    string
	privileges []Privilege
}

// holder is a user or a role with all that it may do.
type holder struct {
	name string
	// database is where a user's password is kept. A role has none.
	database string
	canLogin bool
	sources  []source
}

// Audit returns every user and every role that users made, with the access that the query asks about.
func (c *Client) Audit(ctx context.Context, query client.AccessQuery) ([]client.Account, error) {
	users, roles, err := c.usersAndRoles(ctx)
	if errors.Is(err, client.ErrPermission) {
		return nil, client.Errorf(client.ErrPermission, "the login cannot see every user and role: %v", err).
			WithRemedy("It needs the action viewUser on the cluster, viewRole on every database and find on " +
				"admin.system.roles. The role userAdminAnyDatabase has them.")
	} else if err != nil {
		return nil, err
	}
	filter, err := c.newAccessFilter(ctx, query, roles)
	if err != nil {
		return nil, err
	}
	holders, err := c.unlistedHolders(ctx)
	if err != nil {
		return nil, err
	}
	for _, user := range users {
		holders = append(holders, holder{
			name: user.Database + "." + user.Name, database: user.Database, canLogin: true,
			sources: sourcesOf(user.Roles, roles),
		})
	}
	for _, role := range roles {
		if !role.BuiltIn {
			own := source{way: client.WayDirect, privileges: role.Privileges}
			holders = append(holders, holder{name: role.account(), sources: append(sourcesOf(role.Roles, roles), own)})
		}
	}

	accounts, exposed := make([]client.Account, len(holders)), administratorDatabases(holders)
	for i, h := range holders {
		accounts[i] = client.Account{Name: h.name, CanLogin: h.canLogin}
		for _, from := range h.sources {
			accounts[i].Access = append(accounts[i].Access, filter.access(from)...)
			if from.administers(exposed) {
				accounts[i].Administrator = true
				accounts[i].Access = append(accounts[i].Access, filter.administration(from))
			}
		}
	}
	return accounts, nil
}

// account is a role's name among accounts. No user has it, since a database's name has no space.
func (n RoleName) account() string { return "role " + n.Database + "." + n.Name }

// usersAndRoles returns, beside the roles that users made, the built-in ones of admin and those that anyone holds.
func (c *Client) usersAndRoles(ctx context.Context) ([]userDocument, map[RoleName]Role, error) {
	users, err := client.Collect(usersInfo[userDocument](ctx, c, "", nil))
	if err != nil {
		return nil, nil, err
	}
	roles, held := map[RoleName]Role{}, map[RoleName]bool{}
	hold := func(names []RoleName) {
		for _, name := range names {
			held[name] = true
		}
	}
	for _, user := range users {
		hold(user.Roles)
	}
	others := inBatches(client.Fetch(func() ([]RoleName, error) {
		maps.DeleteFunc(held, func(name RoleName, _ bool) bool { return roles[name].Name != "" })
		return slices.Collect(maps.Keys(held)), nil
	}), func(names []RoleName) client.Listing[Role] { return c.describeRoles(ctx, AdminDatabase, names) })

	ofAdmin := c.describeRoles(ctx, AdminDatabase, 1, field("showBuiltinRoles", true))
	for role, err := range client.Concat(c.ListRoles(ctx, ""), ofAdmin, others) {
		if err != nil {
			return nil, nil, err
		}
		roles[role.RoleName] = role
		hold(role.Roles)
	}
	return users, roles, nil
}

func sourcesOf(held []RoleName, roles map[RoleName]Role) []source {
	sources := make([]source, len(held))
	for i, name := range held {
		sources[i] = source{way: client.WayRole, through: name.account(), privileges: roles[name].effective}
		if roles[name].BuiltIn {
			sources[i].way = client.WayBuiltInRole
		}
	}
	return sources
}

// unlistedHolders returns the one account, if any, that has every right without being a user.
func (c *Client) unlistedHolders(ctx context.Context) ([]holder, error) {
	everything := []Privilege{{Resource{Kind: AnyResource}, []string{anyAction}}}
	// A server that checks no rights accepts logins all the same, so only a connection without one can tell.
	stranger := c.as(options.Credential{})
	defer stranger.Close()
	err := stranger.read(ctx, AdminDatabase, command("usersInfo", memberAccount), nil)
	if err == nil {
		open := source{way: client.WayPublic, privileges: everything}
		return []holder{{name: anonymousAccount, canLogin: true, sources: []source{open}}}, nil
	} else if !errors.Is(err, client.ErrPermission) {
		return nil, err
	}
	server, err := c.FindServer(ctx)
	if err != nil || server.Topology == topologyStandalone {
		return nil, err
	}
	internal := source{
		way: client.WayBuiltInRole, through: RoleName{"__system", AdminDatabase}.account(), privileges: everything,
	}
	return []holder{{name: memberAccount, canLogin: true, sources: []source{internal}}}, nil
}

// administers reports whether the privileges lead to every right: by granting the roles of admin, by writing the
// collections that hold users and roles, or by setting the password of an administrator in one of the
// exposed databases.
func (s source) administers(exposed []string) bool {
	return s.allows(Namespace{Database: AdminDatabase}, "grantRole") ||
		s.allows(Namespace{AdminDatabase, "system.users"}, "insert", "update") ||
		s.allows(Namespace{AdminDatabase, "system.roles"}, "insert", "update") ||
		slices.ContainsFunc(exposed, func(database string) bool {
			return s.allows(Namespace{Database: database}, "changePassword")
		})
}

func (s source) allows(on Namespace, anyOf ...string) bool {
	return slices.ContainsFunc(s.privileges, func(p Privilege) bool {
		return p.Resource.covers(on) && (p.allowsAnything() || len(client.Without(anyOf, p.Actions)) < len(anyOf))
	})
}

// administratorDatabases returns the databases that have an administrator with a password.
func administratorDatabases(holders []holder) (exposed []string) {
	for {
		next := slices.IndexFunc(holders, func(h holder) bool {
			return cmp.Or(h.database, ExternalDatabase) != ExternalDatabase && !slices.Contains(exposed, h.database) &&
				slices.ContainsFunc(h.sources, func(s source) bool { return s.administers(exposed) })
		})
		if next < 0 {
			return exposed
		}
		exposed = append(exposed, holders[next].database)
	}
}
