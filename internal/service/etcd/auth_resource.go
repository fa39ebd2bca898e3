package etcd

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/etcd"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

// @Resource("datatier_etcd_auth")
func newAuthResource() framework.Type[*etcd.Client] {
	var r authResource
	return framework.Resource[*etcd.Client, authResourceModel, bool]{
		Schema:  r.schema(),
		Kind:    framework.Statement,
		NoGap:   true,
		Find:    r.find,
		Flatten: flattenAuth,
		Needs:   r.needs,
		Check:   r.check,
		Create:  r.create,
		Update:  r.update,
		Delete:  r.delete,
		Remains: r.remains,
		List:    r.list,
	}
}

type authResource struct{}

type authResourceModel struct {
	Enabled types.Bool `tfsdk:"enabled"`
}

func (authResource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Whether the cluster demands a login. " +
			"Destroying the resource turns that off, unless `skip_destroy` is set; replacing it never does. " +
			"Its import ID is the server's name.\n\n" +
			"etcd needs a user `root` with the role `root` first: name it in `depends_on`. " +
			"Give the provider its login from the start, " +
			"as etcd accepts any while authentication is off. The provider tries that login as it turns authentication on, " +
			"with a temporary administrator standing by, and turns it off again if the login is refused.",
		Attributes: map[string]schema.Attribute{"enabled": attribute.Bool("Whether authentication is on.", true)},
	}
}

// needs is every user, since any of them may be the provider's.
func (authResource) needs(*authResourceModel) []hold.Path {
	return []hold.Path{{"datatier_etcd_user", hold.Any}}
}

func (authResource) check(ctx context.Context, c *etcd.Client, change framework.Change[authResourceModel]) error {
	switch plan := change.Planned; {
	case change.Action == framework.Deleting:
	case plan.Enabled.ValueBool():
		return c.CheckHasLogin(ctx)
	default:
		return nil
	}
	if enabled, err := c.AuthEnabled(ctx); err != nil || !enabled {
		return err
	}
	// Only a change of server has a replacement delete it.
	if change.Replacing {
		return client.Errorf(nil, "replacing it would turn authentication off on its present server").
			WithRemedy("First apply skip_destroy = true to leave it on there, or enabled = false to turn it off.")
	}
	report.Warn(ctx, "etcd Authentication Will Be Turned Off",
		"Anyone who can reach the cluster will be able to read and change every key, user and role. "+
			"To leave it on, apply skip_destroy = true first.")
	return nil
}

func (authResource) find(ctx context.Context, c *etcd.Client, _ *authResourceModel) (bool, error) {
	return c.AuthEnabled(ctx)
}

func (authResource) create(ctx context.Context, c *etcd.Client, plan *authResourceModel) error {
	if plan.Enabled.ValueBool() {
		return c.EnableAuth(ctx)
	}
	return c.DisableAuth(ctx)
}

func (r authResource) update(ctx context.Context, c *etcd.Client, _, plan *authResourceModel) error {
	return r.create(ctx, c, plan)
}

func (authResource) delete(ctx context.Context, c *etcd.Client, _ *authResourceModel) error {
	return c.DisableAuth(ctx)
}

func (authResource) remains(_ context.Context, _ *etcd.Client, enabled bool, _ *authResourceModel) error {
	if !enabled {
		return nil
	}
	return client.Errorf(nil, "authentication is still on").
		WithRemedy("If another tool turns it on, stop that first. To leave it on, apply skip_destroy = true.")
}

// list leaves out authentication that is off, which is how a cluster starts.
func (authResource) list(ctx context.Context, c *etcd.Client, _ framework.Filter) client.Listing[bool] {
	return client.Stream(func(yield func(bool) bool) error {
		enabled, err := c.AuthEnabled(ctx)
		if enabled {
			yield(enabled)
		}
		return err
	})
}

func flattenAuth(_ context.Context, enabled bool, model *authResourceModel) error {
	model.Enabled = types.BoolValue(enabled)
	return nil
}
