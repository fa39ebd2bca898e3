// Package sqlquery is the data source that runs one SQL statement that only reads.
package sqlquery

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

const (
	attrStatement = "statement"
	attrMaxRows   = "max_rows"

	defaultMaxRows = 1000
	highestMaxRows = 100_000
)

// Query defines a service's query data source.
type Query[C client.Client] struct {
	// Placeholders shows how the statement refers to its parameters, as in "`$1`, `$2`".
	Placeholders        string
	DatabaseDescription string
	// Run runs exactly one statement, in a transaction that is read-only and is rolled back.
	// It leaves nothing behind in a connection that others will use.
	Run func(ctx context.Context, c C, query client.Query) (client.Table, error)
}

type model struct {
	Database   types.String `tfsdk:"database"`
	Statement  types.String `tfsdk:"statement"`
	Parameters types.List   `tfsdk:"parameters"`
	MaxRows    types.Int64  `tfsdk:"max_rows"`
	Columns    types.List   `tfsdk:"columns"`
	Rows       types.List   `tfsdk:"rows"`
}

var rowType = types.MapType{ElemType: types.StringType}

// AddTo implements framework.Type.
func (q Query[C]) AddTo(servicePackage *framework.ServicePackage, base framework.Base[C]) {
	framework.DataSource[C, model]{Schema: q.schema(), Read: q.read}.AddTo(servicePackage, base)
}

func (q Query[C]) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "The result of one SQL statement, which runs in a read-only transaction at every plan. " +
			"The result is kept in state, so select no secret.",
		Attributes: map[string]schema.Attribute{
			names.AttrDatabase: attribute.OptionalString(q.DatabaseDescription),
			attrStatement:      attribute.RequiredString("The statement.", stringvalidator.LengthAtLeast(1)),
			"parameters": schema.ListAttribute{
				MarkdownDescription: "The values of " + q.Placeholders + " and so on. They are bound, so they need no quoting.",
				ElementType:         types.StringType,
				Optional:            true,
			},
			attrMaxRows: attribute.OptionalInt64(fmt.Sprintf("The most rows to expect, from 1 to %d. More are an error. "+
				"Defaults to `%d`.", highestMaxRows, defaultMaxRows), int64validator.Between(1, highestMaxRows)),
			"columns": attribute.ComputedStringList("The columns' names, in order."),
			"rows": schema.ListAttribute{
				MarkdownDescription: "The rows. Each maps a column's name to its value as text, or to null.",
				ElementType:         rowType,
				Computed:            true,
			},
		},
	}
}

func (q Query[C]) read(ctx context.Context, c C, m *model) error {
	limit := defaultMaxRows
	if !m.MaxRows.IsNull() {
		limit = int(m.MaxRows.ValueInt64())
	}
	query := client.Query{Database: m.Database.ValueString(), Statement: m.Statement.ValueString(), MaxRows: limit + 1}
	if !m.Parameters.IsNull() {
		if err := report.AsError(m.Parameters.ElementsAs(ctx, &query.Parameters, false)); err != nil {
			return err
		}
	}
	table, err := q.Run(ctx, c, query)
	if err != nil {
		return err
	}
	if len(table.Rows) > limit {
		return report.AttributeError(attrMaxRows, client.Errorf(nil, "the statement returns more than %s",
			report.Count(limit, "row", "rows")).WithRemedy("Narrow the statement, or raise max_rows."))
	}
	rows, err := byColumn(table)
	if err != nil {
		return report.AttributeError(attrStatement, err)
	}
	columns, diags := types.ListValueFrom(ctx, types.StringType, append([]string{}, table.Columns...))
	values, rowDiags := types.ListValueFrom(ctx, rowType, rows)
	m.Columns, m.Rows = columns, values
	return report.AsError(append(diags, rowDiags...))
}

func byColumn(table client.Table) ([]map[string]*string, error) {
	for i, column := range table.Columns {
		if slices.Contains(table.Columns[:i], column) {
			return nil, client.Errorf(nil, "two columns are named %q", column).WithRemedy("Give each its own name with AS.")
		}
	}
	rows := make([]map[string]*string, len(table.Rows))
	for i, values := range table.Rows {
		rows[i] = map[string]*string{}
		for at, value := range values {
			if value != nil && !convert.IsText(*value) {
				return nil, client.Errorf(nil, "column %q has a value that Terraform cannot hold as text", table.Columns[at]).
					WithRemedy("Encode it in the statement, as hex or base64.")
			}
			rows[i][table.Columns[at]] = value
		}
	}
	return rows, nil
}
