package postgresql_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	pgsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/postgresql"
)

func TestAccPostgreSQLSubscription_basic(t *testing.T) {
	t.Parallel()
	subscriptionCase(t).basic()
}

func TestAccPostgreSQLSubscription_disappears(t *testing.T) {
	t.Parallel()
	subscriptionCase(t).disappears()
}

const subscriptionFacts = "SELECT subenabled, subbinary, subpublications FROM pg_subscription WHERE subname = '$DB'"

// newPublisher returns a store that publishes each of its tables, and the connection string of a login that
// may replicate.
func newPublisher(t *testing.T, server *cluster) (publisher store, conninfo string) {
	t.Helper()
	publisher = newStore(t, server)
	publisher.exec(`ALTER ROLE $APP REPLICATION; INSERT INTO sales.orders SELECT generate_series(1, 1000);
		INSERT INTO sales."Line.Items" VALUES (1);
		CREATE PUBLICATION orders FOR TABLE sales.orders; CREATE PUBLICATION "Line Items" FOR TABLE sales."Line.Items"`)
	return publisher, server.loginURL(t, publisher.app, rolePassword, publisher.database)
}

// newSubscriber returns a store, and a provider with the least rights that can subscribe in it.
func newSubscriber(t *testing.T, server *cluster) (store, *acctest.Suite) {
	t.Helper()
	s := newStore(t, server)
	if server.major(t) < 16 {
		return s, server.superuser
	}
	s.exec("GRANT pg_create_subscription TO $OWNER")
	return s, server.superuser.At(server.loginURL(t, s.owner, rolePassword, ""))
}

// allowUnloggedFailures lets the store's owner make a subscription's slot, until the test ends.
func (s store) allowUnloggedFailures() {
	s.exec("GRANT SET ON PARAMETER log_min_error_statement TO $OWNER")
	s.t.Cleanup(func() { s.exec("REVOKE SET ON PARAMETER log_min_error_statement FROM $OWNER") })
}

// subscriptionCase subscribes to the same server, so the slot is made first.
func subscriptionCase(t *testing.T) objectCase {
	publisher, conninfo := newPublisher(t, shared)
	s, provider := newSubscriber(t, shared)
	publisher.exec("SELECT pg_create_logical_replication_slot('" + s.database + "', 'pgoutput')")
	return objectCase{
		store: s, suite: provider, kind: "subscription", id: []string{"$DB", "$DB"},
		config: s.resource("subscription.test", fmt.Sprintf("name = \"$DB\"\nconninfo = %q\n"+
			"publications = [\"orders\"]\ncreate_slot = false\nenabled = false", conninfo)),
		facts: subscriptionFacts, want: "f|f|{orders}", unread: []string{"conninfo", "create_slot"},
		drop: "ALTER SUBSCRIPTION $DB SET (slot_name = NONE); DROP SUBSCRIPTION $DB",
	}
}

func TestAccPostgreSQLSubscription_copiesRows(t *testing.T) {
	t.Parallel()
	publisher, conninfo := newPublisher(t, shared)
	// The server waits five seconds before it starts a worker again.
	s, provider := newSubscriber(t,
		startCluster(t, pgsandbox.Options{Settings: []string{"wal_retrieve_retry_interval=100ms"}}))
	config := func(arguments string) string {
		return s.resource("subscription.test", fmt.Sprintf("name = \"$DB\"\nconninfo_wo = %q\n"+
			"conninfo_wo_version = 1\nwait_for_copy = true\n%s", conninfo, arguments))
	}
	slot := "SELECT count(*) FROM pg_replication_slots WHERE slot_name = '" + s.database + "'"
	workspace := provider.Workspace(t).Config(config(`publications = ["orders"]`))
	if s.server.major(t) >= 16 {
		workspace.Fail("plan").Says(`GRANT SET ON PARAMETER log_min_error_statement TO "` + s.owner + `"`)
		s.allowUnloggedFailures()
	}
	workspace.Apply()
	s.expect("1000", "SELECT count(*) FROM sales.orders")
	s.settlesForReader(workspace)
	if strings.Contains(workspace.Read("terraform.tfstate"), rolePassword) {
		t.Error("the password is in the state")
	}
	publisher.exec("DELETE FROM sales.orders WHERE id > 10")
	s.await("10", "SELECT count(*) FROM sales.orders")

	both := "publications = [\"orders\", \"Line Items\"]\nbinary = true\nstreaming = \"ON\"\n"
	workspace.Config(config(both + "enabled = false")).Apply().Says(`0 added, 1 changed, 0 destroyed`)
	s.expect("f|t", "SELECT subenabled, subbinary FROM pg_subscription")
	workspace.Config(config(both)).Apply().Says(`0 added, 1 changed, 0 destroyed`)
	s.expect("1", `SELECT count(*) FROM sales."Line.Items"`)

	publisher.exec("ALTER ROLE $APP NOLOGIN")
	workspace.Fail("destroy").Says(`create_slot = false`).Omits(rolePassword)
	publisher.exec("ALTER ROLE $APP LOGIN")
	publisher.expect("1", slot)
	workspace.Destroy()
	publisher.expect("0", slot)
	s.expect("10", "SELECT count(*) FROM sales.orders")

	// The rows that are there now collide with those of another copy.
	patience, cause := "10m", `first copy keeps failing, with tables left \(sales.orders\)`
	if s.server.major(t) < 15 {
		patience, cause = "5s", `timeouts.create`
	}
	workspace.Config(config(fmt.Sprintf("publications = [\"orders\"]\ntimeouts { create = %q }", patience))).
		Fail("apply").Says(cause, `terraform untaint`)

	// This is the way to a fresh copy that the refusal of a replacement advises.
	const address, orders = "datatier_postgresql_subscription.test", "publications = [\"orders\"]\n"
	workspace.Succeed("untaint", address)
	workspace.Config(config(orders + "enabled = false")).Apply()
	// A copy that was under way would fill the table again.
	s.await("0", "SELECT count(pid) FROM pg_stat_subscription")
	s.exec("DELETE FROM sales.orders")
	workspace.Config(config(orders)).Apply("-replace=" + address)
	s.expect("10", "SELECT count(*) FROM sales.orders")
	workspace.Destroy()
	publisher.expect("0", slot)
}

