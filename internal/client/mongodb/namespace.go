package mongodb

import (
	"context"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// Namespace identifies a collection or a view.
type Namespace struct {
	Database, Name string
}

func (n Namespace) String() string { return n.Database + "." + n.Name }

// The types of what a namespace holds.
const (
	typeTimeSeries = "timeseries"
	typeView       = "view"
)

// bucketsPrefix starts the name of the collection that stores a time series.
const bucketsPrefix = "system.buckets."

// namespaceDocument is one answer of listCollections.
type namespaceDocument struct {
	Database string `bson:"-"`
	Name     string
	Type     string
	Info     struct{ UUID *bson.Binary }
	Options  namespaceOptions
}

type namespaceOptions struct {
	Collation bson.D

	Validator        bson.D
	ValidationLevel  string `bson:"validationLevel"`
	ValidationAction string `bson:"validationAction"`
	Capped           bool
	Size, Max        float64
	TimeSeries       *timeSeriesDocument    `bson:"timeseries"`
	ClusteredIndex   any                    `bson:"clusteredIndex"`
	ExpireAfter      *int64                 `bson:"expireAfterSeconds"`
	Images           struct{ Enabled bool } `bson:"changeStreamPreAndPostImages"`

	StorageEngine   bson.D `bson:"storageEngine"`
	IndexDefaults   bson.D `bson:"indexOptionDefaults"`
	EncryptedFields bson.D `bson:"encryptedFields"`

	ViewOn   string `bson:"viewOn"`
	Pipeline bson.A
}

func (d namespaceDocument) name() string       { return d.Name }
func (d namespaceDocument) isView() bool       { return d.Type == typeView }
func (d namespaceDocument) isCollection() bool { return d.Type != typeView }

// namespaces lists what users made in a database, or in all if it is empty. A name narrows it to one.
func (c *Client) namespaces(ctx context.Context, in Namespace) client.Listing[namespaceDocument] {
	return client.Within(c.databasesOr(ctx, in.Database), func(database string) client.Listing[namespaceDocument] {
		if in.Name == "" {
			return c.listCollections(ctx, database)
		}
		return c.namespaceLookups.find(ctx, database, in.Name,
			func(ctx context.Context, names []string) client.Listing[namespaceDocument] {
				return c.listCollections(ctx, database, field("filter", bson.M{"name": bson.M{"$in": names}}))
			})
	})
}

func (c *Client) listCollections(
	ctx context.Context, database string, options ...bson.E,
) client.Listing[namespaceDocument] {
	documents := convert(query[namespaceDocument](ctx, c, database, command("listCollections", 1, options...)),
		func(document namespaceDocument) (namespaceDocument, error) {
			document.Database = database
			return document, nil
		})
	return client.Filter(documents, func(document namespaceDocument) bool { return !isSystemCollection(document.Name) })
}

// NamespaceType says what holds a name in a database.
type NamespaceType struct {
	Name string
	// Type is "collection", "timeseries" or "view".
	Type string
}

// ListNamespaceTypes lists the collections and views that users made in a database.
func (c *Client) ListNamespaceTypes(ctx context.Context, database string) client.Listing[NamespaceType] {
	return convert(c.namespaces(ctx, Namespace{Database: database}),
		func(document namespaceDocument) (NamespaceType, error) {
			return NamespaceType{document.Name, document.Type}, nil
		})
}

// drop drops a namespace only if it holds what the caller means, since the command takes views and collections alike.
func (c *Client) drop(ctx context.Context, name Namespace, meant func(namespaceDocument) bool) error {
	found, err := client.First(client.Filter(c.namespaces(ctx, name), meant), fmt.Sprintf("%q", name))
	if err != nil {
		return err
	}
	request := command("drop", name.Name)
	if found.Info.UUID != nil && found.Type != typeTimeSeries {
		request = append(request, field("collectionUUID", found.Info.UUID))
	}
	return absentIf(c.write(ctx, name.Database, request), codeNamespaceNotFound)
}
