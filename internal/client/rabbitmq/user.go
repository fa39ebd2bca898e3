package rabbitmq

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// User is a user of the internal authentication backend.
type User struct {
	Name string   `json:"name"`
	Tags []string `json:"tags"`
	// PasswordHash is empty for a user who has no password.
	PasswordHash     string `json:"password_hash"`
	HashingAlgorithm string `json:"hashing_algorithm,omitempty"`
	Limits           Limits `json:"limits,omitempty"`
}

// ValidateUserName says why the management API cannot address a user of that name.
func ValidateUserName(name string) error {
	if name == "bulk-delete" || name == "without-permissions" {
		return fmt.Errorf("the management API uses the path users/%s for something else", name)
	}
	return ValidateName(name)
}

// FindUser finds a user.
func (c *Client) FindUser(ctx context.Context, name string) (User, error) {
	return fetch[User](ctx, c, get("users", name))
}

// ListUsers lists the users.
func (c *Client) ListUsers(ctx context.Context) client.Listing[User] {
	return list[User](ctx, c, get("users"))
}

// CreateUser creates a user with a name, tags and limits. If the password is
// empty, none opens the account.
func (c *Client) CreateUser(ctx context.Context, user User, password string) error {
	user.PasswordHash, user.HashingAlgorithm = "", ""
	return c.putUser(ctx, user, password)
}

// CreateGeneratedUser is CreateUser for a long random password. It sends a hash, to which
// the server does not apply the rules that it has for the passwords that people choose.
func (c *Client) CreateGeneratedUser(ctx context.Context, user User, password string) error {
	user.PasswordHash, user.HashingAlgorithm = hashPassword(password), "rabbit_password_hashing_sha256"
	return c.putUser(ctx, user, "")
}

// UpdateUser sets a user's tags and limits, and the password unless it is empty.
func (c *Client) UpdateUser(ctx context.Context, user User, password string) error {
	if err := c.CheckUserUpdate(ctx, user, password); err != nil {
		return err
	}
	current, err := c.FindUser(ctx, user.Name)
	if err != nil {
		return err
	}
	if password != "" || !slices.Equal(CanonicalTags(user.Tags), slices.Sorted(slices.Values(current.Tags))) {
		// A write that leaves out the hash wipes the password.
		current.Tags = user.Tags
		if err := c.putUser(ctx, current, password); err != nil {
			return err
		}
	}
	return c.changeLimits(ctx, "user-limits", user.Name, current.Limits, user.Limits, LimitConnections, LimitChannels)
}

// ReplaceUser makes a user as CreateUser would. It is not deleted first, so its
// permissions stay, and so do its topic permissions, without which every routing key would be allowed.
func (c *Client) ReplaceUser(ctx context.Context, user User, password string) error {
	if err := c.CheckUserDeletion(user.Name); err != nil {
		return err
	}
	current, err := c.FindUser(ctx, user.Name)
	if client.IgnoreNotFound(err) != nil {
		return err
	}
	if err := c.CreateUser(ctx, user, password); err != nil {
		return err
	}
	return c.changeLimits(ctx, "user-limits", user.Name, current.Limits, user.Limits, LimitConnections, LimitChannels)
}

// CheckUserUpdate refuses a change that would end the client's own login.
func (c *Client) CheckUserUpdate(ctx context.Context, user User, password string) error {
	if !c.IsSelf(user.Name) {
		return nil
	}
	if !slices.Contains(CanonicalTags(user.Tags), TagAdministrator) {
		return client.Lockout("it would lock the provider out: its own user %q would lose the administrator tag", user.Name).
			WithRemedy(lockoutRemedy)
	}
	own, err := c.settings.PasswordOr(ctx, c.urlPassword)
	if err == nil && password != "" && password != own {
		return client.Lockout("it would lock the provider out: the password of its own user %q would change", user.Name).
			WithRemedy(lockoutRemedy)
	}
	return err
}

// CheckUserDeletion refuses to delete the client's own user.
func (c *Client) CheckUserDeletion(name string) error {
	if c.IsSelf(name) {
		return client.Lockout("it would lock the provider out: user %q is the provider's own", name).
			WithRemedy(lockoutRemedy)
	}
	return nil
}

// DeleteUser deletes a user, which closes its connections and drops its permissions.
func (c *Client) DeleteUser(ctx context.Context, name string) error {
	if err := c.CheckUserDeletion(name); err != nil {
		return err
	}
	return c.do(ctx, remove("users", name))
}

// putUser sends a password as text, since only then does the server apply its rules. It logs no request's body.
func (c *Client) putUser(ctx context.Context, user User, password string) error {
	body := map[string]any{"tags": CanonicalTags(user.Tags)}
	if len(user.Limits) > 0 {
		body["limits"] = user.Limits
	}
	if password != "" {
		body["password"] = password
	} else {
		body["password_hash"] = user.PasswordHash
		if user.HashingAlgorithm != "" {
			body["hashing_algorithm"] = user.HashingAlgorithm
		}
	}
	return client.Conceal(c.do(ctx, put(body, "users", user.Name)), password)
}

// hashPassword hashes as the server does.
func hashPassword(password string) string {
	salt := make([]byte, 4)
	_, _ = rand.Read(salt)
	digest := sha256.Sum256(slices.Concat(salt, []byte(password)))
	return base64.StdEncoding.EncodeToString(slices.Concat(salt, digest[:]))
}

// lockoutRemedy is for every change that the client refuses to make to its own user.
const lockoutRemedy = "Make this change while logged in as another administrator."
