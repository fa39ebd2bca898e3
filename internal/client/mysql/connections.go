package mysql

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// ConnectionFilter selects connections. What is empty matches all.
type ConnectionFilter struct {
	User, Database string
}

// session is a client's connection.
type session struct {
	id uint64
	// host is the client's name or address. The server does not show which of the user's accounts it matched.
	user, host, database string
}

// ListConnections returns the identifiers of clients' connections, apart from those of
// the client's own user, of replicas and of the server itself.
func (c *Client) ListConnections(ctx context.Context, filter ConnectionFilter) ([]uint64, error) {
	server := c.Server()
	if filter.User == server.Login.Name {
		return nil, ownAccessError("closing the user's connections", server.Login)
	}
	condition := "COMMAND NOT IN ('Binlog Dump', 'Binlog Dump GTID')"
	if filter.User != "" {
		condition += " AND CAST(USER AS BINARY) = " + literal(filter.User)
	}
	if filter.Database != "" {
		condition += " AND CAST(DB AS BINARY) = " + literal(server.FoldName(filter.Database))
	}
	sessions, err := c.sessions(ctx, condition)
	return idsOf(sessions), err
}

func idsOf(sessions []session) []uint64 {
	ids := make([]uint64, len(sessions))
	for i, found := range sessions {
		ids[i] = found.id
	}
	return ids
}

func (c *Client) sessions(ctx context.Context, condition string) ([]session, error) {
	if !c.seesSessions.Load() {
		switch holds, err := c.holdsAnyOf(ctx, "PROCESS"); {
		case err != nil:
			return nil, err
		case !holds:
			return nil, client.Errorf(client.ErrPermission, "the provider's login cannot see other users' connections").
				WithRemedy("Grant it PROCESS.")
		}
		c.seesSessions.Store(true)
	}
	statement := `SELECT ID, USER, HOST, COALESCE(DB, '') FROM information_schema.PROCESSLIST
		WHERE COMMAND <> 'Daemon' AND CAST(USER AS BINARY) NOT IN ('system user', 'event_scheduler', 'rdsadmin', ` +
		literal(c.Server().Login.Name) + ") AND " + condition
	return client.Collect(lookup(ctx, c, statement, func(rows *sql.Rows) (found session, err error) {
		err = rows.Scan(&found.id, &found.user, &found.host, &found.database)
		if port := strings.LastIndex(found.host, ":"); port >= 0 {
			found.host = found.host[:port]
		}
		return found, err
	}))
}

// execRemoval is exec for statements that take access from an account. In the same request it looks for the
// account's sessions, and reports false if there is certainly none that could have kept that access.
func (c *Client) execRemoval(
	ctx context.Context, account Account, statements ...string,
) (mayBeConnected bool, err error) {
	if account.IsRole() || !c.seesSessions.Load() {
		return true, c.exec(ctx, statements...)
	}
	connected := "SELECT COUNT(*) > 0 FROM information_schema.PROCESSLIST " +
		"WHERE CAST(USER AS BINARY) = " + literal(account.Name)
	return queryValue[bool](ctx, c, strings.Join(append(statements, connected), "; "))
}

// CheckEndsSessions refuses to remove a user that has sessions which the login could not end. It passes a login that
// cannot see them, and one that cannot remove users at all, which is only there to plan.
func (c *Client) CheckEndsSessions(ctx context.Context, user Account) error {
	if c.endsSessions.Load() {
		return nil
	}
	ends, err := c.holdsAnyOf(ctx, "SUPER", "CONNECTION_ADMIN", "CONNECTION ADMIN")
	if err == nil && !ends {
		ends, err = client.First(lookup(ctx, c, "SELECT COUNT(*) > 0 FROM information_schema.ROUTINES "+
			"WHERE ROUTINE_SCHEMA = 'mysql' AND ROUTINE_NAME = 'rds_kill'", scanValue[bool]), "the count")
	}
	if err != nil || ends {
		c.endsSessions.Store(ends)
		return err
	}
	if removes, err := c.holdsAnyOf(ctx, "CREATE USER"); err != nil || !removes {
		return err
	}
	switch open, err := c.ListSessions(ctx, user); {
	case errors.Is(err, client.ErrPermission):
		return nil
	case err != nil || len(open) == 0:
		return err
	}
	return client.Errorf(nil, "it has open sessions, which would keep their access since the login cannot end them").
		WithRemedy("Grant the login CONNECTION_ADMIN (on MariaDB, CONNECTION ADMIN). Or stop the user's clients first.")
}

// KillConnection asks the server to end a connection, which first rolls back its transaction.
func (c *Client) KillConnection(ctx context.Context, id uint64) error {
	err := c.exec(ctx, fmt.Sprint("KILL CONNECTION ", id))
	// Amazon RDS gives its administrator a procedure in place of the privilege.
	if hasCode(err, codeKillDenied) && c.exec(ctx, fmt.Sprintf("CALL mysql.rds_kill(%d)", id)) == nil {
		return nil
	}
	if hasCode(err, codeNoSuchConnection) {
		return nil
	}
	return err
}
