package rabbitmq_test

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/terraform"
	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
)

// broker reaches the server without the provider's client: by plain HTTP, and by AMQP.
type broker struct {
	t testing.TB
	// login sends the requests, and first is the one that the broker was made with.
	login, first *url.URL
}

type segments = []string

func newBroker(t testing.TB) broker {
	t.Helper()
	return brokerAt(t, suite.URL(t))
}

func brokerAt(t testing.TB, address string) broker {
	t.Helper()
	login, err := url.Parse(address)
	acctest.Must(t, err)
	return broker{t: t, login: login, first: login}
}

func (b broker) as(user, password string) broker {
	login := *b.login
	login.User = url.UserPassword(user, password)
	return broker{t: b.t, login: &login, first: b.first}
}

func (b broker) send(method, body string, path segments) (status int, answer string) {
	b.t.Helper()
	if path[0] == "queues" {
		// With statistics, the answer may be stale.
		return b.sendWith("disable_stats=true", method, body, path)
	}
	return b.sendWith("", method, body, path)
}

// sendWith repeats a read that the server fails, as it does when something starts or ends under it.
func (b broker) sendWith(query, method, body string, path segments) (status int, answer string) {
	b.t.Helper()
	acctest.Eventually(b.t, fmt.Sprintf("an answer to %s %q", method, path), func() error {
		if status, answer = b.sendOnce(query, method, body, path); method == http.MethodGet && status == http.StatusInternalServerError {
			return errors.New("the server fails")
		}
		return nil
	})
	return status, answer
}

