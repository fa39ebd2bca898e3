package nats_test

import (
	"fmt"
	"testing"

	natsgo "github.com/nats-io/nats.go"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	natssandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/nats"
)

func TestAccNATSURL_logsIn(t *testing.T) {
	parallel(t)
	const user, password = "jo@example.com", acctest.Password + " @/?#,+:"
	node := ownServer(t, natssandbox.Options{Config: fmt.Sprintf(`authorization { timeout: 60, users: [
		{user: admin, password: "admin-secret"}, {user: %q, password: %q}] }`, user, password)})
	cluster := fmt.Sprintf("nats://admin:admin-secret@%[1]s,nats://admin:admin-secret@%[1]s", node.Address)

	opened := must(suite.At(cluster).Open(t, "datatier_nats_url",
		fmt.Sprintf(`{"username": %q, "password": %q}`, user, password)))(t)
	acctest.NewOutput(t, opened.String("url")).Omits("admin").SaysOnce(node.Address)
	must(natsgo.Connect(opened.String("url")))(t).Close()
}
