package postgresql

import (
	"context"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

func checkGrantPassedOn(ctx context.Context, c *postgresql.Client, grant postgresql.Grant, replacing bool) error {
	if !grant.WithGrantOption {
		return nil
	}
	given, err := c.FindPassedOn(ctx, grant)
	if err != nil {
		return client.IgnoreNotFound(err)
	}
	return checkPassedOn(ctx, "grant", grant.Role, given, replacing)
}

func checkMembershipPassedOn(ctx context.Context, c *postgresql.Client, grantedRole, member string, replacing bool) error {
	given, err := c.FindMembershipPassedOn(ctx, grantedRole, member)
	if err != nil {
		return err
	}
	return checkPassedOn(ctx, "membership", member, given, replacing)
}

// checkPassedOn only warns of a destroy, as the same apply may take the right from those who got it.
// A replacement is refused: failing halfway through a rename would leave the role without its other rights.
func checkPassedOn(ctx context.Context, noun, role, given string, replacing bool) error {
	switch {
	case given == "":
	case replacing:
		return client.Errorf(nil, "role %q has passed on %s, so this %s cannot be replaced", role, given, noun).
			WithRemedy("Revoke that first, and grant it again yourself to those who should keep it.")
	default:
		report.Warn(ctx, "PostgreSQL Right May Not Be Revocable", "Role %q has passed on %s. The apply fails at this %s "+
			"if that is still so, unless another grant keeps the option. %s", role, given, noun, postgresql.PassedOnRemedy)
	}
	return nil
}
