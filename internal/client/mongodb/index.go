package mongodb

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// FindIndex finds one index, finished or not.
func (c *Client) FindIndex(ctx context.Context, name IndexName) (Index, error) {
	named := client.Filter(c.indexesOf(ctx, name.Collection), func(index Index) bool { return index.Name == name.Name })
	return client.First(named, name.String())
}

// ListIndexes lists the indexes of the collections in a namespace, whose database and
// name mean all when they are empty. It leaves out those that came with a collection.
func (c *Client) ListIndexes(ctx context.Context, in Namespace) client.Listing[Index] {
	ofCollection := func(collection Collection) client.Listing[Index] {
		return client.Filter(c.indexesOf(ctx, collection.Namespace), Index.madeByUser)
	}
	if in.Database != "" && in.Name != "" {
		return ofCollection(Collection{Namespace: in})
	}
	return func(yield func(Index, error) bool) {
		for index, err := range c.ListCatalogIndexes(ctx, in) {
			if errors.Is(err, client.ErrPermission) || errors.Is(err, client.ErrUnsupported) {
				client.Within(c.collections(ctx, in), ofCollection)(yield)
				return
			}
			if !yield(index, err) {
				return
			}
		}
	}
}

func (i Index) madeByUser() bool { return !i.automatic }

// indexesOf asks one collection for its indexes.
func (c *Client) indexesOf(ctx context.Context, name Namespace) client.Listing[Index] {
	return client.Fetch(func() ([]Index, error) {
		// Without includeBuildUUIDs, an unfinished index looks like any other.
		specs, err := client.Collect(query[bson.Raw](ctx, c, name.Database,
			command("listIndexes", name.Name, field("includeBuildUUIDs", true))))
		if err != nil {
			return nil, absentIf(err, codeNamespaceNotFound, codeNotOnView)
		}
		collection, err := c.indexedCollection(ctx, name, specs)
		if err != nil {
			return nil, err
		}
		indexes := make([]Index, len(specs))
		for i, spec := range specs {
			unfinished, building := spec.Lookup("spec").DocumentOK()
			if building {
				spec = unfinished
			}
			if indexes[i], err = decodeIndex(name, collection.Collation, spec, building); err != nil {
				return nil, err
			}
			indexes[i].automatic = indexes[i].automatic || collection.TimeSeries.makes(indexes[i])
		}
		return indexes, nil
	})
}

// indexedCollection returns what decoding needs of a collection. Most tell it by
// their _id index, which has their collation, and that saves a request.
func (c *Client) indexedCollection(ctx context.Context, name Namespace, specs []bson.Raw) (namespaceOptions, error) {
	for _, spec := range specs {
		var index indexDocument
		if err := bson.Unmarshal(spec, &index); err != nil {
			return namespaceOptions{}, err
		}
		if index.Name == idIndexName && !index.Clustered {
			return namespaceOptions{Collation: index.Collation}, nil
		}
	}
	collection, err := client.First(c.namespaces(ctx, name), fmt.Sprintf("collection %q", name))
	return collection.Options, err
}

// makes reports whether the server creates the index together with the time series.
func (t *timeSeriesDocument) makes(index Index) bool {
	return t != nil && index.Name == DefaultIndexName(index.Keys) &&
		slices.Equal(index.Keys, []Key{{t.MetaField, Ascending}, {t.TimeField, Ascending}})
}

// BuildIndex creates an index, and its collection if there is none, and returns when
// the build has ended. Given an index that was found building, it waits for that
// build. When ctx ends, the build goes on.
func (c *Client) BuildIndex(ctx context.Context, index Index) error {
	var spec any = index.spec
	if !index.Building {
		var err error
		if spec, err = index.encode(); err != nil {
			return err
		}
	}
	request := command("createIndexes", index.Collection.Name, field("indexes", bson.A{spec}), majority)
	return c.runLong(ctx, index.Collection.Database, request, nil, leaveRunning)
}

// BuildProgress is how far one phase of an index build has come.
type BuildProgress struct {
	Phase       string
	Done, Total int64
}

