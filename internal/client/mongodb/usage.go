package mongodb

import (
	"context"
	"errors"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// Usage is how much a collection holds.
type Usage struct {
	Documents, Bytes int64
}

// CountDocuments returns an estimate that is 0 only for an empty collection. A time series
// counts its buckets. It needs the action find, or else collStats and validate.
func (c *Client) CountDocuments(ctx context.Context, name Namespace) (int64, error) {
	request := command("find", name.Name, field("projection", bson.M{"_id": 1}), field("limit", 1),
		field("singleBatch", true))
	sample, findErr := client.Collect(query[bson.Raw](ctx, c, name.Database, request))
	if len(sample) == 0 && !errors.Is(findErr, client.ErrPermission) {
		return 0, findErr
	}
	estimate, err := c.estimateDocuments(ctx, name)
	switch {
	case len(sample) > 0:
		return max(estimate, 1), nil
	case err != nil || estimate > 0:
		return estimate, err
	}

	// A crash leaves the estimate behind. Without find, only validate counts.
	var counted struct {
		Documents *int64 `bson:"nrecords"`
	}
	err = c.runLong(ctx, name.Database, command("validate", name.Name), &counted, kill)
	if errors.Is(err, client.ErrPermission) || err == nil && counted.Documents == nil {
		return 0, client.Errorf(client.ErrPermission, "the login sees only an estimate of its documents").
			WithRemedy("It needs the action find, which the role read has.")
	}
	return valueOf(counted.Documents), absentIf(err, codeNamespaceNotFound)
}

func (c *Client) estimateDocuments(ctx context.Context, name Namespace) (count int64, err error) {
	statistics := aggregate(name.Name, bson.M{"$collStats": bson.M{"count": bson.M{}}})
	shards, err := client.Collect(query[struct{ Count int64 }](ctx, c, name.Database, statistics))
	for _, shard := range shards {
		count += shard.Count
	}
	return count, absentIf(err, codeNamespaceNotFound)
}

// CappedUsage returns what a capped collection holds. The server deletes by its running totals, which a crash
// can leave too high, or too low until they are repaired. So this is the larger of those and of a scan,
// as far as the login has the actions collStats and find.
func (c *Client) CappedUsage(ctx context.Context, name Namespace) (Usage, error) {
	totals, totalsErr := c.usage(ctx, name,
		bson.M{"$collStats": bson.M{"storageStats": bson.M{}}},
		bson.M{"$project": bson.M{"documents": "$storageStats.count", "bytes": "$storageStats.size"}})
	scanned, err := c.usage(ctx, name,
		bson.M{"$group": bson.M{"_id": nil, "documents": bson.M{"$sum": 1},
			"bytes": bson.M{"$sum": bson.M{"$bsonSize": "$$ROOT"}}}})
	if totalsErr != nil && !errors.Is(totalsErr, client.ErrPermission) || errors.Is(err, client.ErrPermission) {
		err = totalsErr
	}
	return Usage{max(totals.Documents, scanned.Documents), max(totals.Bytes, scanned.Bytes)}, err
}

// usage runs an aggregation that gives a Usage, or nothing for an empty collection.
func (c *Client) usage(ctx context.Context, name Namespace, stages ...bson.M) (Usage, error) {
	var reply struct {
		Cursor struct {
			Rows []Usage `bson:"firstBatch"`
		}
	}
	if err := c.runLong(ctx, name.Database, aggregate(name.Name, stages...), &reply, kill); err != nil || len(reply.Cursor.Rows) == 0 {
		return Usage{}, absentIf(err, codeNamespaceNotFound)
	}
	return reply.Cursor.Rows[0], nil
}
