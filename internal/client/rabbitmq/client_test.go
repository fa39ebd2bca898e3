package rabbitmq

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// serve returns a client of a stand-in server, which answers Ping itself.
func serve(t *testing.T, handler http.HandlerFunc) *Client {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/api/whoami" {
			_, _ = io.WriteString(w, `{"name": "admin", "tags": ["administrator"]}`)
			return
		}
		if r.URL.Path == "/api/overview" {
			_, _ = io.WriteString(w, `{"rabbitmq_version": "4.2.5"}`)
			return
		}
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	c, err := New(client.NewSettings(server.URL))
	if err == nil {
		t.Cleanup(c.Close)
		err = c.Ping(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func answer(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func TestNew(t *testing.T) {
	for address, want := range map[string]string{
		"http://u:p@mq:15672":     "http://mq:15672/api",
		" HTTPS://mq/ \r\n":       "https://mq/api",
		"https://mq/rabbit/api/":  "https://mq/rabbit/api",
		"https://mq/#/queues/%2F": "https://mq/api",
		"http://[::1]:15672/api":  "http://[::1]:15672/api",
	} {
		if c, err := New(client.NewSettings(address)); err != nil || c.api != want {
			t.Errorf("%q: got %+v, %v; want %s", address, c, err, want)
		}
	}
	if _, err := New(client.NewSettings("amqp://mq")); !strings.Contains(client.Remedy(err), "not of AMQP") {
		t.Errorf("an AMQP URL gave %v", err)
	}
}

func TestAuthorization(t *testing.T) {
	for username, want := range map[string]string{"": "Bearer token", "u": "Basic dTp0b2tlbg=="} {
		settings := client.NewSettings("http://mq")
		settings.Username, settings.Password = username, func(context.Context) (string, error) { return "token", nil }
		c, err := New(settings)
		if err != nil {
			t.Fatal(err)
		}
		if prepared, err := c.prepare(t.Context(), get("whoami")); err != nil ||
			prepared.Header.Get("Authorization") != want {
			t.Errorf("user %q: got %v, %v; want %s", username, prepared, err, want)
		}
	}
}

func TestErrors(t *testing.T) {
	kinds := []error{
		client.ErrNotFound,
		client.ErrAuthentication,
		client.ErrPermission,
		client.ErrUnsupported,
		client.ErrBusy,
		client.ErrUnreachable,
	}
	for _, test := range []struct {
		status int
		body   string
		kind   error
		says   string
	}{
		{404, `{"error": "Object Not Found", "reason": "Not Found"}`, client.ErrNotFound, `user "u" does not exist`},
		{404, `{"error": "not_found", "reason": "home node 'a' of durable queue 'q' in vhost '/' is down or inaccessible"}`,
			client.ErrBusy, "home node"},
		{404, `<html>Not Found</html>`, nil, "not RabbitMQ's management API"},
		{404, `{"error": "no route"}`, nil, "not RabbitMQ's management API"},
		{404, ``, nil, "not RabbitMQ's management API"},
		{405, ``, nil, "not RabbitMQ's management API"},
		{302, ``, nil, "302"},
		{200, `<html>Sign in</html>`, nil, "not RabbitMQ's management API"},
		{200, `{"name": "u", "ta`, client.ErrUnreachable, "EOF"},
		{401, `{"error": "not_authorized", "reason": "Not_Authorized"}`, client.ErrAuthentication, "refused"},
		{401, `{"error": "not_authorised", "reason": "Not administrator user"}`, client.ErrPermission, "administrator"},
		{401, `{"error": "not_authorised", "reason": "Access refused."}`, client.ErrPermission, "HTTP 401"},
		{400, `{"error": "bad_request", "reason": ["invalid_regexp", [40]]}`, nil, "regular expression"},
		{400, `{"error": "bad_request", "reason": "Validation failed\n\ncomponent shovel not found\n"}`,
			client.ErrUnsupported, "failed component"},
		{400, `{"error": "bad_request", "reason": "&quot;ampq://u:s3cr3t@mq&quot; not a valid URI"}`, nil, `"ampq://[redacted]@mq"`},
		{500, ``, nil, "HTTP 500"},
		{503, `busy`, client.ErrBusy, "HTTP 503"},
	} {
		_, err := serve(t, answer(test.status, test.body)).FindUser(t.Context(), "u")
		if err == nil || !strings.Contains(err.Error(), test.says) {
			t.Errorf("%d %s: got %v, want %q", test.status, test.body, err, test.says)
		}
		for _, kind := range kinds {
			if errors.Is(err, kind) != errors.Is(test.kind, kind) {
				t.Errorf("%d %s: %v is wrong about being %q", test.status, test.body, err, kind)
			}
		}
	}
}

func TestOnlyReadsAreResent(t *testing.T) {
	var requests atomic.Int32
	c := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1)%2 == 1 {
			answer(http.StatusServiceUnavailable, "")(w, r)
		} else {
			answer(http.StatusOK, `{"name": "u"}`)(w, r)
		}
	})
	if _, err := c.FindUser(t.Context(), "u"); err != nil {
		t.Errorf("the read gave %v", err)
	}
	if _, err := c.Publish(t.Context(), "/", "e", Message{}); !errors.Is(err, client.ErrBusy) || requests.Load() != 3 {
		t.Errorf("the publish gave %v, after %d requests in all", err, requests.Load())
	}
}

