package rabbitmq

import (
	"cmp"
	"context"
	"errors"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	"github.com/datatier/terraform-provider-datatier/internal/framework/wait"
)

const (
	shovelSilent   = "without a status"
	shovelFinished = "finished"

	connectionsOpen   = "open"
	connectionsClosed = "closed"
)

// statusShovel also tells terminated the reason for each failure that it sees.
func statusShovel(c *rabbitmq.Client, shovel rabbitmq.Shovel, terminated func(reason string)) wait.StatusFunc {
	return func(ctx context.Context) (string, error) {
		status, err := c.FindShovelStatus(ctx, shovel.Vhost, shovel.Name)
		if status.Reason != "" {
			terminated(status.Reason)
		}
		state, err := cmp.Or(status.State, shovelSilent), client.IgnoreNotFound(err)
		if shovel.Definition.SourceDeleteAfter == nil {
			return state, err
		}

		if err == nil && state != rabbitmq.ShovelRunning {
			_, err = findShovel(ctx, c, shovel.Vhost, shovel.Name)
		}
		switch {
		case errors.Is(err, client.ErrNotFound):
			return shovelFinished, nil
		case client.IsTransient(err):
			// Passed on, this would have the create repeated, and a finished shovel run twice.
			return shovelSilent, nil
		}
		return state, err
	}
}

// statusConnections looks only for those given, as their clients may have connected again.
func statusConnections(c *rabbitmq.Client, user, vhost string, closing []rabbitmq.Connection) wait.StatusFunc {
	sought := make(map[rabbitmq.Connection]bool, len(closing))
	for _, connection := range closing {
		sought[connection] = true
	}
	return func(ctx context.Context) (string, error) {
		for connection, err := range c.ListConnections(ctx, user, vhost) {
			if err != nil || sought[connection] {
				return connectionsOpen, err
			}
		}
		return connectionsClosed, nil
	}
}
