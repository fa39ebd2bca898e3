package mysql_test

import (
	"errors"
	"fmt"
	"net/url"
	"sync"
	"testing"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/relay"
)

func TestAccMySQL_lookupsShareRequestsButNotAnswers(t *testing.T) {
	t.Parallel()
	const users = 12
	s := shared(t)
	reader, database := s.user(), s.database()
	// It may read accounts but not their grants, so some statements of each request fail.
	s.exec("GRANT SELECT ON mysql.%[1]s TO %[2]s; GRANT SELECT, SHOW VIEW ON %[3]s.* TO %[2]s",
		s.pick("user", "global_priv"), reader, database)
	accounts := make([]mysql.Account, users)
	for i := range accounts {
		accounts[i] = mysql.UserAccount(s.user(), mysql.AnyHost)
		s.exec("CREATE DEFINER = %s VIEW %s.v%d AS SELECT 1", accounts[i].Name, database, i)
	}
	t.Cleanup(func() { s.exec("DROP DATABASE %s", database) })

	address, counter := counted(t, s.urlOf(reader, "secret"))
	settings := client.NewSettings(address)
	settings.MaxConnections = 1
	c, err := mysql.New(settings)
	acctest.Must(t, err)
	t.Cleanup(c.Close)
	acctest.Must(t, c.Ping(t.Context()))
	counter.Delay(20 * time.Millisecond)

	together := func(ask func(i int, account mysql.Account)) (trips int) {
		counter.Reset()
		var callers sync.WaitGroup
		for i, account := range accounts {
			callers.Go(func() { ask(i, account) })
		}
		callers.Wait()
		return counter.Reset().RoundTrips
	}
	findUser := func(i int, account mysql.Account) {
		if i%3 == 0 {
			account.Host = "absent'; --"
		}
		found, err := c.FindUser(t.Context(), account)
		if i%3 == 0 && !errors.Is(err, client.ErrNotFound) || i%3 != 0 && found.Account != account {
			t.Errorf("seeking the %s gave the %s, %v", account, found.Account, err)
		}
	}
	if trips := together(findUser); trips > users/2 {
		t.Errorf("finding %d users took %d round trips", users, trips)
	}
	if trips := together(func(i int, account mysql.Account) {
		found, err := client.Collect(c.ListDefinitions(t.Context(), account))
		if len(found) != 1 || found[0].Name != fmt.Sprint("v", i) {
			t.Errorf("user %d defines %v, %v", i, found, err)
		}
	}); trips >= users {
		t.Errorf("finding what %d users define took %d round trips", users, trips)
	}
	together(func(i int, account mysql.Account) {
		if i%2 == 0 {
			findUser(i, account)
			return
		}
		_, err := c.FindGrant(t.Context(), account, mysql.Target{Database: database})
		if !errors.Is(err, client.ErrPermission) {
			t.Errorf("reading a grant without the right gave %v", err)
		}
	})
}

func TestAccMySQL_aRemovalLooksForSessionsInItsOwnRequest(t *testing.T) {
	t.Parallel()
	s := shared(t)
	address, counter := counted(t, s.adminURL)
	c, idle, busy := connect(t, address), s.user(), s.user()
	s.exec("GRANT SELECT ON shop.* TO %s, %s", idle, busy)
	hold(t, s.urlOf(busy, "secret"))
	// The first look at the sessions learns that the login can see them.
	acctest.Must(t, errorOf(c.ListConnections(t.Context(), mysql.ConnectionFilter{User: idle})))

	for name, want := range map[string]bool{idle: false, busy: true} {
		user := mysql.UserAccount(name, mysql.AnyHost)
		counter.Reset()
		afterRevoke, err := c.RevokeGrant(t.Context(), mysql.Grant{
			Grantee: user, Target: mysql.Target{Database: "shop"}, Privileges: mysql.Privileges{{Name: "SELECT"}},
		})
		acctest.Must(t, err)
		s.expectGrants(name)
		afterDrop, err := c.DropUser(t.Context(), user)
		acctest.Must(t, err)
		s.expect("", "SELECT User FROM mysql.user WHERE User = '%s'", name)
		if trips := counter.Reset().RoundTrips; afterRevoke != want || afterDrop != want || trips != 3 {
			t.Errorf("connected: %t, then %t, in %d round trips; want %t in 3", afterRevoke, afterDrop, trips, want)
		}
	}
}

// counted returns a URL that leads through a counting relay.
func counted(t testing.TB, direct string) (string, *relay.Relay) {
	t.Helper()
	address, err := url.Parse(direct)
	acctest.Must(t, err)
	counter, err := relay.Start(acctest.Sandbox(t), address.Host)
	acctest.Must(t, err)
	address.Host = counter.Address
	return address.String(), counter
}
