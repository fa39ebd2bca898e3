package postgresql

import (
	"cmp"
	"context"
	"slices"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

func checkGrantPassedOn(ctx context.Context, c *postgresql.Client, change framework.Change[grantResourceModel]) error {
	next := successorInPlace(change)
	if !change.AtPlan || change.Prior == nil ||
		next != nil && !convert.Known(next.Objects, next.Columns, next.Privileges, next.WithGrantOption) {
		return nil
	}
	given, err := c.FindPassedOn(ctx, appliedGrant(change.Prior))
	if err == nil && next != nil && !given.IsEmpty() {
		var kept postgresql.PassedOn
		kept, err = c.FindPassedOn(ctx, expandGrant(next))
		given = given.Without(kept)
	}
	if err != nil {
		return client.IgnoreNotFound(err)
	}
	return checkPassedOn(ctx, c, "grant", given, change, given.Role)
}

func checkMembershipPassedOn(ctx context.Context, c *postgresql.Client, change framework.Change[roleMembershipResourceModel]) error {
	prior, next := change.Prior, successorInPlace(change)
	if !change.AtPlan || prior == nil ||
		next != nil && (!prior.WithAdminOption.ValueBool() || next.WithAdminOption.ValueBool() || next.WithAdminOption.IsUnknown()) {
		return nil
	}
	given, err := c.FindMembershipsPassedOn(ctx, prior.Member.ValueString(), prior.GrantedRole.ValueString())
	if err != nil {
		return err
	}
	return checkPassedOn(ctx, c, "membership", given, change, given.Role, prior.GrantedRole.ValueString())
}

// checkRolesPassedOn is checkMembershipPassedOn for the memberships that leave a role's own list.
func checkRolesPassedOn(ctx context.Context, c *postgresql.Client, change framework.Change[roleResourceModel]) error {
	old, plan := cmp.Or(change.Prior, change.Counterpart), change.Planned
	if !change.AtPlan || old == nil || plan == nil || plan.Roles.IsNull() || !convert.Known(plan.Roles) {
		return nil
	}
	kept := convert.Strings(plan.Roles)
	for _, group := range client.Without(convert.Strings(old.Roles), kept) {
		if slices.Contains(kept, c.PlannedName(group)) {
			continue
		}
		given, err := c.FindMembershipsPassedOn(ctx, old.Name.ValueString(), group)
		if err == nil && !given.IsEmpty() {
			err = warnOfPassedOn(ctx, c, "role", given, given.Role, group)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// successorInPlace returns what a resource will say of the same role and objects, or nil.
func successorInPlace[M any](change framework.Change[M]) *M {
	if change.InPlace {
		return cmp.Or(change.Planned, change.Counterpart)
	}
	return change.Planned
}

// checkPassedOn mostly warns, as the same apply may take the right from those who got it. A move to another role
// or object is refused, and so is a rename of one of the roles: failing halfway would leave it without its other rights.
func checkPassedOn[M any](
	ctx context.Context, c *postgresql.Client, noun string, given postgresql.PassedOn, change framework.Change[M], roles ...string,
) error {
	switch {
	case given.IsEmpty():
		return nil
	case change.Replacing && !change.InPlace:
		return client.Errorf(nil, "role %q has passed on %s, so this %s cannot be replaced", given.Role, given, noun).
			WithRemedy("%s", given.Remedy())
	}
	return warnOfPassedOn(ctx, c, noun, given, roles...)
}

func warnOfPassedOn(ctx context.Context, c *postgresql.Client, noun string, given postgresql.PassedOn, roles ...string) error {
	if err := c.PlanBlockedRevocation(given, roles...); err != nil {
		return err
	}
	report.Warn(ctx, "PostgreSQL Right May Not Be Revocable", "Role %q has passed on %s. The apply fails at this %s, "+
		"unless it also revokes that or another resource keeps the option. %s", given.Role, given, noun, given.Remedy())
	return nil
}
