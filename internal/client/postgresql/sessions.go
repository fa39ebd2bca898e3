package postgresql

import (
	"context"
	"strconv"
	"time"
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
