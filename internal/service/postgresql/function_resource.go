package postgresql

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/listplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_postgresql_function")
func newFunctionResource() framework.Type[*postgresql.Client] {
	var r functionResource
	return framework.Resource[*postgresql.Client, functionResourceModel, postgresql.Function]{
		Schema:           r.schema(),
		Key:              []string{names.AttrDatabase, attrSchema, names.AttrName, attrArgumentTypes},
		Replace:          []string{attrReturns},
		ReplaceIf:        r.replaceIf,
		StateOnly:        []string{attrDropCascade},
		ServerNormalized: []string{attrArg, attrReturns, attrBody},
		SemanticEquality: r.semanticEquality,
		Opaque:           []string{attrBody},
		LivesOn:          r.livesOn,
		Holds:            r.holds,
		Needs:            r.needs,
		Find:             r.find,
		Flatten:          flattenFunction,
		Create:           r.create,
		Update:           r.update,
		Delete:           r.delete,
		Swap:             r.swap,
		List:             inFilteredDatabase((*postgresql.Client).ListFunctions),
		ListFilters:      []framework.ListFilter{databaseFilter},
		Forced:           []string{attrDropCascade},
		Container:        r.container,
		Discards:         r.discards,
	}
}

type functionResource struct{}

type functionResourceModel struct {
	Database        types.String            `tfsdk:"database"`
	Schema          types.String            `tfsdk:"schema"`
	Name            types.String            `tfsdk:"name"`
	Returns         semantic.Value[sqlType] `tfsdk:"returns"`
	Language        semantic.Keyword        `tfsdk:"language"`
	Body            types.String            `tfsdk:"body"`
	Volatility      semantic.Keyword        `tfsdk:"volatility"`
	Parallel        semantic.Keyword        `tfsdk:"parallel"`
	Strict          types.Bool              `tfsdk:"strict"`
	SecurityDefiner types.Bool              `tfsdk:"security_definer"`
	Settings        types.Map               `tfsdk:"settings"`
	Owner           types.String            `tfsdk:"owner"`
	DropCascade     types.Bool              `tfsdk:"drop_cascade"`
	Args            types.List              `tfsdk:"arg"`
	ArgumentTypes   types.List              `tfsdk:"argument_types"`
}

type argumentModel struct {
	Name    types.String            `tfsdk:"name"`
	Type    semantic.Value[sqlType] `tfsdk:"type"`
	Mode    semantic.Keyword        `tfsdk:"mode"`
	Default types.String            `tfsdk:"default"`
}

// sqlType is the rule by which int and INTEGER are one type.
type sqlType struct{}

// Canonical implements semantic.Rule.
func (sqlType) Canonical(text string) (string, error) { return postgresql.TypeKey(text), nil }

func (functionResource) schema() schema.Schema {
	typeAttribute := func(description string) schema.StringAttribute {
		a := attribute.OptionalString(description, validSQL, attribute.Check(postgresql.ValidateType))
		a.CustomType = semantic.Type[sqlType]{}
		return a
	}
	language := attribute.String("The language of `body`, such as `sql`.", "plpgsql", validName)
	language.CustomType = semantic.Type[semantic.Caseless]{}

	return schema.Schema{
		MarkdownDescription: "A function. Most changes are made in place, and keep its grants and the triggers, " +
			"views and policies that use it. Like any new function it can be called by every role, " +
			"unless a grant or default privileges say otherwise. Only default privileges close it from the start.\n\n" +
			"A replacement within its schema is one transaction, and keeps its owner unless `owner` is set. " +
			"With the same name and input types it keeps all its grants. Otherwise it stays closed to `public` if it was.",
		Attributes: map[string]schema.Attribute{
			names.AttrDatabase: attribute.RequiredString("The database that it is in.", validName),
			attrSchema:         attribute.String("The schema that it is in.", "public", validName),
			names.AttrName: attribute.RequiredString(
				"The function's name. Functions with other input types may share it.", validName),
			attrReturns: attribute.LeftToServer(typeAttribute("What follows `RETURNS`, such as `integer`, " +
				"`trigger`, `SETOF text` or `TABLE(id bigint, total numeric)`. " +
				"Unset, it is what the output arguments give, or else `void`.")),
			"language": language,
			attrBody: attribute.RequiredString("The code, without quotes around it. "+
				"In the language `sql` it may start with `BEGIN ATOMIC` or `RETURN`, "+
				"and the server then tracks what it depends on.", validSQL),
			"volatility": keywordAttribute("What the planner may assume about repeated calls.",
				postgresql.Volatilities...),
			"parallel": keywordAttribute("Whether it may run in a parallel query.", postgresql.ParallelModes...),
			"strict":   attribute.Bool("Whether a null argument gives null without a call.", false),
			"security_definer": attribute.Bool("Whether it runs with its owner's privileges instead of the caller's. "+
				"Fix `search_path` in `settings` if so.", false),
			"settings": attribute.StringMap("Parameters that are set while it runs, "+
				"such as `search_path = \"pg_catalog, pg_temp\"`.", attribute.Check(postgresql.ValidateParameterName)),
			attrOwner: chosenByServer(attribute.OptionalString("The role that owns it, "+
				"which needs `CREATE` on the schema. Unset, a new function is the provider's role's.", validName)),
			attrDropCascade: dropCascadeAttribute("triggers, views and generated columns"),
			attrArgumentTypes: schema.ListAttribute{
				MarkdownDescription: "The types of its inputs as the server writes them, " +
					"which tell it from others of the same name.",
				ElementType:   types.StringType,
				Computed:      true,
				PlanModifiers: []planmodifier.List{listplanmodifier.UseStateForUnknown()},
			},
		},
		Blocks: map[string]schema.Block{
			attrArg: schema.ListNestedBlock{
				MarkdownDescription: "An argument. Adding or changing a default is done in place, " +
					"and any other change replaces the function.",
				NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
					names.AttrName: attribute.OptionalString("The argument's name.", validName),
					attrType:       attribute.Required(typeAttribute("Its type in SQL, such as `integer` or `text[]`.")),
					"mode":         keywordAttribute("Which way it passes.", postgresql.ArgumentModes...),
					"default":      attribute.OptionalString("An SQL expression for when it is left out, such as `'EUR'`.", validSQL),
				}},
			},
		},
	}
}

