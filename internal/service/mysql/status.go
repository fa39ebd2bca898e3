package mysql

import (
	"context"
	"errors"
	"slices"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	"github.com/datatier/terraform-provider-datatier/internal/framework/wait"
)

const (
	stateClosing = "closing"
	stateClosed  = "closed"

	stateHiding    = "hiding a wider grant"
	stateRevocable = "revocable"

	stateStranded = "connected without access"
	stateEntitled = "not connected without access"

	stateDefining = "the definer of stored objects"
	stateUnused   = "the definer of nothing"
)

// statusConnections looks only at the killed connections, since their client may already have opened others.
func statusConnections(c *mysql.Client, filter mysql.ConnectionFilter, killed []uint64) wait.StatusFunc {
	return func(ctx context.Context) (string, error) {
		open, err := c.ListConnections(ctx, filter)
		if slices.ContainsFunc(open, func(id uint64) bool { return slices.Contains(killed, id) }) {
			return stateClosing, err
		}
		return stateClosed, err
	}
}

func statusGrant(c *mysql.Client, grant mysql.Grant) wait.StatusFunc {
	return func(ctx context.Context) (string, error) {
		err := c.CheckRevokeGrant(ctx, grant)
		if errors.Is(err, mysql.ErrWidensAccess) {
			return stateHiding, nil
		}
		return stateRevocable, err
	}
}

func statusSessions(c *mysql.Client, target mysql.Target, users []mysql.Account) wait.StatusFunc {
	return func(ctx context.Context) (string, error) {
		stranded, err := c.ListStranded(ctx, target, users)
		if len(stranded) > 0 {
			return stateStranded, err
		}
		return stateEntitled, err
	}
}

func statusDefiner(c *mysql.Client, account mysql.Account) wait.StatusFunc {
	return func(ctx context.Context) (string, error) {
		_, err := client.First(c.ListDefinitions(ctx, account), "a stored object")
		if err == nil {
			return stateDefining, nil
		}
		return stateUnused, client.IgnoreNotFound(err)
	}
}

func statusPolicy(c *mysql.Client, edit mysql.PolicyEdit) wait.StatusFunc {
	return func(ctx context.Context) (string, error) {
		_, err := c.PlanPolicy(ctx, edit)
		if errors.Is(err, mysql.ErrWidensAccess) {
			return stateHiding, nil
		}
		return stateRevocable, err
	}
}
