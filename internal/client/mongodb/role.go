package mongodb

import (
	"context"
	"errors"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// Role is a set of privileges and of other roles.
type Role struct {
	RoleName
	Privileges []Privilege
	// Roles are those that it inherits from.
	Roles        []RoleName
	Restrictions []Restriction
	BuiltIn      bool

	// effective includes the privileges that it inherits.
	effective []Privilege
	// restricted is true if it has restrictions, its own or inherited.
	restricted bool
}

type roleDocument struct {
	RoleName     `bson:",inline"`
	Privileges   []privilegeDocument
	Effective    []privilegeDocument `bson:"inheritedPrivileges"`
	Roles        []RoleName
	Restrictions [][]Restriction `bson:"authenticationRestrictions"`
	Inherited    [][]Restriction `bson:"inheritedAuthenticationRestrictions"`
	BuiltIn      bool            `bson:"isBuiltin"`
}

func (d roleDocument) name() string { return d.Name }

// FindRole finds one role, which may be a built-in one.
func (c *Client) FindRole(ctx context.Context, name RoleName) (Role, error) {
	found := c.roleLookups.find(ctx, name.Database, name.Name,
		func(ctx context.Context, names []string) client.Listing[roleDocument] {
			return c.roleDocuments(ctx, name.Database, names)
		})
	return client.First(convert(found, decodeRole), name.String())
}

// ListRoles lists the roles that users made in a database, or in all if it is empty.
func (c *Client) ListRoles(ctx context.Context, database string) client.Listing[Role] {
	if database != "" {
		return c.describeRoles(ctx, database, 1)
	}
	return inBatches(c.roleNames(ctx), func(names []RoleName) client.Listing[Role] {
		return c.describeRoles(ctx, names[0].Database, names)
	})
}

// roleNames reads the collection of all roles: no command lists across databases,
// and a database that holds nothing but roles is in no list of databases.
func (c *Client) roleNames(ctx context.Context) client.Listing[RoleName] {
	return client.Fetch(func() ([]RoleName, error) {
		request := command("find", "system.roles", field("projection", bson.M{"role": 1, "db": 1}),
			field("batchSize", batchSize))
		names, err := client.Collect(query[RoleName](ctx, c, AdminDatabase, request))
		if errors.Is(err, client.ErrPermission) {
			return nil, client.Errorf(client.ErrPermission, "the login may not list the roles of all databases").
				WithRemedy("Name one database, or give the login the action find on the collection system.roles of admin.")
		}
		return names, err
	})
}

// describeRoles takes the names of roles, or 1 for all of the database's.
func (c *Client) describeRoles(
	ctx context.Context, database string, which any, options ...bson.E,
) client.Listing[Role] {
	return convert(c.roleDocuments(ctx, database, which, options...), decodeRole)
}

func (c *Client) roleDocuments(
	ctx context.Context, database string, which any, options ...bson.E,
) client.Listing[roleDocument] {
	return client.Fetch(func() ([]roleDocument, error) {
		var reply struct{ Roles []roleDocument }
		request := command("rolesInfo", which, field("showPrivileges", true), field("showAuthenticationRestrictions", true))
		err := c.read(ctx, database, append(request, options...), &reply)
		return reply.Roles, err
	})
}

func decodeRole(document roleDocument) (Role, error) {
	return Role{
		RoleName: document.RoleName, Privileges: decodePrivileges(document.Privileges), Roles: document.Roles,
		Restrictions: slices.Concat(document.Restrictions...), BuiltIn: document.BuiltIn,
		effective: decodePrivileges(document.Effective),
		restricted: slices.ContainsFunc(document.Inherited,
			func(ofOneRole []Restriction) bool { return !AllowAnyLogin(ofOneRole) }),
	}, nil
}

// CreateRole creates a role.
func (c *Client) CreateRole(ctx context.Context, role Role) error {
	request := command("createRole", role.Name, field("privileges", encodePrivileges(role.Privileges)),
		field("roles", array(role.Roles)))
	if len(role.Restrictions) > 0 {
		request = append(request, field("authenticationRestrictions", role.Restrictions))
	}
	return c.write(ctx, role.Database, request)
}

// UpdateRole changes a role in place, so that its holders keep it. Access is changed
// by difference, since replacing a whole list needs rights on every database.
func (c *Client) UpdateRole(ctx context.Context, role Role) error {
	// The server refuses to revoke a role that has been dropped since the caller looked.
	old, err := c.FindRole(ctx, role.RoleName)
	if err != nil {
		return err
	}
	if err := c.CheckUpdateRole(ctx, old, role); err != nil {
		return err
	}
	defer c.own.Store(nil)
	return c.writeAll(ctx, role.Database, roleChanges(old, role))
}

// roleChanges grants before it revokes, so that no right that stays is missing.
func roleChanges(old, role Role) (requests []bson.D) {
	add := func(wanted bool, commandName, name string, value any) {
		if wanted {
			requests = append(requests, command(commandName, role.Name, field(name, value)))
		}
	}
	granted := subtractPrivileges(role.Privileges, old.Privileges)
	revoked := subtractPrivileges(old.Privileges, role.Privileges)
	grantedRoles, revokedRoles := client.Without(role.Roles, old.Roles), client.Without(old.Roles, role.Roles)
	// Revoking anyAction would take the actions that are to stay with it.
	whole := slices.ContainsFunc(revoked, Privilege.allowsAnything)

	add(len(grantedRoles) > 0, "grantRolesToRole", "roles", grantedRoles)
	add(whole, "updateRole", "privileges", encodePrivileges(role.Privileges))
	add(!whole && len(granted) > 0, "grantPrivilegesToRole", "privileges", encodePrivileges(granted))
	add(!whole && len(revoked) > 0, "revokePrivilegesFromRole", "privileges", encodePrivileges(revoked))
	add(len(revokedRoles) > 0, "revokeRolesFromRole", "roles", revokedRoles)
	return withRestrictions(requests, command("updateRole", role.Name), old.Restrictions, role.Restrictions)
}

// ListRestrictedBy describes the users and roles whose logins a role restricts, and who have rights that would outlast it.
// A login that cannot see all databases gets those of the role's own.
func (c *Client) ListRestrictedBy(ctx context.Context, name RoleName) client.Listing[string] {
	return client.Fetch(func() ([]string, error) {
		role, err := c.FindRole(ctx, name)
		if err != nil || !role.restricted {
			return nil, err
		}
		users, err := widest(name.Database, func(database string) client.Listing[UserName] {
			return usersInfo[UserName](ctx, c, database,
				bson.M{"roles": bson.M{"$elemMatch": name}, "roles.1": bson.M{"$exists": true}})
		})
		if err != nil {
			return nil, err
		}
		heirs, err := widest(name.Database, func(database string) client.Listing[Role] {
			return client.Filter(c.ListRoles(ctx, database), func(heir Role) bool { return slices.Contains(heir.Roles, name) })
		})
		var holders []string
		for _, user := range users {
			holders = append(holders, user.String())
		}
		for _, heir := range heirs {
			holders = append(holders, heir.String())
		}
		return holders, err
	})
}

// widest lists all databases, or one if the login may not.
func widest[T any](database string, list func(database string) client.Listing[T]) ([]T, error) {
	all, err := client.Collect(list(""))
	if errors.Is(err, client.ErrPermission) {
		return client.Collect(list(database))
	}
	return all, err
}

// CheckUpdateRole returns ErrLockout for a change that would take away the client's own access.
func (c *Client) CheckUpdateRole(ctx context.Context, old, role Role) error {
	own, err := c.login(ctx)
	if err != nil || !slices.Contains(own.Roles, role.RoleName) {
		return err
	}
	if err := c.refuseRestrictedRoles(ctx, client.Without(role.Roles, old.Roles)); err != nil {
		return err
	}
	switch {
	case !AllowAnyLogin(role.Restrictions) && !SameRestrictions(old.Restrictions, role.Restrictions):
		return c.refuseForOwnRole(ctx, role.RoleName, "restrict its own login", false)
	case len(subtractPrivileges(old.Privileges, role.Privileges))+len(client.Without(old.Roles, role.Roles)) > 0:
		return c.refuseForOwnRole(ctx, role.RoleName, "take rights from it", true)
	}
	return nil
}

// CheckDropRole returns ErrLockout for a role that the client's access rests on.
func (c *Client) CheckDropRole(ctx context.Context, name RoleName) error {
	return c.refuseForOwnRole(ctx, name, "drop it", true)
}

// DropRole drops a role, and takes it from every user and role that holds it.
func (c *Client) DropRole(ctx context.Context, name RoleName) error {
	if err := c.CheckDropRole(ctx, name); err != nil {
		return err
	}
	return absentIf(c.write(ctx, name.Database, command("dropRole", name.Name)), codeRoleNotFound)
}
