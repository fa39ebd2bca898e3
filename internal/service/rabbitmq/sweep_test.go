package rabbitmq_test

import (
	"fmt"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

func TestAccRabbitMQ_sweep(t *testing.T) {
	b := newBroker(t)
	leaked, kept := acctest.Name(), "kept-"+acctest.Name()
	const policy = `{"pattern": "^none$", "apply-to": "queues", "definition": {"max-length": 1}}`
	objects := func(name string) []segments {
		b.put("{}", "vhosts", name)
		all := []segments{{"vhosts", name}}
		for _, object := range []struct {
			body string
			path segments
		}{
			{`{"password_hash": "", "tags": ""}`, segments{"users", name}},
			{`{"value": 1}`, segments{"global-parameters", name}},
			{`{"durable": true}`, segments{"queues", kept, name}},
			{`{"type": "topic", "durable": true}`, segments{"exchanges", kept, name}},
			{policy, segments{"policies", kept, name}},
			{policy, segments{"operator-policies", kept, name}},
			{`{"value": {"uri": "amqp://"}}`, segments{"parameters", "federation-upstream", kept, name}},
			{fmt.Sprintf(`{"value": {"src-uri": "amqp:///%[1]s", "dest-uri": "amqp:///%[1]s", "src-exchange": "amq.topic",
				"dest-exchange": "amq.direct"}}`, kept),
				segments{"parameters", "shovel", kept, name}},
		} {
			b.put(object.body, object.path...)
			all = append(all, object.path)
		}
		b.channel(kept).publish("", name, "held")
		return all
	}
	keep := objects(kept)
	for _, path := range keep {
		b.discard(path...)
	}
	sweep := objects(leaked)

	suite.Sweep(t)
	for i := range keep {
		if !b.exists(keep[i]...) || b.exists(sweep[i]...) {
			t.Errorf("the sweep must keep %q and remove %q", keep[i], sweep[i])
		}
	}
	if ready := b.channel(kept).ready(kept); ready != 1 {
		t.Errorf("the kept queue holds %d messages, want 1", ready)
	}
}
