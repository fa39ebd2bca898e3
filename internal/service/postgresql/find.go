package postgresql

import (
	"cmp"
	"context"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework/refresh"
)

func findRole(ctx context.Context, c *postgresql.Client, name string) (postgresql.Role, error) {
	return refresh.Lookup[string, postgresql.Role]{
		Scope: "roles", All: c.ListRoles(ctx),
		KeyOf: func(o postgresql.Role) string { return o.Name },
		Key:   name,
		One:   func() (postgresql.Role, error) { return c.FindRole(ctx, name) },
	}.Find(ctx)
}

func findMembership(
	ctx context.Context, c *postgresql.Client, grantedRole, member string,
) (postgresql.Membership, error) {
	return refresh.Lookup[[2]string, postgresql.Membership]{
		Scope: "memberships", All: c.ListMemberships(ctx),
		KeyOf: func(o postgresql.Membership) [2]string { return [2]string{o.GrantedRole, o.Member} },
		Key:   [2]string{grantedRole, member},
		One:   func() (postgresql.Membership, error) { return c.FindMembership(ctx, grantedRole, member) },
	}.Find(ctx)
}

func findDatabase(ctx context.Context, c *postgresql.Client, name string) (postgresql.Database, error) {
	return refresh.Lookup[string, postgresql.Database]{
		Scope: "databases", All: c.ListDatabases(ctx),
		KeyOf: func(o postgresql.Database) string { return o.Name },
		Key:   name,
		One:   func() (postgresql.Database, error) { return c.FindDatabase(ctx, name) },
	}.Find(ctx)
}

func findSchema(ctx context.Context, c *postgresql.Client, database, name string) (postgresql.Schema, error) {
	return refresh.Lookup[string, postgresql.Schema]{
		Scope: "schemas/" + database, All: c.ListSchemas(ctx, database),
		KeyOf: func(o postgresql.Schema) string { return o.Name },
		Key:   name,
		One:   func() (postgresql.Schema, error) { return c.FindSchema(ctx, database, name) },
	}.Find(ctx)
}

// findRights shares one listing among the grants of all roles on one schema's objects of a kind.
func findRights(ctx context.Context, c *postgresql.Client, target postgresql.GrantTarget) (postgresql.Rights, error) {
	rights, err := refresh.Lookup[string, postgresql.Rights]{
		Scope: "rights/" + target.Scope(), All: c.ListRights(ctx, target),
		KeyOf: postgresql.Rights.Scope,
		Key:   target.Scope(),
		One:   func() (postgresql.Rights, error) { return c.FindRights(ctx, target) },
	}.Find(ctx)
	if err != nil {
		return rights, err
	}
	if !rights.Covers(target.Role) {
		return c.FindRights(ctx, target)
	}
	return rights.Narrow(target)
}

func findDefaultPrivileges(
	ctx context.Context, c *postgresql.Client, key postgresql.DefaultPrivilegesKey,
) (postgresql.DefaultPrivileges, error) {
	return refresh.Lookup[postgresql.DefaultPrivilegesKey, postgresql.DefaultPrivileges]{
		Scope: "default privileges/" + key.Database, All: c.ListDefaultPrivileges(ctx, key.Database),
		KeyOf: func(o postgresql.DefaultPrivileges) postgresql.DefaultPrivilegesKey { return o.DefaultPrivilegesKey },
		Key:   key,
		One:   func() (postgresql.DefaultPrivileges, error) { return c.FindDefaultPrivileges(ctx, key) },
	}.Find(ctx)
}

// lister is a method of the client that lists one kind of object in a database, or in all if its name is empty.
type lister[O any] func(c *postgresql.Client, ctx context.Context, database string) client.Listing[O]

func findExtension(ctx context.Context, c *postgresql.Client, database, name string) (postgresql.Extension, error) {
	return refresh.Lookup[string, postgresql.Extension]{
		Scope: "extensions/" + database, All: c.ListExtensions(ctx, orDefault(c, database)),
		KeyOf: func(o postgresql.Extension) string { return o.Name },
		Key:   name,
		One:   func() (postgresql.Extension, error) { return c.FindExtension(ctx, database, name) },
	}.Find(ctx)
}

func findFunction(
	ctx context.Context, c *postgresql.Client, database, schema, name string, inputs []string,
) (postgresql.Function, error) {
	type key struct{ schema, name, signature string }
	return refresh.Lookup[key, postgresql.Function]{
		Scope: "functions/" + database, All: c.ListFunctions(ctx, orDefault(c, database)),
		KeyOf: func(o postgresql.Function) key { return key{o.Schema, o.Name, strings.Join(o.ArgumentTypes, ", ")} },
		Key:   key{schema, name, strings.Join(inputs, ", ")},
		One:   func() (postgresql.Function, error) { return c.FindFunction(ctx, database, schema, name, inputs) },
	}.Find(ctx)
}

func findPolicy(
	ctx context.Context, c *postgresql.Client, database, schema, table, name string,
) (postgresql.Policy, error) {
	return refresh.Lookup[[3]string, postgresql.Policy]{
		Scope: "policies/" + database, All: c.ListPolicies(ctx, database),
		KeyOf: func(o postgresql.Policy) [3]string { return [3]string{o.Schema, o.Table, o.Name} },
		Key:   [3]string{schema, table, name},
		One:   func() (postgresql.Policy, error) { return c.FindPolicy(ctx, database, schema, table, name) },
	}.Find(ctx)
}

