package postgresql

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// NoLimit is the connection limit of a role or database that has none.
const NoLimit = -1

// Role is a user or a group.
type Role struct {
	Name                   string
	Login                  bool
	Superuser              bool
	CreateDatabase         bool
	CreateRole             bool
	Inherit                bool
	Replication            bool
	BypassRowLevelSecurity bool
	ConnectionLimit        int64
	// ValidUntil is when its password expires, or zero for never.
	ValidUntil  time.Time
	Description string
	// Roles are those that it is a member of, sorted.
	Roles    []string
	Settings RoleSettings
	// PasswordHash is empty if it has no password, or if PasswordHidden.
	PasswordHash   string
	PasswordHidden bool
	BuiltIn        bool
}

// Password is a password to set. The empty one removes the role's.
type Password struct {
	Text string
	// AsText sends it unhashed, for a server whose password policy must see it.
	AsText bool
}

// ValidateRoleName is ValidateName for a role that is to be created.
func ValidateRoleName(name string) error {
	if name == Public || name == "none" || strings.HasPrefix(name, "pg_") {
		return fmt.Errorf("%q is reserved: no role may be named public or none, or start with pg_", name)
	}
	return ValidateName(name)
}

// FindRole returns one role.
func (c *Client) FindRole(ctx context.Context, name string) (Role, error) {
	found, err := askTogether(ctx, &c.roleReads, name, c.findRoles)
	if err != nil || found == nil {
		return Role{}, cmp.Or(err, missingRole(name))
	}
	return *found, nil
}

// findRoles returns nil for each name that no role has.
func (c *Client) findRoles(ctx context.Context, names []string) ([]*Role, error) {
	found := make([]*Role, len(names))
	for role, err := range c.roles(ctx, "r.rolname = ANY ($1::name[])", names) {
		if err != nil {
			return nil, err
		}
		for i, name := range names {
			if name == role.Name {
				found[i] = &role
			}
		}
	}
	return found, nil
}

func missingRole(name string) error {
	return missingObjects([]string{describe("role", name)})
}

// ListRoles lists all roles by name, the built-in ones too.
func (c *Client) ListRoles(ctx context.Context) client.Listing[Role] {
	return c.roles(ctx, "true")
}

func (c *Client) roles(ctx context.Context, condition string, args ...any) client.Listing[Role] {
	hidden, hash := !c.known().readsHashes, "''"
	if !hidden {
		hash = "(SELECT coalesce(rolpassword, '') FROM pg_authid WHERE oid = r.oid)"
	}
	return list(ctx, c, "", func(row pgx.CollectableRow) (Role, error) {
		var (
			role       = Role{PasswordHidden: hidden}
			validUntil *time.Time
			settings   []string
		)
		err := row.Scan(&role.Name, &role.Login, &role.Superuser, &role.CreateDatabase, &role.CreateRole, &role.Inherit,
			&role.Replication, &role.BypassRowLevelSecurity, &role.ConnectionLimit, &validUntil, &role.Description,
			&role.Roles, &settings, &role.PasswordHash, &role.BuiltIn)
		if err != nil {
			return role, err
		}
		if validUntil != nil {
			role.ValidUntil = validUntil.UTC()
		}
		role.Settings, err = parseRoleSettings(settings)
		return role, err
	}, `
		SELECT r.rolname, r.rolcanlogin, r.rolsuper, r.rolcreatedb, r.rolcreaterole, r.rolinherit,
			r.rolreplication, r.rolbypassrls, r.rolconnlimit,
			CASE WHEN r.rolvaliduntil = '-infinity' THEN 'epoch' ELSE nullif(r.rolvaliduntil, 'infinity') END,
			coalesce((SELECT description FROM pg_shdescription WHERE objoid = r.oid AND classoid = 'pg_authid'::regclass), ''),
			ARRAY(SELECT DISTINCT pg_get_userbyid(m.roleid) FROM pg_auth_members m WHERE m.member = r.oid
				AND `+c.deliberateMembership()+` ORDER BY 1),
			r.rolconfig, `+hash+`, `+builtInRole+`
		FROM pg_roles r WHERE `+condition+` ORDER BY r.rolname`, args...)
}

