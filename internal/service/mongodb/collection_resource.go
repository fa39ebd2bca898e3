package mongodb

import (
	"context"
	"math"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/objectvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"github.com/datatier/terraform-provider-datatier/internal/client/mongodb"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_mongodb_collection")
func newCollectionResource() framework.Type[*mongodb.Client] {
	var r collectionResource
	return framework.Resource[*mongodb.Client, collectionResourceModel, mongodb.Collection]{
		Schema:           r.schema(),
		Key:              []string{names.AttrDatabase, names.AttrName},
		Replace:          []string{attrClustered},
		Opaque:           []string{attrValidator},
		Exposed:          []string{names.AttrForceDestroy, names.AttrAllowDataLoss},
		UpgradeV0:        func(state *collectionResourceModel) { dropComments(&state.Validator, &state.Collation) },
		Validate:         r.validate,
		SemanticEquality: r.semanticEquality,
		ReplaceIf:        r.replaceIf,
		Holds:            r.holds,
		Check:            r.check,
		Container:        func(model *collectionResourceModel) string { return model.Database.ValueString() },
		Discards:         r.discards,
		Contents:         r.contents,
		Describe:         r.describe,
		Find:             r.find,
		Flatten:          flattenCollection,
		Create:           r.create,
		Update:           r.update,
		Swap:             r.swap,
		Delete:           r.delete,
		List:             listCollections,
		ListFilters:      []framework.ListFilter{databaseFilter},
	}
}

type collectionResource struct{}

func (collectionResource) schema() schema.Schema {
	choice := func(description string, words ...string) schema.StringAttribute {
		return attribute.WithDefault(attribute.Keyword(description, words...), words[0])
	}
	requires := func(name string) []validator.Object {
		return []validator.Object{objectvalidator.AlsoRequires(path.MatchRelative().AtName(name))}
	}
	return schema.Schema{
		MarkdownDescription: "A MongoDB collection: plain, capped, clustered or a time series. " +
			"Its database comes and goes with its collections. " +
			"A replacement under the same name keeps its indexes, and is refused if it cannot. " +
			"It takes the role `dbAdmin`.\n\n" + keyOrderWarning,
		Attributes: map[string]schema.Attribute{
			names.AttrDatabase: attribute.RequiredString("The database that the collection is in.", validDatabase),
			names.AttrName:     attribute.RequiredString("The collection's name.", validCollection),
			attrValidator: jsonAttribute("The query, often a `$jsonSchema`, that a written document must match. "+
				"Those that are stored already are not checked.", mongodb.Query),
			"validation_level": choice("Which writes are checked; `moderate` spares updates of documents that do not match.",
				validationLevels...),
			"validation_action": choice("What happens to a write that does not match. `errorAndLog` needs MongoDB 8.1.",
				validationActions...),
			attrCollation: collationAttribute("Its indexes inherit it.", mongodb.Collation),
			attrClustered: attribute.Bool("Whether documents are stored in the order of their `_id`, with no "+
				"separate index.", false),
			attrExpireAfter: wholeSeconds("The age at which a time series or a clustered collection deletes a "+
				"document, such as `\"720h\"`. "+
				"Other collections do that with an index. One that documents have reached already needs `allow_data_loss`.", 0),
			"change_stream_pre_and_post_images": attribute.Bool("Whether change streams can show a document as it was before "+
				"and after a change.", false),
		},
		Blocks: map[string]schema.Block{
			attrCapped: schema.SingleNestedBlock{
				MarkdownDescription: "Limits that the collection keeps by deleting its oldest documents. " +
					"They change in place, and one below what it holds needs `allow_data_loss`. " +
					"Adding or removing the block replaces the resource.",
				Validators: requires("max_bytes"),
				Attributes: map[string]schema.Attribute{
					"max_bytes": attribute.OptionalInt64("The most bytes that it holds, up to 1 PiB. The block needs it.",
						int64validator.Between(1, 1<<50)),
					"max_documents": attribute.OptionalInt64("The most documents that it holds.",
						int64validator.Between(1, math.MaxInt32-1)),
				},
			},
			attrTimeSeries: schema.SingleNestedBlock{
				MarkdownDescription: "Makes it a time series. Buckets can grow in place; any other change replaces the resource.",
				Validators:          requires("time_field"),
				Attributes: map[string]schema.Attribute{
					"time_field": attribute.OptionalString("The field that holds each measurement's date. The block needs it.",
						validName),
					"meta_field": attribute.OptionalString("The field that says which series a measurement belongs to.", validName),
					"granularity": attribute.LeftToServer(attribute.Keyword("The usual time between the measurements of a series. "+
						"A new time series with no `bucket_span` gets `seconds`.", "seconds", "minutes", "hours")),
					"bucket_span": wholeSeconds("The time that a bucket spans and that its start is rounded to, in place of "+
						"`granularity`.", time.Second),
				},
			},
		},
	}
}

func (collectionResource) validate(ctx context.Context, config *collectionResourceModel) error {
	series, err := convert.Object[timeSeriesModel](ctx, config.TimeSeries)
	if err != nil || !convert.Known(config.Capped, config.TimeSeries, config.Clustered) {
		return err
	}
	kinds := where(map[string]bool{attrCapped: !config.Capped.IsNull(), attrTimeSeries: series != nil,
		attrClustered: config.Clustered.ValueBool()})
	switch {
	case len(kinds) > 1:
		return report.AttributeErrorf(kinds[0], "a collection cannot be both %s and %s", kinds[0], kinds[1])
	case config.ExpireAfter.ValueString() != "" && series == nil && !config.Clustered.ValueBool():
		return report.AttributeErrorf(attrExpireAfter,
			"expire_after needs time_series or clustered; for another collection, set it on an index")
	case series == nil:
		return nil
	case config.Validator.ValueString() != "" || config.ChangeStreamImages.ValueBool():
		return report.AttributeErrorf(attrTimeSeries,
			"a time series takes neither a validator nor change_stream_pre_and_post_images")
	case !series.Granularity.IsNull() && !series.BucketSpan.IsNull():
		return report.AttributeErrorf(attrTimeSeries, "set only one of granularity and bucket_span")
	}
	return nil
}

func (collectionResource) semanticEquality(_ *mongodb.Client, prior, next *collectionResourceModel) {
	keepJSON(mongodb.Query, prior.Validator, &next.Validator)
	keepCollation(mongodb.Collation, prior.Collation, &next.Collation, "")
}

func (collectionResource) replaceIf(prior, plan *collectionResourceModel) []string {
	old, collection, err := expandCollections(context.Background(), prior, plan)
	return where(map[string]bool{
		attrCollation: !sameCollation(mongodb.Collation, prior.Collation, plan.Collation, ""),
		attrCapped:    prior.Capped.IsNull() != plan.Capped.IsNull(),
		attrTimeSeries: err != nil || prior.TimeSeries.IsNull() != plan.TimeSeries.IsNull() ||
			!old.TimeSeries.CanBecome(collection.TimeSeries),
	})
}

func (collectionResource) check(
	ctx context.Context, c *mongodb.Client, change framework.Change[collectionResourceModel],
) error {
	if change.Action == framework.Deleting {
		return nil
	}
	collection, err := expandCollection(ctx, change.Planned)
	if err != nil {
		return err
	}
	return checkRelease(ctx, c, collection.CheckRelease)
}

func (collectionResource) discards(
	ctx context.Context, c *mongodb.Client, change framework.Change[collectionResourceModel],
) ([]framework.Loss, error) {
	if change.Action == framework.Creating && change.Counterpart != nil {
		return indexLosses(ctx, c, change.Counterpart, change.Planned)
	}
	if change.Action != framework.Updating {
		return nil, nil
	}
	prior, plan := change.Prior, change.Planned
	collection, err := expandCollection(ctx, plan)
	switch {
	case err != nil:
		return nil, err
	case !convert.Known(plan.ExpireAfter):
		return undecidedLosses(ctx, c, plan.key(), attrExpireAfter)
	case !convert.Known(plan.Capped):
		return undecidedLosses(ctx, c, plan.key(), "")
	case !plan.ExpireAfter.Equal(prior.ExpireAfter):
		return expiryLosses(ctx, c, plan.key(), attrExpireAfter, collection.Expiry())
	case plan.Capped.Equal(prior.Capped):
		return nil, nil
	}
	found, err := c.FindCollection(ctx, plan.key())
	old, limits := found.Capped, collection.Capped
	if err != nil || !lowers(old.MaxBytes, limits.MaxBytes) && !lowers(old.MaxDocuments, limits.MaxDocuments) {
		return nil, err
	}
	held, err := c.CappedUsage(ctx, plan.key())
	return capLosses(old, limits, held), err
}

func (collectionResource) find(
	ctx context.Context, c *mongodb.Client, model *collectionResourceModel,
) (mongodb.Collection, error) {
	return findCollection(ctx, c, model.key())
}

func (collectionResource) create(ctx context.Context, c *mongodb.Client, plan *collectionResourceModel) error {
	collection, err := expandCollection(ctx, plan)
	if err != nil {
		return err
	}
	return c.CreateCollection(ctx, collection)
}

func (collectionResource) update(ctx context.Context, c *mongodb.Client, prior, plan *collectionResourceModel) error {
	old, collection, err := expandCollections(ctx, prior, plan)
	if err != nil {
		return err
	}
	return betweenIndexBuilds(ctx, c, plan.key(), func() error { return c.UpdateCollection(ctx, old, collection) })
}

func (collectionResource) delete(ctx context.Context, c *mongodb.Client, state *collectionResourceModel) error {
	return c.DropCollection(ctx, state.key())
}

func (collectionResource) contents(
	ctx context.Context, c *mongodb.Client, change framework.Change[collectionResourceModel],
) (framework.Contents, error) {
	count, err := c.CountDocuments(ctx, change.Prior.key())
	if !change.Prior.TimeSeries.IsNull() {
		return framework.Holding(count, "bucket of measurements", "buckets of measurements"), err
	}
	return framework.Holding(count, "document", "documents"), err
}

func (collectionResource) describe(collection mongodb.Collection) string {
	switch {
	case collection.TimeSeries != mongodb.TimeSeries{}:
		return "a time series"
	case collection.Capped != mongodb.Cap{}:
		return "a capped collection"
	case collection.Clustered:
		return "a clustered collection"
	}
	return "a plain collection"
}