func TestConnectionThatEndsByItselfCountsAsClosed(t *testing.T) {
	var requests atomic.Int32
	c := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) == 1 {
			answer(http.StatusInternalServerError, "")(w, r)
			return
		}
		answer(http.StatusNotFound, `{"error": "Object Not Found", "reason": "Not Found"}`)(w, r)
	})
	if err := c.CloseConnection(t.Context(), Connection{Name: "ending"}, "reason"); err != nil || requests.Load() != 2 {
		t.Errorf("got %v after %d requests, want success after 2", err, requests.Load())
	}
}

func TestCutListingIsAnError(t *testing.T) {
	for _, body := range []string{``, `[`, `[{"name": "a"}`, `[{"name": "a"},`, `{"name": "a"}`} {
		if users, err := client.Collect(serve(t, answer(http.StatusOK, body)).ListUsers(t.Context())); err == nil {
			t.Errorf("%q was taken for %v", body, users)
		}
	}
}

// A real server answers so only if the deletion falls within the request.
func TestObjectThatIsDeletedDuringTheAnswerIsNotFound(t *testing.T) {
	for _, body := range []string{`"none"`, `"not_found"`} {
		_, err := serve(t, answer(http.StatusOK, body)).FindPermission(t.Context(), "shop", "app")
		if !errors.Is(err, client.ErrNotFound) {
			t.Errorf("for %s, got %v", body, err)
		}
	}
}

func TestVhostThatIsBeingDeletedIsNotTakenForOneWithNoName(t *testing.T) {
	const nameless = `{"default_queue_type": "classic"}`
	c := serve(t, func(w http.ResponseWriter, r *http.Request) {
		bodies := map[string]string{"/api/vhosts": `[` + nameless + `, {"name": "shop"}]`, "/api/vhosts/going": nameless}
		answer(http.StatusOK, cmp.Or(bodies[r.URL.Path], `[]`))(w, r)
	})
	if vhosts, err := client.Collect(c.ListVhosts(t.Context())); err != nil || len(vhosts) != 1 || vhosts[0].Name != "shop" {
		t.Errorf("listed %+v, %v", vhosts, err)
	}
	if vhost, err := c.FindVhost(t.Context(), "going"); !client.IsTransient(err) {
		t.Errorf("found %+v, %v", vhost, err)
	}
}

func TestPathKeepsEachName(t *testing.T) {
	segment := rapid.OneOf(rapid.String(), rapid.StringMatching(`[./%+#? a2FE]{0,4}`))
	for seed := range 500 {
		want := rapid.SliceOfN(segment, 1, 4).Example(seed)
		encoded, err := encodePath(want)
		if unsafe := slices.ContainsFunc(want,
			func(s string) bool { return s == "" || s == "." || s == ".." }); unsafe != (err != nil) {
			t.Fatalf("%q gave %v", want, err)
		} else if unsafe {
			continue
		}
		got := strings.Split(encoded, "/")[1:]
		for i := range got {
			got[i], _ = url.PathUnescape(got[i])
		}
		if !slices.Equal(got, want) || strings.ContainsAny(encoded, "?#+ ") {
			t.Fatalf("%q became %s", want, encoded)
		}
	}
}

func TestVersion3LosesItsShovelsBeforeTheirVhost(t *testing.T) {
	var deleted []string
	c := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodDelete {
			deleted = append(deleted, r.URL.Path)
		}
		answer(http.StatusOK, `[{"vhost": "v", "name": "s", "value": {"src-uri": "amqp://", "dest-uri": "amqp://"}}]`)(w, r)
	})
	product, _ := client.NewProduct("RabbitMQ", "3.13.7")
	c.abilities.Store(&abilities{product: product})
	err := c.DeleteVhost(t.Context(), "v")
	if want := []string{"/api/parameters/shovel/v/s", "/api/vhosts/v"}; err != nil || !slices.Equal(deleted, want) {
		t.Errorf("got %q and %v, want %q", deleted, err, want)
	}
}
