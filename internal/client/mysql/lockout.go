package mysql

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

var mysqlRole = regexp.MustCompile("`((?:[^`]|``)*)`@`%`")

// inheritedRoles returns the roles in an answer of CURRENT_ROLE(), and all that they hold.
func (c *Client) inheritedRoles(ctx context.Context, server *Server, active string) ([]string, error) {
	var roles []string
	if !server.MariaDB {
		for _, match := range mysqlRole.FindAllStringSubmatch(active, -1) {
			roles = append(roles, strings.ReplaceAll(match[1], "``", "`"))
		}
	} else if active != "" {
		roles = []string{active}
	}
	for i := 0; i < len(roles); i++ {
		held, err := client.Collect(c.memberships(ctx, lookup, server, server.matches(RoleAccount(roles[i]))))
		// A login that may not read memberships cannot manage roles either.
		if err != nil && !errors.Is(err, client.ErrPermission) {
			return nil, err
		}
		for _, membership := range held {
			if !slices.Contains(roles, membership.Role) {
				roles = append(roles, membership.Role)
			}
		}
	}
	return roles, nil
}

// actsAs reports whether the account is the client's login or one of the roles that it inherits.
func (s *Server) actsAs(account Account) bool {
	account = s.stored(account)
	return account == s.Login || slices.Contains(s.roles, account.Name) && account == s.stored(RoleAccount(account.Name))
}

// checkOwnUser keeps the client's login working through a change of its user. The old
// password may go only if the client logs in with the present one.
func (c *Client) checkOwnUser(
	ctx context.Context,
	current User,
	options UserOptions,
	credential Credential,
	reidentifies bool,
) error {
	if err := c.CheckOptions(current.Account, current.UserOptions, options); err != nil {
		return err
	}
	switch {
	case !c.Server().actsAs(current.Account):
		return nil
	case reidentifies && !credential.RetainOld:
		return ownAccessError("changing the password", current.Account)
	case !reidentifies && (!credential.DiscardOld || !current.HasOldPassword):
		return nil
	}
	password, err := c.password(ctx)
	if err == nil && !passwordMatches(current.Plugin, current.AuthString, password) {
		return client.Lockout("the change would discard the old password of %s, "+
			"which the provider may be logging in with", current.Account).
			WithRemedy("Give the provider the user's present password first.")
	}
	return err
}

// CheckOptions refuses to lock the client's login, or to demand more of its connections.
func (c *Client) CheckOptions(account Account, current, wanted UserOptions) error {
	if c.Server().actsAs(account) && (wanted.Locked || wanted.TLS != current.TLS && wanted.TLS.Kind != TLSNone) {
		return ownAccessError("locking the user, or changing what it needs to log in,", account)
	}
	return nil
}

// CheckDrop refuses to drop the client's login, or a role that it needs.
func (c *Client) CheckDrop(ctx context.Context, account Account) error {
	return c.checkLosing(ctx, "dropping it", account)
}

// CheckLeaving keeps the client in the roles that it needs. On MariaDB, its admin
// option on any role is also its only way to manage that role.
func (c *Client) CheckLeaving(ctx context.Context, membership Membership) error {
	const change = "revoking the role"
	server, role := c.Server(), RoleAccount(membership.Role)
	switch {
	case !server.actsAs(membership.Member):
		return nil
	case membership.Member.IsRole() || server.MariaDB && membership.AdminOption:
		return ownAccessError(change, role)
	}
	return c.checkLosing(ctx, change, role)
}

// checkLosing lets the client lose an active role only if that gives it nothing, and leads to no other role.
func (c *Client) checkLosing(ctx context.Context, change string, account Account) error {
	server := c.Server()
	if !server.actsAs(account) {
		return nil
	}
	if server.stored(account) == server.Login {
		return ownAccessError(change, account)
	}
	held, err := c.findRights(ctx, account)
	if err != nil {
		return err
	}
	for _, grant := range held.grants {
		if held.checkOwnAccess(grant.Target, grant.Privileges, grant.HasGrantOption()) != nil {
			return ownAccessError(change, account)
		}
	}
	_, err = client.First(c.memberships(ctx, lookup, server, server.matches(account)), "a role of the role")
	if !errors.Is(err, client.ErrNotFound) {
		return cmp.Or(err, ownAccessError(change, account))
	}
	return nil
}

func (c *Client) readLoginGlobal(ctx context.Context, r *rights) (err error) {
	switch global := (Target{Database: AllDatabases}); {
	case r.server.stored(r.grantee) == r.server.Login:
		r.loginGlobal = r.on(global)
	case r.server.actsAs(r.grantee):
		r.loginGlobal, err = c.findGrant(ctx, r.server.Login, global)
	}
	return err
}

// checkOwnAccess lets the client lose only what its login will still hold on the whole server.
func (r *rights) checkOwnAccess(target Target, revoked Privileges, losesOption bool) error {
	if !r.server.actsAs(r.grantee) {
		return nil
	}
	remaining := r.loginGlobal
	if target.Level() == LevelGlobal && r.server.stored(r.grantee) == r.server.Login {
		remaining = Grant{}
	}
	lost := revoked.where(func(privilege Privilege) bool {
		return !remaining.Privileges.Contains(Privilege{Name: privilege.Name})
	})
	if losesOption && !remaining.HasGrantOption() {
		lost = append(lost, Privilege{Name: privilegeGrantOption})
	}
	if len(lost) > 0 {
		return ownAccessError("revoking "+lost.String(), r.grantee)
	}
	return nil
}

// CheckSetting refuses a value that would bar the client's next connection.
func (c *Client) CheckSetting(ctx context.Context, name, value string) error {
	switch {
	case name == "require_secure_transport" && sameSetting(value, "ON"):
		return c.checkEncrypted(ctx)
	case name == "offline_mode" && sameSetting(value, "ON"), name == "init_connect" && value != "":
		if exempt, err := c.holdsAnyOf(ctx, "SUPER", "CONNECTION_ADMIN", "CONNECTION ADMIN"); err != nil || exempt {
			return err
		}
		return client.Lockout("%s could lock the provider out", name).
			WithRemedy("Grant its login CONNECTION_ADMIN, which exempts it.")
	}
	return nil
}

func ownAccessError(change string, account Account) error {
	return client.Lockout("%s would lock the provider out, because its own access comes from %s", change, account).
		WithRemedy("Make this change as another login. To stop managing the object and leave it on the server, " +
			"set skip_destroy.")
}
