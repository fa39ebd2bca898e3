package etcd

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"slices"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"golang.org/x/crypto/bcrypt"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// MaxPasswordBytes is all that bcrypt takes.
const MaxPasswordBytes = 72

// User is a login. The server never tells its password or a hash of it.
type User struct {
	Name  string
	Roles []string
}

// FindUser returns one user.
func (c *Client) FindUser(ctx context.Context, name string) (User, error) {
	reply, err := c.auth.UserGet(ctx, &pb.AuthUserGetRequest{Name: name})
	return User{Name: name, Roles: reply.GetRoles()}, c.unlessLoginIsGone(ctx, err)
}

// ListUsers lists the users in order.
func (c *Client) ListUsers(ctx context.Context) client.Listing[User] {
	return findEach(
		func() ([]string, error) {
			reply, err := c.auth.UserList(ctx, &pb.AuthUserListRequest{})
			return reply.GetUsers(), c.unlessLoginIsGone(ctx, err)
		},
		func(name string) (User, error) { return c.FindUser(ctx, name) },
	)
}

// CreateUser adds a user with its roles. Without a password it gets one that
// nobody knows: the empty one would let anyone in, and etcd's own option for no
// password can never be undone.
func (c *Client) CreateUser(ctx context.Context, user User, password string) error {
	// This request ignores a hash, so the password travels as it is.
	if _, err := c.auth.UserAdd(ctx, &pb.AuthUserAddRequest{
		Name: user.Name, Password: cmp.Or(password, rand.Text()),
	}); err != nil {
		return err
	}
	return c.grantRoles(ctx, user.Name, user.Roles)
}

// SetRoles leaves a user with exactly the given roles.
func (c *Client) SetRoles(ctx context.Context, user User) error {
	current, err := c.FindUser(ctx, user.Name)
	if err != nil {
		return err
	}
	revoked := client.Without(current.Roles, user.Roles)
	if slices.Contains(revoked, Root) {
		if err := c.CheckRevokeRoot(ctx, user.Name); err != nil {
			return err
		}
	}
	if err := c.grantRoles(ctx, user.Name, client.Without(user.Roles, current.Roles)); err != nil {
		return err
	}
	return pipeline(revoked, func(_ int, role string) error {
		_, err := c.auth.UserRevokeRole(ctx, &pb.AuthUserRevokeRoleRequest{Name: user.Name, Role: role})
		return ignore(err, rpctypes.ErrRoleNotGranted)
	})
}

// SetPassword changes a user's password.
func (c *Client) SetPassword(ctx context.Context, name, password string) error {
	if password == "" {
		return errors.New("the empty password would let anyone log in")
	}
	if err := c.CheckSetPassword(ctx, name, password); err != nil {
		return err
	}
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.DefaultCost)
	if err != nil {
		return err
	}
	if _, err = c.auth.UserChangePassword(ctx, &pb.AuthUserChangePasswordRequest{
		Name: name, HashedPassword: base64.StdEncoding.EncodeToString(hash),
	}); err != nil {
		return c.unlessLoginIsGone(ctx, err)
	}
	return c.checkTakesPassword(ctx, name, password)
}

// checkTakesPassword finds the user for whom etcd accepts a new password and drops it.
func (c *Client) checkTakesPassword(ctx context.Context, name, password string) error {
	err := c.route.send(ctx, pb.Auth_Authenticate_FullMethodName, &pb.AuthenticateRequest{Name: name, Password: password},
		&pb.AuthenticateResponse{})
	passwordless := errors.Is(err, errPasswordless)
	if errors.Is(err, rpctypes.ErrAuthNotEnabled) {
		passwordless, err = c.ignoresPasswords(ctx, name)
	}
	if passwordless {
		return client.Errorf(client.ErrUnsupported, "user %q was created with --no-password, so etcd gives it none", name).
			WithRemedy("Replace the user, or leave its password out.")
	}
	return err
}

// ignoresPasswords asks without a login, by offering a hash that does not decode. etcd accepts it only for a user whose
// password it never reads. For any other it changes nothing, and refuses with the error that a login has for the opposite.
func (c *Client) ignoresPasswords(ctx context.Context, name string) (bool, error) {
	_, err := c.auth.UserChangePassword(ctx, &pb.AuthUserChangePasswordRequest{Name: name, HashedPassword: "not base64"})
	return err == nil, ignore(err, errPasswordless)
}

// DeleteUser removes a user.
func (c *Client) DeleteUser(ctx context.Context, name string) error {
	if err := c.CheckDeleteUser(ctx, name); err != nil {
		return err
	}
	_, err := c.auth.UserDelete(ctx, &pb.AuthUserDeleteRequest{Name: name})
	return c.unlessLoginIsGone(ctx, err)
}

func (c *Client) grantRoles(ctx context.Context, user string, roles []string) error {
	return pipeline(roles, func(_ int, role string) error {
		_, err := c.auth.UserGrantRole(ctx, &pb.AuthUserGrantRoleRequest{User: user, Role: role})
		if errors.Is(err, rpctypes.ErrRoleNotFound) {
			// Not ErrNotFound, which would be taken to be about the user.
			return client.Errorf(nil, "role %q does not exist", role).
				WithRemedy("Create it first, and refer to its resource in roles.")
		}
		return err
	})
}
