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
	accessRegainedTimeout    = time.Second
	definitionsGoneTimeout   = 30 * time.Second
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

// waitAccessRegained gives another resource of the same apply time to grant what takes a revoked grant's place.
func waitAccessRegained(ctx context.Context, c *mysql.Client, target mysql.Target, users []mysql.Account) error {
	waiter := wait.Waiter{Pending: []string{stateStranded}, Target: []string{stateEntitled}, Timeout: accessRegainedTimeout}
	return waiter.Wait(ctx, statusSessions(c, target, users))
}

// waitDefinitionsGone gives the same apply time to drop the databases in which an account is a definer.
func waitDefinitionsGone(ctx context.Context, c *mysql.Client, account mysql.Account) error {
	waiter := wait.Waiter{Pending: []string{stateDefining}, Target: []string{stateUnused}, Timeout: definitionsGoneTimeout}
	return waiter.Wait(ctx, statusDefiner(c, account))
}

// waitPolicyRevocable is waitGrantRevocable for what a policy revokes.
func waitPolicyRevocable(ctx context.Context, c *mysql.Client, edit mysql.PolicyEdit) error {
	waiter := wait.Waiter{Pending: []string{stateHiding}, Target: []string{stateRevocable}, Timeout: grantRevocableTimeout}
	return waiter.Wait(ctx, statusPolicy(c, edit))
}
