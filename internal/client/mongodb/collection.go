package mongodb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// What a collection does about its validator until it is told otherwise.
const (
	DefaultValidationLevel  = "strict"
	DefaultValidationAction = "error"
)

// Collection is a collection of any kind.
type Collection struct {
	Namespace
	// Validator has the syntax Query.
	Validator, ValidationLevel, ValidationAction string
	// Collation has the syntax of that name.
	Collation string
	// Capped and TimeSeries are zero for a collection that is neither.
	Capped     Cap
	TimeSeries TimeSeries
	Clustered  bool
	// ExpireAfter is the age at which a time series or a clustered collection deletes a document.
	ExpireAfter        *time.Duration
	ChangeStreamImages bool

	// Unmanaged names the options that it has and that this type lacks.
	Unmanaged []string
	// Encrypted marks a collection with queryable encryption, or one that the server keeps for such.
	Encrypted bool
}

// Cap limits a collection, which makes room by deleting its oldest documents.
type Cap struct {
	// MaxDocuments is 0 for no limit.
	MaxBytes, MaxDocuments int64
}

// TimeSeries says how measurements are bucketed: by a granularity, or else by a span.
type TimeSeries struct {
	TimeField, MetaField, Granularity string
	BucketSpan                        time.Duration
}

type timeSeriesDocument struct {
	TimeField   string `bson:"timeField,omitempty"`
	MetaField   string `bson:"metaField,omitempty"`
	Granularity string `bson:"granularity,omitempty"`
	MaxSpan     int64  `bson:"bucketMaxSpanSeconds,omitempty"`
	Rounding    int64  `bson:"bucketRoundingSeconds,omitempty"`
}

func (t TimeSeries) bucketing() timeSeriesDocument {
	return timeSeriesDocument{Granularity: t.Granularity, MaxSpan: seconds(t.BucketSpan), Rounding: seconds(t.BucketSpan)}
}

// granularities holds the span of each granularity's buckets, and what their start is rounded to.
var granularities = map[string]struct{ span, rounding time.Duration }{
	"seconds": {time.Hour, time.Minute},
	"minutes": {24 * time.Hour, time.Hour},
	"hours":   {30 * 24 * time.Hour, 24 * time.Hour},
}

// orBucketingOf fills in a bucketing that was left out.
func (t TimeSeries) orBucketingOf(old TimeSeries) TimeSeries {
	if t.TimeField != "" && t.Granularity == "" && t.BucketSpan == 0 {
		t.Granularity = cmp.Or(old.Granularity, "seconds")
	}
	return t
}

// CanBecome reports whether the server can change a time series in place. Buckets can only grow.
func (t TimeSeries) CanBecome(other TimeSeries) bool {
	other = other.orBucketingOf(t)
	from, to := granularities[t.Granularity], granularities[other.Granularity]
	return t.TimeField == other.TimeField && t.MetaField == other.MetaField &&
		cmp.Or(t.BucketSpan, from.span) <= cmp.Or(other.BucketSpan, to.span) &&
		cmp.Or(t.BucketSpan, from.rounding) <= cmp.Or(other.BucketSpan, to.rounding)
}

// FindCollection finds one collection. A view of that name is not it.
func (c *Client) FindCollection(ctx context.Context, name Namespace) (Collection, error) {
	return client.First(c.collections(ctx, name), fmt.Sprintf("collection %q", name))
}

// ListCollections lists the collections that users made in a database, or in all if it is empty.
func (c *Client) ListCollections(ctx context.Context, database string) client.Listing[Collection] {
	return c.collections(ctx, Namespace{Database: database})
}

func (c *Client) collections(ctx context.Context, in Namespace) client.Listing[Collection] {
	return convert(client.Filter(c.namespaces(ctx, in), namespaceDocument.isCollection), decodeCollection)
}

func decodeCollection(document namespaceDocument) (Collection, error) {
	options := document.Options
	collection := Collection{
		Namespace:          Namespace{document.Database, document.Name},
		ValidationLevel:    cmp.Or(options.ValidationLevel, DefaultValidationLevel),
		ValidationAction:   cmp.Or(options.ValidationAction, DefaultValidationAction),
		Clustered:          options.ClusteredIndex != nil && options.TimeSeries == nil,
		ChangeStreamImages: options.Images.Enabled,
		Encrypted:          options.EncryptedFields != nil || strings.HasPrefix(document.Name, "enxcol_."),
	}
	if len(options.StorageEngine) > 0 {
		collection.Unmanaged = append(collection.Unmanaged, "storageEngine")
	}
	if len(options.IndexDefaults) > 0 {
		collection.Unmanaged = append(collection.Unmanaged, "indexOptionDefaults")
	}
	if options.Capped {
		collection.Capped.MaxBytes = int64(options.Size)
		// No limit reads back as the largest.
		if options.Max > 0 && options.Max < math.MaxInt32 {
			collection.Capped.MaxDocuments = int64(options.Max)
		}
	}
	if series := options.TimeSeries; series != nil {
		collection.TimeSeries = TimeSeries{TimeField: series.TimeField, MetaField: series.MetaField,
			Granularity: series.Granularity}
		if series.Granularity == "" {
			collection.TimeSeries.BucketSpan = time.Duration(series.MaxSpan) * time.Second
		}
	}
	if options.ExpireAfter != nil {
		collection.ExpireAfter = new(time.Duration(*options.ExpireAfter) * time.Second)
	}
	var validatorErr, collationErr error
	collection.Validator, validatorErr = Query.formatDocument(options.Validator)
	collection.Collation, collationErr = Collation.formatDocument(options.Collation)
	return collection, errors.Join(validatorErr, collationErr)
}

