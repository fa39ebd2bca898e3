package valkey

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/valkey"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

func (userResource) check(ctx context.Context, c *valkey.Client, change framework.Change[userResourceModel]) error {
	prior, plan := change.Prior, change.Planned
	if change.Action == framework.Deleting {
		return checkUserDelete(ctx, c, change)
	}
	if prior == nil && plan.Name.ValueString() == valkey.DefaultUser && convert.Known(plan.AdoptExisting) &&
		!plan.AdoptExisting.ValueBool() {
		return client.Errorf(nil, "every server has this user, so it can be neither created nor replaced").
			WithRemedy(`Set adopt_existing = true, which writes its rights and password in place. ` +
				`Or, if it is not in state, import it by the ID "default".`)
	}
	if !convert.Known(plan.Databases, plan.Selectors) {
		return nil
	}
	user, err := expandUser(ctx, plan)
	if err != nil {
		return err
	}
	if err := c.CheckRightsSupported(ctx, user); err != nil || prior == nil ||
		!convert.Known(plan.Name, plan.Enabled, plan.Commands, plan.Password, plan.RetainOldPassword, plan.KeepNopass) {
		return err
	}
	edit := expandPasswordChange(prior, plan)
	if edit.Keep == valkey.KeepPredecessor {
		rotating := !plan.PasswordVersion.Equal(prior.PasswordVersion)
		if err := c.CheckPredecessorKnown(ctx, user.Name, edit.New, rotating); err != nil {
			return err
		}
	}
	switch err := c.CheckUserChange(ctx, user, edit); {
	case errors.Is(err, valkey.ErrStillOpen) && slices.Equal(change.Changed, []string{attrOutOfSyncNodes}):
		// Terraform plans this repair even before a destroy, which must not fail. The write refuses.
		report.Warn(ctx, "Valkey User Is Open to Everyone", "An apply will fail for %q: %v.\n\n%s",
			user.Name, err, client.Remedy(err))
	case err != nil:
		return err
	}
	return checkPeerLogins(ctx, c, user.Name, &user, edit)
}

func checkUserDelete(ctx context.Context, c *valkey.Client, change framework.Change[userResourceModel]) error {
	name := change.Prior.Name.ValueString()
	if name == valkey.DefaultUser {
		if next := change.Counterpart; next == nil || next.Name.ValueString() != name {
			report.Warn(ctx, "Valkey User Stays", "The user %q cannot be deleted. It is forgotten, and keeps its present "+
				"rights and passwords. To close it, apply enabled = false first; "+
				"skip_destroy = true says that it is to stay.", name)
		}
		return nil
	}
	if err := c.CheckUserDeletion(name); err != nil {
		return err
	}
	if err := c.CheckDeletionLasts(ctx, name, change.Prior.Notes.Get()); err != nil {
		return err
	}
	return checkPeerLogins(ctx, c, name, nil, valkey.PasswordChange{})
}

// canGenerateUser names what a listing cannot express of a user, and reports whether the rest is worth listing.
func canGenerateUser(ctx context.Context, user valkey.User) bool {
	if user.Name == valkey.DefaultUser {
		if !user.HasFactoryRights() {
			report.LeaveOut(ctx, "the built-in user %q, which has been turned off or given other rights: "+
				"import it, or declare it with adopt_existing", user.Name)
		}
		return false
	}
	if !canGenerate(ctx, "user", user.Name) {
		return false
	}
	patterns := slices.Concat(user.Keys, user.Channels)
	for _, selector := range user.Selectors {
		for _, pattern := range slices.Concat(selector.Keys, selector.Channels) {
			if err := valkey.CheckSelectorPattern(pattern); err != nil {
				report.LeaveOut(ctx, "the user %q: its pattern %q %v", user.Name, pattern, err)
				return false
			}
			patterns = append(patterns, pattern)
		}
	}
	if slices.ContainsFunc(patterns, func(pattern string) bool { return !convert.IsText(pattern) }) {
		report.LeaveOut(ctx, "the user %q: one of its patterns is not text that Terraform can hold", user.Name)
		return false
	}
	if len(user.Unprotected) > 0 {
		report.LeaveOut(ctx, "that any password opens the user %q (nopass): the provider never sets that", user.Name)
	}
	if len(user.OutOfSync) > 0 {
		report.LeaveOut(ctx, "how the user %q differs on %s: it is listed as most nodes have it", user.Name,
			strings.Join(user.OutOfSync, ", "))
	}
	return true
}

// checkPeerLogins keeps a change from locking out replicas or Sentinels. That would
// show only when they next connect, and a failover could then fail or lose writes.
func checkPeerLogins(
	ctx context.Context, c *valkey.Client, name string, wanted *valkey.User, change valkey.PasswordChange,
) error {
	broken, err := c.ListBrokenLogins(ctx, name, wanted, change)
	for _, login := range broken {
		if !login.Uncertain {
			return client.Lockout("this would lock out %s, which log in as this user: %s", login.Who, login.Reason).
				WithRemedy("First change their login: %s. Meanwhile, retain_old_password keeps two passwords valid. "+
					"To forget the user and leave it on the server, apply skip_destroy = true.", login.Settings)
		}
		report.Warn(ctx, "Valkey Failover May Break", "User %q is the login of %s, and %s. The provider cannot read "+
			"which one they have, so check %s first.", name, login.Who, login.Reason, login.Settings)
	}
	return err
}

// warnOfOtherPasswords is no more than a warning, because without a
// configured password none is known to be the right one.
func warnOfOtherPasswords(ctx context.Context, user valkey.User) {
	if len(user.OtherPasswords) == 0 {
		return
	}
	unprotected := ""
	if len(user.Unprotected) > 0 {
		unprotected = " Any password opens it on " + strings.Join(user.Unprotected, ", ") + "."
	}
	report.Warn(ctx, "Valkey Passwords Differ Between Nodes", "User %q has other passwords on %s than on the rest.%s "+
		"An apply repairs that only if it sends a password: configure one, or raise password_wo_version.",
		user.Name, strings.Join(user.OtherPasswords, ", "), unprotected)
}
