package postgresql

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
	"github.com/datatier/terraform-provider-datatier/internal/framework/script"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_postgresql_sql")
func newSQLResource() framework.Type[*postgresql.Client] {
	var r sqlResource
	return framework.Resource[*postgresql.Client, sqlResourceModel, sqlReading]{
		Schema:    r.schema(),
		Kind:      framework.Script,
		Replace:   []string{names.AttrDatabase, attrCreate, attrInSync},
		StateOnly: []string{attrDelete, attrRole, attrTransaction},
		LivesOn:   r.livesOn,
		Find:      r.find,
		Flatten:   flattenSQLReading,
		Create:    r.create,
		Update:    r.update,
		Delete:    r.delete,
	}
}

type sqlResource struct{}

type sqlResourceModel struct {
	Database    types.String `tfsdk:"database"`
	Create      types.String `tfsdk:"create"`
	Delete      types.String `tfsdk:"delete"`
	Read        types.String `tfsdk:"read"`
	Role        types.String `tfsdk:"role"`
	Transaction types.Bool   `tfsdk:"transaction"`
	Result      types.List   `tfsdk:"result"`
	InSync      types.Bool   `tfsdk:"in_sync"`

	private.Notes[script.Notes] `tfsdk:"-"`
}

// sqlReading is the answer to the read query.
type sqlReading = script.Reading[map[string]*string]

var sqlRowType = types.MapType{ElemType: types.StringType}

func (sqlResource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "SQL of your own, for what no other resource covers. It is never " +
			"repeated after a broken connection, cannot be imported, and is kept in state, so put no secret in it.\n\n" +
			"When `read` gives another result than it did after `create`, the resource is replaced: " +
			"**`delete` runs, and then `create`**. " +
			"So have `read` describe the object, not data that changes, and have `delete` succeed when the object is gone, " +
			"with `IF EXISTS`.",
		Attributes: map[string]schema.Attribute{
			names.AttrDatabase: attribute.RequiredString("The database that the statements run in.", validName),
			attrCreate: attribute.RequiredString(
				"The statements that make the object, with semicolons between them.", validSQL),
			attrDelete: attribute.RequiredString(
				"The statements that remove it. Apply a change before it is needed.", validSQL),
			"read": attribute.OptionalString(fmt.Sprintf("One query, of up to %d rows in a fixed order, "+
				"that each refresh runs in a read-only transaction as the provider's role. "+
				"If it names an object that no longer exists, that is a changed result. For a role other "+
				"than the one that applied it, a changed result is only a warning.", postgresql.MaxResultRows), validSQL),
			attrRole: attribute.OptionalString(
				"The role that runs `create` and `delete`, and so owns what they make. Unset, the provider's.", validName),
			attrTransaction: attribute.Bool(transactionDescription, true),
			"result": schema.ListAttribute{
				MarkdownDescription: "The rows that `read` returned, each a map from column to text.",
				ElementType:         sqlRowType,
				Computed:            true,
			},
			attrInSync: schema.BoolAttribute{
				MarkdownDescription: "Whether `read` still gives the result that it gave after the last apply.",
				Computed:            true,
				Default:             booldefault.StaticBool(true),
			},
		},
	}
}

func (sqlResource) livesOn(model *sqlResourceModel) []hold.Path {
	return inDatabase(model.Database)
}

func (sqlResource) find(ctx context.Context, c *postgresql.Client, model *sqlResourceModel) (sqlReading, error) {
	if model.Read.IsNull() {
		_, err := findDatabase(ctx, c, model.Database.ValueString())
		return sqlReading{}, err
	}
	rows, failure := c.Query(ctx, model.Database.ValueString(), model.Read.ValueString())
	return script.Answer[map[string]*string]{
		Heading: "PostgreSQL SQL", Login: c.CurrentRole(), Rows: rows, Failure: failure,
		NamesMissing: postgresql.NamesMissingObject(failure),
	}.Compare(ctx, &model.Notes)
}

func (sqlResource) create(ctx context.Context, c *postgresql.Client, plan *sqlResourceModel) error {
	plan.Notes.Set(script.Notes{Writer: c.CurrentRole()})
	return runSQL(ctx, c, plan, plan.Create)
}

// update tries a new query first, so that state keeps the old one if it fails.
func (sqlResource) update(ctx context.Context, c *postgresql.Client, _, plan *sqlResourceModel) error {
	if !plan.Read.IsNull() {
		if _, err := c.Query(ctx, plan.Database.ValueString(), plan.Read.ValueString()); err != nil {
			return err
		}
	}
	plan.Notes.Set(script.Notes{Writer: c.CurrentRole()})
	return nil
}

func (sqlResource) delete(ctx context.Context, c *postgresql.Client, state *sqlResourceModel) error {
	return runSQL(ctx, c, state, state.Delete)
}

func runSQL(ctx context.Context, c *postgresql.Client, model *sqlResourceModel, statements types.String) error {
	return c.Run(ctx, postgresql.Script{
		Database:    model.Database.ValueString(),
		Role:        model.Role.ValueString(),
		Statements:  []string{statements.ValueString()},
		Transaction: model.Transaction.ValueBool(),
	}, func(outcome postgresql.Outcome) { warnOf(ctx, outcome.Warnings) })
}

func flattenSQLReading(ctx context.Context, reading sqlReading, model *sqlResourceModel) error {
	return reading.Flatten(ctx, model.Read, &model.InSync, &model.Result)
}
