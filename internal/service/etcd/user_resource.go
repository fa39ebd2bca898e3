package etcd

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/etcd"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/secret"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_etcd_user")
func newUserResource() framework.Type[*etcd.Client] {
	var r userResource
	password := secret.Password[etcd.User](nil, attribute.Check(checkPassword))
	// Authentication cannot be turned on again without an administrator's.
	password.Needed = func(user etcd.User) bool { return slices.Contains(user.Roles, etcd.Root) }
	return framework.Resource[*etcd.Client, userResourceModel, etcd.User]{
		Schema:  r.schema(),
		Key:     []string{names.AttrName},
		Secrets: secret.Set[etcd.User]{password},
		LivesOn: r.livesOn,
		Find:    r.find,
		Flatten: flattenUser,
		Check:   r.check,
		Create:  r.create,
		Update:  r.update,
		Delete:  r.delete,
		List:    r.list,
	}
}

type userResource struct{}

type userResourceModel struct {
	Name     types.String `tfsdk:"name"`
	Password types.String `tfsdk:"password"`
	Roles    types.Set    `tfsdk:"roles"`

	private.Notes[accountNotes] `tfsdk:"-"`
}

func (userResource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A user and all its roles. One created without a password logs in only by a client " +
			"certificate with its name, until it is given one. " +
			"A password may have 72 bytes. etcd never shows it, so one that is changed by hand is not found as drift.\n\n" +
			"While authentication is on, the provider refuses to delete the user that it logs in as, " +
			"to take `root` from it, or to give it another password. " +
			"Only the apply refuses a destroy, because it may turn authentication off first.",
		Attributes: map[string]schema.Attribute{
			names.AttrName: attribute.RequiredString("The user's name.", stringvalidator.LengthAtLeast(1)),
			"roles":        attribute.StringSet("The user's roles. Any other is revoked.", stringvalidator.LengthAtLeast(1)),
		},
	}
}

func (userResource) find(ctx context.Context, c *etcd.Client, model *userResourceModel) (etcd.User, error) {
	user, err := findUser(ctx, c, model.Name.ValueString())
	if keepsState(ctx, &model.Notes, err, "user", model.Name.ValueString()) {
		return expandUser(model), nil
	}
	return user, err
}

func (userResource) check(ctx context.Context, c *etcd.Client, change framework.Change[userResourceModel]) error {
	prior, plan := change.Prior, change.Planned
	if prior == nil {
		return nil
	}
	name := prior.Name.ValueString()
	switch {
	case plan == nil && change.Replacing:
		return c.CheckDeleteUser(ctx, name)
	case plan == nil:
		// The same apply may turn authentication off first, as a destroy of everything does. Delete checks.
		return nil
	}
	if convert.Known(plan.Roles) && slices.Contains(convert.Strings(prior.Roles), etcd.Root) &&
		!slices.Contains(convert.Strings(plan.Roles), etcd.Root) {
		if err := c.CheckRevokeRoot(ctx, name); err != nil {
			return err
		}
	}
	if plan.Password.IsUnknown() || plan.Password.Equal(prior.Password) {
		return nil
	}
	return c.CheckSetPassword(ctx, name, plan.Password.ValueString())
}

func (userResource) create(ctx context.Context, c *etcd.Client, plan *userResourceModel) error {
	return c.CreateUser(ctx, expandUser(plan), plan.Password.ValueString())
}

func (userResource) update(ctx context.Context, c *etcd.Client, prior, plan *userResourceModel) error {
	if !plan.Roles.Equal(prior.Roles) {
		if err := c.SetRoles(ctx, expandUser(plan)); err != nil {
			return err
		}
	}
	if plan.Password.Equal(prior.Password) {
		return nil
	}
	return c.SetPassword(ctx, plan.Name.ValueString(), plan.Password.ValueString())
}

func (userResource) delete(ctx context.Context, c *etcd.Client, state *userResourceModel) error {
	return c.DeleteUser(ctx, state.Name.ValueString())
}

func (userResource) list(ctx context.Context, c *etcd.Client, _ framework.Filter) client.Listing[etcd.User] {
	return client.Filter(c.ListUsers(ctx), func(user etcd.User) bool {
		if strings.HasPrefix(user.Name, etcd.SparePrefix) {
			report.LeaveOut(ctx, "the user %q: a run that turned authentication on left it, and it can be deleted", user.Name)
			return false
		}
		return canGenerateAccount(ctx, "user", user.Name, user.Roles...)
	})
}

func checkPassword(password string) error {
	if len(password) > etcd.MaxPasswordBytes {
		return fmt.Errorf("etcd takes at most %d bytes", etcd.MaxPasswordBytes)
	}
	return nil
}

func expandUser(model *userResourceModel) etcd.User {
	return etcd.User{Name: model.Name.ValueString(), Roles: convert.Strings(model.Roles)}
}

func flattenUser(_ context.Context, user etcd.User, model *userResourceModel) error {
	model.Name, model.Roles = types.StringValue(user.Name), convert.OptionalSet(model.Roles, user.Roles)
	return nil
}