// replaceIf knows what CREATE OR REPLACE refuses.
func (functionResource) replaceIf(prior, plan *functionResourceModel) []string {
	before, priorErr := expandArguments(context.Background(), prior.Args)
	after, planErr := expandArguments(context.Background(), plan.Args)
	if priorErr == nil && planErr == nil && slices.EqualFunc(before, after, func(before, after postgresql.Argument) bool {
		return before.Name == after.Name && before.Mode == after.Mode &&
			postgresql.TypeKey(before.Type) == postgresql.TypeKey(after.Type) &&
			(before.Default == "" || after.Default != "")
	}) {
		return nil
	}
	return []string{attrArg}
}

func (functionResource) semanticEquality(_ *postgresql.Client, prior, next *functionResourceModel) {
	stored := func(settings types.Map) map[string][]string {
		values := map[string][]string{}
		for name, value := range convert.StringMap(settings) {
			values[strings.ToLower(name)] = postgresql.ParameterElements(name, value)
		}
		return values
	}
	if convert.Known(next.Settings) && len(prior.Settings.Elements()) > 0 &&
		maps.EqualFunc(stored(prior.Settings), stored(next.Settings), slices.Equal) {
		next.Settings = prior.Settings
	}
}

func (functionResource) holds(model *functionResourceModel) hold.Set {
	function, err := expandFunction(context.Background(), model)
	if err != nil || !convert.Known(model.Args) {
		return hold.Set{}
	}
	signature := postgresql.SignatureKey(postgresql.InputTypes(function.Arguments))
	return hold.One(functionPath(function.Database, function.Schema, function.Name, signature)...)
}

func (functionResource) livesOn(model *functionResourceModel) []hold.Path {
	return inSchema(model.Database, model.Schema)
}

func (functionResource) container(model *functionResourceModel) string {
	return model.Database.ValueString()
}

// needs has every extension, as any may bring its language or a type.
func (functionResource) needs(model *functionResourceModel) []hold.Path {
	database := model.Database.ValueString()
	return slices.Concat(ownerWithRights(model.Owner, model.Database, model.Schema.ValueString(), postgresql.ObjectSchema),
		calledFunctions(database, model.Body.ValueString()), []hold.Path{{typeExtension, database, hold.Any}})
}

func (functionResource) find(
	ctx context.Context, c *postgresql.Client, model *functionResourceModel,
) (postgresql.Function, error) {
	function, err := expandFunction(ctx, model)
	if err != nil {
		return function, err
	}
	if len(function.ArgumentTypes) == 0 {
		function.ArgumentTypes = postgresql.InputTypes(function.Arguments)
	}
	found, err := findFunction(ctx, c, function.Database, function.Schema, function.Name, function.ArgumentTypes)
	if err == nil {
		// This completes the import ID that a create offers for a function that exists.
		model.ArgumentTypes = convert.List(found.ArgumentTypes)
	}
	return found, err
}

func (functionResource) create(ctx context.Context, c *postgresql.Client, plan *functionResourceModel) error {
	function, err := expandFunction(ctx, plan)
	if err != nil {
		return err
	}
	return c.CreateFunction(ctx, function)
}

