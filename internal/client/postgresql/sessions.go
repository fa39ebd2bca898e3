package postgresql

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
)

// sessionExitTimeout is how long the server waits for each session that it was told to end.
const sessionExitTimeout = 10 * time.Second

// endSessions ends the other sessions that meet a condition on pg_stat_activity a,
// waits for them to exit, and returns how many there were.
func (c *Client) endSessions(ctx context.Context, condition string) (ended int, err error) {
	sessions := " FROM pg_stat_activity a WHERE a.pid <> pg_backend_pid() " +
		"AND a.usesysid IS NOT NULL AND (" + condition + ")"
	wait := strconv.FormatInt(sessionExitTimeout.Milliseconds(), 10)
	err = c.transact(ctx, change{long: true, borrow: []roleSet{roleSet("SELECT a.usesysid" + sessions)}},
		func(ctx context.Context, conn *conn) error {
			// The login is a member of the role that it assumes, but not the reverse, so
			// only as itself can it end its own sessions.
			for _, step := range []struct{ role, whose string }{{c.setRole(""), "<>"}, {"SET LOCAL ROLE NONE", "="}} {
				if err := conn.pipeline(ctx, []string{step.role}); err != nil {
					return err
				}
				var pids []int32
				err := conn.QueryRow(ctx, "SELECT array_agg(a.pid)"+sessions+" AND a.usename "+step.whose+
					" session_user").Scan(&pids)
				if err != nil {
					return err
				}
				if len(pids) == 0 {
					continue
				}
				// Each wait polls slowly, so all are told before any is waited for.
				for _, arguments := range []string{"pid", "pid, " + wait} {
					if _, err := conn.Exec(ctx, "SELECT pg_terminate_backend("+arguments+") FROM unnest($1::int[]) AS pid",
						pids); err != nil {
						return err
					}
				}
				ended += len(pids)
			}
			return nil
		})
	return ended, needs(err, "Ending a session takes the privileges of its role, or membership of pg_signal_backend. "+
		"Only a superuser can end a superuser's.")
}

// endSessionsOfFormerMembers ends the sessions, of some roles and their members, that only the roles they have left
// admitted.
func (c *Client) endSessionsOfFormerMembers(ctx context.Context, members []string, left ...string) error {
	if len(members) == 0 || len(left) == 0 {
		return nil
	}
	return c.endSessionsShutOut(ctx, sessionOfMember(members...)+" AND EXISTS (SELECT FROM pg_roles WHERE rolname IN ("+
		quoteLiterals(left)+") AND has_database_privilege(oid, a.datid, 'CONNECT'))")
}

// endSessionsOfFormerGrantees ends the sessions in a database that only the CONNECT of some roles admitted.
func (c *Client) endSessionsOfFormerGrantees(ctx context.Context, database string, roles ...string) error {
	if len(roles) == 0 {
		return nil
	}
	return c.endSessionsShutOut(ctx,
		"a.datname = "+quoteLiteral(database)+when(!slices.Contains(roles, Public), " AND "+sessionOfMember(roles...)))
}

// sessionOfMember is the condition that a session is that of one of the roles, or of one of their members.
func sessionOfMember(roles ...string) string {
	return "EXISTS (SELECT FROM pg_roles WHERE rolname IN (" + quoteLiterals(roles) +
		") AND pg_has_role(a.usesysid, oid, 'MEMBER'))"
}

// endSessionsShutOut ends the sessions that meet a condition and could not connect again.
// The server checks CONNECT only when a session starts.
func (c *Client) endSessionsShutOut(ctx context.Context, condition string) error {
	condition += " AND a.usename <> session_user AND NOT has_database_privilege(a.usesysid, a.datid, 'CONNECT')"
	open, err := one(ctx, c, "", "sessions", pgx.RowTo[bool],
		"SELECT EXISTS (SELECT FROM pg_stat_activity a WHERE "+condition+")")
	if err == nil && open {
		_, err = c.endSessions(ctx, condition)
	}
	return err
}
