package mongodb

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// The mechanisms that check a password.
const (
	ScramSHA1   = "SCRAM-SHA-1"
	ScramSHA256 = "SCRAM-SHA-256"
)

// User is a user of one database.
type User struct {
	UserName
	Roles []RoleName
	// Mechanisms is empty for an external user. In a write, empty leaves them to the server.
	Mechanisms   []string
	Restrictions []Restriction
	// CustomData has the syntax Data.
	CustomData string

	credentials credentials
}

type userDocument struct {
	UserName     `bson:",inline"`
	Roles        []RoleName
	Mechanisms   []string
	Restrictions []Restriction `bson:"authenticationRestrictions"`
	CustomData   bson.D        `bson:"customData"`
	Credentials  credentials
}

func (d userDocument) name() string { return d.Name }

// agents are the users that Atlas, Cloud Manager and Ops Manager make in admin for themselves.
var agents = []string{"mms-automation", "mms-automation-agent", "mms-backup-agent", "mms-monitoring-agent"}

// IsAgent reports whether the user belongs to the service that runs the deployment.
func (n UserName) IsAgent() bool {
	return n.Database == AdminDatabase && slices.Contains(agents, n.Name)
}

// FindUser finds one user.
func (c *Client) FindUser(ctx context.Context, name UserName) (User, error) {
	found := c.userLookups.find(ctx, name.Database, name.Name,
		func(ctx context.Context, names []string) client.Listing[userDocument] {
			return c.userDocuments(ctx, name.Database, names)
		})
	return client.First(convert(found, decodeUser), name.String())
}

// ListUsers lists the users of a database, or of all if it is empty.
func (c *Client) ListUsers(ctx context.Context, database string) client.Listing[User] {
	return inBatches(usersInfo[UserName](ctx, c, database, nil),
		func(names []UserName) client.Listing[User] { return c.describeUsers(ctx, names) })
}

// usersInfo lists the outline of each user in a database, or in all if it is empty.
func usersInfo[T any](ctx context.Context, c *Client, database string, filter bson.M) client.Listing[T] {
	return client.Fetch(func() ([]T, error) {
		request := command("usersInfo", 1)
		if database == "" {
			request = command("usersInfo", bson.M{"forAllDBs": true})
		}
		if filter != nil {
			request = append(request, field("filter", filter))
		}
		var reply struct{ Users []T }
		err := c.read(ctx, cmp.Or(database, AdminDatabase), request, &reply)
		return reply.Users, err
	})
}

func (c *Client) describeUsers(ctx context.Context, names []UserName) client.Listing[User] {
	return convert(c.userDocuments(ctx, names[0].Database, names), decodeUser)
}

// userDocuments takes a list of UserName, or of the names of users in the database.
func (c *Client) userDocuments(ctx context.Context, database string, names any) client.Listing[userDocument] {
	return client.Fetch(func() ([]userDocument, error) {
		var reply struct{ Users []userDocument }
		request := command("usersInfo", names, field("showAuthenticationRestrictions", true), field("showCredentials", true))
		err := c.read(ctx, database, request, &reply)
		return reply.Users, err
	})
}

func decodeUser(document userDocument) (user User, err error) {
	user = User{UserName: document.UserName, Roles: document.Roles, Restrictions: document.Restrictions,
		credentials: document.Credentials}
	if user.Database != ExternalDatabase {
		user.Mechanisms = sorted(document.Mechanisms)
	}
	user.CustomData, err = Data.formatDocument(document.CustomData)
	return user, err
}

// CreateUser creates a user. The server demands a password for all but external
// users, so without one the user gets one that nobody knows.
func (c *Client) CreateUser(ctx context.Context, user User, password string) error {
	request := command("createUser", user.Name, field("roles", array(user.Roles)))
	if user.Database != ExternalDatabase {
		request = append(request, credentialFields(user.Name, cmp.Or(password, rand.Text()), user.Mechanisms)...)
	}
	if len(user.Restrictions) > 0 {
		request = append(request, field("authenticationRestrictions", user.Restrictions))
	}
	request, err := appendParsed(request, "customData", Data, user.CustomData)
	if err != nil {
		return err
	}
	return c.write(ctx, user.Database, request)
}