func (functionResource) update(ctx context.Context, c *postgresql.Client, _, plan *functionResourceModel) error {
	function, err := expandFunction(ctx, plan)
	if err != nil {
		return err
	}
	return c.UpdateFunction(ctx, function)
}

func (r functionResource) delete(ctx context.Context, c *postgresql.Client, state *functionResourceModel) error {
	function, err := r.find(ctx, c, state)
	if err != nil {
		return err
	}
	return c.DropFunction(ctx, function, state.DropCascade.ValueBool())
}

// swap keeps the owner unless another is configured, since a security definer would otherwise run as the
// provider's role.
func (r functionResource) swap(ctx context.Context, c *postgresql.Client, prior, plan *functionResourceModel) error {
	next, err := expandFunction(ctx, plan)
	if err != nil {
		return err
	}
	old, err := r.find(ctx, c, prior)
	if errors.Is(err, client.ErrNotFound) {
		// An earlier attempt may have done it all.
		if _, err = r.find(ctx, c, plan); errors.Is(err, client.ErrNotFound) {
			return c.CreateFunction(ctx, next)
		}
		return err
	}
	if err != nil {
		return err
	}
	next.Owner = cmp.Or(next.Owner, old.Owner)
	return c.ReplaceFunction(ctx, old, next, prior.DropCascade.ValueBool())
}

func (r functionResource) discards(
	ctx context.Context, c *postgresql.Client, change framework.Change[functionResourceModel],
) ([]framework.Loss, error) {
	old := cmp.Or(change.Prior, change.Counterpart)
	if old == nil || change.Action == framework.Updating || !old.DropCascade.ValueBool() {
		return nil, nil
	}
	function, err := r.find(ctx, c, old)
	if err != nil {
		return nil, err
	}
	return cascadeLosses(attrDropCascade, c.ListFunctionDependents(ctx, function))
}

func expandFunction(ctx context.Context, model *functionResourceModel) (postgresql.Function, error) {
	arguments, err := expandArguments(ctx, model.Args)
	return postgresql.Function{
		Database:        model.Database.ValueString(),
		Schema:          model.Schema.ValueString(),
		Name:            model.Name.ValueString(),
		ArgumentTypes:   convert.Strings(model.ArgumentTypes),
		Arguments:       arguments,
		Returns:         model.Returns.ValueString(),
		Language:        model.Language.Canonical(),
		Body:            model.Body.ValueString(),
		Volatility:      expandKeyword(model.Volatility),
		Parallel:        expandKeyword(model.Parallel),
		Strict:          model.Strict.ValueBool(),
		SecurityDefiner: model.SecurityDefiner.ValueBool(),
		Settings:        convert.StringMap(model.Settings),
		Owner:           model.Owner.ValueString(),
	}, err
}

func expandArguments(ctx context.Context, list types.List) ([]postgresql.Argument, error) {
	models, err := convert.Objects[argumentModel](ctx, list)
	var arguments []postgresql.Argument
	for _, model := range models {
		arguments = append(arguments, postgresql.Argument{
			Name:    model.Name.ValueString(),
			Type:    model.Type.ValueString(),
			Mode:    expandKeyword(model.Mode),
			Default: model.Default.ValueString(),
		})
	}
	return arguments, err
}

func flattenFunction(ctx context.Context, function postgresql.Function, model *functionResourceModel) error {
	model.Database = types.StringValue(function.Database)
	model.Schema = types.StringValue(function.Schema)
	model.Name = types.StringValue(function.Name)
	model.Returns = semantic.New[sqlType](function.Returns)
	model.Language = semantic.NewKeyword(function.Language)
	model.Body = types.StringValue(function.Body)
	model.Volatility = semantic.NewKeyword(function.Volatility)
	model.Parallel = semantic.NewKeyword(function.Parallel)
	model.Strict = types.BoolValue(function.Strict)
	model.SecurityDefiner = types.BoolValue(function.SecurityDefiner)
	model.Settings = convert.OptionalMap(model.Settings, function.Settings)
	model.Owner = types.StringValue(function.Owner)
	model.ArgumentTypes = convert.List(function.ArgumentTypes)
	return flattenArguments(ctx, function.Arguments, &model.Args)
}

func flattenArguments(ctx context.Context, arguments []postgresql.Argument, field *types.List) error {
	var models []argumentModel
	for _, argument := range arguments {
		models = append(models, argumentModel{
			Name:    convert.StringOrNull(argument.Name),
			Type:    semantic.New[sqlType](argument.Type),
			Mode:    semantic.NewKeyword(argument.Mode),
			Default: convert.StringOrNull(argument.Default),
		})
	}
	return convert.SetObjectList(ctx, field, models)
}