// CreateRole creates a role, with no password if that is nil.
func (c *Client) CreateRole(ctx context.Context, role Role, password *Password) error {
	blank := Role{Name: role.Name, Inherit: true, ConnectionLimit: NoLimit}
	options, err := roleOptions(blank, role, password)
	if err != nil {
		return err
	}
	return c.changeRole(ctx, blank, role, "CREATE ROLE "+quoteIdentifier(role.Name)+options, password != nil)
}

// UpdateRole sends what differs: an administrator may not so much as repeat some
// attributes. A nil password leaves the role's alone.
func (c *Client) UpdateRole(ctx context.Context, from, to Role, password *Password) error {
	if len(client.Without(from.Roles, to.Roles)) > 0 {
		// The same apply may have renamed a role that this one leaves.
		c.naming.RLock()
		defer c.naming.RUnlock()
		now, err := c.FindRole(ctx, to.Name)
		if err != nil {
			return err
		}
		from.Roles = now.Roles
	}
	if err := c.checkOwnRole(ctx, from, to, password); err != nil {
		return err
	}
	options, err := roleOptions(from, to, password)
	if err != nil {
		return err
	}
	left := client.Without(from.Roles, to.Roles)
	alter := when(options != "", "ALTER ROLE "+quoteIdentifier(to.Name)+options)
	if err := c.changeRole(ctx, from, to, alter, password != nil); err != nil {
		return err
	}
	remaining, err := c.membershipsIn(ctx, to.Name, left)
	if err != nil {
		return err
	}
	if len(remaining) > 0 {
		return remaining[0].Remains().WithRemedy("Have that grantor revoke it, or add it to roles.")
	}
	return c.endSessionsOfFormerMembers(ctx, []string{to.Name}, left...)
}

// membershipsIn returns those of a role's memberships that are in some roles.
func (c *Client) membershipsIn(ctx context.Context, member string, grantedRoles []string) ([]Membership, error) {
	if len(grantedRoles) == 0 {
		return nil, nil
	}
	return client.Collect(c.memberships(ctx, c.deliberateMembership()+" AND r.rolname = $1 AND g.rolname = ANY ($2::text[])",
		member, grantedRoles))
}

// ResetRole is UpdateRole that then ends the role's sessions, so that only the new password lets anybody act as it.
func (c *Client) ResetRole(ctx context.Context, from, to Role, password *Password) error {
	if err := c.UpdateRole(ctx, from, to, password); err != nil {
		return err
	}
	_, err := c.endSessions(ctx, "a.usename = "+quoteLiteral(to.Name))
	return err
}

// changeRole runs a statement that sets the role's options, if that is not empty, and then sends the rest.
func (c *Client) changeRole(ctx context.Context, from, to Role, statement string, hasPassword bool) error {
	if differs(from.Settings.AssumeRole, to.Settings.AssumeRole) && to.Settings.AssumeRole != to.Name &&
		!slices.Contains(to.Roles, to.Settings.AssumeRole) {
		if err := c.checkNamedObjects(ctx, Setting{Name: settingRole, Value: to.Settings.AssumeRole}); err != nil {
			return err
		}
	}
	name, left := quoteIdentifier(to.Name), client.Without(from.Roles, to.Roles)
	alteration := change{member: to.Name, statements: present(statement)}
	if hasPassword {
		alteration.secret, alteration.statements = statement, nil
	}
	if joined := client.Without(to.Roles, from.Roles); len(joined) > 0 {
		alteration.statements = append(alteration.statements, "GRANT "+quoteIdentifiers(joined)+" TO "+name)
	}
	memberships, err := c.membershipsIn(ctx, to.Name, left)
	if err != nil {
		return err
	}
	for _, membership := range memberships {
		c.addRevocations(&alteration, membership)
	}
	if from.Description != to.Description {
		alteration.statements = append(alteration.statements, "COMMENT ON ROLE "+name+" IS "+quoteLiteral(to.Description))
	}
	for _, clause := range settingClauses(from.Settings, to.Settings) {
		alteration.statements = append(alteration.statements, "ALTER ROLE "+name+" "+clause)
	}
	if to.Settings.AssumeRole != "" && to.Settings.AssumeRole != from.Settings.AssumeRole {
		alteration.borrow = append(alteration.borrow, roleNamed(to.Settings.AssumeRole))
	}
	return c.changeMemberships(ctx, alteration, left...)
}