// UpdateUser changes a user in place, and its password unless that is empty. Open connections stay.
func (c *Client) UpdateUser(ctx context.Context, user User, password string) error {
	// The server refuses to revoke a role that has been dropped since the caller looked.
	old, err := c.FindUser(ctx, user.UserName)
	if err != nil {
		return err
	}
	if len(user.Mechanisms) == 0 {
		// A password that comes without mechanisms would turn them all on.
		user.Mechanisms = old.Mechanisms
	}
	requests, err := userChanges(old, user, password)
	if err != nil {
		return err
	}
	if err := c.CheckUpdateUser(ctx, old, user, password); err != nil {
		return err
	}
	defer c.own.Store(nil)
	return c.writeAll(ctx, user.Database, requests)
}

// userChanges sets the password before it grants, so that no new role is open to the old one,
// and grants before it revokes, so that no right that stays is missing.
func userChanges(old, user User, password string) ([]bson.D, error) {
	var changes bson.D
	switch added := client.Without(user.Mechanisms, old.Mechanisms); {
	case password != "":
		changes = credentialFields(user.Name, password, user.Mechanisms)
	case len(added) > 0:
		return nil, fmt.Errorf("the server cannot add the mechanism %s without the password", added[0])
	case len(client.Without(old.Mechanisms, user.Mechanisms)) > 0:
		changes = bson.D{field("mechanisms", user.Mechanisms)}
	}
	if !Data.Same(old.CustomData, user.CustomData) {
		customData, err := Data.parse(user.CustomData)
		if err != nil {
			return nil, err
		}
		changes = append(changes, field("customData", customData))
	}

	var requests []bson.D
	if len(changes) > 0 {
		requests = append(requests, command("updateUser", user.Name, changes...))
	}
	if granted := client.Without(user.Roles, old.Roles); len(granted) > 0 {
		requests = append(requests, command("grantRolesToUser", user.Name, field("roles", granted)))
	}
	if revoked := client.Without(old.Roles, user.Roles); len(revoked) > 0 {
		requests = append(requests, command("revokeRolesFromUser", user.Name, field("roles", revoked)))
	}
	return withRestrictions(requests, command("updateUser", user.Name), old.Restrictions, user.Restrictions), nil
}

// CheckUpdateUser returns ErrLockout for a change that would take away the client's own access.
func (c *Client) CheckUpdateUser(ctx context.Context, old, user User, password string) error {
	own, err := c.login(ctx)
	if err != nil || !slices.Contains(own.Users, user.UserName) {
		return err
	}
	switch {
	case password != "" && !c.logsInWith(ctx, password):
		return ownUserLockout(user.UserName, "change its own password")
	case len(user.Mechanisms) > 0 && len(client.Without(old.Mechanisms, user.Mechanisms)) > 0:
		return ownUserLockout(user.UserName, "turn off a mechanism that it may log in with")
	case !AllowAnyLogin(user.Restrictions) && !SameRestrictions(old.Restrictions, user.Restrictions):
		return ownUserLockout(user.UserName, "restrict its own login")
	case len(client.Without(old.Roles, user.Roles)) > 0 && !administersUsers(user.Roles):
		return ownUserLockout(user.UserName, "revoke roles that it could not give back to itself")
	}
	return c.refuseRestrictedRoles(ctx, client.Without(user.Roles, old.Roles))
}

func (c *Client) logsInWith(ctx context.Context, password string) bool {
	own, err := c.drivers.settings.PasswordOr(ctx, c.drivers.address.password)
	return err == nil && own == password
}
