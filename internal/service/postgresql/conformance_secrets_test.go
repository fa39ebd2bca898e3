package postgresql_test

import (
	"context"
	"fmt"
	"sync"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/acctest/conformance"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	pgsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/postgresql"
)

// loggedCluster is a server with the default logging, which only the failing writes use.
var loggedCluster = sync.OnceValues(func() (*cluster, error) {
	server, err := pgsandbox.Start(context.Background(), shared.box, pgsandbox.Options{})
	if err != nil {
		return nil, err
	}
	return clusterOf(shared.box, server), nil
})

// verifier is how a password's hash starts.
const verifier = `SCRAM-SHA-256\$`

func secretCases() []conformance.SecretCase {
	const (
		password = "password_wo = local.password\npassword_wo_version = 1\n"
		quoted   = `password='${replace(local.password, "'", "\\'")}'`
	)
	failing := func(
		kind, attribute, says string, start func(*testing.T, *cluster) (*acctest.Suite, string),
	) conformance.SecretCase {
		return conformance.SecretCase{
			Type: "datatier_postgresql_" + kind, Attribute: attribute,
			Start: func(t *testing.T) conformance.FailingWrite {
				server, err := loggedCluster()
				acctest.Must(t, err)
				provider, config := start(t, server)
				return conformance.FailingWrite{
					Suite: provider, Config: config, Says: says, ServerLog: server.server.Output, Derived: []string{verifier},
				}
			},
		}
	}
	role := func(arguments string) conformance.SecretCase {
		return failing("role", "password_wo", `42501`, func(_ *testing.T, server *cluster) (*acctest.Suite, string) {
			return server.suite(), testAccRoleConfig(acctest.Name(), password+"superuser = true\n"+arguments)
		})
	}
	subscription := func(says, conninfo, arguments string, asSuperuser bool) conformance.SecretCase {
		return failing("subscription", "conninfo_wo", says, func(t *testing.T, server *cluster) (*acctest.Suite, string) {
			s, provider := newSubscriber(t, server)
			if asSuperuser {
				provider = server.superuser
			}
			return provider, s.resource("subscription.test", fmt.Sprintf(`name = "feed"
				conninfo_wo         = "host=%s port=%d user=nobody dbname=missing %s"
				conninfo_wo_version = 1
				publications        = ["feed"]
				%s`, sandbox.Host, server.server.Port, conninfo, arguments))
		})
	}
	const unreached = `could not connect to the publisher`
	return []conformance.SecretCase{
		role(""), role("send_password_as_text = true"),
		failing("user_mapping", "password_wo", `server "missing" does not exist`,
			func(t *testing.T, server *cluster) (*acctest.Suite, string) {
				return server.suite(),
					newStore(t, server).resource("user_mapping.test", password+"role = \"$APP\"\nforeign_server = \"missing\"")
			}),
		subscription(unreached, quoted, "", true),
		subscription(unreached, quoted, "create_slot = false", false),
		subscription(`in single quotes`, "password=${local.password}", "", true),
	}
}

func TestAccPostgreSQL_failedLoginsAndUpdatesLogNoSecret(t *testing.T) {
	t.Parallel()
	acctest.PreCheck(t)
	server, err := loggedCluster()
	acctest.Must(t, err)
	s, reader := newStore(t, server), server.newRole(t)
	s.exec("ALTER ROLE " + reader + " SET default_transaction_read_only = on")
	readerURL := server.loginURL(t, reader, rolePassword, "")
	_, err = suite.At(readerURL).OpenLogin(t, `{"username_prefix": "tf_acc"}`)
	acctest.ExpectError(t, err, `read-only transaction`, `is a standby, or default_transaction_read_only is on`)

	s.exec(`CREATE EXTENSION postgres_fdw; CREATE SERVER archive FOREIGN DATA WRAPPER postgres_fdw;
		CREATE USER MAPPING FOR $APP SERVER archive`)
	c, ctx := connect(t, client.NewSettings(server.url(t)), postgresql.Options{}), t.Context()
	mapping := postgresql.UserMapping{Database: s.database, ForeignServer: "archive", Role: s.app}
	next := mapping
	next.Options = map[string]string{"password": conformance.Secret, "colour": "red"}
	acctest.ExpectError(t, c.UpdateUserMapping(ctx, mapping, next), `invalid option "colour"`)
	missing := postgresql.Role{Name: "missing"}
	acctest.ExpectError(t, c.UpdateRole(ctx, missing, missing, &postgresql.Password{Text: conformance.Secret}), "42704")
	feed := postgresql.Subscription{Database: s.database, Name: "missing", Conninfo: "password=zq7Wombat"}
	acctest.ExpectError(t, c.UpdateSubscription(ctx, feed, feed, false), "42704")
	acctest.NewOutput(t, server.server.Output()).Says(`invalid option "colour"`).Omits("zq7Wombat", "SCRAM-SHA-256$")
}

