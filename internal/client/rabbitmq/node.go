package rabbitmq

import "context"

// node is one server of the cluster.
type node struct {
	MemoryAlarm bool `json:"mem_alarm"`
	DiskAlarm   bool `json:"disk_free_alarm"`
}

func (n node) blocksPublishers() bool { return n.MemoryAlarm || n.DiskAlarm }

func (c *Client) listNodes(ctx context.Context) ([]node, error) {
	return fetch[[]node](ctx, c, get("nodes").with("columns=name,mem_alarm,disk_free_alarm"))
}
