package mongodb

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mongodb"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

// indexTimeout allows for a build on a collection of some size.
const indexTimeout = 6 * time.Hour

// @Resource("datatier_mongodb_index")
func newIndexResource() framework.Type[*mongodb.Client] {
	var r indexResource
	return framework.Resource[*mongodb.Client, indexResourceModel, mongodb.Index]{
		Schema:           r.schema(),
		Key:              []string{names.AttrDatabase, attrCollection, names.AttrName},
		Replace:          []string{"sparse", "default_language", "language_override", "bits", "min", "max"},
		ServerNormalized: []string{attrCollation}, // A locale's defaults vary with the server's ICU library.
		Opaque:           []string{attrPartialFilter, attrWildcardProjection},
		Timeout:          indexTimeout,
		Validate:         r.validate,
		UpgradeV0:        r.upgradeV0,
		SemanticEquality: r.semanticEquality,
		ReplaceIf:        r.replaceIf,
		Holds:            r.holds,
		LivesOn:          r.livesOn,
		Check:            r.check,
		Discards:         r.discards,
		Describe:         r.describe,
		Find:             r.find,
		Flatten:          flattenIndex,
		Create:           r.create,
		Update:           r.update,
		Swap:             r.swap,
		Delete:           r.delete,
		List:             listIndexes,
		ListFilters: []framework.ListFilter{databaseFilter,
			{Name: attrCollection, Description: "Lists only those of collections with this name."}},
	}
}

type indexResource struct{}

func (indexResource) schema() schema.Schema {
	const rebuilds = " Changing it replaces the resource."
	bound := func(description string) schema.Float64Attribute {
		return schema.Float64Attribute{MarkdownDescription: description, Optional: true}
	}
	return schema.Schema{
		MarkdownDescription: "A MongoDB index. It takes the role `dbAdmin`. " +
			"An apply waits for its build, and logs the progress at the level `INFO`. " +
			"If the apply is interrupted or times out, the build goes on: " +
			"run `terraform untaint` on the resource, and the next apply waits for it.\n\n" + keyOrderWarning,
		Attributes: map[string]schema.Attribute{
			names.AttrDatabase: attribute.RequiredString("The database that the collection is in.", validDatabase),
			attrCollection: attribute.RequiredString("The collection. "+
				"If it does not exist, the server creates a plain one, which outlives the index; "+
				"so refer to the collection's resource if it has one.", validCollection),
			names.AttrName: schema.StringAttribute{
				MarkdownDescription: "The index's name. Defaults to the one that MongoDB's tools make of its keys, such as " +
					"`customer_1_created_-1`.",
				Optional:      true,
				Computed:      true,
				Validators:    []validator.String{attribute.Check(mongodb.ValidateIndexName)},
				PlanModifiers: []planmodifier.String{nameAfterKeys{}},
			},
			attrKeys: schema.ListNestedAttribute{
				MarkdownDescription: "Up to 32 fields, in order. Text fields stand together, and have no order among themselves." + rebuilds,
				Required:            true,
				Validators:          []validator.List{listvalidator.SizeAtLeast(1), listvalidator.NoNullValues()},
				NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
					"field": attribute.RequiredString("The field's path. `$**` and `path.$**` make a wildcard index.", validName),
					"type": attribute.RequiredString("How it is indexed: `asc` (or `1`), `desc` (or `-1`), `text`, "+
						"`hashed`, `2d` or `2dsphere`.",
						stringvalidator.OneOfCaseInsensitive(slices.Sorted(maps.Keys(keyTypes))...)),
				}},
			},
			"unique": attribute.Bool("Whether it refuses duplicates. It changes in place, and stays as it was if there are any. "+
				"A unique index that is replaced stays until its successor's rule is in force.", false),
			"prepare_unique": attribute.Bool("Whether it refuses new duplicates while the old ones stay, "+
				"as a step towards `unique`. It changes in place.", false),
			"sparse": attribute.Bool("Whether it leaves out documents that lack its fields.", false),
			"hidden": attribute.Bool("Whether queries ignore it. A hidden index is still maintained, and still expires documents.", false),
			attrExpireAfter: wholeSeconds("How long after the date in its one field a document is deleted, such as "+
				"`\"24h\"` or `\"0s\"`. "+
				"It is set and changed in place; removing it replaces the resource. "+
				"One that documents have reached already needs `allow_data_loss`.", 0),
			attrPartialFilter:      jsonAttribute("The query that a document must match to be indexed."+rebuilds, mongodb.Query),
			attrWildcardProjection: jsonAttribute("The fields that a `$**` key includes or leaves out."+rebuilds, mongodb.Data),
			attrCollation:          collationAttribute("Defaults to `inherited_collation`.", mongodb.IndexCollation),
			attrWeights: schema.MapAttribute{
				MarkdownDescription: "How much a match in each text field counts, from 1, the default, to 99999." + rebuilds,
				ElementType:         types.Int64Type,
				Optional:            true,
				Validators: []validator.Map{mapvalidator.NoNullValues(),
					mapvalidator.ValueInt64sAre(int64validator.Between(1, 99999))},
			},
			"default_language": attribute.LeftToServer(attribute.OptionalString("The language of a text index's stems and "+
				"stop words. A new one gets `english`.", validName)),
			"language_override": attribute.LeftToServer(attribute.OptionalString("The field in which a document names its own "+
				"language. A new text index gets `language`.", validName)),
			"bits": attribute.OptionalInt64("The precision of a `2d` index, from 1 to 32. "+
				"The server takes 26 without it.", int64validator.Between(1, 32)),
			"min": bound("The lowest coordinate of a `2d` index. The server takes -180 without it."),
			"max": bound("The highest coordinate of a `2d` index. The server takes 180 without it."),
			"inherited_collation": schema.StringAttribute{
				MarkdownDescription: "The collation that it gets from its collection if it sets none. " +
					"Text and `2d` indexes get none.",
				Computed: true,
			},
			"ready": schema.BoolAttribute{
				MarkdownDescription: "Whether its build has finished. While it is `false`, the plan has an update that waits for the build.",
				Computed:            true,
				Default:             booldefault.StaticBool(true),
			},
		},
	}
}

