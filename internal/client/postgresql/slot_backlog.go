package postgresql

import (
	"context"
	"crypto/rand"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

const (
	// mostDecodedLines bounds the work of a count. Each change is a line, and so are each BEGIN and COMMIT.
	mostDecodedLines = 30000
	// decodingTimeout is below client.RequestTimeout, so that a long backlog is not taken for a silent server.
	decodingTimeout = "15s"

	endOfLog = "CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn() ELSE pg_current_wal_lsn() END"
)

// Backlog is what the consumer of a logical slot has not confirmed.
type Backlog struct {
	// Active says that the consumer is connected.
	Active bool
	// Bytes is the length of that part of the write-ahead log, which all databases share.
	Bytes int64
	// Changes counts the rows and messages in it that are the slot's, unless Uncounted says why it could not.
	Changes   int64
	Uncounted error
	// More says that the count stopped early.
	More bool
}

// FindBacklog returns a slot's backlog. A physical slot has none, nor has one that the server invalidated.
func (c *Client) FindBacklog(ctx context.Context, name string) (Backlog, error) {
	var database string
	backlog, err := one(ctx, c, "",
		describe("replication slot", name), func(row pgx.CollectableRow) (backlog Backlog, err error) {
			err = row.Scan(&database, &backlog.Active, &backlog.Bytes)
			return backlog, err
		}, `
		SELECT coalesce(database, ''), active,
			CASE WHEN wal_status <> 'lost' THEN greatest(`+endOfLog+` - confirmed_flush_lsn, 0) ELSE 0 END::bigint
		FROM pg_replication_slots WHERE slot_name = $1`, name)
	if err != nil || backlog.Bytes == 0 {
		return backlog, err
	}
	backlog.Changes, backlog.More, err = c.countChanges(ctx, database, name)
	if client.IsTransient(err) || hasCode(err, codeInsufficientPrivilege) || ctx.Err() != nil {
		return backlog, needs(err, slotRemedy)
	}
	backlog.Uncounted = err
	return backlog, nil
}

// countChanges decodes a temporary copy of the slot. That leaves the slot to its consumer, and needs no
// knowledge of the options and the output of the slot's own plugin. After an error the server drops the copy.
func (c *Client) countChanges(ctx context.Context, database, slot string) (changes int64, more bool, err error) {
	scratch := "datatier_count_" + strings.ToLower(rand.Text())
	batch := c.newBatch()
	batch.Queue("SELECT set_config('statement_timeout', $1, true)", decodingTimeout)
	batch.Queue("SELECT pg_copy_logical_replication_slot($1::name, $2::name, true, 'test_decoding')", slot, scratch)
	batch.Queue(`
		SELECT count(*) FILTER (WHERE data NOT IN ('BEGIN', 'COMMIT')), count(*) >= $2::int
		FROM pg_logical_slot_peek_binary_changes($1::name, NULL, $2::int, 'skip-empty-xacts', 'on', 'include-xids', 'off')`,
		scratch, mostDecodedLines).QueryRow(func(row pgx.Row) error { return row.Scan(&changes, &more) })
	batch.Queue("SELECT pg_drop_replication_slot($1::name)", scratch)
	err = c.send(ctx, database, batch)
	return changes, more, err
}
