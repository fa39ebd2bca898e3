package mysql

import (
	"context"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	"github.com/datatier/terraform-provider-datatier/internal/framework/wait"
)

const (
	// connectionsClosedTimeout allows for rolling back a big transaction.
	connectionsClosedTimeout = 30 * time.Minute
	grantRevocableTimeout    = 10 * time.Second
)

func waitConnectionsClosed(ctx context.Context, c *mysql.Client, filter mysql.ConnectionFilter, killed []uint64) error {
	waiter := wait.Waiter{Pending: []string{stateClosing}, Target: []string{stateClosed}, Timeout: connectionsClosedTimeout}
	return waiter.Wait(ctx, statusConnections(c, filter, killed))
}

// waitGrantRevocable gives the same apply time to destroy a wider grant that this one hides. Nothing orders the two.
func waitGrantRevocable(ctx context.Context, c *mysql.Client, grant mysql.Grant) error {
	waiter := wait.Waiter{Pending: []string{stateHiding}, Target: []string{stateRevocable}, Timeout: grantRevocableTimeout}
	return waiter.Wait(ctx, statusGrant(c, grant))
}
