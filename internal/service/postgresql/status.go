package postgresql

import (
	"cmp"
	"context"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework/wait"
)

const (
	stateCopying   = "copying"
	stateCopied    = "copied"
	stateSilent    = "silent"
	stateStreaming = "streaming"
	stateActive    = "in use"
	stateIdle      = "idle"

	// toleratedCopyFailures lets a copy ride out a broken connection, as the server starts it again.
	toleratedCopyFailures = 2
)

func statusSubscriptionCopy(c *postgresql.Client, database, name string) wait.StatusFunc {
	var earlier *postgresql.CopyProgress
	return func(ctx context.Context) (string, error) {
		progress, err := c.FindCopyProgress(ctx, database, name)
		if err != nil || len(progress.Pending) == 0 {
			return stateCopied, err
		}
		earlier = cmp.Or(earlier, &progress)
		if progress.Failures-earlier.Failures > toleratedCopyFailures {
			return "", client.Errorf(nil, "the first copy keeps failing, with tables left%s", firstFew(progress.Pending)).
				WithRemedy("The server's log says why. Usual causes are rows here with the same keys, " +
					"a missing column, and a publisher's login without SELECT on the table.")
		}
		return stateCopying, nil
	}
}

func statusSubscriptionWorker(c *postgresql.Client, database, name string, oldWorker int32) wait.StatusFunc {
	return func(ctx context.Context) (string, error) {
		worker, err := c.FindStreamingWorker(ctx, database, name)
		if worker == 0 || worker == oldWorker {
			return stateSilent, err
		}
		return stateStreaming, err
	}
}

func statusReplicationSlot(c *postgresql.Client, name string) wait.StatusFunc {
	return func(ctx context.Context) (string, error) {
		slot, err := findReplicationSlot(ctx, c, name)
		if slot.Active {
			return stateActive, err
		}
		return stateIdle, err
	}
}
