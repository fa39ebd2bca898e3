package postgresql

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_postgresql_setting")
func newSettingResource() framework.Type[*postgresql.Client] {
	var r settingResource
	return framework.Resource[*postgresql.Client, settingResourceModel, postgresql.Setting]{
		Schema:           r.schema(),
		Kind:             framework.Statement,
		Key:              []string{names.AttrDatabase, attrRole, names.AttrName},
		Validate:         r.validate,
		SemanticEquality: r.semanticEquality,
		Check:            r.check,
		Discards:         r.discards,
		Opaque:           []string{"value"},
		LivesOn:          r.livesOn,
		NoGap:            true,
		Find:             r.find,
		Flatten:          flattenSetting,
		Create:           r.create,
		Update:           r.update,
		Delete:           r.delete,
		Remains:          r.remains,
		List:             r.list,
		ListFilters: []framework.ListFilter{
			{Name: names.AttrDatabase, Description: "Lists only the settings of this database, and of roles in it."},
			{Name: attrRole, Description: "Lists only the settings of this role."},
		},
	}
}

type settingResource struct{}

type settingResourceModel struct {
	Database       types.String     `tfsdk:"database"`
	Role           types.String     `tfsdk:"role"`
	Name           semantic.Keyword `tfsdk:"name"`
	Value          types.String     `tfsdk:"value"`
	PendingRestart types.Bool       `tfsdk:"pending_restart"`
}

func (settingResource) schema() schema.Schema {
	name := attribute.RequiredString("The parameter, such as `work_mem` or `myapp.tenant`.",
		attribute.Check(postgresql.ValidateParameterName))
	name.CustomType = semantic.Type[semantic.Caseless]{}

	return schema.Schema{
		MarkdownDescription: "A configuration parameter's value for a database, for a role, " +
			"or for a role in a database, which sessions get when they start. " +
			"With neither it is the whole server's, through `ALTER SYSTEM` and a reload; that takes a superuser, " +
			"and for a login that cannot read `pg_file_settings` it shows no drift. Destroying it resets the parameter.\n\n" +
			"A server-wide value that would end a replication slot needs `allow_data_loss`, " +
			"and so does a reset to such a value: a `max_slot_wal_keep_size`, " +
			"`wal_keep_size` or `idle_replication_slot_timeout` that a slot is beyond, or a `wal_level` " +
			"or `max_replication_slots` with which the server would not start again until slots are removed.\n\n" +
			"`datatier_postgresql_role` has attributes for a role's `search_path`, `statement_timeout`, " +
			"`idle_in_transaction_session_timeout` and `role`. The plan refuses one that is set in both places.",
		Attributes: map[string]schema.Attribute{
			names.AttrDatabase: attribute.OptionalString("The database that it is for.", validName),
			attrRole:           attribute.OptionalString("The role that it is for. Its members do not inherit it.", validName),
			names.AttrName:     name,
			attrValue: attribute.RequiredString("The value without quotes around it, such as `64MB`. " +
				"A list such as `search_path` has commas between its elements, whose letter case counts, " +
				"and double quotes around one that holds a comma."),
			"pending_restart": attribute.ComputedBool("Whether the server must restart before the value counts. " +
				"Plans and applies warn while it must."),
		},
	}
}

func (settingResource) validate(_ context.Context, config *settingResourceModel) error {
	if config.Value.IsUnknown() {
		return nil
	}
	return report.AttributeError(attrValue,
		postgresql.ValidateParameterValue(config.Name.ValueString(), config.Value.ValueString()))
}

func (settingResource) semanticEquality(_ *postgresql.Client, prior, next *settingResourceModel) {
	stored := func(value types.String) []string {
		return postgresql.ParameterElements(prior.Name.ValueString(), value.ValueString())
	}
	if !prior.Value.IsNull() && convert.Known(next.Value) && slices.Equal(stored(prior.Value), stored(next.Value)) {
		next.Value = prior.Value
	}
}

func (settingResource) check(
	ctx context.Context, c *postgresql.Client, change framework.Change[settingResourceModel],
) error {
	plan := change.Planned
	if plan == nil || !convert.Known(plan.Database, plan.Role, plan.Name, plan.Value) {
		return nil
	}
	return c.CheckSetting(ctx, expandSetting(plan))
}

