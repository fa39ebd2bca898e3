package mysql

import (
	"context"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	"github.com/datatier/terraform-provider-datatier/internal/framework/refresh"
)

func findDatabase(ctx context.Context, c *mysql.Client, name string) (mysql.Database, error) {
	fold := c.Server().FoldName
	return refresh.Lookup[string, mysql.Database]{
		Scope: "databases", All: c.ListDatabases(ctx), KeyOf: func(found mysql.Database) string { return fold(found.Name) },
		Key: fold(name), One: func() (mysql.Database, error) { return c.FindDatabase(ctx, name) },
	}.Find(ctx)
}

func findUser(ctx context.Context, c *mysql.Client, account mysql.Account) (mysql.User, error) {
	return refresh.Lookup[mysql.Account, mysql.User]{
		Scope: "users", All: c.ListUsers(ctx), KeyOf: func(user mysql.User) mysql.Account { return user.Account },
		Key: account, One: func() (mysql.User, error) { return c.FindUser(ctx, account) },
	}.Find(ctx)
}

func findRole(ctx context.Context, c *mysql.Client, name string) (mysql.Account, error) {
	return refresh.Lookup[string, mysql.Account]{
		Scope: "roles", All: c.ListRoles(ctx), KeyOf: func(role mysql.Account) string { return role.Name },
		Key: name, One: func() (mysql.Account, error) { return c.FindRole(ctx, name) },
	}.Find(ctx)
}

func findGrant(ctx context.Context, c *mysql.Client, grantee mysql.Account, target mysql.Target) (mysql.Grant, error) {
	type key struct {
		grantee mysql.Account
		target  mysql.Target
	}
	fold := c.Server().FoldTarget
	return refresh.Lookup[key, mysql.Grant]{
		Scope: "grants", All: c.ListGrants(ctx),
		KeyOf: func(grant mysql.Grant) key { return key{grant.Grantee, fold(grant.Target)} },
		Key:   key{grantee, fold(target)},
		One:   func() (mysql.Grant, error) { return c.FindGrant(ctx, grantee, target) },
	}.Find(ctx)
}

func findMembership(ctx context.Context, c *mysql.Client, role string, member mysql.Account) (mysql.Membership, error) {
	type key struct {
		role   string
		member mysql.Account
	}
	return refresh.Lookup[key, mysql.Membership]{
		Scope: "memberships", All: c.ListMemberships(ctx),
		KeyOf: func(found mysql.Membership) key { return key{found.Role, found.Member} },
		Key:   key{role, member},
		One:   func() (mysql.Membership, error) { return c.FindMembership(ctx, role, member) },
	}.Find(ctx)
}

func findDefaultRoles(ctx context.Context, c *mysql.Client, user mysql.Account) (mysql.DefaultRoles, error) {
	return refresh.Lookup[mysql.Account, mysql.DefaultRoles]{
		Scope: "default roles", All: c.ListDefaultRoles(ctx),
		KeyOf: func(defaults mysql.DefaultRoles) mysql.Account { return defaults.User },
		Key:   user,
		One:   func() (mysql.DefaultRoles, error) { return c.FindDefaultRoles(ctx, user) },
	}.Find(ctx)
}

func findSetting(ctx context.Context, c *mysql.Client, name string) (mysql.Setting, error) {
	return refresh.Lookup[string, mysql.Setting]{
		Scope: "settings", All: c.ListSettings(ctx), KeyOf: func(setting mysql.Setting) string { return setting.Name },
		Key: name, One: func() (mysql.Setting, error) { return c.FindSetting(ctx, name) },
	}.Find(ctx)
}

func withoutBuiltInDatabases(databases client.Listing[mysql.Database]) client.Listing[mysql.Database] {
	return client.Filter(databases, func(database mysql.Database) bool { return !database.IsBuiltIn() })
}

// stillThere is the error for what is found after the server accepted its removal.
func stillThere(format string, arguments ...any) error {
	return client.Errorf(nil, format, arguments...).WithRemedy(
		"If an application or another tool sets it again, stop that first. To leave it, apply skip_destroy = true.")
}

// namingExtras has a listing first pass on, to be left out, what its objects have beyond their resources.
func namingExtras[O any](
	extras client.Listing[mysql.Extra], leaveOut func(mysql.Extra), listing client.Listing[O],
) client.Listing[O] {
	return client.Concat(client.Stream(func(func(O) bool) error {
		for extra, err := range extras {
			if err != nil {
				return err
			}
			leaveOut(extra)
		}
		return nil
	}), listing)
}

func findDatabaseAccess(ctx context.Context, c *mysql.Client, database string) (mysql.DatabaseAccess, error) {
	fold := c.Server().FoldName
	return refresh.Lookup[string, mysql.DatabaseAccess]{
		Scope: "database access", All: c.ListDatabaseAccess(ctx),
		KeyOf: func(found mysql.DatabaseAccess) string { return fold(found.Database) },
		Key:   fold(database),
		One:   func() (mysql.DatabaseAccess, error) { return c.FindDatabaseAccess(ctx, database) },
	}.Find(ctx)
}

func findRoleMembers(ctx context.Context, c *mysql.Client, role string) (mysql.RoleMembers, error) {
	return refresh.Lookup[string, mysql.RoleMembers]{
		Scope: "role members", All: c.ListRoleMembers(ctx), KeyOf: func(found mysql.RoleMembers) string { return found.Role },
		Key: role, One: func() (mysql.RoleMembers, error) { return c.FindRoleMembers(ctx, role) },
	}.Find(ctx)
}
