package rabbitmq_test

import (
	"fmt"
	"strings"
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

func TestAccRabbitMQPublishAction_basic(t *testing.T) {
	b := parallelBroker(t)
	vhost := b.newVhost()
	b.newQueue(vhost, "text", "classic")
	b.newQueue(vhost, "binary", "classic")
	publish := func(settings string) ([]string, error) {
		return suite.Invoke(t.Context(), t, "datatier_rabbitmq_publish", fmt.Sprintf(`{"vhost": %q, %s}`, vhost, settings))
	}

	progress, err := publish(
		`"routing_key": "text", "payload": "grüß", "content_type": "text/plain", "message_id": "m", "correlation_id": "c",
			"headers": {"n": "1"}`)
	acctest.Must(t, err)
	if len(progress) != 2 || !strings.HasPrefix(progress[0], "Publishing 6 bytes") ||
		progress[1] != "Published the message" {
		t.Errorf("the progress was %q", progress)
	}
	got := b.channel(vhost).receive("text", "grüß", nil)
	if got.ContentType != "text/plain" || got.MessageId != "m" || got.CorrelationId != "c" || got.Headers["n"] != "1" ||
		got.DeliveryMode != amqp.Persistent {
		t.Errorf("the message arrived as %+v", got)
	}

	_, err = publish(`"routing_key": "binary", "payload_base64": "AP8=", "persistent": false`)
	acctest.Must(t, err)
	if got := b.channel(vhost).receive("binary", "\x00\xff", nil); got.DeliveryMode == amqp.Persistent {
		t.Error("the message is persistent")
	}

	_, err = publish(`"exchange": "amq.topic", "payload": "", "mandatory": false`)
	acctest.Must(t, err)
	for settings, want := range map[string]string{
		`"exchange": "amq.topic", "payload": "x"`: "to no queue",
		`"exchange": "missing", "payload": "x"`:   "Unable to Publish RabbitMQ Message.*missing",
		`"payload_base64": "%"`:                   "standard base64",
		`"routing_key": "text"`:                   "Exactly one",
	} {
		_, err := publish(settings)
		acctest.ExpectError(t, err, want)
	}
}
