package mysql

import (
	"cmp"
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_mysql_database")
func newDatabaseResource() framework.Type[*mysql.Client] {
	var r databaseResource
	return framework.Resource[*mysql.Client, databaseResourceModel, mysql.Database]{
		Schema:    r.schema(),
		Key:       []string{names.AttrName},
		Check:     r.check,
		Find:      r.find,
		Flatten:   flattenDatabase,
		Create:    r.create,
		Update:    r.update,
		Delete:    r.delete,
		List:      r.list,
		Contents:  r.contents,
		Container: func(model *databaseResourceModel) string { return model.Name.ValueString() },
	}
}

type databaseResource struct{}

type databaseResourceModel struct {
	Name         types.String                `tfsdk:"name"`
	CharacterSet semantic.Value[charsetRule] `tfsdk:"default_character_set"`
	Collation    semantic.Value[charsetRule] `tfsdk:"default_collation"`
}

// charsetRule takes utf8 for utf8mb3, as the server does.
type charsetRule struct{}

func (charsetRule) Canonical(name string) (string, error) { return mysql.CanonicalCharset(name), nil }

func (databaseResource) schema() schema.Schema {
	charset := func(description string) schema.StringAttribute {
		a := attribute.LeftToServer(attribute.OptionalString(description, stringvalidator.LengthAtLeast(1)))
		a.CustomType = semantic.Type[charsetRule]{}
		return a
	}
	return schema.Schema{
		MarkdownDescription: "A database. While it holds tables, views, routines or events, " +
			"it is dropped only with `force_destroy`. Grants on it outlive it.",
		Attributes: map[string]schema.Attribute{
			names.AttrName: attribute.RequiredString("The database's name, of up to 64 characters.", validObjectName()),
			"default_character_set": charset("The character set of new tables, such as `utf8mb4`. " +
				"Unset, it is that of the collation, or the server's. A change converts no table."),
			"default_collation": charset("The collation of new tables, such as `utf8mb4_bin`. " +
				"Unset, it is the character set's default."),
		},
	}
}

func (databaseResource) check(
	ctx context.Context, c *mysql.Client, change framework.Change[databaseResourceModel],
) error {
	if change.Planned == nil {
		return nil
	}
	return c.CheckDatabase(ctx, expandDatabase(change.Planned))
}

func (databaseResource) find(ctx context.Context, c *mysql.Client, model *databaseResourceModel) (mysql.Database, error) {
	return findDatabase(ctx, c, model.Name.ValueString())
}

func (databaseResource) create(ctx context.Context, c *mysql.Client, plan *databaseResourceModel) error {
	return c.CreateDatabase(ctx, expandDatabase(plan))
}

func (databaseResource) update(ctx context.Context, c *mysql.Client, prior, plan *databaseResourceModel) error {
	have, want := expandDatabase(prior), expandDatabase(plan)
	// Stating the same character set again would reset the collation.
	if cmp.Or(want.CharacterSet, have.CharacterSet) == have.CharacterSet &&
		cmp.Or(want.Collation, have.Collation) == have.Collation {
		return nil
	}
	return c.AlterDatabase(ctx, want)
}

func (databaseResource) delete(ctx context.Context, c *mysql.Client, state *databaseResourceModel) error {
	return c.DropDatabase(ctx, state.Name.ValueString())
}

func (databaseResource) list(
	ctx context.Context, c *mysql.Client, filter framework.Filter,
) client.Listing[mysql.Database] {
	return namingExtras(c.ListDatabaseExtras(ctx), func(extra mysql.Extra) {
		if name := extra.Owner.Name; strings.HasPrefix(name, filter[names.AttrNamePrefix]) {
			report.LeaveOut(ctx, "the database %q has %s, which its resource does not state", name, extra.What)
		}
	}, withoutBuiltInDatabases(c.ListDatabases(ctx)))
}

func (databaseResource) contents(
	ctx context.Context, c *mysql.Client, change framework.Change[databaseResourceModel],
) (framework.Contents, error) {
	contents, err := c.FindDatabaseContents(ctx, change.Prior.Name.ValueString())
	return describeContents(contents), err
}

func describeContents(contents mysql.DatabaseContents) framework.Contents {
	held := client.Without([]string{
		framework.Holding(contents.Tables, "table or view", "tables or views").Held,
		framework.Holding(contents.Routines, "routine", "routines").Held,
		framework.Holding(contents.Events, "event", "events").Held,
	}, []string{""})
	return framework.Contents{Held: strings.Join(held, " and ")}
}

func expandDatabase(model *databaseResourceModel) mysql.Database {
	return mysql.Database{
		Name: model.Name.ValueString(), CharacterSet: model.CharacterSet.Canonical(), Collation: model.Collation.Canonical(),
	}
}

func flattenDatabase(_ context.Context, database mysql.Database, model *databaseResourceModel) error {
	// A name that found the database stays, though the server may have it in lower case.
	model.Name = types.StringValue(cmp.Or(model.Name.ValueString(), database.Name))
	model.CharacterSet = semantic.New[charsetRule](database.CharacterSet)
	model.Collation = semantic.New[charsetRule](database.Collation)
	return nil
}
