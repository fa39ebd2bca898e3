package etcd

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/client/etcd"
	"github.com/datatier/terraform-provider-datatier/internal/framework/wait"
)

const memberHealthyTimeout = 5 * time.Minute

// waitMemberHealthy returns the size of the member's database once it has caught up with a leader.
func waitMemberHealthy(ctx context.Context, c *etcd.Client, member etcd.Member) (int64, error) {
	var size atomic.Int64
	waiter := wait.Waiter{Pending: []string{memberRecovering}, Target: []string{memberHealthy}, Timeout: memberHealthyTimeout}
	if err := waiter.Wait(ctx, statusMember(c, member, &size)); err != nil {
		return 0, fmt.Errorf("after defragmenting member %q: %w", member.Name, err)
	}
	return size.Load(), nil
}
