package mongodb

import (
	"context"
	"fmt"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// RoleName identifies a role.
type RoleName struct {
	Name     string `bson:"role"`
	Database string `bson:"db"`
}

func (n RoleName) String() string { return fmt.Sprintf("role %q in database %q", n.Name, n.Database) }

// UserName identifies a user.
type UserName struct {
	Name     string `bson:"user"`
	Database string `bson:"db"`
}

func (n UserName) String() string { return fmt.Sprintf("user %q in database %q", n.Name, n.Database) }

// Restriction allows a login between some addresses, each an IP address or a CIDR range.
// A nil list allows any address, and an empty one, which only the server can give, none.
type Restriction struct {
	ClientSources   []string `bson:"clientSource,omitempty"`
	ServerAddresses []string `bson:"serverAddress,omitempty"`
}

// SameRestrictions reports whether two lists allow the same logins, in whatever order.
func SameRestrictions(a, b []Restriction) bool {
	describe := func(restrictions []Restriction) []string {
		var described []string
		for _, restriction := range restrictions {
			clients, servers := restriction.ClientSources, restriction.ServerAddresses
			described = append(described, fmt.Sprintf("%t %q to %t %q", clients == nil, sorted(clients), servers == nil,
				sorted(servers)))
		}
		return sorted(described)
	}
	return slices.Equal(describe(a), describe(b))
}

// AllowAnyLogin reports whether the restrictions keep nobody out.
func AllowAnyLogin(restrictions []Restriction) bool {
	open := func(addresses []string) bool {
		return addresses == nil || slices.Contains(addresses, "0.0.0.0/0") && slices.Contains(addresses, "::/0")
	}
	return len(restrictions) == 0 ||
		slices.ContainsFunc(restrictions, func(r Restriction) bool {
			return open(r.ClientSources) && open(r.ServerAddresses)
		})
}

// withRestrictions adds a change of restrictions to the other requests of an update.
// It goes first, so that no new right is open to the old addresses, unless it lifts them.
func withRestrictions(requests []bson.D, update bson.D, old, restrictions []Restriction) []bson.D {
	update = append(update, field("authenticationRestrictions", array(restrictions)))
	switch {
	case SameRestrictions(old, restrictions):
		return requests
	case AllowAnyLogin(restrictions):
		return append(requests, update)
	}
	return append([]bson.D{update}, requests...)
}

// array keeps a nil slice from being sent as null.
func array[T any](elements []T) []T {
	return append([]T{}, elements...)
}

// inBatches describes named objects, many to a request. Only a request that names
// them shows their restrictions.
func inBatches[N, T any](names client.Listing[N], describe func([]N) client.Listing[T]) client.Listing[T] {
	batches := client.Fetch(func() ([][]N, error) {
		all, err := client.Collect(names)
		return slices.Collect(slices.Chunk(all, batchSize)), err
	})
	return client.Within(batches, describe)
}

// login is who the client is to the server.
type login struct {
	Users []UserName `bson:"authenticatedUsers"`
	// Roles includes those that are held through other roles.
	Roles []RoleName `bson:"authenticatedUserRoles"`
}

func (c *Client) login(ctx context.Context) (login, error) {
	if known := c.own.Load(); known != nil {
		return *known, nil
	}
	var reply struct {
		Login login `bson:"authInfo"`
	}
	err := c.read(ctx, AdminDatabase, command("connectionStatus", 1), &reply)
	if err == nil {
		c.own.Store(&reply.Login)
	}
	return reply.Login, err
}

// administersUsers reports whether the roles include one that can give back whatever is taken away.
func administersUsers(roles []RoleName) bool {
	return slices.Contains(roles, RoleName{"root", AdminDatabase}) ||
		slices.Contains(roles, RoleName{"userAdminAnyDatabase", AdminDatabase})
}

func ownUserLockout(user UserName, change string) error {
	return lockout("it logs in as %s, and will not %s", user, change)
}

// refuseRestrictedRoles refuses to give the client's own login a role whose restrictions would bind it.
func (c *Client) refuseRestrictedRoles(ctx context.Context, granted []RoleName) error {
	if len(granted) == 0 {
		return nil
	}
	for role, err := range c.describeRoles(ctx, granted[0].Database, granted) {
		if err != nil {
			return err
		}
		if role.restricted {
			return lockout("%s restricts where its holders log in from, and would bind its own login", role.RoleName)
		}
	}
	return nil
}

// refuseForOwnRole refuses a change to a role that the client's access rests on.
// A loss of rights is allowed to a login that can give them back.
func (c *Client) refuseForOwnRole(ctx context.Context, role RoleName, change string, onlyRights bool) error {
	own, err := c.login(ctx)
	if err != nil || !slices.Contains(own.Roles, role) {
		return err
	}
	if onlyRights {
		users, err := client.Collect(c.describeUsers(ctx, own.Users))
		if err != nil || slices.ContainsFunc(users, func(user User) bool { return administersUsers(user.Roles) }) {
			return err
		}
	}
	return lockout("its login holds %s, and it will not %s", role, change)
}

func lockout(format string, args ...any) error {
	return client.Lockout("this would lock the provider out: "+format, args...).
		WithRemedy("Make this change through another login.")
}
