package rabbitmq_test

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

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

func TestAccRabbitMQPolicy_isWrittenWhileNoExchangeIs(t *testing.T) {
	b := parallelBroker(t)
	vhost := b.newVhost()
	var links sync.RWMutex
	front := newFront(b, func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodGet {
			return false
		}
		path := strings.Split(r.URL.Path, "/")[2:]
		try, unlock := links.TryLock, links.Unlock
		if path[0] == "exchanges" {
			try, unlock = links.TryRLock, links.RUnlock
		}
		if !try() {
			t.Errorf("%s %s met another write", r.Method, r.URL.Path)
			return false
		}
		body, _ := io.ReadAll(r.Body)
		status, _ := b.send(r.Method, string(body), path)
		unlock()
		w.WriteHeader(status)
		return true
	})
	c := connect(t, brokerAt(t, front.url))

	var writes errgroup.Group
	for i := range 10 {
		name := fmt.Sprint("orders", i)
		writes.Go(func() error {
			exchange := rabbitmq.Exchange{Vhost: vhost, Name: name, Type: "fanout", Arguments: rabbitmq.Table{}}
			return cmp.Or(c.DeclareExchange(t.Context(), exchange), c.DeleteExchange(t.Context(), vhost, name))
		})
		writes.Go(func() error {
			return cmp.Or(c.PutPolicy(t.Context(), rabbitmq.UserPolicy, shortQueues(vhost, name)),
				c.DeletePolicy(t.Context(), rabbitmq.UserPolicy, vhost, name))
		})
	}
	acctest.Must(t, writes.Wait())
}

func TestAccRabbitMQQueue_countIsRepeatedAfterACrash(t *testing.T) {
	b := parallelBroker(t)
	vhost := b.newVhost()
	b.newQueue(vhost, "jobs", "classic")
	b.channel(vhost).fill("jobs", 3)
	var crashed atomic.Bool
	front := newFront(b, func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.HasPrefix(r.URL.Path, "/api/queues/") || crashed.Swap(true) {
			return false
		}
		w.WriteHeader(http.StatusInternalServerError)
		return true
	})
	if count, err := connect(t, brokerAt(t, front.url)).CountMessages(t.Context(), vhost, "jobs"); count != 3 || !crashed.Load() {
		t.Errorf("got %d messages and %v, want 3 after a crash", count, err)
	}
}

func shortQueues(vhost, name string) rabbitmq.Policy {
	return rabbitmq.Policy{
		Vhost: vhost, Name: name, Pattern: "^jobs$", ApplyTo: "queues", Definition: rabbitmq.Table{"max-length": []byte("5")},
	}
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

	acctest.Must(t, c.PutPolicy(t.Context(), rabbitmq.UserPolicy, shortQueues(path[1], path[2])))
	acctest.Must(t, c.DeletePolicy(t.Context(), rabbitmq.UserPolicy, path[1], path[2]))
	mutex.Lock()
	defer mutex.Unlock()
	if got, want := strings.Join(stored, " "), "^jobs$ ^jobs$(?:) ^jobs$ none ^jobs$ none"; got != want {
		t.Errorf("the server held %q in turn, want %q", got, want)
	}
}