// FindBuildProgress returns ErrNotFound when no build of the index reports any. It needs the action inprog.
func (c *Client) FindBuildProgress(ctx context.Context, name IndexName) (BuildProgress, error) {
	type operation struct {
		Msg      string
		Progress struct{ Done, Total int64 }
	}
	request := aggregate(1,
		bson.M{"$currentOp": bson.M{"allUsers": true, "idleConnections": true}},
		bson.M{"$match": bson.M{
			"ns": bson.M{"$in": bson.A{name.Collection.String(),
				name.Collection.Database + "." + bucketsPrefix + name.Collection.Name}},
			"command.indexes.name": name.Name,
			"msg":                  bson.M{"$exists": true},
		}},
	)
	builder, err := client.First(query[operation](ctx, c, AdminDatabase, request), "a running build")
	// The message repeats itself and the numbers: "Index Build: scanning collection Index Build: scanning collection: 1/2 50%".
	phase, _, _ := strings.Cut(strings.TrimPrefix(builder.Msg, "Index Build: "), " Index Build")
	return BuildProgress{Phase: phase, Done: builder.Progress.Done, Total: builder.Progress.Total}, err
}

// UpdateIndex hides or shows an index, sets its expiry, and makes it unique or not,
// all without a rebuild. It fails with ErrIndexBuilding while any index of the collection is being built.
func (c *Client) UpdateIndex(ctx context.Context, old, index Index) error {
	var changes bson.D
	if index.Hidden != old.Hidden {
		changes = append(changes, field("hidden", index.Hidden))
	}
	if index.ExpireAfter != nil && !sameExpiry(old.ExpireAfter, index.ExpireAfter) {
		changes = append(changes, field("expireAfterSeconds", int(seconds(*index.ExpireAfter))))
	}
	if old.Unique && !index.Unique {
		changes = append(changes, field("forceNonUnique", true))
	}
	if len(changes) > 0 {
		if err := c.write(ctx, index.Collection.Database, index.modification(changes...)); err != nil {
			return err
		}
	}
	switch {
	case index.Unique && !old.Unique:
		return c.makeUnique(ctx, index.IndexName, old.PrepareUnique)
	case index.PrepareUnique != old.PrepareUnique:
		// The server takes this only in a command of its own.
		return c.write(ctx, index.Collection.Database, index.modification(field("prepareUnique", index.PrepareUnique)))
	}
	return nil
}

// makeUnique has the index refuse new duplicates, and then scans it for old ones.
func (c *Client) makeUnique(ctx context.Context, name IndexName, wasPrepared bool) error {
	database := name.Collection.Database
	err := c.write(ctx, database, name.modification(field("prepareUnique", true)))
	if errors.Is(err, ErrIndexBuilding) || errors.Is(err, client.ErrPermission) {
		return err
	}
	if err == nil {
		if err = c.runLong(ctx, database, append(name.modification(field("unique", true)), majority), nil, kill); err == nil {
			return nil
		}
	}

	// Left as it is, an index that is not unique would go on refusing the application's writes.
	undoing, cancel := context.WithTimeout(context.WithoutCancel(ctx), killTimeout)
	defer cancel()
	if undoErr := c.write(undoing, database, name.modification(field("prepareUnique", wasPrepared))); undoErr != nil {
		return fmt.Errorf("%w; the index may go on refusing new duplicates until the next apply", err)
	}
	return err
}

func (n IndexName) modification(changes ...bson.E) bson.D {
	return command("collMod", n.Collection.Name, field("index", append(bson.D{field("name", n.Name)}, changes...)))
}

// DropIndex drops an index, or aborts its build.
func (c *Client) DropIndex(ctx context.Context, name IndexName) error {
	if err := ValidateIndexName(name.Name); err != nil {
		return err
	}
	err := c.write(ctx, name.Collection.Database, command("dropIndexes", name.Collection.Name, field("index", name.Name)))
	return absentIf(err, codeNamespaceNotFound, codeIndexNotFound, codeNotOnView)
}
