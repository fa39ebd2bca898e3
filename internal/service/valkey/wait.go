package valkey

import (
	"context"

	"github.com/datatier/terraform-provider-datatier/internal/client/valkey"
	"github.com/datatier/terraform-provider-datatier/internal/framework/wait"
)

func waitSaveFinished(ctx context.Context, c *valkey.Client, node valkey.Node, number int64) error {
	waiter := wait.Waiter{Pending: []string{saveScheduled, saveRunning}, Target: []string{saveFinished}}
	return waiter.Wait(ctx, statusSave(c, node, number))
}