func (b broker) sendOnce(query, method, body string, path segments) (status int, answer string) {
	b.t.Helper()
	address := b.login.String() + "/api"
	for _, segment := range path {
		address += "/" + url.PathEscape(segment)
	}
	request, err := http.NewRequestWithContext(context.Background(), method, address, strings.NewReader(body))
	acctest.Must(b.t, err)
	request.Header.Set("Content-Type", "application/json")
	request.URL.RawQuery = query
	request.Close = true // The server may close an idle connection just as a write is sent on it.
	response, err := http.DefaultClient.Do(request)
	acctest.Must(b.t, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	acctest.Must(b.t, err)
	return response.StatusCode, string(content)
}

func (b broker) must(method, body string, path ...string) string {
	b.t.Helper()
	status, answer := b.send(method, body, path)
	if status == http.StatusInternalServerError && slices.Contains(path, "federation-upstream") &&
		b.exists(path...) == (method == http.MethodPut) {
		// It is done. The server then tripped over a link that another test was ending.
		return answer
	}
	if status >= http.StatusMultipleChoices {
		b.t.Fatalf("%s %q: %d %s", method, path, status, answer)
	}
	return answer
}

func (b broker) put(body string, path ...string) {
	b.t.Helper()
	b.must(http.MethodPut, body, path...)
}

func (b broker) remove(path ...string) {
	b.t.Helper()
	b.must(http.MethodDelete, "", path...)
}

func (b broker) exists(path ...string) bool {
	b.t.Helper()
	status, answer := b.send(http.MethodGet, "", path)
	if status != http.StatusOK && status != http.StatusNotFound {
		b.t.Fatalf("GET %q: %d %s", path, status, answer)
	}
	return status == http.StatusOK && answer != "[]"
}

func decode[T any](t testing.TB, text string) T {
	t.Helper()
	var value T
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	acctest.Must(t, decoder.Decode(&value))
	return value
}

func (b broker) objects(path ...string) []map[string]any {
	b.t.Helper()
	return decode[[]map[string]any](b.t, b.must(http.MethodGet, "", path...))
}

func (b broker) names(path ...string) []string {
	b.t.Helper()
	var all []string
	for _, object := range b.objects(path...) {
		all = append(all, fmt.Sprint(object["name"]))
	}
	return all
}

// expect compares the fields of want, a JSON object, with those of the object at path, or of a list's only one.
func (b broker) expect(want string, path ...string) {
	b.t.Helper()
	answer := b.must(http.MethodGet, "", path...)
	got := decode[any](b.t, answer)
	if list, ok := got.([]any); ok && len(list) == 1 {
		got = list[0]
	}
	object, _ := got.(map[string]any)
	// Only some versions add the type to a queue's arguments.
	if arguments, ok := object["arguments"].(map[string]any); ok {
		delete(arguments, "x-queue-type")
	}
	for field, value := range decode[map[string]any](b.t, want) {
		if !reflect.DeepEqual(object[field], value) {
			b.t.Fatalf("%q: want %s = %v, got %s", path, field, value, answer)
		}
	}
}

// has is expect as a step's check.
func (b broker) has(want string, path ...string) resource.TestCheckFunc {
	return func(*terraform.State) error {
		b.expect(want, path...)
		return nil
	}
}

// disappears is the step that deletes a resource from outside.
func (b broker) disappears(config, address string, path ...string) resource.TestStep {
	return acctest.DisappearsStep(config, address, func(acctest.Attributes) error {
		b.remove(path...)
		return nil
	})
}

// discard deletes an object when the test ends, if it is still there.
func (b broker) discard(path ...string) {
	b.t.Cleanup(func() { b.send(http.MethodDelete, "", path) })
}

func (b broker) newVhost() string {
	b.t.Helper()
	name := acctest.Name()
	b.put("{}", "vhosts", name)
	b.discard("vhosts", name)
	return name
}

func (b broker) newUser(tags string) string {
	b.t.Helper()
	name := acctest.Name()
	b.put(fmt.Sprintf(`{"password": %q, "tags": %q}`, acctest.Password, tags), "users", name)
	b.discard("users", name)
	return name
}

func (b broker) permit(vhost, user, pattern string) {
	b.t.Helper()
	b.put(fmt.Sprintf(`{"configure": %[1]q, "write": %[1]q, "read": %[1]q}`, pattern), "permissions", vhost, user)
}

func (b broker) newQueue(vhost, name, queueType string) {
	b.t.Helper()
	b.put(fmt.Sprintf(`{"durable": true, "arguments": {"x-queue-type": %q}}`, queueType), "queues", vhost, name)
}

// held returns how many messages, acknowledged or not, those classic queues of a vhost hold whose names have the prefix.
func (b broker) held(vhost, prefix string) int {
	b.t.Helper()
	_, answer := b.sendWith("disable_stats=true&enable_queue_totals=true", http.MethodGet, "", segments{"queues", vhost})
	total := 0
	for _, queue := range decode[[]struct {
		Name     string
		Messages int
	}](b.t, answer) {
		if strings.HasPrefix(queue.Name, prefix) {
			total += queue.Messages
		}
	}
	return total
}

// awaitQueue returns the name of the first queue that has the prefix.
func (b broker) awaitQueue(vhost, prefix string) (name string) {
	b.t.Helper()
	acctest.Eventually(b.t, "a queue "+prefix, func() error {
		for _, name = range b.names("queues", vhost) {
			if strings.HasPrefix(name, prefix) {
				return nil
			}
		}
		return errors.New("there is none")
	})
	return name
}

type overview struct {
	Version   string `json:"rabbitmq_version"`
	Listeners []struct {
		Protocol string `json:"protocol"`
		Port     int    `json:"port"`
	} `json:"listeners"`
}

func (b broker) overview() overview {
	b.t.Helper()
	return decode[overview](b.t, broker{t: b.t, login: b.first}.must(http.MethodGet, "", "overview"))
}

func (b broker) isVersion3() bool {
	b.t.Helper()
	return strings.HasPrefix(b.overview().Version, "3.")
}

// authority returns the certificate that the server's own is signed with, which it sends last.
func (b broker) authority() string {
	b.t.Helper()
	dialer := tls.Dialer{Config: &tls.Config{InsecureSkipVerify: true}}
	connection, err := dialer.DialContext(b.t.Context(), "tcp", b.address("https"))
	acctest.Must(b.t, err)
	defer connection.Close()
	secured, _ := connection.(*tls.Conn)
	chain := secured.ConnectionState().PeerCertificates
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: chain[len(chain)-1].Raw}))
}

// session connects as a user that newUser made.
func (b broker) session(vhost, user string) *amqp.Connection {
	b.t.Helper()
	connection, err := b.as(user, acctest.Password).dial(vhost)
	acctest.Must(b.t, err)
	return connection
}

