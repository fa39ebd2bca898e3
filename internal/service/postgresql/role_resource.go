package postgresql

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/length"
	"github.com/datatier/terraform-provider-datatier/internal/framework/login"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/secret"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_postgresql_role")
func newRoleResource() framework.Type[*postgresql.Client] {
	var r roleResource
	return framework.Resource[*postgresql.Client, roleResourceModel, postgresql.Role]{
		Schema:           r.schema(),
		Key:              []string{names.AttrName},
		StateOnly:        []string{"send_password_as_text", "reassign_owned_to"},
		Secrets:          secret.Set[postgresql.Role]{secret.Password(storedPassword)},
		Opaque:           []string{names.AttrDescription},
		Imported:         r.imported,
		LivesOn:          r.livesOn,
		HeldIfConfigured: []string{attrRoles},
		Holds:            r.holds,
		Needs:            r.needs,
		Find:             r.find,
		Flatten:          flattenRole,
		Create:           r.create,
		Update:           r.update,
		Delete:           r.delete,
		Swap:             r.swap,
		GivesAccess:      true,
		List:             r.list,
		Validate:         r.validate,
		Check:            r.check,
	}
}

type roleResource struct{}

type roleResourceModel struct {
	Name                     types.String               `tfsdk:"name"`
	Login                    types.Bool                 `tfsdk:"login"`
	Password                 types.String               `tfsdk:"password"`
	SendPasswordAsText       types.Bool                 `tfsdk:"send_password_as_text"`
	ValidUntil               semantic.Value[expiryRule] `tfsdk:"valid_until"`
	ConnectionLimit          types.Int64                `tfsdk:"connection_limit"`
	Superuser                types.Bool                 `tfsdk:"superuser"`
	CreateDatabase           types.Bool                 `tfsdk:"create_database"`
	CreateRole               types.Bool                 `tfsdk:"create_role"`
	Inherit                  types.Bool                 `tfsdk:"inherit"`
	Replication              types.Bool                 `tfsdk:"replication"`
	BypassRowLevelSecurity   types.Bool                 `tfsdk:"bypass_row_level_security"`
	Roles                    types.Set                  `tfsdk:"roles"`
	SearchPath               types.List                 `tfsdk:"search_path"`
	StatementTimeout         semantic.Duration          `tfsdk:"statement_timeout"`
	IdleInTransactionTimeout semantic.Duration          `tfsdk:"idle_in_transaction_session_timeout"`
	AssumeRole               types.String               `tfsdk:"assume_role"`
	Description              types.String               `tfsdk:"description"`
	ReassignOwnedTo          types.String               `tfsdk:"reassign_owned_to"`
}

// expiryRule is that of an instant, or the server's word for none.
type expiryRule struct{}

const never = "infinity"

func (expiryRule) Canonical(text string) (string, error) {
	if strings.EqualFold(text, never) {
		return never, nil
	}
	return semantic.Zoneless{}.Canonical(text)
}

