package postgresql

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/setdefault"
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

// @Resource("datatier_postgresql_policy")
func newPolicyResource() framework.Type[*postgresql.Client] {
	var r policyResource
	return framework.Resource[*postgresql.Client, policyResourceModel, postgresql.Policy]{
		Schema:           r.schema(),
		Key:              []string{names.AttrDatabase, attrSchema, attrTable, names.AttrName},
		ServerNormalized: []string{attrUsing, attrWithCheck},
		Validate:         r.validate,
		Check:            r.check,
		LivesOn:          r.livesOn,
		Find:             r.find,
		Flatten:          flattenPolicy,
		Create:           r.create,
		Update:           r.update,
		Delete:           r.delete,
		Swap:             r.swap,
		List:             inFilteredDatabase((*postgresql.Client).ListPolicies),
		ListFilters:      []framework.ListFilter{databaseFilter},
	}
}

type policyResource struct{}

type policyResourceModel struct {
	Database   types.String     `tfsdk:"database"`
	Schema     types.String     `tfsdk:"schema"`
	Table      types.String     `tfsdk:"table"`
	Name       types.String     `tfsdk:"name"`
	Command    semantic.Keyword `tfsdk:"command"`
	Permissive types.Bool       `tfsdk:"permissive"`
	Roles      types.Set        `tfsdk:"roles"`
	Using      types.String     `tfsdk:"using"`
	WithCheck  types.String     `tfsdk:"with_check"`
}

func (policyResource) schema() schema.Schema {
	roles := attribute.StringSet("The roles that it applies to. "+
		"Defaults to `[\"public\"]`, which is every role.", validName)
	roles.Computed, roles.Default = true, setdefault.StaticValue(convert.Set([]string{postgresql.Public}))
	roles.Validators = append(roles.Validators, setvalidator.SizeAtLeast(1))

	return schema.Schema{
		MarkdownDescription: "A row security policy, which says what rows of a table some roles may see and write. " +
			"It counts only once `datatier_postgresql_row_security` is on for the table. " +
			"Each change is one transaction, a replacement or a new name too, so no query finds the table without it.\n\n" +
			"The server rewrites expressions, and its form of what the provider wrote is not a change. " +
			"After an import, another form is sent once.",
		Attributes: map[string]schema.Attribute{
			names.AttrDatabase: attribute.RequiredString("The database that the table is in.", validName),
			attrSchema:         attribute.String("The schema that the table is in.", "public", validName),
			attrTable:          attribute.RequiredString("The table, which must exist.", validName),
			names.AttrName:     attribute.RequiredString("The policy's name among the table's.", validName),
			"command": keywordAttribute("The statements that it applies to.",
				postgresql.CommandAll, postgresql.CommandSelect, postgresql.CommandInsert, postgresql.CommandUpdate,
				postgresql.CommandDelete),
			"permissive": attribute.Bool("Whether it is one of the policies of which a row must pass any. "+
				"Otherwise it is restrictive, and every row must pass it as well.", true),
			attrRoles: roles,
			attrUsing: attribute.OptionalString("The SQL condition for rows that exist to be seen, updated or deleted. "+
				"Not for `INSERT`.", validSQL),
			attrWithCheck: attribute.OptionalString("The SQL condition for rows that are written. "+
				"Unset, `using` serves. Not for `SELECT` or `DELETE`.", validSQL),
		},
	}
}

func (policyResource) validate(_ context.Context, config *policyResourceModel) error {
	switch policy := expandPolicy(config); {
	case policy.Using != "" && policy.Command == postgresql.CommandInsert:
		return report.AttributeErrorf(attrUsing, "a policy for INSERT takes only with_check")
	case policy.WithCheck != "" &&
		(policy.Command == postgresql.CommandSelect || policy.Command == postgresql.CommandDelete):
		return report.AttributeErrorf(attrWithCheck, "a policy for %s takes only using", policy.Command)
	case len(policy.Roles) > 1 && slices.Contains(policy.Roles, postgresql.Public):
		return report.AttributeErrorf(attrRoles, "the role public is every role, so name either it or the others")
	}
	return nil
}

