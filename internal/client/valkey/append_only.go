package valkey

import (
	"context"
	"errors"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

var errAOFUnfinished = errors.New("the append-only file is not whole yet")

// checkAOF fails if the node has appendonly on, and could not start from its file now.
func (c *Client) checkAOF(ctx context.Context, node Node) error {
	facts, err := c.info(ctx, node.Address, "persistence")
	if err != nil {
		return err
	}
	return facts.checkAOF(node)
}

// checkAOF takes any rewrite for the first, as the node does not tell them apart.
func (i info) checkAOF(node Node) error {
	switch {
	case i["aof_enabled"] != "1" || !i.isRewritingAOF():
		return nil
	// The node schedules a first file that failed again, for ever.
	case i["aof_rewrite_scheduled"] == "1" && i["aof_last_bgrewrite_status"] != "ok":
		return client.Errorf(nil, "node %s could not write its append-only file", node.Address).
			WithRemedy("Its log says why; check its directory and the free space.")
	}
	return client.Errorf(errAOFUnfinished, "node %s is still writing its append-only file", node.Address).
		WithRemedy("Raise the resource's timeouts.")
}

func (i info) isRewritingAOF() bool {
	return i["aof_rewrite_in_progress"] == "1" || i["aof_rewrite_scheduled"] == "1"
}
