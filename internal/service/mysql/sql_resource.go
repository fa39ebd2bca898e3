package mysql

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
	"github.com/datatier/terraform-provider-datatier/internal/framework/script"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_mysql_sql")
func newSQLResource() framework.Type[*mysql.Client] {
	var r sqlResource
	return framework.Resource[*mysql.Client, sqlResourceModel, sqlReading]{
		Schema:    r.schema(),
		Kind:      framework.Script,
		Replace:   []string{names.AttrDatabase, "create", "in_sync"},
		StateOnly: []string{"delete"},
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
	Database types.String `tfsdk:"database"`
	Create   types.String `tfsdk:"create"`
	Delete   types.String `tfsdk:"delete"`
	Read     types.String `tfsdk:"read"`
	Result   types.List   `tfsdk:"result"`
	InSync   types.Bool   `tfsdk:"in_sync"`

	private.Notes[script.Notes] `tfsdk:"-"`
}

// sqlReading is the answer to the read query.
type sqlReading = script.Reading[mysql.Row]

func (sqlResource) schema() schema.Schema {
	statement := stringvalidator.LengthAtLeast(1)
	return schema.Schema{
		MarkdownDescription: "SQL of your own, for what no other resource covers. It is never repeated after a broken " +
			"connection, cannot be imported, and is kept in state, so put no secret in it. " +
			"The server cannot roll back a definition, so write `create` such that it can run again after a failure.\n\n" +
			"When `read` gives another result than it did after `create`, the resource is replaced: **`delete` runs, " +
			"and then `create`**. " +
			"So have `read` describe the object, not data that changes, and have `delete` succeed when the object is gone, " +
			"with `IF EXISTS`.",
		Attributes: map[string]schema.Attribute{
			names.AttrDatabase: attribute.OptionalString("The database that the statements run in. "+
				"Unset, the one in the server's URL, if any.", validObjectName()),
			"create": attribute.RequiredString("The statements that make the object, with semicolons between them. "+
				"They need no `DELIMITER`.", statement),
			"delete": attribute.RequiredString("The statements that remove it. "+
				"Apply a change before it is needed.", statement),
			"read": attribute.OptionalString(fmt.Sprintf("One query, of up to %d rows in a fixed order, "+
				"that each refresh runs in a read-only transaction. "+
				"If it names an object that no longer exists, that is a changed result. Under another login than the one that "+
				"applied it, a different result only warns.", mysql.MaxResultRows), statement),
			"result": schema.ListAttribute{
				MarkdownDescription: "The rows that `read` returned, each a map from column to text.",
				ElementType:         types.MapType{ElemType: types.StringType},
				Computed:            true,
			},
			"in_sync": schema.BoolAttribute{
				MarkdownDescription: "Whether `read` still gives the result that it gave after the last apply.",
				Computed:            true,
				Default:             booldefault.StaticBool(true),
			},
		},
	}
}

func (sqlResource) livesOn(model *sqlResourceModel) []hold.Path {
	return []hold.Path{{typeDatabase, model.Database.ValueString()}}
}

func (sqlResource) find(ctx context.Context, c *mysql.Client, model *sqlResourceModel) (reading sqlReading, err error) {
	if model.Read.IsNull() {
		if !model.Database.IsNull() {
			_, err = findDatabase(ctx, c, model.Database.ValueString())
		}
		return reading, err
	}
	rows, failure := c.Query(ctx, model.Database.ValueString(), model.Read.ValueString())
	return script.Answer[mysql.Row]{
		Heading: "MySQL SQL", Login: c.Server().Login.String(), Rows: rows, Failure: failure,
		NamesMissing: mysql.NamesMissingObject(failure),
	}.Compare(ctx, &model.Notes)
}

func (sqlResource) create(ctx context.Context, c *mysql.Client, plan *sqlResourceModel) error {
	plan.Notes.Set(script.Notes{Writer: c.Server().Login.String()})
	return runSQL(ctx, c, plan, plan.Create)
}

// update tries a new query first, so that state keeps the old one if it fails.
func (sqlResource) update(ctx context.Context, c *mysql.Client, _, plan *sqlResourceModel) error {
	if !plan.Read.IsNull() {
		if _, err := c.Query(ctx, plan.Database.ValueString(), plan.Read.ValueString()); err != nil {
			return err
		}
	}
	plan.Notes.Set(script.Notes{Writer: c.Server().Login.String()})
	return nil
}

func (sqlResource) delete(ctx context.Context, c *mysql.Client, state *sqlResourceModel) error {
	return runSQL(ctx, c, state, state.Delete)
}

func runSQL(ctx context.Context, c *mysql.Client, model *sqlResourceModel, statements types.String) error {
	return c.Execute(ctx, model.Database.ValueString(), []string{statements.ValueString()}, func(int, int64) {})
}

func flattenSQLReading(ctx context.Context, reading sqlReading, model *sqlResourceModel) error {
	return reading.Flatten(ctx, model.Read, &model.InSync, &model.Result)
}