func TestAccPostgreSQLSubscription_makesNoSlotWhereAFailureWouldLogItsPassword(t *testing.T) {
	t.Parallel()
	publisher, conninfo := newPublisher(t, shared)
	server := startCluster(t, pgsandbox.Options{})
	s, provider := newSubscriber(t, server)
	const refusal, taken = `would log the connection string with its password`, `could not create replication slot`
	feed := postgresql.Subscription{
		Database: s.database, Name: publisher.database, Conninfo: conninfo, Publications: []string{"orders"},
	}
	subscribe := func(address string, feed postgresql.Subscription) error {
		c := connect(t, client.NewSettings(address), postgresql.Options{})
		return c.CreateSubscription(t.Context(), feed, true, false)
	}
	// With the slot's name taken, nothing fails but making the slot.
	publisher.exec("SELECT pg_create_logical_replication_slot('$DB', 'pgoutput')")
	acctest.ExpectError(t, subscribe(server.url(t), feed), taken)

	pooler, err := pgsandbox.StartPgBouncer(t.Context(), server.box, server.server,
		map[string]string{pgsandbox.Superuser: server.server.Password})
	acctest.Must(t, err)
	pooled, open := pooler.URL(pgsandbox.Superuser, server.server.Password, pgsandbox.Superuser), feed
	acctest.ExpectError(t, subscribe(pooled, feed), refusal, `connect to the server directly`)
	open.Conninfo = fmt.Sprintf("host=%s port=%d user=nobody", sandbox.Host, server.server.Port)
	acctest.ExpectError(t, subscribe(pooled, open), `could not connect to the publisher`)

	if login := server.loginURL(t, s.owner, rolePassword, ""); server.major(t) >= 16 {
		acctest.ExpectError(t, subscribe(login, feed), refusal)
		config := func(arguments string) string {
			return s.resource("subscription.test", fmt.Sprintf("name = %q\nconninfo_wo = %q\nconninfo_wo_version = 1\n"+
				"publications = [\"orders\"]\nenabled = false\n%s", feed.Name, conninfo, arguments))
		}
		workspace := provider.Workspace(t).Config(config(""))
		workspace.Fail("plan").Says(refusal, `create_slot = false`).Omits(rolePassword)
		// What a login that only plans may not set says nothing about the one that applies.
		planner := connect(t, client.NewSettings(server.loginURL(t, s.app, rolePassword, "")), postgresql.Options{})
		acctest.Must(t, planner.CheckSubscriptionCanMakeSlot(t.Context(), feed))
		workspace.Config(config("create_slot = false")).Apply()
		workspace.Destroy()

		s.exec("ALTER ROLE $OWNER SET log_min_error_statement = panic")
		acctest.ExpectError(t, subscribe(login, feed), taken)
		s.exec("ALTER ROLE $OWNER RESET log_min_error_statement")
		s.allowUnloggedFailures()
		acctest.ExpectError(t, subscribe(login, feed), taken)
	}
	// The password that the helpers' roles share is in no other statement that fails.
	acctest.NewOutput(t, server.server.Output()).Says(taken, `user=nobody`).Omits(rolePassword)
}
