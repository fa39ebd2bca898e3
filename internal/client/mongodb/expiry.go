package mongodb

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// Expiry deletes the documents that have an old enough date in a field, or among the field's elements.
type Expiry struct {
	Field string
	After time.Duration
	// Filter, in the syntax Query, limits it to some documents. It compares strings by
	// Collation, in the syntax IndexCollation, or if that is empty by the collection's.
	Filter, Collation string
}

// Expiry returns nil if the index deletes nothing. The server accepts an expiry on any type of key, but acts only on these.
func (i Index) Expiry() *Expiry {
	if i.ExpireAfter == nil || len(i.Keys) != 1 || !i.hasKey(Ascending) && !i.hasKey(Descending) {
		return nil
	}
	return &Expiry{Field: i.Keys[0].Field, After: *i.ExpireAfter, Filter: i.PartialFilter, Collation: i.Collation}
}

// Expiry returns that of a time series or a clustered collection, or nil.
func (c Collection) Expiry() *Expiry {
	if c.ExpireAfter == nil {
		return nil
	}
	return &Expiry{Field: cmp.Or(c.TimeSeries.TimeField, "_id"), After: *c.ExpireAfter}
}

// Covers reports whether e deletes all that the other does, whatever the documents are. Nil deletes nothing.
func (e *Expiry) Covers(other *Expiry) bool {
	if e == nil || other == nil {
		return other == nil
	}
	return e.Field == other.Field && e.After <= other.After &&
		(!e.isPartial() || Query.Same(e.Filter, other.Filter) && IndexCollation.Same(e.Collation, other.Collation))
}

func (e *Expiry) isPartial() bool { return !Query.Same(e.Filter, "") }

// reached returns a query for the documents that have expired by now.
func (e *Expiry) reached(now time.Time) (bson.M, error) {
	filter, err := Query.parse(e.Filter)
	if err != nil {
		return nil, fmt.Errorf("partial filter: %w", err)
	}
	return bson.M{"$and": bson.A{bson.M{e.Field: bson.M{"$lte": now.Add(-e.After)}}, filter}}, nil
}

// CountExpired counts the documents that a new expiry would delete. It leaves out those
// that an expiry in force is about to delete anyway. It may scan the collection, and needs the action find.
func (c *Client) CountExpired(ctx context.Context, name Namespace, expiry *Expiry) (int64, error) {
	inForce, err := c.expiries(ctx, name)
	if err != nil {
		return 0, err
	}
	// The server goes by its own clock.
	var hello struct {
		Now time.Time `bson:"localTime"`
	}
	if err := c.read(ctx, AdminDatabase, command("hello", 1), &hello); err != nil {
		return 0, err
	}
	filter, err := expiry.reached(hello.Now)
	if err != nil {
		return 0, err
	}

	var expiredAnyway bson.A
	for _, other := range inForce {
		if other.Covers(expiry) {
			return 0, nil
		}
		// A query has one collation, under which another's filter might match more than it does.
		if other.isPartial() && !IndexCollation.Same(other.Collation, expiry.Collation) {
			continue
		}
		reached, err := other.reached(hello.Now)
		if err != nil {
			return 0, err
		}
		expiredAnyway = append(expiredAnyway, reached)
	}
	if len(expiredAnyway) > 0 {
		filter["$nor"] = expiredAnyway
	}

	request, err := appendParsed(command("count", name.Name, field("query", filter)), "collation", statedCollation,
		expiry.Collation)
	if err != nil {
		return 0, err
	}
	var reply struct{ N int64 }
	err = c.runLong(ctx, name.Database, request, &reply, kill)
	return reply.N, err
}

// expiries returns those in force on a collection: its own, and its indexes', finished or not.
func (c *Client) expiries(ctx context.Context, name Namespace) ([]*Expiry, error) {
	collection, err := c.FindCollection(ctx, name)
	if err != nil {
		return nil, err
	}
	var expiries []*Expiry
	if own := collection.Expiry(); own != nil {
		expiries = append(expiries, own)
	}
	indexes, err := client.Collect(c.ListIndexes(ctx, name))
	for _, index := range indexes {
		if expiry := index.Expiry(); expiry != nil {
			expiries = append(expiries, expiry)
		}
	}
	return expiries, err
}
