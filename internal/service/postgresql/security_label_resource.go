package postgresql

import (
	"cmp"
	"context"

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

// @Resource("datatier_postgresql_security_label")
func newSecurityLabelResource() framework.Type[*postgresql.Client] {
	var r securityLabelResource
	return framework.Resource[*postgresql.Client, securityLabelResourceModel, postgresql.SecurityLabel]{
		Schema: r.schema(),
		Kind:   framework.Statement,
		Key: []string{
			names.AttrDatabase, attrObjectType, attrSchema, attrObjectName, attrColumn, attrLabelProvider,
		},
		Validate:         r.validate,
		SemanticEquality: r.semanticEquality,
		Opaque:           []string{"label"},
		LivesOn:          r.livesOn,
		NoGap:            true,
		Holds:            r.holds,
		Find:             r.find,
		Flatten:          flattenSecurityLabel,
		Create:           r.create,
		Update:           r.update,
		Delete:           r.delete,
		List:             r.list,
		ListFilters:      []framework.ListFilter{databaseFilter},
	}
}

type securityLabelResource struct{}

type securityLabelResourceModel struct {
	Database      types.String     `tfsdk:"database"`
	ObjectType    semantic.Keyword `tfsdk:"object_type"`
	Schema        types.String     `tfsdk:"schema"`
	ObjectName    types.String     `tfsdk:"object_name"`
	Column        types.String     `tfsdk:"column"`
	LabelProvider types.String     `tfsdk:"label_provider"`
	Label         types.String     `tfsdk:"label"`
}

func (securityLabelResource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A security label: what a label provider, such as PostgreSQL Anonymizer's " +
			"`anon` or Azure's `pgaadauth`, notes about an object. The server must have loaded that provider.",
		Attributes: map[string]schema.Attribute{
			names.AttrDatabase: attribute.OptionalString("The database that the object is in. "+
				"Not for a role, a database or a tablespace.", validName),
			attrObjectType: attribute.Required(attribute.Keyword("The kind of object.", postgresql.LabelledTypes()...)),
			attrSchema: attribute.OptionalString(
				"The schema that the object is in, for the kinds that are in one.", validName),
			attrObjectName: attribute.RequiredString("The object's name. For a column it is the table's. " +
				"A function, procedure or aggregate has its argument types too, as in `mask(text, app.level)`, " +
				"with the schema of any that is neither built in nor in `public`."),
			attrColumn:        attribute.OptionalString("The column's name, if `object_type` is `column`.", validName),
			attrLabelProvider: attribute.RequiredString("The label provider's name.", validName),
			"label":           attribute.RequiredString("The label, in the provider's own syntax."),
		},
	}
}

func (securityLabelResource) validate(_ context.Context, config *securityLabelResourceModel) error {
	objectType := config.ObjectType.Canonical()
	kind, known := postgresql.LabelKinds[objectType]
	if !known {
		return nil
	}
	for _, part := range []struct {
		name   string
		value  types.String
		needed bool
	}{{
		names.AttrDatabase, config.Database, !kind.Shared,
	}, {attrSchema, config.Schema, kind.InSchema}, {attrColumn, config.Column, kind.IsColumn}} {
		switch {
		case part.needed && part.value.IsNull():
			return report.AttributeErrorf(part.name, "a label of object_type %q needs %s", objectType, part.name)
		case !part.needed && part.value.ValueString() != "":
			return report.AttributeErrorf(part.name, "a label of object_type %q takes no %s", objectType, part.name)
		}
	}
	if config.ObjectName.IsUnknown() {
		return nil
	}
	name := config.ObjectName.ValueString()
	var err error
	if kind.IsRoutine {
		name, _, err = postgresql.SplitSignature(name)
	}
	return report.AttributeError(attrObjectName, cmp.Or(err, postgresql.ValidateName(name)))
}

func (securityLabelResource) semanticEquality(_ *postgresql.Client, prior, next *securityLabelResourceModel) {
	if expandSecurityLabel(prior).Key() == expandSecurityLabel(next).Key() {
		next.ObjectName = prior.ObjectName
	}
}

func (securityLabelResource) holds(model *securityLabelResourceModel) hold.Set {
	label := expandSecurityLabel(model)
	key := label.Key()
	return hold.One(append([]string{typeSecurityLabel, label.Database}, key[:]...)...)
}

func (securityLabelResource) livesOn(model *securityLabelResourceModel) []hold.Path {
	label, paths := expandSecurityLabel(model), inSchema(model.Database, model.Schema)
	switch label.ObjectType {
	case "role", "database":
		return append(paths, hold.Path{names.PostgreSQL.TypePrefix() + label.ObjectType, label.ObjectName})
	case "schema", "publication", "subscription":
		return append(paths, hold.Path{names.PostgreSQL.TypePrefix() + label.ObjectType, label.Database, label.ObjectName})
	case "function":
		name, signature := postgresql.RoutineKey(label.ObjectName)
		return append(paths, functionPath(label.Database, label.Schema, name, signature))
	}
	return paths
}

func (securityLabelResource) find(
	ctx context.Context, c *postgresql.Client, model *securityLabelResourceModel,
) (postgresql.SecurityLabel, error) {
	return findSecurityLabel(ctx, c, expandSecurityLabel(model))
}

func (securityLabelResource) create(ctx context.Context, c *postgresql.Client, plan *securityLabelResourceModel) error {
	return c.SetSecurityLabel(ctx, expandSecurityLabel(plan))
}

func (r securityLabelResource) update(
	ctx context.Context, c *postgresql.Client, _, plan *securityLabelResourceModel,
) error {
	return r.create(ctx, c, plan)
}

// delete looks first, because the server has no one code for a missing column, database or type.
func (r securityLabelResource) delete(
	ctx context.Context, c *postgresql.Client, state *securityLabelResourceModel,
) error {
	label, err := r.find(ctx, c, state)
	if err != nil {
		return err
	}
	return c.RemoveSecurityLabel(ctx, label)
}

func (securityLabelResource) list(
	ctx context.Context, c *postgresql.Client, filter framework.Filter,
) client.Listing[postgresql.SecurityLabel] {
	ctx, database := namingOmissions(ctx), filter[names.AttrDatabase]
	if database != "" {
		return c.ListSecurityLabels(ctx, database)
	}
	return client.Concat(c.ListSharedSecurityLabels(ctx), c.ListSecurityLabels(ctx, ""))
}

func expandSecurityLabel(model *securityLabelResourceModel) postgresql.SecurityLabel {
	return postgresql.SecurityLabel{
		Database:   model.Database.ValueString(),
		ObjectType: model.ObjectType.Canonical(),
		Schema:     model.Schema.ValueString(),
		ObjectName: model.ObjectName.ValueString(),
		Column:     model.Column.ValueString(),
		Provider:   model.LabelProvider.ValueString(),
		Label:      model.Label.ValueString(),
	}
}

func flattenSecurityLabel(_ context.Context, label postgresql.SecurityLabel, model *securityLabelResourceModel) error {
	model.Database = convert.OptionalString(model.Database, label.Database)
	model.ObjectType = semantic.NewKeyword(label.ObjectType)
	model.Schema = convert.OptionalString(model.Schema, label.Schema)
	model.ObjectName = types.StringValue(label.ObjectName)
	model.Column = convert.OptionalString(model.Column, label.Column)
	model.LabelProvider = types.StringValue(label.Provider)
	model.Label = types.StringValue(label.Label)
	return nil
}