// check is asked about a delete only where swap cannot take it over.
func (r policyResource) check(
	ctx context.Context, _ *postgresql.Client, change framework.Change[policyResourceModel],
) error {
	old, next := change.Prior, change.Counterpart
	switch {
	case change.Action != framework.Deleting || old.Permissive.ValueBool():
		return nil
	case next != nil && !convert.Known(next.Database, next.Schema, next.Table, next.Name):
		return errUnknownTable
	case next != nil && next.Database.Equal(old.Database) && next.Schema.Equal(old.Schema) &&
		next.Table.Equal(old.Table) &&
		(!next.Name.Equal(old.Name) || !slices.EqualFunc(r.livesOn(old), r.livesOn(next), slices.Equal)):
		return client.Errorf(nil, "the restrictive policy would be dropped before the new one is made").
			WithRemedy(
				"Change its roles and expressions in one apply, and replace or rename it in another, without adopt_existing.")
	}
	report.Warn(ctx, "PostgreSQL Restrictive Policy Will Be Dropped",
		"Policy %s will no longer limit the rows of table %q.",
		old.Name, postgresql.TableName{Schema: old.Schema.ValueString(), Name: old.Table.ValueString()})
	return nil
}

// livesOn has the functions that it calls, whose drop_cascade takes it along.
func (policyResource) livesOn(model *policyResourceModel) []hold.Path {
	return slices.Concat(inSchema(model.Database, model.Schema), onRoles(convert.Strings(model.Roles)...),
		calledFunctions(model.Database.ValueString(), model.Using.ValueString()+" "+model.WithCheck.ValueString()))
}

func (policyResource) find(
	ctx context.Context, c *postgresql.Client, model *policyResourceModel,
) (postgresql.Policy, error) {
	return findPolicy(ctx, c, model.Database.ValueString(), model.Schema.ValueString(),
		model.Table.ValueString(), model.Name.ValueString())
}

func (policyResource) create(ctx context.Context, c *postgresql.Client, plan *policyResourceModel) error {
	return c.CreatePolicy(ctx, expandPolicy(plan))
}

func (policyResource) update(ctx context.Context, c *postgresql.Client, prior, plan *policyResourceModel) error {
	return c.UpdatePolicy(ctx, expandPolicy(prior), expandPolicy(plan))
}

func (policyResource) delete(ctx context.Context, c *postgresql.Client, state *policyResourceModel) error {
	return c.DropPolicy(ctx, expandPolicy(state))
}

func (policyResource) swap(ctx context.Context, c *postgresql.Client, prior, plan *policyResourceModel) error {
	return c.ReplacePolicy(ctx, expandPolicy(prior), expandPolicy(plan))
}

func expandPolicy(model *policyResourceModel) postgresql.Policy {
	return postgresql.Policy{
		Database:    model.Database.ValueString(),
		Schema:      model.Schema.ValueString(),
		Table:       model.Table.ValueString(),
		Name:        model.Name.ValueString(),
		Command:     expandKeyword(model.Command),
		Restrictive: !model.Permissive.ValueBool(),
		Roles:       convert.Strings(model.Roles),
		Using:       model.Using.ValueString(),
		WithCheck:   model.WithCheck.ValueString(),
	}
}

func flattenPolicy(_ context.Context, policy postgresql.Policy, model *policyResourceModel) error {
	model.Database = types.StringValue(policy.Database)
	model.Schema = types.StringValue(policy.Schema)
	model.Table = types.StringValue(policy.Table)
	model.Name = types.StringValue(policy.Name)
	model.Command = semantic.NewKeyword(policy.Command)
	model.Permissive = types.BoolValue(!policy.Restrictive)
	model.Roles = convert.Set(policy.Roles)
	model.Using = convert.OptionalString(model.Using, policy.Using)
	model.WithCheck = convert.OptionalString(model.WithCheck, policy.WithCheck)
	return nil
}