func (roleResource) schema() schema.Schema {
	validTimeout := attribute.Check(func(text string) error {
		timeout, _ := length.Parse(text) // Its type reports what is no duration.
		return postgresql.ValidateTimeout(timeout)
	})
	validUntil := attribute.OptionalString("When its password stops working, in RFC 3339. Unset or `\"infinity\"`, never.")
	validUntil.CustomType = semantic.Type[expiryRule]{}
	roles := attribute.StringSet("All the roles that it is a member of. "+
		"Unset, its memberships are left alone, for `datatier_postgresql_role_membership`. "+
		"While it is set, the plan refuses such a resource for a role that it does not list.", validName)
	roles.Computed = true

	return schema.Schema{
		MarkdownDescription: "A role: a user if it may log in, and otherwise a group or an owner.\n\n" +
			"The password is hashed with SCRAM-SHA-256 before it is sent, so the server never sees it; " +
			"one that is a SCRAM or MD5 hash already is stored as it is. " +
			"Only a login that can read `pg_authid` sees that a password was changed by hand.\n\n" +
			"Destroying a role ends its sessions, and revokes what it still holds in every database, which a warning names. " +
			"Those to whom it granted a privilege or a membership keep that, but a grant or membership resource " +
			"that is destroyed with it [fails first](../guides/postgresql.md#removing-access). " +
			"It fails while the role owns objects or is a policy's only role, unless `reassign_owned_to` is set.\n\n" +
			"A replacement resets it instead: its sessions end and it gets the configured password, or none, " +
			"but it keeps its privileges and memberships, also under a new name. " +
			"The provider refuses to drop its own role, or to change it so that it could not log in.\n\n" +
			"It needs `CREATEROLE`, and from PostgreSQL 16 the `ADMIN` option on the role, which its creator has.",
		Attributes: map[string]schema.Attribute{
			names.AttrName: attribute.RequiredString("The role's name, of at most 63 bytes.",
				attribute.Check(postgresql.ValidateRoleName)),
			"login": attribute.Bool("Whether it may log in.", false),
			"send_password_as_text": attribute.Bool("Whether to send the password unhashed, "+
				"for a server whose password policy must see it.", false),
			"valid_until":       validUntil,
			attrConnectionLimit: connectionLimitAttribute("How many sessions it may have at once."),
			"superuser":         attribute.Bool("Whether it passes every permission check.", false),
			"create_database":   attribute.Bool("Whether it may create databases.", false),
			"create_role":       attribute.Bool("Whether it may create roles.", false),
			"inherit": attribute.Bool("Whether it has the privileges of its roles without `SET ROLE`. "+
				"From PostgreSQL 16, a change applies only to memberships that are granted afterwards.", true),
			"replication":               attribute.Bool("Whether it may stream replication and manage slots.", false),
			"bypass_row_level_security": attribute.Bool("Whether row security policies do not apply to it.", false),
			attrRoles:                   roles,
			"search_path": schema.ListAttribute{
				MarkdownDescription: "The schemas in which its sessions look for names, in order and unquoted, " +
					"as in `[\"$user\", \"public\"]`." + whileSet,
				ElementType: types.StringType,
				Optional:    true,
				Validators:  []validator.List{listvalidator.NoNullValues(), listvalidator.ValueStringsAre(validName)},
			},
			"statement_timeout": attribute.Duration(
				"How long one of its statements may run, such as `\"30s\"`. `\"0s\"` is no limit."+whileSet, validTimeout),
			"idle_in_transaction_session_timeout": attribute.Duration(
				"How long one of its sessions may idle in a transaction. `\"0s\"` is no limit."+whileSet, validTimeout),
			attrAssumeRole: attribute.OptionalString(
				"One of its roles that its sessions start as, so that the other role owns what they create."+whileSet,
				validNameOrEmpty),
			names.AttrDescription: commentAttribute(),
			"reassign_owned_to": attribute.OptionalString(
				"The role that gets all that this one owns, in every database, when this one is destroyed or gets a new name. "+
					"A destroy then also removes the policies that name only it. Apply it before it is needed.", validName),
		},
	}
}

func (roleResource) validate(_ context.Context, config *roleResourceModel) error {
	return report.AttributeError("reassign_owned_to",
		postgresql.ValidateHeir(config.Name.ValueString(), config.ReassignOwnedTo.ValueString()))
}

func (r roleResource) check(ctx context.Context, c *postgresql.Client, change framework.Change[roleResourceModel]) error {
	old := cmp.Or(change.Prior, change.Counterpart)
	if err := checkRolesPassedOn(ctx, c, change); err != nil || old == nil || change.Action == framework.Updating {
		return err
	}
	name, heirless := old.Name.ValueString(), old.ReassignOwnedTo.IsNull()
	err := c.CheckRoleDrop(name)
	if err == nil && change.AtPlan && change.Action == framework.Creating && !change.Planned.Name.Equal(old.Name) {
		err = c.PlanRename(name, change.Planned.Name.ValueString())
	}
	switch {
	case err != nil:
		return err
	case change.Action == framework.Creating && heirless && !change.Planned.Name.Equal(old.Name):
		return report.AttributeError(names.AttrName, c.CheckRoleCanGiveWay(ctx, name))
	case change.Action == framework.Deleting && change.AtPlan:
		return r.warnOfObstacles(ctx, c, old)
	case change.Action == framework.Deleting && change.Replacing && heirless:
		// swap could not take this over. Only now are the grants gone that will be made again.
		return c.CheckRoleHoldsNothing(ctx, name)
	}
	return nil
}

