package rabbitmq_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
)

// The server trips over links that end while it adjusts the others. This test makes it do so, and so runs alone.
func TestAccRabbitMQFederationUpstream_changesWhileOtherLinksEnd(t *testing.T) {
	b := newBroker(t)
	c := connect(t, b)
	first, second, downstream := b.newVhost(), b.newVhost(), b.newVhost()
	from := func(vhost string) rabbitmq.Upstream {
		definition := rabbitmq.UpstreamDefinition{URIs: []string{"amqp:///" + vhost}}
		return rabbitmq.Upstream{Vhost: downstream, Name: "west", Definition: definition}
	}
	const exchanges = 8
	whileLinksEnd := func(write func(context.Context) error) {
		for i := range exchanges {
			b.federate(downstream, fmt.Sprint("leaving", i), "west")
		}
		var ending sync.WaitGroup
		for i := range exchanges {
			ending.Go(func() { b.send(http.MethodDelete, "", segments{"exchanges", downstream, fmt.Sprint("leaving", i)}) })
		}
		err := write(t.Context())
		ending.Wait()
		acctest.Must(t, err)
	}
	awaitLinks := func(vhost string, want int) {
		acctest.Eventually(t, "the links to follow", func() error {
			all, right := 0, 0
			for _, link := range b.objects("federation-links", downstream) {
				if strings.HasPrefix(fmt.Sprint(link["exchange"]), "staying") {
					all++
					if link["status"] == "running" && link["uri"] == "amqp:///"+vhost {
						right++
					}
				}
			}
			if all != want || right != want {
				return fmt.Errorf("%d of %d links draw from %s, want %d", right, all, vhost, want)
			}
			return nil
		})
	}
	for i := range exchanges {
		b.federate(downstream, fmt.Sprint("staying", i), "west")
	}

	for _, vhost := range []string{first, second, first} {
		whileLinksEnd(func(ctx context.Context) error { return c.PutUpstream(ctx, from(vhost)) })
		b.expect(fmt.Sprintf(`{"value": {"uri": "amqp:///%s"}}`, vhost), "parameters", "federation-upstream", downstream, "west")
		awaitLinks(vhost, exchanges)
	}
	whileLinksEnd(func(ctx context.Context) error { return c.DeleteUpstream(ctx, downstream, "west") })
	if b.exists("parameters", "federation-upstream", downstream, "west") {
		t.Error("the upstream is still there")
	}
	awaitLinks(first, 0)
}

func TestAccRabbitMQPolicy_writeIsRepeatedAfterACrash(t *testing.T) {
	b := parallelBroker(t)
	path := segments{"policies", b.newVhost(), "short"}
	var mutex sync.Mutex
	var stored []string
	// Every third write is carried out and answered with 500.
	front := newFront(b, func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodGet {
			return false
		}
		mutex.Lock()
		defer mutex.Unlock()
		body, _ := io.ReadAll(r.Body)
		status, _ := b.send(r.Method, string(body), path)
		if len(stored)%3 == 0 {
			status = http.StatusInternalServerError
		}
		pattern := "none"
		for _, policy := range b.objects(path[:2]...) {
			pattern = fmt.Sprint(policy["pattern"])
		}
		stored = append(stored, pattern)
		w.WriteHeader(status)
		return true
	})
	c := connect(t, brokerAt(t, front.url))

	acctest.Must(t, c.PutPolicy(t.Context(), rabbitmq.UserPolicy, rabbitmq.Policy{
		Vhost: path[1], Name: path[2], Pattern: "^jobs$", ApplyTo: "queues", Definition: rabbitmq.Table{"max-length": []byte("5")},
	}))
	acctest.Must(t, c.DeletePolicy(t.Context(), rabbitmq.UserPolicy, path[1], path[2]))
	mutex.Lock()
	defer mutex.Unlock()
	if got, want := strings.Join(stored, " "), "^jobs$ ^jobs$(?:) ^jobs$ none ^jobs$ none"; got != want {
		t.Errorf("the server held %q in turn, want %q", got, want)
	}
}
