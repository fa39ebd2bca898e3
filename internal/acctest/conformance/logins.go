package conformance

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/relay"
)

// cutLogins demands that a connection which breaks at any step of its handshake is noticed, and worth
// another try. Drivers report that in many ways, some of them rare, so it calls the client, which can
// log in far more often than an apply does.
func (s Service) cutLogins(t *testing.T) {
	const seed, oneIn, logins, atOnce = 20261225, 6, 1000, 40
	login, err := url.Parse(s.Suite.LoginURL(t))
	acctest.Must(t, err)
	cutter, err := relay.Start(acctest.Sandbox(t), login.Host)
	acctest.Must(t, err)
	cutter.Cut(seed, oneIn)
	login.Host = cutter.Address

	// A login that waits for the request's timeout has not noticed the cut.
	const patience = client.RequestTimeout * 2 / 3
	group, ctx := errgroup.WithContext(t.Context())
	group.SetLimit(atOnce)
	for range logins {
		group.Go(func() error {
			c, err := s.Suite.Service.NewClient(client.NewSettings(login.String()))
			if err != nil {
				return err
			}
			defer c.Close()
			ctx, cancel := context.WithTimeout(ctx, patience)
			defer cancel()
			switch err := c.Ping(ctx); {
			case ctx.Err() != nil:
				return fmt.Errorf("a login had not ended after %s: %w", patience, errors.Join(err, ctx.Err()))
			case err != nil && !client.IsTransient(err):
				return fmt.Errorf("a cut connection would not be tried again: %w", err)
			}
			return nil
		})
	}
	acctest.Must(t, group.Wait())
	if counts := cutter.Counts(); counts.CutRequests == 0 || counts.CutReplies == 0 {
		t.Errorf("too few connections were cut: %+v", counts)
	}
}
