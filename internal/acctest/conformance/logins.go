package conformance

import (
	"context"
	"net/url"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/relay"
)

// cutLogins demands that a connection which breaks at any step of its handshake is worth another
// try. Drivers report that in many ways, some of them rare, so it calls the client, which can
// log in far more often than an apply does.
func (s Service) cutLogins(t *testing.T) {
	const seed, oneIn, logins, atOnce = 20261225, 6, 1000, 40
	login, err := url.Parse(s.Suite.LoginURL(t))
	acctest.Must(t, err)
	cutter, err := relay.Start(acctest.Sandbox(t), login.Host)
	acctest.Must(t, err)
	cutter.Cut(seed, oneIn)
	login.Host = cutter.Address

	var group errgroup.Group
	group.SetLimit(atOnce)
	for range logins {
		group.Go(func() error {
			c, err := s.Suite.Service.NewClient(client.NewSettings(login.String()))
			if err != nil {
				return err
			}
			defer c.Close()
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			if err := c.Ping(ctx); err != nil && ctx.Err() == nil && !client.IsTransient(err) {
				t.Errorf("a cut connection would not be tried again: %v", err)
			}
			return nil
		})
	}
	acctest.Must(t, group.Wait())
	if counts := cutter.Counts(); counts.CutRequests == 0 || counts.CutReplies == 0 {
		t.Errorf("too few connections were cut: %+v", counts)
	}
}
