package valkey

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/valkey"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
	"github.com/datatier/terraform-provider-datatier/internal/framework/secret"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_valkey_user")
func newUserResource() framework.Type[*valkey.Client] {
	var r userResource
	password := secret.Password(func(user valkey.User) secret.Stored { return secret.Stored{Hash: user.StoredPasswords} })
	password.StoredWith = []string{"retain_old_password"}
	return framework.Resource[*valkey.Client, userResourceModel, valkey.User]{
		Schema:           r.schema(),
		Key:              []string{names.AttrName},
		Exposed:          []string{names.AttrAdoptExisting, "password_wo_version"},
		Secrets:          secret.Set[valkey.User]{password},
		Find:             r.find,
		List:             r.list,
		Flatten:          flattenUser,
		Imported:         r.imported,
		SemanticEquality: r.semanticEquality,
		Check:            r.check,
		Create:           r.create,
		Update:           r.update,
		Delete:           r.delete,
		Remains:          r.remains,
	}
}

type userResource struct{}

type userResourceModel struct {
	Name    types.String `tfsdk:"name"`
	Enabled types.Bool   `tfsdk:"enabled"`
	permissionsModel
	Password          types.String `tfsdk:"password"`
	PasswordVersion   types.Int64  `tfsdk:"password_wo_version"`
	RetainOldPassword types.Bool   `tfsdk:"retain_old_password"`
	KeepNopass        types.Bool   `tfsdk:"keep_nopass"`
	Selectors         types.List   `tfsdk:"selector"`
	OutOfSyncNodes    types.Set    `tfsdk:"out_of_sync_nodes"`
	AdoptExisting     types.Bool   `tfsdk:"adopt_existing"`

	private.Notes[valkey.Whereabouts] `tfsdk:"-"`
}

func (userResource) schema() schema.Schema {
	attributes := map[string]schema.Attribute{
		names.AttrName: attribute.RequiredString("The user's name, without white space.", attribute.Check(valkey.CheckWord)),
		attrEnabled: attribute.Bool("Whether the user can log in. "+
			"Disabling it leaves its open connections working.", true),
		"retain_old_password": attribute.Bool("Whether the previous password stays valid when a new one is sent, "+
			"so that clients can move over without downtime. "+
			"The next new password, or turning this off, discards it.", false),
		"keep_nopass": attribute.OptionalBool("Whether a user that is enabled and has `nopass` may stay so, " +
			"which lets anyone log in as it. Otherwise an apply fails unless it sends a password or disables the user. " +
			"The provider never sets `nopass`, nor enables a user that has it, so a user that is replaced needs a password."),
		attrOutOfSyncNodes: outOfSyncNodes("The nodes that lack the user, give it other rights than the rest, " +
			"or let any password open it."),
	}
	maps.Copy(attributes, permissionAttributes(valkey.CheckWord))

	return schema.Schema{
		MarkdownDescription: "An ACL user of Valkey or Redis. " +
			"Users do not replicate, so it is written to and read from every node, and each node must answer. " +
			"It is saved where the server has an ACL file or the provider has `rewrite_config`; " +
			"otherwise a restart undoes it, which the next plan shows. " +
			"A destroy is refused if a restart, or a replica that is down, could bring the user back.\n\n" +
			"A new user has no rights but those given here, and without a password nobody can log in as it. " +
			"A change is refused if it would lock out the provider, replicas or Sentinels, " +
			"or leave a user that any password opens. " +
			"The user `default` can be imported or adopted, and stays on the server when destroyed.",
		Attributes: attributes,
		Blocks: map[string]schema.Block{
			"selector": schema.ListNestedBlock{
				MarkdownDescription: "A further, independent set of permissions. " +
					"A command is allowed if the user's own permissions or one selector allow all of it. " +
					"Its patterns must not contain a quotation mark or end in `)`, which the server cannot load from its files.",
				NestedObject: schema.NestedBlockObject{Attributes: permissionAttributes(valkey.CheckSelectorPattern)},
			},
		},
	}
}

func (userResource) semanticEquality(_ *valkey.Client, prior, next *userResourceModel) {
	next.semanticEquality(prior.permissionsModel)
	keepEqualSelectors(prior.Selectors, &next.Selectors)
}

