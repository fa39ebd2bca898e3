package rabbitmq_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/sandbox/cli"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

func TestAccRabbitMQPurgeQueueAction_triggered(t *testing.T) {
	b := parallelBroker(t)
	vhost := b.newVhost()
	b.newQueue(vhost, "jobs", "classic")
	messages := b.channel(vhost)
	messages.publish("", "jobs", "stale")

	w := suite.WorkspaceOn(t, cli.Terraform).Config(fmt.Sprintf(`
action "datatier_rabbitmq_purge_queue" "test" {
  config {
    vhost = %q
    queue = "jobs"
  }
}

resource "terraform_data" "trigger" {
  lifecycle {
    action_trigger {
      events  = [after_create, after_update]
      actions = [action.datatier_rabbitmq_purge_queue.test]
    }
  }
}`, vhost))
	w.Apply().Says(`Purging queue "jobs"`, "Purged the ready messages")
	messages.publish("", "jobs", "fresh")
	w.Apply().Omits("Purging")
	messages.receive("jobs", "fresh", nil)
}

func TestAccRabbitMQPurgeQueueAction_errors(t *testing.T) {
	b := parallelBroker(t)
	vhost := b.newVhost()
	b.newQueue(vhost, "log", "stream")
	b.newQueue(vhost, "slow", "classic")
	front := newFront(b, func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodDelete {
			<-r.Context().Done()
		}
		return r.Method == http.MethodDelete
	})
	for settings, want := range map[string]string{
		`"queue": "missing"`:            "Unable to Purge RabbitMQ Queue.*missing",
		`"queue": "log"`:                "is a stream",
		`"queue": "."`:                  "cannot address",
		`"queue": "slow", "timeout": 1`: "timeout",
	} {
		_, err := suite.At(front.url).
			Invoke(t.Context(), t, "datatier_rabbitmq_purge_queue", fmt.Sprintf(`{"vhost": %q, %s}`, vhost, settings))
		acctest.ExpectError(t, err, want)
	}
}
