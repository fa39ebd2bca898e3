package postgresql

import (
	"context"
	"errors"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
	"github.com/datatier/terraform-provider-datatier/names"
)

const whileSet = " While unset it is left alone, and removing it resets it."

var (
	validName = attribute.Check(postgresql.ValidateName)
	// validNameOrEmpty is for where modules pass "" for none.
	validNameOrEmpty = attribute.Check(func(name string) error {
		if name == "" {
			return nil
		}
		return postgresql.ValidateName(name)
	})

	databaseFilter = framework.ListFilter{
		Name: names.AttrDatabase,
		Description: "Lists only those in this database. " +
			"By default, those in every database that the provider may connect to, other than templates.",
	}
)

// chosenByServer is for an optional attribute that, while unset, stays as the server has it.
func chosenByServer(a schema.StringAttribute) schema.StringAttribute {
	a.PlanModifiers = []planmodifier.String{stringplanmodifier.UseStateForUnknown()}
	return attribute.LeftToServer(a)
}

func commentAttribute() schema.StringAttribute {
	return attribute.OptionalString("The comment on it, as `COMMENT ON` sets it." + whileSet)
}

// flattenComment leaves alone a comment that is not configured, such as the server's own on postgres and public.
func flattenComment(prior types.String, comment string) types.String {
	if prior.IsNull() {
		return prior
	}
	return convert.OptionalString(prior, comment)
}

func connectionLimitAttribute(description string) schema.Int64Attribute {
	const highest = 1<<31 - 1
	return attribute.Int64(description+" `-1` is no limit.", postgresql.NoLimit,
		int64validator.Between(postgresql.NoLimit, highest))
}

// passes reports whether a list filter is unset or has that value.
func passes(filter framework.Filter, name, value string) bool {
	return filter[name] == "" || filter[name] == value
}

var (
	notEmpty       = stringvalidator.LengthAtLeast(1)
	validTableName = attribute.Check(func(text string) error {
		_, err := postgresql.ParseTableName(text)
		return err
	})
	// validSQL refuses SQL of nothing but white space, which the server would take for done.
	validSQL = attribute.Check(func(text string) error {
		if strings.TrimSpace(text) == "" || strings.ContainsRune(text, 0) {
			return errors.New("it must be SQL that is not blank and has no NUL character")
		}
		return nil
	})
)

const tableNameForm = "as `schema.table`. " +
	"Letter case counts, and a part that holds a dot or a double quote goes in double quotes."

func dropCascadeAttribute(dependents string) schema.BoolAttribute {
	return attribute.Bool("Whether destroying or replacing it also drops what depends on it, such as "+dependents+". "+
		"Otherwise the server refuses while there is any. Apply it before it is needed. To drop a restrictive policy, "+
		"or a table, a column or a materialized view that has rows, set `allow_data_loss` as well. "+
		"A destroy acts as if both were set while the server's `force_destroy` lists the database.", false)
}

// keywordAttribute is a choice of SQL's words, the first being the default.
func keywordAttribute(description string, words ...string) schema.StringAttribute {
	return attribute.WithDefault(attribute.Keyword(description, words...), words[0])
}

func expandKeyword(word semantic.Keyword) string {
	return strings.ToUpper(word.ValueString())
}

// expandTableNames leaves out what validTableName refuses.
func expandTableNames(texts []string) []postgresql.TableName {
	var tables []postgresql.TableName
	for _, text := range texts {
		if table, err := postgresql.ParseTableName(text); err == nil {
			tables = append(tables, table)
		}
	}
	return tables
}

// inFilteredDatabase makes a list resource's function of a lister that takes a database.
func inFilteredDatabase[O any](
	list lister[O],
) func(context.Context, *postgresql.Client, framework.Filter) client.Listing[O] {
	return func(ctx context.Context, c *postgresql.Client, filter framework.Filter) client.Listing[O] {
		return list(c, namingOmissions(ctx), filter[names.AttrDatabase])
	}
}

// namingOmissions is the context for a listing that says what it leaves out.
func namingOmissions(ctx context.Context) context.Context {
	return postgresql.OnOmission(ctx, func(omission string, of *postgresql.GrantTarget) {
		if of == nil {
			report.LeaveOut(ctx, "%s", omission)
		} else {
			report.LeaveOutAt(ctx, rightPath(*of, postgresql.Right{ObjectType: of.ObjectType}), omission)
		}
	})
}

const transactionDescription = "Whether the statements run in one transaction, which they may not end. " +
	"In it the provider's role also has the privileges of the database's owner, if it may grant that role. " +
	"Turn it off for a statement such as `CREATE INDEX CONCURRENTLY`."

// warnOf passes on the server's warnings about a user's own statements.
func warnOf(ctx context.Context, warnings []string) {
	for _, warning := range warnings {
		report.Warn(ctx, "PostgreSQL Server Warning", "%s", warning)
	}
}