func findRowSecurity(
	ctx context.Context, c *postgresql.Client, database, schema, table string,
) (postgresql.RowSecurity, error) {
	return refresh.Lookup[[2]string, postgresql.RowSecurity]{
		Scope: "row security/" + database, All: c.ListRowSecurity(ctx, database),
		KeyOf: func(o postgresql.RowSecurity) [2]string { return [2]string{o.Schema, o.Table} },
		Key:   [2]string{schema, table},
		One:   func() (postgresql.RowSecurity, error) { return c.FindRowSecurity(ctx, database, schema, table) },
	}.Find(ctx)
}

func findPublication(ctx context.Context, c *postgresql.Client, database, name string) (postgresql.Publication, error) {
	return refresh.Lookup[string, postgresql.Publication]{
		Scope: "publications/" + database, All: c.ListPublications(ctx, orDefault(c, database)),
		KeyOf: func(o postgresql.Publication) string { return o.Name },
		Key:   name,
		One:   func() (postgresql.Publication, error) { return c.FindPublication(ctx, database, name) },
	}.Find(ctx)
}

func findSubscription(
	ctx context.Context, c *postgresql.Client, database, name string,
) (postgresql.Subscription, error) {
	database = orDefault(c, database)
	return refresh.Lookup[[2]string, postgresql.Subscription]{
		Scope: "subscriptions", All: c.ListSubscriptions(ctx, ""),
		KeyOf: func(o postgresql.Subscription) [2]string { return [2]string{o.Database, o.Name} },
		Key:   [2]string{database, name},
		One:   func() (postgresql.Subscription, error) { return c.FindSubscription(ctx, database, name) },
	}.Find(ctx)
}

func findReplicationSlot(ctx context.Context, c *postgresql.Client, name string) (postgresql.ReplicationSlot, error) {
	return refresh.Lookup[string, postgresql.ReplicationSlot]{
		Scope: "replication slots", All: c.ListReplicationSlots(ctx),
		KeyOf: func(o postgresql.ReplicationSlot) string { return o.Name },
		Key:   name,
		One:   func() (postgresql.ReplicationSlot, error) { return c.FindReplicationSlot(ctx, name) },
	}.Find(ctx)
}

func findForeignServer(
	ctx context.Context, c *postgresql.Client, database, name string,
) (postgresql.ForeignServer, error) {
	return refresh.Lookup[string, postgresql.ForeignServer]{
		Scope: "foreign servers/" + database, All: c.ListForeignServers(ctx, orDefault(c, database)),
		KeyOf: func(o postgresql.ForeignServer) string { return o.Name },
		Key:   name,
		One:   func() (postgresql.ForeignServer, error) { return c.FindForeignServer(ctx, database, name) },
	}.Find(ctx)
}

func findUserMapping(
	ctx context.Context, c *postgresql.Client, database, server, role string,
) (postgresql.UserMapping, error) {
	return refresh.Lookup[[2]string, postgresql.UserMapping]{
		Scope: "user mappings/" + database, All: c.ListUserMappings(ctx, orDefault(c, database)),
		KeyOf: func(o postgresql.UserMapping) [2]string { return [2]string{o.ForeignServer, o.Role} },
		Key:   [2]string{server, role},
		One:   func() (postgresql.UserMapping, error) { return c.FindUserMapping(ctx, database, server, role) },
	}.Find(ctx)
}

func findSecurityLabel(
	ctx context.Context, c *postgresql.Client, sought postgresql.SecurityLabel,
) (postgresql.SecurityLabel, error) {
	scope, all := "security labels/"+sought.Database, c.ListSecurityLabels(ctx, orDefault(c, sought.Database))
	if postgresql.LabelKinds[sought.ObjectType].Shared {
		scope, all = "security labels", c.ListSharedSecurityLabels(ctx)
	}
	return refresh.Lookup[[6]string, postgresql.SecurityLabel]{
		Scope: scope, All: all, KeyOf: postgresql.SecurityLabel.Key, Key: sought.Key(),
		One: func() (postgresql.SecurityLabel, error) { return c.FindSecurityLabel(ctx, sought) },
	}.Find(ctx)
}

func findSetting(ctx context.Context, c *postgresql.Client, sought postgresql.Setting) (postgresql.Setting, error) {
	return refresh.Lookup[[3]string, postgresql.Setting]{
		Scope: "settings", All: c.ListSettings(ctx),
		KeyOf: func(o postgresql.Setting) [3]string { return [3]string{o.Database, o.Role, o.Name} },
		Key:   [3]string{sought.Database, sought.Role, sought.Name},
		One:   func() (postgresql.Setting, error) { return c.FindSetting(ctx, sought) },
	}.Find(ctx)
}

// orDefault is for the refresh after a move, from a provider that did not record the database.
func orDefault(c *postgresql.Client, database string) string {
	return cmp.Or(database, c.DefaultDatabase())
}

func findRoleMembers(ctx context.Context, c *postgresql.Client, role string) (postgresql.RoleMembers, error) {
	return refresh.Lookup[string, postgresql.RoleMembers]{
		Scope: "role members", All: c.ListRoleMembers(ctx),
		KeyOf: func(o postgresql.RoleMembers) string { return o.Role },
		Key:   role,
		One:   func() (postgresql.RoleMembers, error) { return c.FindRoleMembers(ctx, role) },
	}.Find(ctx)
}
