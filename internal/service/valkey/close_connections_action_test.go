package valkey_test

import (
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	valkeybox "github.com/datatier/terraform-provider-datatier/internal/sandbox/valkey"
)

func TestAccValkeyCloseConnectionsAction_everyNode(t *testing.T) {
	parallel(t)
	primary := startNode(t, valkeybox.Options{})
	replica, err := primary.StartReplica(t.Context())
	acctest.Must(t, err)
	closeFor := func(user string) ([]string, error) {
		return suite.At(primary.URL()).
			Invoke(t.Context(), t, "datatier_valkey_close_connections", fmt.Sprintf(`{"user": %q}`, user))
	}
	connect := func(started *valkeybox.Node, user, command string) {
		at(started).run(t, "ACL", "SETUSER", user, "on", ">secret", "+@all", "&*")
		// A plain socket, as the driver would connect again.
		conn, err := net.Dial("tcp", started.Address())
		acctest.Must(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		_, err = fmt.Fprintf(conn, "AUTH %s secret\r\n%s\r\n", user, command)
		acctest.Must(t, err)
		verb, _, _ := strings.Cut(command, " ")
		acctest.Must(t, started.AwaitText(t.Context(), "cmd="+verb+" user="+user, "CLIENT", "LIST"))
	}
	connected := func(started *valkeybox.Node, user string) int {
		return strings.Count(at(started).run(t, "CLIENT", "LIST").String(), "user="+user)
	}
	connect(primary, "app", "ping")
	connect(primary, "app", "subscribe news")
	connect(replica, "app", "ping")
	connect(primary, "other", "ping")

	progress, err := closeFor("app")
	acctest.Must(t, err)
	expect(t, "the result", progress[len(progress)-1], "Closed 3 connections")
	expect(t, "the user's connections", connected(primary, "app")+connected(replica, "app"), 0)
	expect(t, "another user's connections", connected(primary, "other"), 1)

	// The replica logs in as "default".
	_, err = closeFor("default")
	acctest.Must(t, err)
	expect(t, "replicas", at(primary).info(t, "connected_slaves"), "1")
	expect(t, "reconnections", at(primary).info(t, "sync_partial_ok"), "0")

	_, err = closeFor("nobody")
	acctest.ExpectError(t, err, `Unable to Close Valkey Connections.*user "nobody" does not exist`)
}