const roleRemedy = "The provider's role needs CREATEROLE, " +
	"and from PostgreSQL 16 the ADMIN option on each role that it alters, drops or grants. To give SUPERUSER, " +
	"REPLICATION or BYPASSRLS, and from 16 CREATEDB, it must have that attribute itself (before 16, be a superuser)."

func roleOptions(from, to Role, password *Password) (string, error) {
	var options strings.Builder
	for _, flag := range []struct {
		keyword  string
		from, to bool
	}{
		{"LOGIN", from.Login, to.Login},
		{"SUPERUSER", from.Superuser, to.Superuser},
		{"CREATEDB", from.CreateDatabase, to.CreateDatabase},
		{"CREATEROLE", from.CreateRole, to.CreateRole},
		{"INHERIT", from.Inherit, to.Inherit},
		{"REPLICATION", from.Replication, to.Replication},
		{"BYPASSRLS", from.BypassRowLevelSecurity, to.BypassRowLevelSecurity},
	} {
		switch {
		case flag.to && !flag.from:
			options.WriteString(" " + flag.keyword)
		case flag.from && !flag.to:
			options.WriteString(" NO" + flag.keyword)
		}
	}
	if from.ConnectionLimit != to.ConnectionLimit {
		fmt.Fprintf(&options, " CONNECTION LIMIT %d", to.ConnectionLimit)
	}
	if !from.ValidUntil.Equal(to.ValidUntil) {
		expiry := "infinity"
		if !to.ValidUntil.IsZero() {
			expiry = to.ValidUntil.UTC().Format(time.RFC3339Nano)
		}
		options.WriteString(" VALID UNTIL " + quoteLiteral(expiry))
	}
	if password != nil {
		literal, err := password.literal()
		if err != nil {
			return "", err
		}
		options.WriteString(" PASSWORD " + literal)
	}
	return options.String(), nil
}

func (p Password) literal() (string, error) {
	switch {
	case p.Text == "":
		return "NULL", nil
	case strings.ContainsRune(p.Text, 0):
		return "", client.Errorf(nil, "the password holds a NUL character, which no client can send")
	case p.AsText, isPasswordHash(p.Text):
		return quoteLiteral(p.Text), nil
	}
	verifier, err := scramVerifier(p.Text)
	return quoteLiteral(verifier), err
}

// checkOwnRole refuses a change to the client's own role that would stop it from
// logging in or from undoing the change.
func (c *Client) checkOwnRole(ctx context.Context, from, to Role, password *Password) error {
	if !c.IsOwnRole(to.Name) {
		return nil
	}
	if from.Superuser && !to.Superuser || from.CreateRole && !to.CreateRole && !to.Superuser {
		return ownRole("take away the right to manage roles from", to.Name)
	}
	if to.Name != c.known().login {
		return nil
	}
	switch {
	case !to.Login, to.ConnectionLimit == 0 && !to.Superuser:
		return ownRole("bar the logins of", to.Name)
	case !to.ValidUntil.Equal(from.ValidUntil) && !to.ValidUntil.IsZero() && to.ValidUntil.Before(time.Now()):
		return ownRole("expire the password of", to.Name)
	case c.assumeRole == "" && to.Settings.AssumeRole != from.Settings.AssumeRole &&
		cmp.Or(to.Settings.AssumeRole, to.Name) != c.CurrentRole():
		return ownRole("change who acts in the sessions of", to.Name)
	case password != nil:
		current, err := c.password(ctx)
		if err != nil {
			return err
		}
		if current != "" && current != password.Text {
			return ownRole("change the password of", to.Name)
		}
	}
	for _, left := range client.Without(from.Roles, to.Roles) {
		if err := c.checkOwnMembership(ctx, left, to.Name); err != nil {
			return err
		}
	}
	return nil
}

func ownRole(action, role string) error {
	return client.Lockout("this would lock the provider out: it would %s role %q, which the provider uses", action, role).
		WithRemedy("Make the change as another administrator, or set skip_destroy to only forget the object.")
}
