package mysql

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

var wholeServer = mysql.Target{Database: mysql.AllDatabases}

// endStrandedSessions follows a revoke on a target. It ends the sessions of these users, and of
// the holders of these roles, that have no access left there.
func endStrandedSessions(ctx context.Context, c *mysql.Client, target mysql.Target, accounts ...mysql.Account) error {
	users, err := c.ListHolders(ctx, accounts...)
	if err != nil {
		return err
	}
	if err := waitAccessRegained(ctx, c, target, users); !errors.Is(err, context.DeadlineExceeded) {
		return warnIfStillConnected(ctx, err, accounts...)
	}
	return warnIfStillConnected(ctx, closeStranded(ctx, c, target, users...), accounts...)
}

func closeStranded(ctx context.Context, c *mysql.Client, target mysql.Target, users ...mysql.Account) error {
	stranded, err := c.ListStranded(ctx, target, users)
	if err != nil {
		return err
	}
	return endSessions(ctx, c, stranded)
}

// closeSessions ends all of a user's sessions.
func closeSessions(ctx context.Context, c *mysql.Client, user mysql.Account) error {
	open, err := c.ListSessions(ctx, user)
	if err != nil {
		return warnIfStillConnected(ctx, err, user)
	}
	return endSessions(ctx, c, open)
}

// endSessions follows a removal of access. That stands even if this fails, since to refuse it would leave more open.
func endSessions(ctx context.Context, c *mysql.Client, ids []uint64) error {
	err := killConnections(ctx, c, mysql.ConnectionFilter{}, ids)
	if !errors.Is(err, client.ErrPermission) {
		return err
	}
	kills := make([]string, len(ids))
	for i, id := range ids {
		kills[i] = fmt.Sprintf("KILL CONNECTION %d;", id)
	}
	return client.Errorf(nil, "the access was removed, but %s with it could not be ended: %v",
		report.Count(len(ids), "open session", "open sessions"), err).
		WithRemedy("%s For now, have an administrator run this, and then apply again:\n\n  %s",
			client.Remedy(err), strings.Join(kills, " "))
}

// killConnections ends some of the connections that a filter selects, and waits until they are gone.
func killConnections(ctx context.Context, c *mysql.Client, filter mysql.ConnectionFilter, ids []uint64) error {
	if len(ids) == 0 {
		return nil
	}
	for _, id := range ids {
		if err := c.KillConnection(ctx, id); err != nil {
			return err
		}
	}
	return waitConnectionsClosed(ctx, c, filter, ids)
}

// warnIfStillConnected lets a login that cannot see sessions remove access all the same.
func warnIfStillConnected(ctx context.Context, err error, accounts ...mysql.Account) error {
	if !errors.Is(err, client.ErrPermission) {
		return err
	}
	described := make([]string, len(accounts))
	for i, account := range accounts {
		described[i] = fmt.Sprint("the ", account)
	}
	report.Warn(ctx, "MySQL Sessions May Still Be Open", "Any open session of %s keeps its access until it ends: %v. %s",
		strings.Join(described, " or "), err, client.Remedy(err))
	return nil
}
