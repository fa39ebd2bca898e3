package postgresql

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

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
	// BuiltIn says that the member is one of the server's or a cloud service's own roles.
	BuiltIn bool
}

// MembershipGrant is what one grantor gave.
type MembershipGrant struct {
	Grantor             string
	Admin, Inherit, Set bool
	// Revocable says that the client has or can borrow the grantor's privileges.
	Revocable bool
	// Bootstrap says that the grantor is the bootstrap superuser.
	Bootstrap bool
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
	return c.findMembership(ctx, c.statedMembership(), grantedRole, member)
}

// FindCreatorMembership returns what FindMembership leaves out: a superuser's grant of nothing but the ADMIN
// option to a role with CREATEROLE. The server records the creator of a role in just that way.
func (c *Client) FindCreatorMembership(ctx context.Context, grantedRole, member string) (Membership, error) {
	return c.findMembership(ctx, "NOT "+c.statedMembership(), grantedRole, member)
}

func (c *Client) findMembership(ctx context.Context, condition, grantedRole, member string) (Membership, error) {
	return client.First(c.memberships(ctx, condition+" AND g.rolname = $1 AND r.rolname = $2", grantedRole, member),
		fmt.Sprintf("the membership of %q in %q", member, grantedRole))
}

// ListMemberships lists all memberships.
func (c *Client) ListMemberships(ctx context.Context) client.Listing[Membership] {
	return c.memberships(ctx, c.statedMembership())
}

// memberships selects by a condition on a row m of pg_auth_members, its member r and the granted role g.
func (c *Client) memberships(ctx context.Context, condition string, args ...any) client.Listing[Membership] {
	inherit, set, revocable := "r.rolinherit", "true", "true"
	if c.atLeast(version16) {
		inherit, set, revocable = "m.inherit_option", "m.set_option", c.canAct("m.grantor", "USAGE")
	}
	return list(ctx, c, "", pgx.RowToStructByPos[Membership], `
		SELECT g.rolname, r.rolname,
			json_agg(json_build_object('Grantor', pg_get_userbyid(m.grantor), 'Admin', m.admin_option,
				'Inherit', `+inherit+`, 'Set', `+set+`, 'Revocable', `+revocable+`,
				'Bootstrap', m.grantor = `+bootstrapSuperuser+`)
				ORDER BY pg_has_role(m.grantor, 'USAGE') DESC, m.grantor <> `+bootstrapSuperuser+`,
					pg_get_userbyid(m.grantor) <> current_user, m.grantor),
			`+builtInRole+`
		FROM pg_auth_members m JOIN pg_roles g ON g.oid = m.roleid JOIN pg_roles r ON r.oid = m.member
		WHERE `+condition+`
		GROUP BY g.rolname, r.rolname, r.oid ORDER BY g.rolname, r.rolname`, args...)
}

// statedMembership is deliberateMembership for a member r, which can have created no role unless it has CREATEROLE.
func (c *Client) statedMembership() string {
	return "(" + c.deliberateMembership() + " OR NOT r.rolcreaterole)"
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
	var clauses []string
	if options.Admin {
		clauses = append(clauses, "ADMIN OPTION")
	}
	if options.Inherit != nil && c.atLeast(version16) {
		clauses = append(clauses, fmt.Sprintf("INHERIT %t", *options.Inherit))
	}
	if options.Set != nil && c.atLeast(version16) {
		clauses = append(clauses, fmt.Sprintf("SET %t", *options.Set))
	}
	statements := []string{"GRANT " + granted + " TO " + grantee + when(len(clauses) > 0, " WITH "+strings.Join(clauses, ", "))}
	if !options.Admin {
		// WITH ADMIN FALSE would leave what the member has passed on without a grantor, and pg_dumpall then fails.
		statements = append(statements, "REVOKE ADMIN OPTION FOR "+granted+" FROM "+grantee)
	}
	if err := c.CheckMembershipOptions(ctx, grantedRole, member, options); err != nil {
		return err
	}
	return c.changeMemberships(ctx, change{member: member, statements: statements}, grantedRole)
}

// CheckMembershipOptions refuses options that the server lacks, or that would lock the client out.
func (c *Client) CheckMembershipOptions(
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

// RevokeMembership revokes each grant of a membership whose grantor the client can act for.
// It then ends the sessions that were in a database only through it.
func (c *Client) RevokeMembership(ctx context.Context, membership Membership) error {
	if err := c.checkOwnMembership(ctx, membership.GrantedRole, membership.Member); err != nil {
		return err
	}
	revocation := change{member: membership.Member}
	c.addRevocations(&revocation, membership)
	if err := c.changeMemberships(ctx, revocation, membership.GrantedRole); err != nil {
		return err
	}
	return c.endSessionsOfFormerMembers(ctx, []string{membership.Member}, membership.GrantedRole)
}

func (c *Client) addRevocations(to *change, membership Membership) {
	for _, grant := range membership.Grants {
		statement := "REVOKE " + quoteIdentifier(membership.GrantedRole) + " FROM " + quoteIdentifier(membership.Member)
		if c.atLeast(version16) {
			statement += " GRANTED BY " + quoteIdentifier(grant.Grantor)
		}
		if !grant.Revocable {
			continue
		}
		to.statements = append(to.statements, statement)
		if c.atLeast(version16) && grant.Grantor != c.CurrentRole() {
			to.borrow = append(to.borrow, roleNamed(grant.Grantor))
		}
	}
}

// Remains is the error for a membership that is still there after it was revoked.
func (m Membership) Remains() *client.Error {
	return client.Errorf(nil, "role %q is still a member of %q, as granted by %s", m.Member, m.GrantedRole,
		joinMapped(m.Grants, func(grant MembershipGrant) string { return strconv.Quote(grant.Grantor) })).
		WithRemedy(grantorRemedy)
}

// changeMemberships carries out a change of its member, which may cost that the ADMIN option on some roles.
func (c *Client) changeMemberships(ctx context.Context, change change, grantedRoles ...string) error {
	change.locks = []string{describe("role", change.member)}
	err := c.whilePassedOn(ctx, func() error { return c.apply(ctx, change) })
	if !hasCode(err, codeDependentObjects) {
		return needs(err, roleRemedy)
	}
	return c.explainMembershipsPassedOn(ctx, change.member, grantedRoles, err)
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
