package mongodb

import (
	"context"
	"errors"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// expiryField holds a temporary user's expiry in its custom data. The server does not act on it.
const expiryField = "expiresAt"

// TemporaryUser is a user that is meant to be dropped by some time.
type TemporaryUser struct {
	UserName
	// ExpiresAt is zero if the user has no expiry.
	ExpiresAt time.Time
}

func (u TemporaryUser) customData() bson.E {
	return field("customData", bson.M{expiryField: u.ExpiresAt})
}

// CreateTemporaryUser creates a user and records its expiry.
func (c *Client) CreateTemporaryUser(ctx context.Context, user TemporaryUser, password string, roles []RoleName) error {
	request := command("createUser", user.Name, field("roles", array(roles)), user.customData())
	return c.write(ctx, user.Database, append(request, credentialFields(user.Name, password, []string{ScramSHA256})...))
}

// RenewTemporaryUser records another expiry.
func (c *Client) RenewTemporaryUser(ctx context.Context, user TemporaryUser) error {
	return c.write(ctx, user.Database, command("updateUser", user.Name, user.customData()))
}

// ListTemporaryUsers lists the users whose names match a regular expression: those of
// all databases, or those beside the client's own user if it may see no others.
func (c *Client) ListTemporaryUsers(ctx context.Context, pattern string) client.Listing[TemporaryUser] {
	type document struct {
		UserName   `bson:",inline"`
		CustomData bson.Raw `bson:"customData"`
	}
	documents := client.Fetch(func() ([]document, error) {
		filter := bson.M{"user": bson.Regex{Pattern: pattern}}
		users, err := client.Collect(usersInfo[document](ctx, c, "", filter))
		if !errors.Is(err, client.ErrPermission) {
			return users, err
		}
		own, loginErr := c.login(ctx)
		if len(own.Users) == 0 {
			return nil, errors.Join(err, loginErr)
		}
		return client.Collect(usersInfo[document](ctx, c, own.Users[0].Database, filter))
	})
	return convert(documents, func(user document) (TemporaryUser, error) {
		expiry, _ := user.CustomData.Lookup(expiryField).TimeOK()
		return TemporaryUser{user.UserName, expiry}, nil
	})
}