func (indexResource) validate(ctx context.Context, config *indexResourceModel) error {
	index, err := expandIndex(ctx, config)
	if err != nil || !convert.Known(config.Keys) {
		return err
	}
	return report.AttributeError(attrKeys, index.Validate())
}

func (indexResource) upgradeV0(state *indexResourceModel) {
	dropComments(&state.PartialFilter, &state.WildcardProjection, &state.Collation)
}

func (indexResource) semanticEquality(_ *mongodb.Client, prior, next *indexResourceModel) {
	if sameKeys(prior, next) {
		next.Keys, next.Weights = prior.Keys, prior.Weights
	}
	keepJSON(mongodb.Query, prior.PartialFilter, &next.PartialFilter)
	keepJSON(mongodb.Data, prior.WildcardProjection, &next.WildcardProjection)
	keepBound(prior.Min, &next.Min)
	keepBound(prior.Max, &next.Max)
	inherited := next.InheritedCollation
	if inherited.IsUnknown() {
		inherited = prior.InheritedCollation
	}
	keepCollation(mongodb.IndexCollation, prior.Collation, &next.Collation, inherited.ValueString())
}

func (indexResource) replaceIf(prior, plan *indexResourceModel) []string {
	return where(map[string]bool{
		attrKeys:               !sameKeys(prior, plan),
		attrWeights:            !sameKeys(prior, plan),
		attrExpireAfter:        plan.ExpireAfter.IsNull(),
		attrPartialFilter:      !sameJSON(mongodb.Query, prior.PartialFilter, plan.PartialFilter),
		attrWildcardProjection: !sameJSON(mongodb.Data, prior.WildcardProjection, plan.WildcardProjection),
		attrCollation: !sameCollation(mongodb.IndexCollation, prior.Collation, plan.Collation,
			prior.InheritedCollation.ValueString()),
	})
}

