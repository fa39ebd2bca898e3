package postgresql

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// slotLimits has, for each parameter that can end replication slots, the condition that a value
// would end a slot s. The value is SQL for text, in any of the forms that the server takes.
var slotLimits = map[string]func(value string) string{
	"max_slot_wal_keep_size": func(value string) string {
		return beyondKeptLog(value, "current_setting('wal_keep_size')")
	},
	"wal_keep_size": func(value string) string {
		return beyondKeptLog("current_setting('max_slot_wal_keep_size')", value)
	},
	"idle_replication_slot_timeout": func(value string) string {
		// Servers before 17 lack the column.
		const idleSince = "(to_jsonb(s) ->> 'inactive_since')::timestamptz"
		return "s.restart_lsn IS NOT NULL AND " + value + "::interval > '0' AND " + idleSince +
			" < now() - " + value + "::interval"
	},
	// With too low a value of these, the server does not start again until the slots are removed.
	"wal_level": func(value string) string {
		return "CASE lower(" + value + ") WHEN 'logical' THEN false WHEN 'minimal' THEN true ELSE s.slot_type = 'logical' END"
	},
	"max_replication_slots": func(value string) string {
		return value + "::numeric < (SELECT count(*) FROM pg_replication_slots WHERE NOT temporary)"
	},
}

// beyondKeptLog counts whole segments, as the checkpoint does that invalidates a slot.
func beyondKeptLog(limit, atLeast string) string {
	segments := func(bytes string) string {
		return "floor(" + bytes + " / pg_size_bytes(current_setting('wal_segment_size'))::numeric)"
	}
	size := func(value string) string {
		return "pg_size_bytes(" + value + " || CASE WHEN " + value + " ~ 'B' THEN '' ELSE 'MB' END)"
	}
	return size(limit) + " >= 0 AND " + segments("("+endOfLog+" - '0/0')") + " - " + segments("(s.restart_lsn - '0/0')") +
		" > " + segments("greatest("+size(limit)+", "+size(atLeast)+")")
}

// LimitsSlots reports whether some value of the setting can end replication slots.
func (s Setting) LimitsSlots() bool {
	return s.IsSystem() && slotLimits[strings.ToLower(s.Name)] != nil
}

// ListSlotsEndedBy lists the replication slots that survive a parameter's present value but not the setting's.
func (c *Client) ListSlotsEndedBy(ctx context.Context, setting Setting) client.Listing[string] {
	name := strings.ToLower(setting.Name)
	ends := slotLimits[name]
	// The server's command line wins over ALTER SYSTEM.
	return list(ctx, c, "", pgx.RowTo[string], `
		SELECT s.slot_name FROM pg_replication_slots s, pg_settings p
		WHERE p.name = $1 AND p.source <> 'command line' AND NOT s.temporary AND s.wal_status IS DISTINCT FROM 'lost'
			AND (`+ends("$2::text")+`) AND (`+ends("current_setting(p.name)")+`) IS NOT TRUE
		ORDER BY 1`, name, setting.Value)
}

// FindResetValue returns the value that a server-wide parameter has once ALTER SYSTEM no longer sets it.
func (c *Client) FindResetValue(ctx context.Context, name string) (string, error) {
	return one(ctx, c, "", describe("parameter", name), pgx.RowTo[string], `
		SELECT coalesce((
			SELECT f.setting FROM pg_file_settings f
			WHERE lower(f.name) = p.name AND f.sourcefile NOT LIKE '%postgresql.auto.conf' ORDER BY f.seqno DESC LIMIT 1
		), p.boot_val) FROM pg_settings p WHERE p.name = $1`, strings.ToLower(name))
}
