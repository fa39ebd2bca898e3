package mongodb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/datatier/terraform-provider-datatier/internal/client/mongodb"
	"github.com/datatier/terraform-provider-datatier/internal/framework/wait"
)

const (
	buildPollInterval     = 500 * time.Millisecond
	buildProgressInterval = 2 * time.Second
)

// waitIndexBuilt starts or joins a build, and logs its progress until it ends. It
// waits on the command and not on a status, since only that says why a build failed.
func waitIndexBuilt(ctx context.Context, c *mongodb.Client, index mongodb.Index) error {
	ended := make(chan error, 1)
	go func() { ended <- c.BuildIndex(ctx, index) }()

	started, last := time.Now(), "no progress reported"
	for ticks := time.Tick(buildProgressInterval); ; {
		select {
		case err := <-ended:
			if err != nil && ctx.Err() != nil {
				return fmt.Errorf("stopped waiting for the build (%s): %w", last, err)
			}
			return err
		case <-ticks:
			last = cmp.Or(statusOfBuild(ctx, c, index.IndexName), last)
			tflog.Info(ctx, "Building index", map[string]any{
				"collection": index.Collection.String(), "index": index.Name, "progress": last,
				"elapsed": time.Since(started).Round(time.Second).String(),
			})
		}
	}
}

func waitIndexBuildsEnded(ctx context.Context, c *mongodb.Client, collection mongodb.Namespace) error {
	waiter := wait.Waiter{Pending: []string{statusBuilding}, Target: []string{statusIdle}, Interval: buildPollInterval}
	return waiter.Wait(ctx, statusIndexBuilds(c, collection))
}

// betweenIndexBuilds makes a change that the server refuses while any index of the
// collection is being built, as a sibling resource's may be.
func betweenIndexBuilds(ctx context.Context, c *mongodb.Client, collection mongodb.Namespace, change func() error) error {
	for {
		if err := change(); !errors.Is(err, mongodb.ErrIndexBuilding) {
			return err
		}
		tflog.Info(ctx, "Waiting for index builds to end", map[string]any{"collection": collection.String()})
		if err := waitIndexBuildsEnded(ctx, c, collection); err != nil {
			return err
		}
	}
}
