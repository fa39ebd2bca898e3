package postgresql

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/setdefault"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_postgresql_publication")
func newPublicationResource() framework.Type[*postgresql.Client] {
	var r publicationResource
	return framework.Resource[*postgresql.Client, publicationResourceModel, postgresql.Publication]{
		Schema:           r.schema(),
		Key:              []string{names.AttrDatabase, names.AttrName},
		Replace:          []string{attrAllTables},
		ServerNormalized: []string{attrRowFilters},
		Validate:         r.validate,
		SemanticEquality: r.semanticEquality,
		Check:            r.check,
		LivesOn:          r.livesOn,
		Needs:            r.needs,
		Find:             r.find,
		Flatten:          flattenPublication,
		Create:           r.create,
		Update:           r.update,
		Delete:           r.delete,
		Swap:             r.swap,
		List:             inFilteredDatabase((*postgresql.Client).ListPublications),
		ListFilters:      []framework.ListFilter{databaseFilter},
	}
}

type publicationResource struct{}

type publicationResourceModel struct {
	Database         types.String `tfsdk:"database"`
	Name             types.String `tfsdk:"name"`
	Owner            types.String `tfsdk:"owner"`
	AllTables        types.Bool   `tfsdk:"all_tables"`
	Tables           types.List   `tfsdk:"tables"`
	Schemas          types.Set    `tfsdk:"schemas"`
	RowFilters       types.Map    `tfsdk:"row_filters"`
	Columns          types.Map    `tfsdk:"columns"`
	Publish          types.Set    `tfsdk:"publish"`
	ViaPartitionRoot types.Bool   `tfsdk:"publish_via_partition_root"`
}

var columnsType = types.SetType{ElemType: types.StringType}

func (publicationResource) schema() schema.Schema {
	publish := attribute.StringSet("The changes that it carries, of `insert`, `update`, `delete` and `truncate`. "+
		"Defaults to all four.",
		stringvalidator.OneOfCaseInsensitive(postgresql.PublishedOperations...))
	publish.Computed, publish.Default = true, setdefault.StaticValue(convert.Set(postgresql.PublishedOperations))
	rowFilters := attribute.StringMap("For some of `tables`, the SQL condition for a row to be published. "+
		"It needs PostgreSQL 15.", validTableName)
	rowFilters.Validators = append(rowFilters.Validators, mapvalidator.ValueStringsAre(validSQL))

	return schema.Schema{
		MarkdownDescription: "A publication: the tables whose changes a subscription, " +
			"or a tool such as Debezium, can follow. The server needs `wal_level = logical`. " +
			"A replacement under the same name is one transaction, so subscribers miss no change.\n\n" +
			"Once it carries updates or deletes, the server refuses them on a table that has no primary " +
			"key or other replica identity, or whose row filter or columns do not fit that identity. " +
			"The plan refuses a change that would do this to a table or to one of its partitions.",
		Attributes: map[string]schema.Attribute{
			names.AttrDatabase: attribute.RequiredString("The database that it is in.", validName),
			names.AttrName:     attribute.RequiredString("The publication's name.", validName),
			attrOwner: chosenByServer(attribute.OptionalString("The role that owns it, "+
				"which needs `CREATE` on the database. Unset, a new publication is the provider's role's.", validName)),
			attrAllTables: attribute.Bool("Whether it has every table of the database, now and later. "+
				"That takes a superuser.", false),
			attrTables: attribute.LongStringSet("The tables, each "+tableNameForm+
				" A table's partitions come with it, but not its inheritance children.", validTableName),
			attrSchemas: attribute.StringSet("Schemas of which it has every table, now and later. "+
				"That takes a superuser and PostgreSQL 15.", validName),
			attrRowFilters: rowFilters,
			attrColumns: schema.MapAttribute{
				MarkdownDescription: "For some of `tables`, the only columns to publish. " +
					"They must cover its replica identity. It needs PostgreSQL 15.",
				ElementType: columnsType,
				Optional:    true,
				Validators: []validator.Map{mapvalidator.NoNullValues(), mapvalidator.KeysAre(validTableName),
					mapvalidator.ValueSetsAre(setvalidator.SizeAtLeast(1), setvalidator.NoNullValues(),
						setvalidator.ValueStringsAre(validName))},
			},
			"publish": publish,
			"publish_via_partition_root": attribute.Bool(
				"Whether changes to a partition are published under the name of its partitioned table.", false),
		},
	}
}