// address returns the host and port of another of the server's listeners.
func (b broker) address(protocol string) (address string) {
	b.t.Helper()
	// A node that has just started opens a port before it lists it.
	acctest.Eventually(b.t, "the listener for "+protocol, func() error {
		for _, listener := range b.overview().Listeners {
			if listener.Protocol == protocol {
				address = net.JoinHostPort(b.login.Hostname(), strconv.Itoa(listener.Port))
				return nil
			}
		}
		return errors.New("the server has none")
	})
	return address
}

// uri returns the AMQP URI of a vhost. It escapes more than net/url would, as the server's own parser demands.
func (b broker) uri(vhost string) string {
	b.t.Helper()
	escape := func(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }
	password, _ := b.login.User.Password()
	return fmt.Sprintf("amqp://%s:%s@%s/%s", escape(b.login.User.Username()), escape(password), b.address("amqp"),
		escape(vhost))
}

// dial returns once the server lists the connection, which it does a moment after it has opened it.
func (b broker) dial(vhost string) (*amqp.Connection, error) {
	connection, err := amqp.Dial(b.uri(vhost))
	if err != nil {
		return nil, err
	}
	b.t.Cleanup(func() { _ = connection.Close() })
	acctest.Eventually(b.t, "the connection to be listed", func() error {
		listed := broker{t: b.t, login: b.first}.names("connections", "username", b.login.User.Username())
		if !slices.Contains(listed, fmt.Sprint(connection.LocalAddr(), " -> ", connection.RemoteAddr())) {
			return fmt.Errorf("there are only %q", listed)
		}
		return nil
	})
	return connection, nil
}

func (b broker) channel(vhost string) channel {
	b.t.Helper()
	connection, err := b.dial(vhost)
	acctest.Must(b.t, err)
	opened, err := connection.Channel()
	acctest.Must(b.t, err)
	acctest.Must(b.t, opened.Confirm(false))
	return channel{t: b.t, Channel: opened}
}

type channel struct {
	*amqp.Channel
	t testing.TB
}

// publish returns once the server has the message.
func (c channel) publish(exchange, key, body string) {
	c.t.Helper()
	confirmation, err := c.PublishWithDeferredConfirm(exchange, key, false, false,
		amqp.Publishing{Body: []byte(body), DeliveryMode: amqp.Persistent})
	acctest.Must(c.t, err)
	if !confirmation.Wait() {
		c.t.Fatalf("the message %q was refused", body)
	}
}

// fill publishes that many messages of five bytes to a queue.
func (c channel) fill(queue string, messages int) {
	c.t.Helper()
	for range messages {
		c.publish("", queue, "hello")
	}
}

// hold fills a queue with messages that its other consumers do not get, as this one outranks them and acknowledges none.
func (c channel) hold(queue string, messages int) {
	c.t.Helper()
	_, err := c.Consume(queue, "", false, false, false, false, amqp.Table{"x-priority": 10})
	acctest.Must(c.t, err)
	c.fill(queue, messages)
}

// receive demands a message with that body, and leaves it unacknowledged.
func (c channel) receive(queue, body string, arguments amqp.Table) amqp.Delivery {
	c.t.Helper()
	acctest.Must(c.t, c.Qos(1, 0, false))
	deliveries, err := c.Consume(queue, "", false, false, false, false, arguments)
	acctest.Must(c.t, err)
	select {
	case delivery := <-deliveries:
		if string(delivery.Body) != body {
			c.t.Fatalf("queue %q gave %q, want %q", queue, delivery.Body, body)
		}
		return delivery
	case <-time.After(sandbox.StartTimeout):
		c.t.Fatalf("queue %q never gave %q", queue, body)
		return amqp.Delivery{}
	}
}

func (c channel) ready(queue string) int {
	c.t.Helper()
	declared, err := c.QueueDeclarePassive(queue, true, false, false, false, nil)
	acctest.Must(c.t, err)
	return declared.Messages
}

// expectOpen asks the server, since a client hears of a closed connection only later.
func expectOpen(t *testing.T, connections ...*amqp.Connection) {
	t.Helper()
	for i, connection := range connections {
		if _, err := connection.Channel(); err != nil {
			t.Fatalf("connection %d was closed: %v", i, err)
		}
	}
}

func awaitClosed(t *testing.T, connection *amqp.Connection) {
	t.Helper()
	acctest.Eventually(t, "the connection to close", func() error {
		if !connection.IsClosed() {
			return errors.New("it is open")
		}
		return nil
	})
}
