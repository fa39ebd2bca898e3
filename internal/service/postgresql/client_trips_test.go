package postgresql_test

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/acctest/conformance"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/relay"
)

// distantClient returns the administrator's client, behind a relay that is slow enough for its calls to overlap.
func distantClient(t *testing.T) (*postgresql.Client, *relay.Relay) {
	t.Helper()
	login, err := url.Parse(shared.adminURL(t))
	acctest.Must(t, err)
	counter, err := relay.Start(acctest.Sandbox(t), login.Host)
	acctest.Must(t, err)
	counter.Delay(conformance.Latency)
	login.Host = counter.Address
	return connect(t, client.NewSettings(login.String()), postgresql.Options{}), counter
}

// atOnce calls each for 0 to n-1, as many at a time as the CLI would.
func atOnce(n int, each func(i int) error) error {
	var calls errgroup.Group
	calls.SetLimit(client.DefaultMaxConnections)
	for i := range n {
		calls.Go(func() error { return each(i) })
	}
	return calls.Wait()
}

func TestAccPostgreSQLClient_concurrentCallsShareRoundTrips(t *testing.T) {
	t.Parallel()
	const n = 10
	grants, roles := make([]postgresql.Grant, n), make([]string, n)
	for i := range roles {
		roles[i] = shared.newRole(t)
	}
	s := newShop(t, shared)
	for i, role := range roles {
		grants[i] = s.tableGrant([]string{"SELECT", "INSERT"}[i%2])
		grants[i].Role = role
	}
	c, counter := distantClient(t)
	ctx, none := t.Context(), postgresql.DropRoleOptions{}
	takes := func(what string, most int, each func(i int) error) {
		t.Helper()
		const handshake = 3
		counter.Reset()
		acctest.Must(t, atOnce(n, each))
		if counts := counter.Reset(); counts.RoundTrips-handshake*counts.Connections > most {
			t.Errorf("%s took %+v, want at most %d round trips besides the logins", what, counts, most)
		}
	}

	takes("granting", 2*n-1, func(i int) error { return c.ApplyGrant(ctx, nil, grants[i]) })
	for i, role := range roles {
		s.expect(t, fmt.Sprintf("items|%s; orders|%[1]s", grants[i].Privileges[0]), s.database, relationRights, role)
	}

	s.exec(t, s.database, "CREATE TABLE public.ledger (); GRANT SELECT ON public.ledger TO %s", roles[3])
	takes("foreseeing the drops", 2*n-1, func(i int) error {
		if err := c.ForeseeRoleDrop(ctx, roles[i], none); errors.Is(err, client.ErrPermission) != (i == 3) {
			return fmt.Errorf("role %d: got %w, but only role 3 has a superuser's grant", i, err)
		}
		return nil
	})
	s.exec(t, s.database, "DROP TABLE public.ledger")

	takes("revoking", 2*n-1, func(i int) error { return c.RevokeGrant(ctx, grants[i]) })
	takes("dropping", n, func(i int) error { return c.DropRole(ctx, roles[i], none) })
	for _, role := range roles {
		s.expect(t, "", "", roleFlags, role)
	}
}

func TestAccPostgreSQLClient_sharedRequestFailsOnlyForItsCause(t *testing.T) {
	t.Parallel()
	var roles []string
	for range 6 {
		roles = append(roles, shared.newRole(t))
	}
	s := newShop(t, shared)
	const culprit = 4
	s.exec(t, s.database, `GRANT USAGE ON SCHEMA app TO %[2]s; GRANT SELECT ON app.orders, app.items TO %[1]s WITH GRANT OPTION;
		SET ROLE %[2]s; GRANT SELECT ON app.orders TO %[3]s`, strings.Join(roles, ", "), roles[culprit], s.role)
	c, _ := distantClient(t)
	acctest.Must(t, atOnce(len(roles), func(i int) error {
		name := roles[i]
		if i == culprit {
			name += "\x00"
		}
		if found, err := c.FindRole(t.Context(), name); (err != nil) != (i == culprit) || err == nil && found.Name != name {
			return fmt.Errorf("finding role %d gave %q, %w", i, found.Name, err)
		}
		return nil
	}))
	acctest.Must(t, atOnce(len(roles), func(i int) error {
		grant := s.tableGrant("SELECT")
		grant.Role = roles[i]
		if err := c.RevokeGrant(t.Context(), grant); (err != nil) != (i == culprit) {
			return fmt.Errorf("revoking from role %d gave %w", i, err)
		}
		return nil
	}))
	s.expect(t, roles[culprit], s.database, `SELECT rolname FROM pg_roles
		WHERE rolname = ANY ('{%s}') AND has_table_privilege(oid, 'app.items', 'SELECT')`, strings.Join(roles, ","))
}