func (indexResource) check(ctx context.Context, c *mongodb.Client, change framework.Change[indexResourceModel]) error {
	if change.Action == framework.Deleting {
		return refuseGapInUniqueness(ctx, c, change.Prior, change.Counterpart)
	}
	index, err := expandIndex(ctx, change.Planned)
	if err != nil {
		return err
	}
	return report.AttributeError(attrKeys, checkRelease(ctx, c, index.CheckRelease))
}

func (r indexResource) discards(
	ctx context.Context, c *mongodb.Client, change framework.Change[indexResourceModel],
) ([]framework.Loss, error) {
	plan := change.Planned
	if plan == nil || plan.ExpireAfter.IsNull() || !convert.Known(plan.Database, plan.Collection) {
		return nil, nil
	}
	cause := attrExpireAfter
	if prior := cmp.Or(change.Prior, change.Counterpart); prior != nil && prior.ExpireAfter.Equal(plan.ExpireAfter) {
		// An update sends the expiry if the server's has changed since, so the apply always asks.
		if change.Action == framework.Updating && change.AtPlan {
			return nil, nil
		}
		cause = append(r.replaceIf(prior, plan), cause)[0]
	}
	if !convert.Known(plan.ExpireAfter, plan.Keys, plan.PartialFilter, plan.Collation) {
		return undecidedLosses(ctx, c, plan.key().Collection, cause)
	}
	index, err := expandIndex(ctx, plan)
	if err != nil {
		return nil, err
	}
	return expiryLosses(ctx, c, index.Collection, cause, index.Expiry())
}

func (indexResource) find(ctx context.Context, c *mongodb.Client, model *indexResourceModel) (mongodb.Index, error) {
	return findIndex(ctx, c, model.key())
}

func (indexResource) create(ctx context.Context, c *mongodb.Client, plan *indexResourceModel) error {
	index, err := expandIndex(ctx, plan)
	if err != nil {
		return err
	}
	switch err := waitIndexBuilt(ctx, c, index); {
	case err == nil:
		return dropStandIn(ctx, c, index)
	case ctx.Err() == nil:
		return err
	default:
		plan.Ready = types.BoolValue(false)
		return client.Errorf(nil, "%v", err).
			WithRemedy("A build that has started goes on. To pick it up, run terraform untaint " +
				"on this resource, or set adopt_existing if its name is new, and apply again; otherwise the next apply starts over.")
	}
}

func (r indexResource) update(ctx context.Context, c *mongodb.Client, prior, plan *indexResourceModel) error {
	// A collection that this apply has replaced gives its new collation to an index that shared the old one.
	if !sameCollation(mongodb.IndexCollation, prior.Collation, plan.Collation, prior.InheritedCollation.ValueString()) {
		return r.swap(ctx, c, prior, plan)
	}
	index, err := expandIndex(ctx, plan)
	if err != nil {
		return err
	}
	old, err := c.FindIndex(ctx, prior.key())
	if err == nil && old.Building {
		err = waitIndexBuilt(ctx, c, old)
	}
	if err == nil {
		err = dropStandIn(ctx, c, old)
	}
	if err != nil {
		return err
	}
	return betweenIndexBuilds(ctx, c, index.Collection, func() error { return c.UpdateIndex(ctx, old, index) })
}

func (indexResource) delete(ctx context.Context, c *mongodb.Client, state *indexResourceModel) error {
	if err := dropStandIn(ctx, c, mongodb.Index{IndexName: state.key(), Unique: state.Unique.ValueBool()}); err != nil {
		return err
	}
	return c.DropIndex(ctx, state.key())
}

func (indexResource) describe(index mongodb.Index) string {
	if index.Building {
		return "an index whose build has not finished; once it is imported or adopted, the apply waits for that build"
	}
	return "a finished index"
}

func sameKeys(a, b *indexResourceModel) bool {
	first, firstErr := expandIndex(context.Background(), a)
	second, secondErr := expandIndex(context.Background(), b)
	return firstErr == nil && secondErr == nil && convert.Known(a.Keys, a.Weights, b.Keys, b.Weights) &&
		first.SameKeys(second)
}
