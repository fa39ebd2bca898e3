package mongodb

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// catalogDocument is one answer of $listCatalog.
type catalogDocument struct {
	Database string `bson:"db"`
	Name     string
	Type     string
	Metadata struct {
		Options namespaceOptions
		Indexes []struct {
			Spec  bson.Raw
			Ready bool
		}
	} `bson:"md"`
}

func (d catalogDocument) isTimeSeries() bool {
	return d.Type == typeTimeSeries || d.Metadata.Options.TimeSeries != nil
}

// catalog lists users' collections with their indexes, across databases, from one
// cursor. It takes listDatabases, and listCollections and listIndexes on any resource.
func (c *Client) catalog(ctx context.Context, in Namespace) client.Listing[catalogDocument] {
	match := bson.M{"type": bson.M{"$ne": typeView}, "db": bson.M{"$nin": systemDatabases}}
	if in.Database != "" {
		match["db"] = in.Database
	}
	if in.Name != "" {
		match["name"] = in.Name
	}
	entries := query[catalogDocument](ctx, c, AdminDatabase,
		aggregate(1, bson.M{"$listCatalog": bson.M{}}, bson.M{"$match": match}))
	return func(yield func(catalogDocument, error) bool) {
		// Each shard reports its own part of a collection.
		seen := map[Namespace]bool{}
		client.Filter(entries, func(entry catalogDocument) bool {
			name := Namespace{entry.Database, entry.Name}
			first := !seen[name]
			seen[name] = true
			return first && !isSystemCollection(name.Name) && (in.Database != "" || !isSystemDatabase(name.Database))
		})(yield)
	}
}

// ListCatalogCollections lists the collections of all databases, apart from time series,
// without a request for each database. It takes rights on the whole server.
func (c *Client) ListCatalogCollections(ctx context.Context) client.Listing[Collection] {
	entries := client.Filter(c.catalog(ctx, Namespace{}),
		func(entry catalogDocument) bool { return !entry.isTimeSeries() })
	return convert(entries, func(entry catalogDocument) (Collection, error) {
		return decodeCollection(namespaceDocument{Database: entry.Database, Name: entry.Name,
			Options: entry.Metadata.Options})
	})
}

// ListCatalogIndexes is ListIndexes without a request for each collection. It takes rights on the whole server.
func (c *Client) ListCatalogIndexes(ctx context.Context, in Namespace) client.Listing[Index] {
	return client.Stream(func(yield func(Index) bool) error {
		for entry, err := range c.catalog(ctx, in) {
			if err != nil {
				return err
			}
			indexes, err := client.Collect(client.Filter(c.entryIndexes(ctx, entry), Index.madeByUser))
			if client.IgnoreNotFound(err) != nil {
				return err
			}
			for _, index := range indexes {
				if !yield(index) {
					return nil
				}
			}
		}
		return nil
	})
}

func (c *Client) entryIndexes(ctx context.Context, entry catalogDocument) client.Listing[Index] {
	name := Namespace{entry.Database, entry.Name}
	// The catalog describes the indexes of a time series in terms of its buckets.
	if entry.isTimeSeries() {
		return c.indexesOf(ctx, name)
	}
	return client.Fetch(func() (indexes []Index, err error) {
		indexes = make([]Index, len(entry.Metadata.Indexes))
		for i, stored := range entry.Metadata.Indexes {
			if indexes[i], err = decodeIndex(name, entry.Metadata.Options.Collation, stored.Spec, !stored.Ready); err != nil {
				return nil, err
			}
		}
		return indexes, nil
	})
}