func TestAccPostgreSQLSubscription_withSlotResource(t *testing.T) {
	t.Parallel()
	publisher, conninfo := newPublisher(t, shared)
	s := newStore(t, shared)
	workspace := superuserSuite.Workspace(t).
		Config(publisher.resource("replication_slot.test", "name = \"$DB\"\nplugin = \"pgoutput\"") +
			s.resource("subscription.test", fmt.Sprintf(`
  name         = "$DB-feed"
  conninfo     = %q
  publications = ["orders"]
  slot_name    = datatier_postgresql_replication_slot.test.name
  create_slot  = false
  copy_data    = false`, conninfo)))
	workspace.Apply()
	publisher.exec("INSERT INTO sales.orders VALUES (2000)")
	s.await("2000", "SELECT id FROM sales.orders")
	written := shared.rows(t, "", "SELECT pg_current_wal_lsn()")[0]
	publisher.await("t", "SELECT confirmed_flush_lsn >= '"+written+"' FROM pg_replication_slots WHERE slot_name = '$DB'")

	s.exec(`ALTER SUBSCRIPTION "$DB-feed" CONNECTION '` + conninfo + `&application_name=by_hand'`)
	workspace.Apply().Says(`0 added, 1 changed`)
	s.expect(conninfo, "SELECT subconninfo FROM pg_subscription WHERE subname = '$DB-feed'")
	workspace.Destroy()
	publisher.expect("", "SELECT slot_name FROM pg_replication_slots WHERE database = '$DB'")
}

func TestAccPostgreSQLSubscription_newSlotNameMustExist(t *testing.T) {
	t.Parallel()
	publisher, conninfo := newPublisher(t, shared)
	s := newStore(t, startCluster(t, pgsandbox.Options{Settings: []string{"wal_retrieve_retry_interval=100ms"}}))
	config := func(arguments string) string {
		return s.resource("subscription.test",
			fmt.Sprintf("name = \"$DB\"\nconninfo = %q\npublications = [\"orders\"]\ncopy_data = false\n%s", conninfo, arguments))
	}
	const moved = "slot_name = \"$DB_2\"\n"
	workspace := s.server.superuser.Workspace(t).Config(config(""))
	workspace.Apply()
	workspace.Config(config(moved)).Fail("plan").Says(`would not exist`, `pg_copy_logical_replication_slot`)
	workspace.Config(config(moved + "create_slot = false\ntimeouts { update = \"3s\" }")).Fail("apply").
		Says(`nothing arrives from slot`)
	s.expect("$DB", "SELECT subslotname FROM pg_subscription")

	publisher.exec(s.fill("SELECT pg_copy_logical_replication_slot('$DB', '$DB_2')"))
	workspace.Config(config(moved + "create_slot = false")).Apply()
	publisher.exec("INSERT INTO sales.orders VALUES (2000)")
	s.await("2000", "SELECT id FROM sales.orders")
	workspace.Destroy()
	publisher.await("0", "SELECT count(*) FROM pg_replication_slots WHERE database = '$DB' AND active")
}
