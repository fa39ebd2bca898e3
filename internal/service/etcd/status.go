package etcd

import (
	"context"
	"sync/atomic"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/etcd"
	"github.com/datatier/terraform-provider-datatier/internal/framework/wait"
)

const (
	memberHealthy    = "healthy"
	memberRecovering = "recovering"
)

// statusMember also keeps the size of the member's database.
func statusMember(c *etcd.Client, member etcd.Member, size *atomic.Int64) wait.StatusFunc {
	return func(ctx context.Context) (string, error) {
		bytes, err := c.MemberSize(ctx, member)
		if client.IsTransient(err) {
			return memberRecovering, nil
		}
		size.Store(bytes)
		return memberHealthy, err
	}
}