func (settingResource) discards(
	ctx context.Context, c *postgresql.Client, change framework.Change[settingResourceModel],
) ([]framework.Loss, error) {
	model := cmp.Or(change.Planned, change.Prior)
	setting := expandSetting(model)
	if !setting.LimitsSlots() || !convert.Known(model.Database, model.Role, model.Value) {
		return nil, nil
	}
	slots, err := client.Collect(c.ListReplicationSlots(ctx))
	if err == nil && len(slots) > 0 && change.Action == framework.Deleting {
		setting.Value, err = c.FindResetValue(ctx, setting.Name)
	}
	if err != nil || len(slots) == 0 {
		return nil, err
	}
	ended, err := client.Collect(c.ListSlotsEndedBy(ctx, setting))
	if err != nil || len(ended) == 0 {
		return nil, err
	}
	return []framework.Loss{{
		Attribute: attrValue,
		What: fmt.Sprintf("%s%s, which the server cannot keep with %s = %s",
			report.Count(len(ended), "replication slot", "replication slots"), firstFew(ended), setting.Name, setting.Value),
		Remedy: "Let the consumers catch up, or drop the slots first.",
	}}, nil
}

func (settingResource) livesOn(model *settingResourceModel) []hold.Path {
	return append(inDatabase(model.Database), onRoles(model.Role.ValueString())...)
}

func (settingResource) find(
	ctx context.Context, c *postgresql.Client, model *settingResourceModel,
) (postgresql.Setting, error) {
	setting, err := findSetting(ctx, c, expandSetting(model))
	if setting.Hidden && model.Value.IsNull() {
		return setting, client.Errorf(client.ErrPermission, "the provider's role cannot read the server-wide settings").
			WithRemedy("Import it as a superuser. Or leave out the import: creating the resource simply sets the value.")
	}
	if setting.PendingRestart {
		report.Warn(ctx, "PostgreSQL Restart Pending",
			"The new value of %s counts once the server has restarted.", setting.Name)
	}
	return setting, err
}

func (settingResource) create(ctx context.Context, c *postgresql.Client, plan *settingResourceModel) error {
	return c.SetSetting(ctx, expandSetting(plan))
}

func (r settingResource) update(ctx context.Context, c *postgresql.Client, _, plan *settingResourceModel) error {
	return r.create(ctx, c, plan)
}

func (settingResource) delete(ctx context.Context, c *postgresql.Client, state *settingResourceModel) error {
	return c.ResetSetting(ctx, expandSetting(state))
}

// remains has only the server's word for a reset where the login cannot read the server-wide settings.
func (settingResource) remains(
	_ context.Context, _ *postgresql.Client, found postgresql.Setting, _ *settingResourceModel,
) error {
	if found.Hidden {
		return nil
	}
	return client.Errorf(nil, "it is still set after the server accepted its reset").
		WithRemedy("If another tool sets it again, stop that first.")
}

func (settingResource) list(
	ctx context.Context, c *postgresql.Client, filter framework.Filter,
) client.Listing[postgresql.Setting] {
	ctx = namingOmissions(ctx)
	return client.Filter(c.ListSettings(ctx), func(setting postgresql.Setting) bool {
		listedWithRole := setting.Role != "" && setting.Database == "" &&
			slices.Contains(postgresql.RoleSettingNames, setting.Name)
		wanted := !listedWithRole && !postgresql.IsCloudRole(setting.Role) && !postgresql.IsCloudDatabase(setting.Database) &&
			passes(filter, names.AttrDatabase, setting.Database) && passes(filter, attrRole, setting.Role)
		if wanted && setting.LooksSecret() {
			report.LeaveOut(ctx, "the setting %s%s: its value may be a secret", setting.Name, describeScope(setting))
			return false
		}
		return wanted
	})
}

func describeScope(setting postgresql.Setting) (scope string) {
	if setting.Role != "" {
		scope = fmt.Sprintf(" of role %q", setting.Role)
	}
	if setting.Database != "" {
		scope += fmt.Sprintf(" in database %q", setting.Database)
	}
	return scope
}

func expandSetting(model *settingResourceModel) postgresql.Setting {
	return postgresql.Setting{
		Database: model.Database.ValueString(),
		Role:     model.Role.ValueString(),
		Name:     model.Name.Canonical(),
		Value:    model.Value.ValueString(),
	}
}

func flattenSetting(_ context.Context, setting postgresql.Setting, model *settingResourceModel) error {
	model.Database = convert.OptionalString(model.Database, setting.Database)
	model.Role = convert.OptionalString(model.Role, setting.Role)
	model.Name = semantic.NewKeyword(setting.Name)
	if !setting.Hidden {
		model.Value = types.StringValue(setting.Value)
	}
	model.PendingRestart = types.BoolValue(setting.PendingRestart)
	return nil
}
