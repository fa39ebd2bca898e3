package mongodb

import (
	"context"
	"errors"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/mongodb"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
)

// The first of each is the default.
var (
	validationLevels  = []string{mongodb.DefaultValidationLevel, "moderate", "off"}
	validationActions = []string{mongodb.DefaultValidationAction, "warn", "errorAndLog"}
)

type collectionResourceModel struct {
	Database           types.String      `tfsdk:"database"`
	Name               types.String      `tfsdk:"name"`
	Validator          types.String      `tfsdk:"validator"`
	ValidationLevel    semantic.Keyword  `tfsdk:"validation_level"`
	ValidationAction   semantic.Keyword  `tfsdk:"validation_action"`
	Collation          types.String      `tfsdk:"collation"`
	Clustered          types.Bool        `tfsdk:"clustered"`
	ExpireAfter        semantic.Duration `tfsdk:"expire_after"`
	ChangeStreamImages types.Bool        `tfsdk:"change_stream_pre_and_post_images"`
	Capped             types.Object      `tfsdk:"capped"`
	TimeSeries         types.Object      `tfsdk:"time_series"`
	ForceDestroy       types.Bool        `tfsdk:"force_destroy"`
	AllowDataLoss      types.Bool        `tfsdk:"allow_data_loss"`
}

type cappedModel struct {
	MaxBytes     types.Int64 `tfsdk:"max_bytes"`
	MaxDocuments types.Int64 `tfsdk:"max_documents"`
}

type timeSeriesModel struct {
	TimeField   types.String      `tfsdk:"time_field"`
	MetaField   types.String      `tfsdk:"meta_field"`
	Granularity semantic.Keyword  `tfsdk:"granularity"`
	BucketSpan  semantic.Duration `tfsdk:"bucket_span"`
}

func (m *collectionResourceModel) key() mongodb.Namespace {
	return namespace(m.Database, m.Name)
}

func expandCollections(
	ctx context.Context, prior, plan *collectionResourceModel,
) (old, collection mongodb.Collection, err error) {
	if old, err = expandCollection(ctx, prior); err == nil {
		collection, err = expandCollection(ctx, plan)
	}
	return old, collection, err
}

func expandCollection(ctx context.Context, model *collectionResourceModel) (mongodb.Collection, error) {
	collection := mongodb.Collection{
		Namespace:          model.key(),
		Validator:          model.Validator.ValueString(),
		ValidationLevel:    model.ValidationLevel.Canonical(),
		Collation:          model.Collation.ValueString(),
		Clustered:          model.Clustered.ValueBool(),
		ExpireAfter:        expandExpiry(model.ExpireAfter),
		ChangeStreamImages: model.ChangeStreamImages.ValueBool(),
	}
	for _, action := range validationActions {
		if strings.EqualFold(action, model.ValidationAction.ValueString()) {
			collection.ValidationAction = action
		}
	}
	capped, cappedErr := convert.Object[cappedModel](ctx, model.Capped)
	if capped != nil {
		collection.Capped = mongodb.Cap{MaxBytes: capped.MaxBytes.ValueInt64(),
			MaxDocuments: capped.MaxDocuments.ValueInt64()}
	}
	series, err := convert.Object[timeSeriesModel](ctx, model.TimeSeries)
	if series != nil {
		collection.TimeSeries = mongodb.TimeSeries{
			TimeField: series.TimeField.ValueString(), MetaField: series.MetaField.ValueString(), BucketSpan: convert.Duration(series.BucketSpan),
		}
		// Beside a span, a granularity can only be the one that the server had chosen.
		if series.BucketSpan.IsNull() {
			collection.TimeSeries.Granularity = series.Granularity.Canonical()
		}
	}
	return collection, errors.Join(cappedErr, err)
}

func flattenCollection(ctx context.Context, collection mongodb.Collection, model *collectionResourceModel) error {
	model.Database = types.StringValue(collection.Database)
	model.Name = types.StringValue(collection.Name)
	model.Validator = convert.StringOrNull(collection.Validator)
	model.ValidationLevel = semantic.NewKeyword(collection.ValidationLevel)
	model.ValidationAction = semantic.NewKeyword(collection.ValidationAction)
	model.Collation = convert.StringOrNull(collection.Collation)
	model.Clustered = types.BoolValue(collection.Clustered)
	model.ExpireAfter = flattenExpiry(collection.ExpireAfter)
	model.ChangeStreamImages = types.BoolValue(collection.ChangeStreamImages)
	return errors.Join(
		convert.SetObject(ctx, &model.Capped, flattenCap(collection.Capped)),
		convert.SetObject(ctx, &model.TimeSeries, flattenTimeSeries(collection.TimeSeries)),
	)
}

func flattenCap(limits mongodb.Cap) *cappedModel {
	if limits == (mongodb.Cap{}) {
		return nil
	}
	return &cappedModel{MaxBytes: types.Int64Value(limits.MaxBytes),
		MaxDocuments: convert.OptionalInt64(types.Int64Null(), limits.MaxDocuments, 0)}
}

func flattenTimeSeries(series mongodb.TimeSeries) *timeSeriesModel {
	if series == (mongodb.TimeSeries{}) {
		return nil
	}
	return &timeSeriesModel{
		TimeField:   types.StringValue(series.TimeField),
		MetaField:   convert.StringOrNull(series.MetaField),
		Granularity: semantic.Keyword{StringValue: convert.StringOrNull(series.Granularity)},
		BucketSpan:  convert.OptionalDuration(semantic.Duration{}, series.BucketSpan),
	}
}
