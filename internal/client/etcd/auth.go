package etcd

import (
	"context"
	"errors"
	"slices"
	"strings"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// AuthEnabled reports whether the cluster demands a login.
func (c *Client) AuthEnabled(ctx context.Context) (bool, error) {
	reply, err := c.auth.AuthStatus(ctx, &pb.AuthStatusRequest{})
	if errors.Is(err, client.ErrPermission) {
		// Some versions tell only an administrator; nothing is denied while it is off.
		return true, nil
	}
	return reply.GetEnabled(), err
}

// DisableAuth opens the cluster to everyone who can reach it.
func (c *Client) DisableAuth(ctx context.Context) error {
	_, err := c.auth.AuthDisable(ctx, &pb.AuthDisableRequest{})
	return err
}

// EnableAuth makes the cluster demand a login, unless the client's own would not work.
//
// etcd checks no password until then. So a spare administrator stands by, to turn
// authentication off again if the client's login turns out to be refused.
func (c *Client) EnableAuth(ctx context.Context) error {
	enabled, err := c.AuthEnabled(ctx)
	if err != nil {
		return err
	}
	if enabled {
		return c.proveLogin(ctx)
	}
	if err := c.checkIsAdministrator(ctx); err != nil {
		return err
	}

	// Stopping halfway could lock everyone out, so each step outlasts faults and cancellation.
	ctx = context.WithoutCancel(ctx)
	spare := newSpare(c.route)
	err = c.persist(ctx, func() error {
		if err := ignore(c.CreateUser(ctx, User{Name: spare.name}, spare.password), client.ErrAlreadyExists); err != nil {
			return err
		}
		return c.grantRoles(ctx, spare.name, []string{Root})
	})
	if err == nil {
		err = c.enableOrRevert(ctx, spare)
	}
	if failure := c.persist(ctx, func() error { return spare.remove(ctx) }); failure != nil {
		// Not transient: another try would succeed, and leave the user unreported.
		return client.Errorf(nil, `the temporary user %q may be left with the role "root": %v`,
			spare.name, errors.Join(failure, err)).
			WithRemedy("Delete that user, whose password nobody knows, and apply again.")
	}
	return err
}

// enableOrRevert leaves authentication on only once the client's login has been seen to work.
func (c *Client) enableOrRevert(ctx context.Context, spare spare) error {
	err := c.persist(ctx, func() error {
		if err := spare.enableAuth(ctx); err != nil {
			return err
		}
		refusal := c.proveLogin(ctx)
		if refusal == nil || client.IsTransient(refusal) {
			return refusal
		}
		return client.Lockout("authentication stays off, because it would lock the provider out: %v", refusal).
			WithRemedy("Give the provider the password that its user has on the server. " +
				"A client certificate counts only if the server has --client-cert-auth.")
	})
	if err == nil {
		return nil
	}
	if failure := c.persist(ctx, func() error { return spare.disableAuth(ctx) }); failure != nil {
		return client.Errorf(nil, "authentication may be on without a working login, "+
			"as it could not be turned off again: %v", failure).
			WithRemedy(`Check "etcdctl auth status", and that the provider's login works.`)
	}
	return err
}

// proveLogin logs in first, because the server would take a request without a token for the client certificate's.
func (c *Client) proveLogin(ctx context.Context) error {
	if err := c.session.logIn(ctx, c.route); err != nil {
		return err
	}
	_, err := c.auth.RoleList(ctx, &pb.AuthRoleListRequest{})
	return c.unlessLoginIsGone(ctx, err)
}

func (c *Client) persist(ctx context.Context, step func() error) error {
	return client.Retry(ctx, c.settings.Log, client.RequestTimeout, client.IsTransient, step)
}

const remedyLogin = `Give the provider the username and password, or the client certificate, ` +
	`of a user with the role "root", and name that user in depends_on. ` +
	`etcd accepts any login until authentication is on.`

// CheckHasLogin fails if the client has nothing to log in with. It asks the server nothing.
func (c *Client) CheckHasLogin(ctx context.Context) error {
	if name, err := c.loginName(ctx); err != nil || name != "" {
		return err
	}
	return client.Lockout("turning authentication on would lock the provider out, as it has no login").
		WithRemedy(remedyLogin)
}

func (c *Client) checkIsAdministrator(ctx context.Context) error {
	name, err := c.loginName(ctx)
	if err != nil || name == "" {
		return c.CheckHasLogin(ctx)
	}
	user, err := c.FindUser(ctx, name)
	if client.IgnoreNotFound(err) != nil {
		return err
	}
	if !slices.Contains(user.Roles, Root) {
		return client.Lockout(`turning authentication on would lock the provider out, `+
			`as there is no user %q with the role "root"`, name).WithRemedy(remedyLogin)
	}
	return nil
}

// loginName returns the user that the server takes the client for, if any.
func (c *Client) loginName(ctx context.Context) (string, error) {
	if password, err := c.session.password(ctx); err != nil || password != "" {
		return c.session.username, err
	}
	if tls := c.settings.TLS; tls != nil && len(tls.Certificates) > 0 && tls.Certificates[0].Leaf != nil {
		return tls.Certificates[0].Leaf.Subject.CommonName, nil
	}
	return "", nil
}

// CheckDeleteUser fails if deleting the user would lock the client out.
func (c *Client) CheckDeleteUser(ctx context.Context, name string) error {
	return c.refuseOnOwnLogin(ctx, name, "deleting")
}

// CheckRevokeRoot fails if taking Root from the user would lock the client out.
func (c *Client) CheckRevokeRoot(ctx context.Context, name string) error {
	return c.refuseOnOwnLogin(ctx, name, `taking the role "root" from`)
}

// CheckSetPassword fails if giving the user this password would lock the client out.
func (c *Client) CheckSetPassword(ctx context.Context, name, password string) error {
	if own, err := c.session.password(ctx); err != nil || own == "" || own == password {
		return err
	}
	return c.refuseOnOwnLogin(ctx, name, "changing the password of")
}

// refuseOnOwnLogin fails if user is the client's login, and the cluster demands one.
func (c *Client) refuseOnOwnLogin(ctx context.Context, user, change string) error {
	if own, err := c.loginName(ctx); err != nil || own != user {
		return err
	}
	if enabled, err := c.AuthEnabled(ctx); err != nil || !enabled {
		return err
	}
	return client.Lockout("%s user %q would lock the provider out, as it logs in as that user", change, user).
		WithRemedy(`Make the change as another user with the role "root", or turn authentication off first.`)
}

// unlessLoginIsGone tells apart two errors that etcd words alike: that the user
// asked about does not exist, and that the one in the client's certificate or JWT does not.
func (c *Client) unlessLoginIsGone(ctx context.Context, err error) error {
	if !errors.Is(err, rpctypes.ErrUserNotFound) || !c.loginOutlivesUser() {
		return err
	}
	_, probe := c.auth.RoleGet(ctx, &pb.AuthRoleGetRequest{Role: Root})
	if errors.Is(probe, rpctypes.ErrUserNotFound) {
		return client.Errorf(client.ErrAuthentication, "the user that the provider logs in as does not exist").
			WithRemedy("Check the provider's username, or the common name in its client certificate.")
	}
	if client.IsTransient(probe) {
		return probe
	}
	return err
}

// loginOutlivesUser reports whether the server would take the client's requests for those of a deleted user.
// A simple token, which is random text and an index with a dot between them, is revoked with its user.
func (c *Client) loginOutlivesUser() bool {
	if token := c.session.token.Load(); token != nil && *token != "" {
		return strings.Count(*token, ".") != 1
	}
	return c.settings.TLS != nil
}