// warnOfObstacles cannot refuse. The apply may first destroy a database, a schema or an sql resource that takes the
// obstacles along, and a provider is not shown the rest of the plan.
func (roleResource) warnOfObstacles(ctx context.Context, c *postgresql.Client, state *roleResourceModel) error {
	err := c.ForeseeRoleDrop(ctx, state.Name.ValueString(),
		postgresql.DropRoleOptions{ReassignTo: state.ReassignOwnedTo.ValueString()})
	if err == nil || client.IsTransient(err) || errors.Is(err, client.ErrNotFound) || ctx.Err() != nil {
		return err
	}
	report.Warn(ctx, "PostgreSQL Role May Not Be Droppable", "%s", report.Detail("", report.Advise(err,
		"The apply fails at this role, unless all that is in its way goes with a resource that depends on it.")))
	return nil
}

// holds has the settings and the memberships too, which resources of their own could also declare.
func (roleResource) holds(model *roleResourceModel) hold.Set {
	role := expandRole(model)
	held := hold.One(typeRole, role.Name)
	for _, name := range role.Settings.Names() {
		held.Alone = append(held.Alone, hold.Path{typeSetting, "", role.Name, name})
	}
	for _, granted := range role.Roles {
		held.Shared = append(held.Shared, hold.Path{typeRoleMembership, granted, role.Name})
	}
	if !model.Roles.IsNull() {
		held.Scopes = []hold.Path{{typeRoleMembership, hold.Any, role.Name}}
	}
	return held
}

func (roleResource) livesOn(model *roleResourceModel) []hold.Path {
	return onRoles(convert.Strings(model.Roles)...)
}

func (roleResource) needs(model *roleResourceModel) []hold.Path {
	return onRoles(model.AssumeRole.ValueString())
}

func (roleResource) find(ctx context.Context, c *postgresql.Client, model *roleResourceModel) (postgresql.Role, error) {
	return findRole(ctx, c, model.Name.ValueString())
}

func (roleResource) create(ctx context.Context, c *postgresql.Client, plan *roleResourceModel) error {
	return c.CreateRole(ctx, expandRole(plan), expandPassword(types.StringNull(), plan))
}

func (roleResource) update(ctx context.Context, c *postgresql.Client, prior, plan *roleResourceModel) error {
	from, to := expandRole(prior), expandRole(plan)
	if plan.Roles.IsNull() {
		to.Roles = from.Roles
	}
	return c.UpdateRole(ctx, from, to, expandPassword(prior.Password, plan))
}

