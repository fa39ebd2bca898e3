package postgresql

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// Server describes the server, and the client's place on it.
type Server struct {
	// Version is such as "18.6", and VersionNumber such as 180006.
	Version       string
	VersionNumber int64
	Database      string
	// Login is the role that logs in, and Role the one that it acts as.
	Login, Role    string
	Superuser      bool
	Standby        bool
	MaxConnections int64
}

// FindServer describes the server.
func (c *Client) FindServer(ctx context.Context) (Server, error) {
	return one(ctx, c, "", "the current role", pgx.RowToStructByPos[Server], `
		SELECT split_part(current_setting('server_version'), ' ', 1), current_setting('server_version_num')::int,
			current_database(), session_user, current_user, rolsuper, pg_is_in_recovery(),
			current_setting('max_connections')::int
		FROM pg_roles WHERE rolname = current_user`)
}
