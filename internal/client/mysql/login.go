package mysql

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// Login is a short-lived user.
//
// MariaDB has nowhere to note anything on a user, so on both servers the expiry is
// stored, in Unix time, as the limit of updates per hour: a number that nobody reaches.
// The server itself can expire only the password, and only after whole days.
type Login struct {
	Account
	ExpiresAt time.Time
}

// passwordLifetime returns the whole days that a password of some age must last, to outlive the login.
func (l Login) passwordLifetime(age time.Duration) int64 {
	const day = 24 * time.Hour
	return min(int64(max(age+time.Until(l.ExpiresAt), 0)/day)+1, math.MaxUint16)
}

// CreateLogin creates a user whose roles are active as it logs in. MariaDB activates only the first.
func (c *Client) CreateLogin(ctx context.Context, login Login, credential Credential, roles []string) error {
	options := DefaultUserOptions()
	options.Limits.UpdatesPerHour, options.PasswordLifetime = login.ExpiresAt.Unix(), login.passwordLifetime(0)
	if err := c.CreateUser(ctx, login.Account, options, credential); err != nil || len(roles) == 0 {
		return err
	}
	var (
		statements []string
		active     []Account
	)
	for _, role := range roles {
		active = append(active, RoleAccount(role))
		statements = append(statements, Membership{Role: role, Member: login.Account}.grant())
	}
	server := c.Server()
	if server.MariaDB {
		active = active[:1]
	}
	return c.exec(ctx, append(statements, server.setDefaultRoles(login.Account, active))...)
}

// RenewLogin records a later expiry.
func (c *Client) RenewLogin(ctx context.Context, login Login) error {
	server, age := c.Server(), "UNIX_TIMESTAMP() - UNIX_TIMESTAMP(password_last_changed)"
	if server.MariaDB {
		age = "UNIX_TIMESTAMP() - CAST(JSON_VALUE(Priv, '$.password_last_changed') AS SIGNED)"
	}
	statement := "SELECT " + age + " FROM " + server.accountTable() + " WHERE " + server.matches(login.Account)
	seconds, err := client.First(lookup(ctx, c, statement, scanValue[int64]), login.String())
	// A login that may not read accounts can still renew, though the password then lasts only from when it was set.
	if err != nil && !errors.Is(err, client.ErrPermission) {
		return err
	}
	return c.exec(ctx, fmt.Sprintf("ALTER USER %s WITH MAX_UPDATES_PER_HOUR %d PASSWORD EXPIRE INTERVAL %d DAY",
		login.quoted(), login.ExpiresAt.Unix(), login.passwordLifetime(time.Duration(seconds)*time.Second)))
}

// LockLogin refuses a login's new connections.
func (c *Client) LockLogin(ctx context.Context, login Login) error {
	if err := c.CheckDrop(ctx, login.Account); err != nil {
		return err
	}
	return c.exec(ctx, "ALTER USER IF EXISTS "+login.quoted()+" ACCOUNT LOCK")
}

// ListLogins lists the users whose names hold "_exp", with what would be their expiry.
func (c *Client) ListLogins(ctx context.Context) client.Listing[Login] {
	return client.Fetch(func() ([]Login, error) {
		users, err := client.Collect(c.users(ctx, query, "INSTR(User, '_exp') > 0"))
		logins := make([]Login, len(users))
		for i, user := range users {
			logins[i] = Login{Account: user.Account, ExpiresAt: time.Unix(user.Limits.UpdatesPerHour, 0)}
		}
		return logins, err
	})
}
