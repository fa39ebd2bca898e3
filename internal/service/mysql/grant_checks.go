package mysql

import (
	"context"
	"errors"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

func (grantResource) check(ctx context.Context, c *mysql.Client, change framework.Change[grantResourceModel]) error {
	plan, replaced := change.Planned, change.Counterpart
	switch {
	case !change.AtPlan:
		return nil // The write checks for itself, while it has the account locked.
	case change.Action == framework.Deleting:
		return checkRevoke(ctx, c, change.Prior, nil)
	case !plan.isKnown():
		return nil
	case replaced != nil && replaced.account() == plan.account() && !plan.sameTarget(c, replaced):
		if err := client.IgnoreNotFound(checkRevoke(ctx, c, replaced, plan)); err != nil {
			return err
		}
	}
	grant, err := expandGrant(plan)
	if err != nil {
		return err
	}
	edit, err := c.PlanGrant(ctx, grant)
	if errors.Is(err, client.ErrNotFound) && !grant.IsEmpty() {
		return c.CheckTarget(ctx, grant.Target)
	}
	if err != nil {
		return err
	}
	// The plan shows what an update or a replacement takes away, and a grant of USAGE asks for that.
	shown := change.Action != framework.Creating || grant.IsEmpty() ||
		replaced != nil && replaced.account() == plan.account() && plan.sameTarget(c, replaced)
	warnOfGrant(ctx, grant.Grantee, edit, shown)
	return nil
}

// checkRevoke leaves a refusal to widen access to the apply, which may first destroy the grant that causes it.
func checkRevoke(ctx context.Context, c *mysql.Client, state, successor *grantResourceModel) error {
	grant, err := expandGrant(state)
	if err != nil {
		return err
	}
	grant.MayUncover = func(wider mysql.Target) bool { return successor != nil && wider == successor.target() }
	if err = c.CheckRevokeGrant(ctx, grant); !errors.Is(err, mysql.ErrWidensAccess) {
		return err
	}
	report.Warn(ctx, "MySQL Grants May Block This Change",
		"The apply checks again, and fails if this is still so: %v. %s", err, client.Remedy(err))
	return nil
}

func warnOfGrant(ctx context.Context, grantee mysql.Account, change mysql.GrantChange, revokesShown bool) {
	if !revokesShown && len(change.Revoked) > 0 {
		report.Warn(ctx, "MySQL Privileges Will Be Revoked",
			"The %s already holds %s there. The grant does not list that, so creating it revokes that.",
			grantee, change.Revoked)
	}
	if len(change.Interrupted) > 0 {
		report.Warn(ctx, "MySQL Privileges Will Be Missing for a Moment",
			"The server can make this change only by revoking %s from the %s and granting that again.",
			change.Interrupted, grantee)
	}
	if len(change.Rivals) > 0 {
		report.Warn(ctx, "MySQL Grants Overlap", "The %s also has a grant on %q, which covers the same database. "+
			"They do not add up: the server heeds only the narrower. Give that one all the privileges of the wider. "+
			"If it is meant to have fewer, make the wider depend on it, so that the wider is destroyed first.",
			grantee, change.Rivals)
	}
}
