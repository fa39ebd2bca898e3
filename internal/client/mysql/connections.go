package mysql

import (
	"context"
	"fmt"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// ConnectionFilter selects connections. What is empty matches all.
type ConnectionFilter struct {
	User, Database string
}

// ListConnections returns the identifiers of clients' connections, apart from those of
// the client's own user, of replicas and of the server itself.
func (c *Client) ListConnections(ctx context.Context, filter ConnectionFilter) ([]uint64, error) {
	server := c.Server()
	if filter.User == server.Login.Name {
		return nil, ownAccessError("closing the user's connections", server.Login)
	}
	switch holds, err := c.holdsAnyOf(ctx, "PROCESS"); {
	case err != nil:
		return nil, err
	case !holds:
		return nil, client.Errorf(client.ErrPermission, "the provider's login cannot see other users' connections").
			WithRemedy("Grant it PROCESS.")
	}
	statement := `SELECT ID FROM information_schema.PROCESSLIST
		WHERE COMMAND NOT IN ('Daemon', 'Binlog Dump', 'Binlog Dump GTID')
		AND CAST(USER AS BINARY) NOT IN ('system user', 'event_scheduler', 'rdsadmin', ` + literal(server.Login.Name) + ")"
	if filter.User != "" {
		statement += " AND CAST(USER AS BINARY) = " + literal(filter.User)
	}
	if filter.Database != "" {
		statement += " AND CAST(DB AS BINARY) = " + literal(server.FoldName(filter.Database))
	}
	return client.Collect(query(ctx, c, statement, scanValue[uint64]))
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
