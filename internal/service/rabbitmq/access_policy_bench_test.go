package rabbitmq_test

import (
	"fmt"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/acctest/conformance"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/relay"
)

const (
	benchPolicy = `
resource "datatier_rabbitmq_access_policy" "test" {
  vhost = %[1]q
  dynamic "grant" {
    for_each = range(%[2]d)
    content {
      user = "%[1]s-${grant.value}"
      read = "^orders"
    }
  }
}`

	benchPermissions = `
resource "datatier_rabbitmq_permission" "test" {
  count = %[2]d
  vhost = %[1]q
  user  = "%[1]s-${count.index}"
  read  = "^orders"
}`
)

// BenchmarkAccessPolicy lets each user read in one vhost, with a policy and with single permissions.
func BenchmarkAccessPolicy(b *testing.B) {
	for _, users := range []int{25, 250} {
		b.Run(fmt.Sprintf("users=%d", users), func(b *testing.B) {
			apply, plan := measureAccess(b, benchPolicy, users)
			single, _ := measureAccess(b, benchPermissions, users)
			apply.Report(b, "apply")
			apply.ReportRatios(b, "apply", single)
			plan.Report(b, "plan")
		})
	}
}

func measureAccess(b *testing.B, config string, users int) (apply, plan conformance.Cost) {
	server := newBroker(b)
	vhost := server.newVhost()
	for i := range users {
		user := fmt.Sprint(vhost, "-", i)
		server.put(`{"password_hash": "", "tags": ""}`, "users", user)
		server.discard("users", user)
	}
	counter, err := relay.Start(acctest.Sandbox(b), server.login.Host)
	acctest.Must(b, err)
	login := *server.login
	login.Host = counter.Address

	workspace := conformance.BenchWorkspace(b).Config(fmt.Sprintf(config, vhost, users))
	workspace.Env[urlVariable] = login.String()
	measure := conformance.Through(b, workspace, counter)
	apply = measure("apply", "-auto-approve")
	if got := len(server.objects("vhosts", vhost, "permissions")); got != users+1 {
		b.Fatalf("the vhost has %d permissions, want %d and its creator's", got, users)
	}
	return apply, measure("plan", "-detailed-exitcode")
}
