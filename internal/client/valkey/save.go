package valkey

import (
	"context"
	"errors"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// SaveStatus is the state of a node's snapshots.
type SaveStatus struct {
	// Started counts the saves since the node started, the failed ones too. The
	// time of the last save would not do, as it is in whole seconds.
	Started int64
	Running bool
	// Failed is about the last save that ended.
	Failed bool
}

// StartSave has a node write a snapshot in the background, and returns the
// number that this save has in SaveStatus.Started. It waits for a save that is
// running, which began too early to hold the latest writes.
func (c *Client) StartSave(ctx context.Context, node Node) (int64, error) {
	var before info
	running := func(err error) bool { return errors.Is(err, errSaveRunning) }
	err := client.Retry(ctx, c.settings.Log, 0, running, func() error {
		replies, err := c.pipeline(ctx, node.endpoint(), command{"INFO", "persistence"}, command{"BGSAVE", "SCHEDULE"})
		if err := firstError(replies, err); err != nil {
			return err
		}
		before, err = replies[0].info()
		return err
	})
	return before.number("rdb_saves") + 1, err
}

// FindSaveStatus reads the state of a node's snapshots.
func (c *Client) FindSaveStatus(ctx context.Context, node Node) (SaveStatus, error) {
	facts, err := c.info(ctx, node.Address, "persistence")
	return SaveStatus{
		Started: facts.number("rdb_saves"),
		Running: facts["rdb_bgsave_in_progress"] == "1",
		Failed:  facts["rdb_last_bgsave_status"] != "ok",
	}, err
}
