package postgresql

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

const passedOnTimeout = 10 * time.Second

// PassedOnRemedy is the advice for a role that has passed a right on.
const PassedOnRemedy = "Revoke it from those who got it first, and grant it to them yourself if they should keep it. " +
	"If this apply removes their grants too, make those depend on this one."

// whilePassedOn repeats a revocation that the server refuses because the role has passed the right on.
// The same apply may be about to take it from those who got it, and nothing orders the two.
func (c *Client) whilePassedOn(ctx context.Context, revoke func() error) error {
	return client.Retry(ctx, c.log, passedOnTimeout, func(err error) bool { return hasCode(err, codeDependentObjects) }, revoke)
}

// FindPassedOn describes what a grant's role has given others of the grant's privileges, which blocks RevokeGrant.
func (c *Client) FindPassedOn(ctx context.Context, grant Grant) (string, error) {
	found, err := c.readScope(ctx, grant.GrantTarget, nil, sortedSet(grant.candidates()))
	if err != nil {
		return "", err
	}
	plan, listed := grantPlan{GrantTarget: grant.GrantTarget}, grant.ExpandedPrivileges()
	cells, _ := Rights{GrantTarget: grant.GrantTarget, scopeRights: found}.cells()
	var given []string
	for _, cell := range cells {
		for _, entry := range cell.object.Entries {
			if entry.Grantor == grant.Role && entry.Grantor != cell.object.Owner && entry.Column == cell.column &&
				slices.Contains(listed, entry.Privilege) {
				given = append(given, fmt.Sprintf("%s to %q", plan.describe(edit{cell: cell, privilege: entry.Privilege}), entry.Grantee))
			}
		}
	}
	return abridge(given), nil
}

// FindMembershipPassedOn describes the grants of a role that a member has made, which block RevokeMembership.
// The role's creator keeps its ADMIN option, so nothing blocks the end of its other membership.
func (c *Client) FindMembershipPassedOn(ctx context.Context, grantedRole, member string) (string, error) {
	if !c.atLeast(version16) {
		return "", nil
	}
	given, err := client.Collect(list(ctx, c, "", pgx.RowTo[string], `
		SELECT format('the membership in %s to %s', given.roleid::regrole, given.member::regrole)
		FROM pg_auth_members given JOIN pg_roles g ON g.oid = given.roleid JOIN pg_roles r ON r.oid = given.grantor
		WHERE g.rolname = $1 AND r.rolname = $2 AND (
			SELECT bool_and(`+c.statedMembership()+`) FROM pg_auth_members m
			WHERE m.roleid = g.oid AND m.member = r.oid AND m.admin_option)
		ORDER BY 1`, grantedRole, member))
	return abridge(given), err
}