func (publicationResource) validate(_ context.Context, config *publicationResourceModel) error {
	if config.AllTables.ValueBool() && len(config.Tables.Elements())+len(config.Schemas.Elements()) > 0 {
		return report.AttributeErrorf(attrAllTables, "a publication of all tables takes neither tables nor schemas")
	}
	tables := canonicalTables(convert.Strings(config.Tables))
	if len(slices.Compact(slices.Clone(tables))) < len(tables) {
		return report.AttributeErrorf(attrTables, "a table is named twice, with and without quotes")
	}
	for name, narrowing := range map[string]types.Map{attrRowFilters: config.RowFilters, attrColumns: config.Columns} {
		if strays, _ := convert.Difference(tables, canonicalTables(mapKeys(narrowing))); len(strays) > 0 &&
			convert.Known(config.Tables) {
			return report.AttributeErrorf(name, "the table %s is not in tables", strays[0])
		}
	}
	return nil
}

func (publicationResource) semanticEquality(_ *postgresql.Client, prior, next *publicationResourceModel) {
	next.Tables = convert.KeepEquivalent(prior.Tables, next.Tables, canonicalTables)
	next.Publish = convert.KeepEquivalent(prior.Publish, next.Publish, canonicalOperations)
}

func (publicationResource) check(
	ctx context.Context, c *postgresql.Client, change framework.Change[publicationResourceModel],
) error {
	plan := change.Planned
	if plan == nil || plan.Database.IsUnknown() {
		return nil
	}
	publication := expandPublication(plan)
	if err := c.CheckPublication(publication); err != nil {
		return err
	}
	if !convert.Known(plan.Publish, plan.Columns) {
		return nil
	}
	blocked, err := c.ListBlockedTables(ctx, publication)
	if old := cmp.Or(change.Prior, change.Counterpart); len(blocked) > 0 && old != nil && old.Database.Equal(plan.Database) {
		// What a migration has blocked since is no reason to refuse another change.
		var before []postgresql.BlockedTable
		before, err = c.ListBlockedTables(ctx, expandPublication(old))
		blocked = client.Without(blocked, before)
	}
	if err != nil || len(blocked) == 0 {
		return err
	}
	var lines []string
	for _, table := range blocked {
		lines = append(lines, table.String()+" "+table.Reason)
	}
	return client.Errorf(nil, "it would make the application's updates or deletes fail on %s",
		report.Count(len(blocked), "table", "tables")).WithRemedy("%s\n\nFirst give each a replica identity that fits: "+
		"a primary key, REPLICA IDENTITY USING INDEX or REPLICA IDENTITY FULL. Or change row_filters or columns, "+
		"or leave update and delete out of publish.", report.Lines(lines))
}

// livesOn names no one schema, so that a change of what it publishes never keeps a replacement from being one
// transaction.
func (publicationResource) livesOn(model *publicationResourceModel) []hold.Path {
	return append(inDatabase(model.Database), hold.Path{typeSchema, model.Database.ValueString(), hold.Any})
}

func (publicationResource) needs(model *publicationResourceModel) []hold.Path {
	return ownerWithRights(model.Owner, model.Database, "", postgresql.ObjectDatabase)
}

func (publicationResource) find(
	ctx context.Context, c *postgresql.Client, model *publicationResourceModel,
) (postgresql.Publication, error) {
	return findPublication(ctx, c, model.Database.ValueString(), model.Name.ValueString())
}

func (publicationResource) create(ctx context.Context, c *postgresql.Client, plan *publicationResourceModel) error {
	return c.CreatePublication(ctx, expandPublication(plan))
}

