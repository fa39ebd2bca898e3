package mysql

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// DefaultRoles are the roles that are active when a user logs in.
type DefaultRoles struct {
	User Account
	// Roles are sorted. A MySQL role at another host than AnyHost is shown as name@host.
	Roles []string
}

// ListDefaultRoles lists the default roles of every user, also of those who have none.
func (c *Client) ListDefaultRoles(ctx context.Context) client.Listing[DefaultRoles] {
	return c.defaultRoles(ctx, query, c.Server().everyAccount())
}

// FindDefaultRoles returns a user's default roles, which may be none.
func (c *Client) FindDefaultRoles(ctx context.Context, user Account) (DefaultRoles, error) {
	return client.First(c.defaultRoles(ctx, lookup, c.Server().matches(user)), user.String())
}

func (c *Client) defaultRoles(
	ctx context.Context, read reader[DefaultRoles], condition string,
) client.Listing[DefaultRoles] {
	server := c.Server()
	roles := `(SELECT JSON_ARRAYAGG(IF(DEFAULT_ROLE_HOST = '%', DEFAULT_ROLE_USER,
		CONCAT(DEFAULT_ROLE_USER, '@', DEFAULT_ROLE_HOST)))
		FROM mysql.default_roles AS d WHERE d.USER = a.User AND d.HOST = a.Host)`
	if server.MariaDB {
		roles = "IF(JSON_VALUE(Priv, '$.default_role') <> '', JSON_ARRAY(JSON_VALUE(Priv, '$.default_role')), NULL)"
	}
	statement := "SELECT " + server.accountColumns() + ", " + roles +
		" FROM " + server.accountTable() + " AS a WHERE " + condition
	return read(ctx, c, statement, func(rows *sql.Rows) (defaults DefaultRoles, err error) {
		var roles []byte
		if err = rows.Scan(&defaults.User.Name, &defaults.User.Host, &roles); err != nil || roles == nil {
			return defaults, err
		}
		err = json.Unmarshal(roles, &defaults.Roles)
		slices.Sort(defaults.Roles)
		return defaults, err
	})
}

// CheckDefaultRoles reports whether a user can have that many default roles.
func (s *Server) CheckDefaultRoles(count int) error {
	if s.MariaDB && count > 1 {
		return client.Errorf(client.ErrUnsupported, "MariaDB allows a user one default role, not %d", count).
			WithRemedy("Grant the roles to one role, and make that the default.")
	}
	return nil
}

// SetDefaultRoles replaces a user's default roles, which it must have been granted.
func (c *Client) SetDefaultRoles(ctx context.Context, defaults DefaultRoles) error {
	server := c.Server()
	if err := server.CheckDefaultRoles(len(defaults.Roles)); err != nil {
		return err
	}
	unlock, err := c.lockAccount(ctx, defaults.User)
	if err != nil {
		return err
	}
	defer unlock()
	current, err := c.FindDefaultRoles(ctx, defaults.User)
	if err != nil || slices.Equal(current.Roles, slices.Sorted(slices.Values(defaults.Roles))) {
		return err
	}
	// On MySQL the client activates all its roles itself.
	if server.MariaDB && defaults.User == server.Login && len(server.roles) > 0 {
		return ownAccessError("changing the default role", RoleAccount(server.roles[0]))
	}
	roles, err := c.resolveRoles(ctx, defaults)
	if err != nil {
		return err
	}
	return c.exec(ctx, server.setDefaultRoles(defaults.User, roles))
}

// resolveRoles tells a role at another host, shown as name@host, from one that has an @ in its name.
func (c *Client) resolveRoles(ctx context.Context, defaults DefaultRoles) (roles []Account, err error) {
	var granted []Account
	if strings.Contains(strings.Join(defaults.Roles, ""), "@") {
		granted, err = c.rolesOf(ctx, defaults.User)
	}
	for _, name := range defaults.Roles {
		role := RoleAccount(name)
		at := slices.IndexFunc(granted, func(other Account) bool { return other.Name+"@"+other.Host == name })
		if at >= 0 && !slices.Contains(granted, role) {
			role = granted[at]
		}
		roles = append(roles, role)
	}
	return roles, err
}

func (s *Server) setDefaultRoles(user Account, roles []Account) string {
	preposition := " TO "
	if s.MariaDB {
		preposition = " FOR "
	}
	quoted := make([]string, len(roles))
	for i, role := range roles {
		quoted[i] = role.quoted()
	}
	return "SET DEFAULT ROLE " + cmp.Or(strings.Join(quoted, ", "), "NONE") + preposition + user.quoted()
}
