package valkey

import (
	"context"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/valkey"
	"github.com/datatier/terraform-provider-datatier/internal/framework/wait"
)

const (
	saveScheduled = "scheduled"
	saveRunning   = "running"
	saveFinished  = "finished"
)

// statusSave follows the save of that number.
func statusSave(c *valkey.Client, node valkey.Node, number int64) wait.StatusFunc {
	return func(ctx context.Context) (string, error) {
		status, err := c.FindSaveStatus(ctx, node)
		switch {
		case err != nil:
			return "", err
		case status.Started < number:
			return saveScheduled, nil
		// A later save may be running already, and then the last result is still ours.
		case status.Running && status.Started == number:
			return saveRunning, nil
		case status.Failed:
			return "", client.Errorf(nil, "node %s could not write its snapshot", node.Address).
				WithRemedy("Its log says why; check its directory and the free space. " +
					"If it has save points, it refuses writes until a save succeeds.")
		}
		return saveFinished, nil
	}
}
