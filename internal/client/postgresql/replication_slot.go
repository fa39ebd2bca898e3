package postgresql

import (
	"context"
	"fmt"
	"regexp"

	"github.com/jackc/pgx/v5"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// ReplicationSlot makes the server keep its write-ahead log for a consumer.
type ReplicationSlot struct {
	Name string
	// Database and Plugin are empty for a physical slot.
	Database, Plugin string
	TwoPhase         bool
	// Active says that a consumer is connected, and Lost that the server has invalidated it. Only reads set them.
	Active, Lost bool
}

const (
	selectReplicationSlots = `
		SELECT slot_name, coalesce(database, ''), coalesce(plugin, ''), two_phase, active,
			wal_status IS NOT DISTINCT FROM 'lost'
		FROM pg_replication_slots WHERE NOT temporary`

	slotRemedy = "Replication slots take the REPLICATION attribute, or the role that a cloud service offers in its place."
)

var slotName = regexp.MustCompile(`^[a-z0-9_]{1,63}$`)

// ValidateSlotName applies the server's rule.
func ValidateSlotName(name string) error {
	if !slotName.MatchString(name) {
		return fmt.Errorf("a slot's name is 1 to %d lower-case letters, digits and underscores", MaxNameLength)
	}
	return nil
}

// FindReplicationSlot returns one slot. Their names are shared by all databases.
func (c *Client) FindReplicationSlot(ctx context.Context, name string) (ReplicationSlot, error) {
	return one(ctx, c, "", describe("replication slot", name), pgx.RowToStructByPos[ReplicationSlot],
		selectReplicationSlots+" AND slot_name = $1", name)
}

// ListReplicationSlots streams the slots, without those that the server makes for itself.
func (c *Client) ListReplicationSlots(ctx context.Context) client.Listing[ReplicationSlot] {
	return list(ctx, c, "", pgx.RowToStructByPos[ReplicationSlot],
		selectReplicationSlots+` AND slot_name !~ '^pg_([0-9]+_sync_[0-9_]+|conflict_detection)$' ORDER BY slot_name`)
}

// CreateReplicationSlot creates a slot. A logical one waits for the transactions that are
// writing. A physical one keeps no log before its first use, unless reserveWAL is set.
func (c *Client) CreateReplicationSlot(ctx context.Context, slot ReplicationSlot, reserveWAL bool) error {
	call := fmt.Sprintf("pg_create_physical_replication_slot(%s, %t)", quoteLiteral(slot.Name), reserveWAL)
	if slot.Plugin != "" {
		call = fmt.Sprintf("pg_create_logical_replication_slot(%s, %s, false, %t)", quoteLiteral(slot.Name),
			quoteLiteral(slot.Plugin), slot.TwoPhase)
	}
	return needs(c.apply(ctx,
		change{database: slot.Database, long: true, statements: []string{waitForLocks, "SELECT " + call}}), slotRemedy)
}

// DropReplicationSlot removes a slot that no consumer is connected to.
func (c *Client) DropReplicationSlot(ctx context.Context, name string) error {
	err := c.apply(ctx, change{statements: []string{"SELECT pg_drop_replication_slot(" + quoteLiteral(name) + ")"}})
	if hasCode(err, codeObjectInUse) {
		return withRemedy(err, "Stop the standby, subscription or other consumer that uses it first.")
	}
	return needs(err, slotRemedy)
}
