package mongodb

import (
	"context"
	"fmt"
	"slices"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mongodb"
	"github.com/datatier/terraform-provider-datatier/internal/framework/wait"
)

const (
	statusBuilding = "building an index"
	statusIdle     = "idle"
)

func statusIndexBuilds(c *mongodb.Client, collection mongodb.Namespace) wait.StatusFunc {
	return func(ctx context.Context) (string, error) {
		indexes, err := client.Collect(c.ListIndexes(ctx, collection))
		if slices.ContainsFunc(indexes, func(index mongodb.Index) bool { return index.Building }) {
			return statusBuilding, nil
		}
		return statusIdle, err
	}
}

// statusOfBuild is empty where the server reports nothing, or not to this login.
func statusOfBuild(ctx context.Context, c *mongodb.Client, name mongodb.IndexName) string {
	progress, err := c.FindBuildProgress(ctx, name)
	switch {
	case err != nil:
		return ""
	case progress.Total == 0:
		return progress.Phase
	}
	return fmt.Sprintf("%s, %d of %d", progress.Phase, progress.Done, progress.Total)
}
