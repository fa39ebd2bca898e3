package postgresql

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

const passedOnTimeout = 10 * time.Second

// PassedOnRemedy is the advice for a grant whose role has passed a privilege on.
const PassedOnRemedy = "Revoke it from those who got it first, and grant it to them as the owner if they should keep it. " +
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
