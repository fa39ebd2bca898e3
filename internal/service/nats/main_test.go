package nats_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/terraform"
	natsgo "github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	natsclient "github.com/datatier/terraform-provider-datatier/internal/client/nats"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	natssandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/nats"
	"github.com/datatier/terraform-provider-datatier/internal/service/nats"
)

var suite = acctest.NewSuite(nats.ServicePackage(), natssandbox.Service)

func TestMain(m *testing.M) { suite.Main(m) }

// app is an application's view of a server, through the raw driver.
type app struct {
	jetstream.JetStream
	t testing.TB
}

// document is JSON as the server wrote it.
type document = map[string]any

// parallel starts a test that shares the suite's server with others.
func parallel(t *testing.T) app {
	t.Helper()
	acctest.PreCheck(t)
	t.Parallel()
	return connect(t, suite.URL(t))
}

// ownServer starts a server that only this test uses.
func ownServer(t testing.TB, options natssandbox.Options) *natssandbox.Node {
	t.Helper()
	node, err := natssandbox.Start(t.Context(), acctest.Sandbox(t), options)
	acctest.Must(t, err)
	return node
}

func connect(t testing.TB, url string, options ...natsgo.Option) app {
	t.Helper()
	conn, err := natsgo.Connect(url, append(options, natsgo.Timeout(sandbox.StartTimeout))...)
	acctest.Must(t, err)
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(client.RequestTimeout))
	acctest.Must(t, err)
	return app{JetStream: js, t: t}
}

// must returns a function that ends the test on an error, or else returns the value.
func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		acctest.Must(t, err)
		return value
	}
}

func (a app) try(operation, body string) (document, error) {
	reply, err := a.Conn().Request("$JS.API."+operation, []byte(body), client.RequestTimeout)
	if err != nil {
		return nil, err
	}
	var decoded document
	if err := json.Unmarshal(reply.Data, &decoded); err != nil {
		return nil, err
	}
	if decoded["error"] != nil {
		return nil, fmt.Errorf("%s: %v", operation, decoded["error"])
	}
	return decoded, nil
}

// api makes a request of the JetStream API, which must succeed.
func (a app) api(operation, body string) document {
	a.t.Helper()
	return must(a.try(operation, body))(a.t)
}

// createStream takes the settings other than the name, as the inside of a JSON object.
func (a app) createStream(name, settings string) {
	a.t.Helper()
	a.api("STREAM.CREATE."+name, fmt.Sprintf(`{"name": %q, %s}`, name, settings))
	a.removeAfterwards(name)
}

func (a app) removeAfterwards(streams ...string) {
	a.t.Cleanup(func() {
		for _, name := range streams {
			if err := a.DeleteStream(context.Background(), name); !errors.Is(err, jetstream.ErrStreamNotFound) {
				acctest.Must(a.t, err)
			}
		}
	})
}

func (a app) createConsumer(stream, name, settings string) {
	a.t.Helper()
	a.api("CONSUMER.CREATE."+stream+"."+name,
		fmt.Sprintf(`{"stream_name": %q, "config": {"durable_name": %q, %s}}`, stream, name, settings))
}

// editStream changes some of a stream's settings by hand.
func (a app) editStream(name string, changes document) {
	a.t.Helper()
	config := a.streamConfig(name)
	maps.Copy(config, changes)
	a.api("STREAM.UPDATE."+name, string(must(json.Marshal(config))(a.t)))
}

func (a app) streamConfig(name string) document {
	a.t.Helper()
	config, _ := a.api("STREAM.INFO."+name, "")["config"].(document)
	return config
}

func (a app) publish(subject string, count int) {
	a.t.Helper()
	for i := range count {
		must(a.Publish(a.t.Context(), subject, fmt.Append(nil, "message ", i)))(a.t)
	}
}

func (a app) bucket(name string) jetstream.KeyValue {
	a.t.Helper()
	return must(a.KeyValue(a.t.Context(), name))(a.t)
}

func (a app) put(bucket, key, value string) {
	a.t.Helper()
	must(a.bucket(bucket).PutString(a.t.Context(), key, value))(a.t)
}

func (a app) expectValue(bucket, key, want string) {
	a.t.Helper()
	if got := must(a.bucket(bucket).Get(a.t.Context(), key))(a.t).Value(); string(got) != want {
		a.t.Fatalf("%s holds %q, want %q", key, got, want)
	}
}

// expectStream demands values in a stream's description. null demands that a field is absent.
func (a app) expectStream(name, want string) {
	a.t.Helper()
	acctest.Must(a.t, matches(a.api("STREAM.INFO."+name, ""), want))
}

func (a app) expectConsumer(stream, name, want string) {
	a.t.Helper()
	acctest.Must(a.t, matches(a.api("CONSUMER.INFO."+stream+"."+name, ""), want))
}

func (a app) expectMessages(stream string, count int) {
	a.t.Helper()
	a.expectStream(stream, fmt.Sprintf(`{"state": {"messages": %d}}`, count))
}

func (a app) awaitStream(name, want string) {
	a.t.Helper()
	a.await("STREAM.INFO."+name, want)
}

func (a app) awaitConsumer(stream, name, want string) {
	a.t.Helper()
	a.await("CONSUMER.INFO."+stream+"."+name, want)
}

func (a app) await(operation, want string) {
	a.t.Helper()
	acctest.Eventually(a.t, operation, func() error {
		info, err := a.try(operation, "")
		return errors.Join(err, matches(info, want))
	})
}

func (a app) expectNoStream(name string) {
	a.t.Helper()
	if _, err := a.Stream(a.t.Context(), name); !errors.Is(err, jetstream.ErrStreamNotFound) {
		a.t.Fatalf("stream %s is not gone: %v", name, err)
	}
}

// streamNames returns what follows prefix in each name that has it.
func (a app) streamNames(prefix string) []string {
	a.t.Helper()
	var found []string
	lister := a.StreamNames(context.Background())
	for name := range lister.Name() {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			found = append(found, rest)
		}
	}
	acctest.Must(a.t, lister.Err())
	return found
}

func matches(got document, want string) error {
	var wanted document
	if err := json.Unmarshal([]byte(want), &wanted); err != nil {
		return err
	}
	return contains("", got, wanted)
}

func contains(path string, got, want document) error {
	var mismatches error
	for field, wanted := range want {
		if nested, ok := wanted.(document); ok {
			actual, _ := got[field].(document)
			mismatches = errors.Join(mismatches, contains(path+field+".", actual, nested))
		} else if !reflect.DeepEqual(got[field], wanted) {
			mismatches = errors.Join(mismatches,
				fmt.Errorf("the server has %s%s = %v, want %v", path, field, got[field], wanted))
		}
	}
	return mismatches
}

// onServer makes a step's check of assertions that end the test themselves.
func onServer(assertions func()) resource.TestCheckFunc {
	return func(*terraform.State) error {
		assertions()
		return nil
	}
}

func testClient(t *testing.T) *natsclient.Client {
	t.Helper()
	return clientAt(t, suite.URL(t))
}