// swap resets a role, under its new name if it gets one. A drop would take away all that it was granted.
func (r roleResource) swap(ctx context.Context, c *postgresql.Client, prior, plan *roleResourceModel) error {
	from, to := expandRole(prior), expandRole(plan)
	if from.Name != to.Name {
		// An earlier attempt may have renamed it.
		err := c.RenameRole(ctx, from.Name, to.Name, prior.ReassignOwnedTo.ValueString())
		if client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	now, err := c.FindRole(ctx, to.Name)
	if errors.Is(err, client.ErrNotFound) {
		return r.create(ctx, c, plan)
	}
	if err != nil {
		return err
	}
	// The memberships that other resources declare have gone since prior was read.
	if from.Name, from.Roles = to.Name, now.Roles; plan.Roles.IsNull() {
		to.Roles = now.Roles
	}
	return c.ResetRole(ctx, from, to, cmp.Or(expandPassword(types.StringNull(), plan), &postgresql.Password{}))
}

func (roleResource) delete(ctx context.Context, c *postgresql.Client, state *roleResourceModel) error {
	var revoked []string
	err := c.DropRole(ctx, state.Name.ValueString(), postgresql.DropRoleOptions{
		ReassignTo: state.ReassignOwnedTo.ValueString(),
		Revoked:    func(holdings ...string) { revoked = append(revoked, holdings...) },
	})
	if len(revoked) > 0 {
		report.Warn(ctx, "PostgreSQL Role Still Had Rights", "To drop role %s, the provider took away:\n%s",
			state.Name, report.Lines(revoked))
	}
	return err
}

// list leaves memberships to their own type, which can be created once all roles exist.
func (roleResource) list(
	ctx context.Context, c *postgresql.Client, _ framework.Filter,
) client.Listing[postgresql.Role] {
	return func(yield func(postgresql.Role, error) bool) {
		for role, err := range client.Filter(c.ListRoles(ctx), func(role postgresql.Role) bool {
			return !role.BuiltIn && !c.IsOwnRole(role.Name) && !login.IsTemporary(role.Name)
		}) {
			if role.Roles = nil; !yield(role, err) {
				return
			}
		}
	}
}

func storedPassword(role postgresql.Role) secret.Stored {
	return secret.Stored{
		Hash: role.PasswordHash, Salted: strings.HasPrefix(role.PasswordHash, "SCRAM-"), Hidden: role.PasswordHidden,
	}
}

func expandPassword(prior types.String, plan *roleResourceModel) *postgresql.Password {
	return convert.Changed(prior, plan.Password, func(password types.String) postgresql.Password {
		return postgresql.Password{Text: password.ValueString(), AsText: plan.SendPasswordAsText.ValueBool()}
	})
}

func expandRole(model *roleResourceModel) postgresql.Role {
	var unset semantic.Duration
	role := postgresql.Role{
		Name:                   model.Name.ValueString(),
		Login:                  model.Login.ValueBool(),
		Superuser:              model.Superuser.ValueBool(),
		CreateDatabase:         model.CreateDatabase.ValueBool(),
		CreateRole:             model.CreateRole.ValueBool(),
		Inherit:                model.Inherit.ValueBool(),
		Replication:            model.Replication.ValueBool(),
		BypassRowLevelSecurity: model.BypassRowLevelSecurity.ValueBool(),
		ConnectionLimit:        model.ConnectionLimit.ValueInt64(),
		ValidUntil:             semantic.Time(semantic.Instant(model.ValidUntil)),
		Description:            model.Description.ValueString(),
		Roles:                  convert.Strings(model.Roles),
		Settings: postgresql.RoleSettings{
			StatementTimeout:         convert.Changed(unset, model.StatementTimeout, convert.Duration),
			IdleInTransactionTimeout: convert.Changed(unset, model.IdleInTransactionTimeout, convert.Duration),
			AssumeRole:               model.AssumeRole.ValueString(),
		},
	}
	if !model.SearchPath.IsNull() {
		role.Settings.SearchPath = append([]string{}, convert.Strings(model.SearchPath)...)
	}
	return role
}

func (roleResource) imported(found postgresql.Role, model *roleResourceModel) {
	model.Description = convert.StringOrNull(found.Description)
	flattenRoleSettings(found.Settings, model, true)
}

func flattenRole(_ context.Context, role postgresql.Role, model *roleResourceModel) error {
	model.Name = types.StringValue(role.Name)
	model.Login = types.BoolValue(role.Login)
	model.Superuser = types.BoolValue(role.Superuser)
	model.CreateDatabase = types.BoolValue(role.CreateDatabase)
	model.CreateRole = types.BoolValue(role.CreateRole)
	model.Inherit = types.BoolValue(role.Inherit)
	model.Replication = types.BoolValue(role.Replication)
	model.BypassRowLevelSecurity = types.BoolValue(role.BypassRowLevelSecurity)
	model.ConnectionLimit = types.Int64Value(role.ConnectionLimit)
	if !role.ValidUntil.IsZero() || model.ValidUntil.Canonical() != never {
		model.ValidUntil.StringValue = semantic.NewInstant(role.ValidUntil).StringValue
	}
	model.Description = flattenComment(model.Description, role.Description)
	if role.Roles != nil {
		model.Roles = convert.Set(role.Roles)
	}
	flattenRoleSettings(role.Settings, model, false)
	return nil
}

// flattenRoleSettings reads only those that are set, unless all: the others may be a datatier_postgresql_setting's.
func flattenRoleSettings(settings postgresql.RoleSettings, model *roleResourceModel, all bool) {
	if all || !model.SearchPath.IsNull() {
		model.SearchPath = types.ListNull(types.StringType)
		if settings.SearchPath != nil {
			model.SearchPath = convert.List(settings.SearchPath)
		}
	}
	if all || !model.StatementTimeout.IsNull() {
		model.StatementTimeout = flattenTimeout(settings.StatementTimeout)
	}
	if all || !model.IdleInTransactionTimeout.IsNull() {
		model.IdleInTransactionTimeout = flattenTimeout(settings.IdleInTransactionTimeout)
	}
	if all || !model.AssumeRole.IsNull() {
		model.AssumeRole = convert.OptionalString(model.AssumeRole, settings.AssumeRole)
	}
}

func flattenTimeout(timeout *time.Duration) semantic.Duration {
	if timeout == nil {
		return semantic.Duration{}
	}
	return convert.DurationValue(*timeout)
}
