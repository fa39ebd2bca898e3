package login

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

func TestDropExpired_takesOnlyOursThatNobodyRenewed(t *testing.T) {
	name := func(expiry time.Time) string { return fmt.Sprintf("ci_exp%010d_abcdef", expiry.Unix()) }
	past, earlier, future := time.Now().Add(-time.Hour), time.Now().Add(-2*time.Hour), time.Now().Add(time.Hour)
	accounts := []Account{
		{Username: name(past), ExpiresAt: past},
		{Username: name(earlier), ExpiresAt: future},
		{Username: name(future)},
		{Username: "report_export", ExpiresAt: past},
	}
	var dropped []string
	l := ephemeralLogin[client.Client, struct{}]{definition: Login[client.Client, struct{}]{
		List: func(context.Context, client.Client) client.Listing[Account] {
			return client.Fetch(func() ([]Account, error) { return accounts, nil })
		},
		Drop: func(_ context.Context, _ client.Client, account Account) error {
			dropped = append(dropped, account.Username)
			return client.ErrNotFound
		},
	}}
	if err := l.dropExpired(t.Context(), nil); err != nil || !slices.Equal(dropped, []string{name(past)}) {
		t.Errorf("dropped %q (%v)", dropped, err)
	}
}