// CreateCollection creates a collection. The server also reports success for one that is there with the same options.
func (c *Client) CreateCollection(ctx context.Context, collection Collection) error {
	plain := Collection{ValidationLevel: DefaultValidationLevel, ValidationAction: DefaultValidationAction}
	options, err := collectionChanges(plain, collection)
	if err != nil {
		return err
	}
	if options, err = appendParsed(options, "collation", Collation, collection.Collation); err != nil {
		return err
	}
	if limits := collection.Capped; limits != (Cap{}) {
		options = append(options, field("capped", true), field("size", limits.MaxBytes))
		if limits.MaxDocuments > 0 {
			options = append(options, field("max", limits.MaxDocuments))
		}
	}
	if series := collection.TimeSeries; series != (TimeSeries{}) {
		document := series.bucketing()
		document.TimeField, document.MetaField = series.TimeField, series.MetaField
		options = append(options, field("timeseries", document))
	}
	if collection.Clustered {
		options = append(options, field("clusteredIndex", bson.M{"key": bson.M{"_id": 1}, "unique": true}))
	}
	return c.write(ctx, collection.Database, command("create", collection.Name, options...))
}

// UpdateCollection changes what can change in place. It fails with ErrIndexBuilding while any index is being built.
func (c *Client) UpdateCollection(ctx context.Context, old, collection Collection) error {
	changes, err := collectionChanges(old, collection)
	if err != nil {
		return err
	}
	if collection.Capped.MaxBytes != old.Capped.MaxBytes {
		changes = append(changes, field("cappedSize", collection.Capped.MaxBytes))
	}
	if collection.Capped.MaxDocuments != old.Capped.MaxDocuments {
		changes = append(changes, field("cappedMax", collection.Capped.MaxDocuments))
	}
	// The server takes this only in a command of its own.
	if series := collection.TimeSeries.orBucketingOf(old.TimeSeries); series != old.TimeSeries {
		if err := c.write(ctx, collection.Database, command("collMod", collection.Name, field("timeseries", series.bucketing()))); err != nil {
			return err
		}
	}
	if len(changes) == 0 {
		return nil
	}
	return c.write(ctx, collection.Database, command("collMod", collection.Name, changes...))
}

// collectionChanges returns the differences that create and collMod take in the same form.
func collectionChanges(old, collection Collection) (bson.D, error) {
	var changes bson.D
	if !Query.Same(old.Validator, collection.Validator) {
		validator, err := Query.parse(collection.Validator)
		if err != nil {
			return nil, fmt.Errorf("validator: %w", err)
		}
		changes = append(changes, field("validator", validator))
	}
	if level := cmp.Or(collection.ValidationLevel, DefaultValidationLevel); level != old.ValidationLevel {
		changes = append(changes, field("validationLevel", level))
	}
	if action := cmp.Or(collection.ValidationAction, DefaultValidationAction); action != old.ValidationAction {
		changes = append(changes, field("validationAction", action))
	}
	if collection.ChangeStreamImages != old.ChangeStreamImages {
		changes = append(changes, field("changeStreamPreAndPostImages", bson.M{"enabled": collection.ChangeStreamImages}))
	}
	switch {
	case sameExpiry(old.ExpireAfter, collection.ExpireAfter):
	case collection.ExpireAfter == nil:
		changes = append(changes, field("expireAfterSeconds", "off"))
	default:
		changes = append(changes, field("expireAfterSeconds", seconds(*collection.ExpireAfter)))
	}
	return changes, nil
}

func sameExpiry(a, b *time.Duration) bool {
	return (a == nil) == (b == nil) && valueOf(a) == valueOf(b)
}

func seconds(duration time.Duration) int64 {
	return int64(duration / time.Second)
}

// DropCollection drops a collection with its documents and indexes.
func (c *Client) DropCollection(ctx context.Context, name Namespace) error {
	return c.drop(ctx, name, namespaceDocument.isCollection)
}

// ListShardedCollections lists the collections that have a shard key.
// It needs the action find on config.collections, which is empty outside a sharded cluster.
func (c *Client) ListShardedCollections(ctx context.Context) client.Listing[Namespace] {
	type document struct {
		ID string `bson:"_id"`
	}
	request := command("find", "collections", field("filter", bson.M{"unsplittable": bson.M{"$ne": true}}),
		field("projection", bson.M{"_id": 1}))
	sharded := convert(query[document](ctx, c, "config", request), func(found document) (Namespace, error) {
		database, name, _ := strings.Cut(found.ID, ".")
		return Namespace{database, strings.TrimPrefix(name, bucketsPrefix)}, nil
	})
	return client.Filter(sharded, func(name Namespace) bool { return !isSystemDatabase(name.Database) })
}