func (userResource) find(ctx context.Context, c *valkey.Client, model *userResourceModel) (valkey.User, error) {
	user, err := findUserByName(ctx, c, model.Name.ValueString())
	if known := model.Notes.Get(); err == nil && c.CheckNoneMissing(ctx, known.Nodes) == nil {
		known.Nodes = user.Nodes
		model.Notes.Set(known)
	}
	return user, err
}

func (userResource) imported(user valkey.User, model *userResourceModel) {
	if len(user.OpenNodes()) > 0 {
		model.KeepNopass, model.OutOfSyncNodes = types.BoolValue(true), convert.Set(user.OutOfSync)
	}
}

func (userResource) create(ctx context.Context, c *valkey.Client, plan *userResourceModel) error {
	user, err := expandUser(ctx, plan)
	if err != nil {
		return err
	}
	written, err := c.CreateUser(ctx, user, plan.Password.ValueString())
	plan.note(ctx, written)
	return err
}

func (userResource) update(ctx context.Context, c *valkey.Client, prior, plan *userResourceModel) error {
	user, err := expandUser(ctx, plan)
	if err != nil {
		return err
	}
	written, err := c.UpdateUser(ctx, user, expandPasswordChange(prior, plan))
	plan.note(ctx, written)
	return err
}

func (userResource) delete(ctx context.Context, c *valkey.Client, state *userResourceModel) error {
	name := state.Name.ValueString()
	if name == valkey.DefaultUser {
		return nil
	}
	return c.DeleteUser(ctx, name, state.Notes.Get())
}

func (userResource) remains(_ context.Context, _ *valkey.Client, user valkey.User, _ *userResourceModel) error {
	if user.Name == valkey.DefaultUser {
		return nil
	}
	return client.Errorf(nil, "a node still has the user after its removal").
		WithRemedy("If another tool makes it again, stop that first. To leave it on the server, apply skip_destroy = true.")
}

func (userResource) list(ctx context.Context, c *valkey.Client, filter framework.Filter) client.Listing[valkey.User] {
	return client.Filter(c.ListUsers(ctx), func(user valkey.User) bool {
		return strings.HasPrefix(user.Name, filter[names.AttrNamePrefix]) && canGenerateUser(ctx, user)
	})
}

func (m *userResourceModel) note(ctx context.Context, written valkey.Written) {
	warnUnsaved(ctx, "user", m.Name.ValueString(), written.Unsaved)
	known := m.Notes.Get()
	known.InMemory = append(known.InMemory, client.Without(written.InMemory, known.InMemory)...)
	m.Notes.Set(known)
}

func expandUser(ctx context.Context, model *userResourceModel) (valkey.User, error) {
	user := valkey.User{
		Name: model.Name.ValueString(), Enabled: model.Enabled.ValueBool(), Permissions: model.expand(),
		KeepNopass: model.KeepNopass.ValueBool(),
	}
	selectors, err := convert.Objects[permissionsModel](ctx, model.Selectors)
	for _, selector := range selectors {
		user.Selectors = append(user.Selectors, selector.expand())
	}
	return user, err
}

func expandPasswordChange(prior, plan *userResourceModel) valkey.PasswordChange {
	password, retain := plan.Password.ValueString(), plan.RetainOldPassword.ValueBool()
	switch sending := !plan.Password.Equal(prior.Password); {
	case plan.Password.IsNull():
		return valkey.PasswordChange{}
	case sending && !retain:
		return valkey.PasswordChange{New: password, Keep: valkey.KeepNone}
	case sending && prior.Password.IsUnknown():
		return valkey.PasswordChange{New: password, Keep: valkey.KeepPredecessor}
	case sending:
		return valkey.PasswordChange{New: password, Keep: valkey.KeepNewest}
	case prior.RetainOldPassword.ValueBool() && !retain:
		return valkey.PasswordChange{Keep: valkey.KeepNewest}
	}
	return valkey.PasswordChange{}
}

func flattenUser(ctx context.Context, user valkey.User, model *userResourceModel) error {
	warnOfOtherPasswords(ctx, user)
	model.Name = types.StringValue(user.Name)
	model.Enabled = types.BoolValue(user.Enabled)
	model.permissionsModel = flattenPermissions(model.permissionsModel, user.Permissions)
	outOfSync := user.OutOfSync
	if !model.KeepNopass.ValueBool() {
		outOfSync = slices.Concat(outOfSync, client.Without(user.OpenNodes(), outOfSync))
	}
	model.OutOfSyncNodes = convert.Set(outOfSync)
	return flattenSelectors(ctx, &model.Selectors, user.Selectors)
}
