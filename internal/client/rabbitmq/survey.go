package rabbitmq

import (
	"context"
	"sync"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// loneCounts is how many of a vhost's queues are counted one by one, so that a small plan never pays for a big vhost.
const loneCounts = 10

// surveys let the counts of many queues in one vhost share a listing.
type surveys struct {
	loading client.Locks
	byVhost sync.Map
}

type survey struct {
	asked  int
	taken  time.Time
	totals map[string]report
}

// WasJustEmpty reports whether a listing of the last few seconds shows an empty classic queue of that name. That is
// enough for a plan, whose apply counts again. If it is false, nothing is known.
func (c *Client) WasJustEmpty(ctx context.Context, vhost, name string) bool {
	unlock, err := c.surveys.loading.Lock(ctx, vhost)
	if err != nil {
		return false
	}
	defer unlock()
	stored, _ := c.surveys.byVhost.LoadOrStore(vhost, &survey{})
	s, _ := stored.(*survey)
	if time.Since(s.taken) > c.counts.lag {
		if s.asked++; s.asked <= loneCounts {
			return false
		}
		*s = survey{taken: time.Now()}
		s.totals, _ = c.listReports(ctx, vhost, totalsQuery) // The lone counts report what is wrong.
	}
	r := s.totals[name]
	return r.Type == QueueClassic && r.isKnown() && *r.Messages == 0
}
