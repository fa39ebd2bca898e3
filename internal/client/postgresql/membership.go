package postgresql

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// bootstrapSuperuser is the OID of the role that is recorded as the grantor of whatever a superuser grants.
const bootstrapSuperuser = "10"

// Membership is one role's place in another.
type Membership struct {
	GrantedRole, Member string
	// Grants has one element before PostgreSQL 16, and from then one per grantor, the client's own first.
	Grants []MembershipGrant
	// BuiltIn says that the member is one of the server's own roles.
	BuiltIn bool
}

// MembershipGrant is what one grantor gave.
type MembershipGrant struct {
	Grantor             string
	Admin, Inherit, Set bool
	// Revocable says that the client has the grantor's privileges.
	Revocable bool
}

// MembershipOptions are the options to grant. Nil leaves one to the server.
type MembershipOptions struct {
	Admin        bool
	Inherit, Set *bool
}

// Grant returns the grant of that grantor, or else the client's own, or else any.
func (m Membership) Grant(grantor string) MembershipGrant {
	return m.Grants[max(0, slices.IndexFunc(m.Grants, func(grant MembershipGrant) bool {
		return grant.Grantor == grantor
	}))]
}

// FindMembership returns one membership.
func (c *Client) FindMembership(ctx context.Context, grantedRole, member string) (Membership, error) {
	return client.First(c.memberships(ctx, "g.rolname = $1 AND r.rolname = $2", grantedRole, member),
		fmt.Sprintf("the membership of %q in %q", member, grantedRole))
}

// ListMemberships lists all memberships.
func (c *Client) ListMemberships(ctx context.Context) client.Listing[Membership] {
	return c.memberships(ctx, "true")
}

func (c *Client) memberships(ctx context.Context, condition string, args ...any) client.Listing[Membership] {
	inherit, set, revocable := "r.rolinherit", "true", "true"
	if c.atLeast(version16) {
		inherit, set, revocable = "m.inherit_option", "m.set_option", "pg_has_role(m.grantor, 'USAGE')"
	}
	return list(ctx, c, "", pgx.RowToStructByPos[Membership], `
		SELECT g.rolname, r.rolname,
			json_agg(json_build_object('Grantor', pg_get_userbyid(m.grantor), 'Admin', m.admin_option,
				'Inherit', `+inherit+`, 'Set', `+set+`, 'Revocable', `+revocable+`)
				ORDER BY `+revocable+` DESC, m.grantor <> `+bootstrapSuperuser+
		`, pg_get_userbyid(m.grantor) <> current_user, m.grantor),
			r.oid < `+firstUserOID+`
		FROM pg_auth_members m JOIN pg_roles g ON g.oid = m.roleid JOIN pg_roles r ON r.oid = m.member
		WHERE `+c.deliberateMembership()+` AND `+condition+`
		GROUP BY g.rolname, r.rolname, r.oid ORDER BY g.rolname, r.rolname`, args...)
}

// deliberateMembership is the condition that a row m of pg_auth_members is not the
// one that the server adds for the creator of a role.
func (c *Client) deliberateMembership() string {
	if !c.atLeast(version16) {
		return "true"
	}
	return "(m.inherit_option OR m.set_option OR NOT m.admin_option OR m.grantor <> " + bootstrapSuperuser + ")"
}

// GrantMembership makes a membership, or sets the options of the client's own grant of it.
func (c *Client) GrantMembership(ctx context.Context, grantedRole, member string, options MembershipOptions) error {
	granted, grantee := quoteIdentifier(grantedRole), quoteIdentifier(member)
	statements := []string{"GRANT " + granted + " TO " + grantee}
	switch {
	case c.atLeast(version16):
		statements[0] += fmt.Sprintf(" WITH ADMIN %t", options.Admin)
		if options.Inherit != nil {
			statements[0] += fmt.Sprintf(", INHERIT %t", *options.Inherit)
		}
		if options.Set != nil {
			statements[0] += fmt.Sprintf(", SET %t", *options.Set)
		}
	case options.Admin:
		statements[0] += " WITH ADMIN OPTION"
	default:
		statements = append(statements, "REVOKE ADMIN OPTION FOR "+granted+" FROM "+grantee)
	}
	if err := c.checkMembershipOptions(ctx, grantedRole, member, options); err != nil {
		return err
	}
	return needs(c.apply(ctx, change{locks: []string{describe("role", member)}, member: member, statements: statements}),
		roleRemedy)
}

func (c *Client) checkMembershipOptions(
	ctx context.Context, grantedRole, member string, options MembershipOptions,
) error {
	if options.Set != nil && !*options.Set {
		if err := c.require(version16, "a membership without the SET option"); err != nil {
			return err
		}
		if err := c.checkOwnMembership(ctx, grantedRole, member); err != nil {
			return err
		}
	}
	if options.Inherit == nil || c.atLeast(version16) {
		return nil
	}
	role, err := c.FindRole(ctx, member)
	if err != nil || role.Inherit == *options.Inherit {
		return err
	}
	return c.require(version16, "an INHERIT option other than the member's own")
}

// RevokeMembership revokes the grant that Membership.Grant picks, if the client
// can. It returns the grantors through whom the membership remains.
func (c *Client) RevokeMembership(
	ctx context.Context, grantedRole, member, grantor string,
) (remaining []string, err error) {
	if err := c.checkOwnMembership(ctx, grantedRole, member); err != nil {
		return nil, err
	}
	membership, err := c.FindMembership(ctx, grantedRole, member)
	if err != nil {
		return nil, err
	}
	revocation := change{locks: []string{describe("role", member)}, member: member}
	for _, grant := range membership.Grants {
		if grant != membership.Grant(grantor) || !grant.Revocable {
			remaining = append(remaining, grant.Grantor)
			continue
		}
		statement := "REVOKE " + quoteIdentifier(grantedRole) + " FROM " + quoteIdentifier(member)
		if c.atLeast(version16) {
			statement += " GRANTED BY " + quoteIdentifier(grant.Grantor)
		}
		revocation.statements = []string{statement}
	}
	return remaining, needs(c.apply(ctx, revocation), roleRemedy)
}

// checkOwnMembership refuses to end a membership through which the login reaches
// the role that it assumes. An empty member stands for all of the role's.
func (c *Client) checkOwnMembership(ctx context.Context, grantedRole, member string) error {
	if c.assumeRole == "" {
		return nil
	}
	needed, err := one(ctx, c, "", "the login", pgx.RowTo[bool], `
		WITH RECURSIVE reached (id) AS (
			SELECT oid FROM pg_roles WHERE rolname = session_user
			UNION
			SELECT m.roleid FROM pg_auth_members m JOIN reached ON m.member = id
			WHERE NOT (pg_get_userbyid(m.roleid) = $1::name AND $2::name IN ('', pg_get_userbyid(m.member)))
		)
		SELECT NOT rolsuper AND NOT EXISTS (SELECT FROM reached WHERE pg_get_userbyid(id) = current_user)
		FROM pg_roles WHERE rolname = session_user`, grantedRole, member)
	if err == nil && needed {
		return ownRole("cut the login off from", c.assumeRole)
	}
	return err
}