func (publicationResource) update(
	ctx context.Context, c *postgresql.Client, prior, plan *publicationResourceModel,
) error {
	return c.UpdatePublication(ctx, expandPublication(prior), expandPublication(plan))
}

func (publicationResource) delete(ctx context.Context, c *postgresql.Client, state *publicationResourceModel) error {
	return c.DropPublication(ctx, expandPublication(state))
}

func (publicationResource) swap(
	ctx context.Context, c *postgresql.Client, prior, plan *publicationResourceModel,
) error {
	return c.ReplacePublication(ctx, expandPublication(prior), expandPublication(plan))
}

func expandPublication(model *publicationResourceModel) postgresql.Publication {
	publication := postgresql.Publication{
		Database:         model.Database.ValueString(),
		Name:             model.Name.ValueString(),
		Owner:            model.Owner.ValueString(),
		AllTables:        model.AllTables.ValueBool(),
		Schemas:          convert.Strings(model.Schemas),
		Operations:       canonicalOperations(convert.Strings(model.Publish)),
		ViaPartitionRoot: model.ViaPartitionRoot.ValueBool(),
	}
	filters, filterKey := convert.StringMap(model.RowFilters), asWritten(mapKeys(model.RowFilters))
	columnLists, columnsKey := model.Columns.Elements(), asWritten(mapKeys(model.Columns))
	for _, name := range expandTableNames(convert.Strings(model.Tables)) {
		columns, _ := columnLists[columnsKey(name)].(types.Set)
		publication.Tables = append(publication.Tables, postgresql.PublishedTable{
			TableName: name, Columns: convert.Strings(columns), RowFilter: filters[filterKey(name)],
		})
	}
	return publication
}

func flattenPublication(_ context.Context, publication postgresql.Publication, model *publicationResourceModel) error {
	var tables []string
	filters, filterKey := map[string]string{}, asWritten(mapKeys(model.RowFilters))
	columnLists, columnsKey := map[string]attr.Value{}, asWritten(mapKeys(model.Columns))
	for _, table := range publication.Tables {
		tables = append(tables, table.String())
		if table.RowFilter != "" {
			filters[filterKey(table.TableName)] = table.RowFilter
		}
		if len(table.Columns) > 0 {
			columnLists[columnsKey(table.TableName)] = convert.Set(table.Columns)
		}
	}

	model.Database = types.StringValue(publication.Database)
	model.Name = types.StringValue(publication.Name)
	model.Owner = types.StringValue(publication.Owner)
	model.AllTables = types.BoolValue(publication.AllTables)
	model.Tables = convert.LongSet(model.Tables, tables)
	model.Schemas = convert.OptionalSet(model.Schemas, publication.Schemas)
	model.RowFilters = convert.OptionalMap(model.RowFilters, filters)
	if len(columnLists) > 0 {
		model.Columns = types.MapValueMust(columnsType, columnLists)
	} else if len(model.Columns.Elements()) > 0 {
		model.Columns = types.MapNull(columnsType)
	}
	model.Publish = convert.Set(publication.Operations)
	model.ViaPartitionRoot = types.BoolValue(publication.ViaPartitionRoot)
	return nil
}

// asWritten returns a function that writes a table's name as it is among the texts, if it is.
func asWritten(texts []string) func(postgresql.TableName) string {
	written := map[postgresql.TableName]string{}
	for _, text := range texts {
		if table, err := postgresql.ParseTableName(text); err == nil {
			written[table] = text
		}
	}
	return func(table postgresql.TableName) string { return cmp.Or(written[table], table.String()) }
}

func canonicalTables(texts []string) []string {
	var canonical []string
	for _, table := range expandTableNames(texts) {
		canonical = append(canonical, table.String())
	}
	slices.Sort(canonical)
	return canonical
}

func canonicalOperations(words []string) []string {
	return slices.DeleteFunc(slices.Clone(postgresql.PublishedOperations), func(operation string) bool {
		return !slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(word, operation) })
	})
}

func mapKeys(value types.Map) []string {
	return slices.Collect(maps.Keys(value.Elements()))
}
