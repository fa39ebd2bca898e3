package rabbitmq_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/datatier/terraform-provider-datatier/names"
)

var urlVariable = names.RabbitMQ.Variable(names.DefaultServer, names.SettingURL)

// front is a reverse proxy before the management API, which records the requests.
type front struct {
	url string

	mutex sync.Mutex
	seen  []string
}

// newFront lets intercept, if it is not nil, answer a request in the server's place.
func newFront(b broker, intercept func(http.ResponseWriter, *http.Request) bool) *front {
	f := &front{}
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: b.login.Scheme, Host: b.login.Host})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.mutex.Lock()
		f.seen = append(f.seen, r.Method+" "+r.URL.EscapedPath())
		f.mutex.Unlock()
		if intercept == nil || !intercept(w, r) {
			proxy.ServeHTTP(w, r)
		}
	}))
	b.t.Cleanup(server.Close)
	f.url = (&url.URL{Scheme: "http", User: b.login.User, Host: server.Listener.Addr().String()}).String()
	return f
}

func (f *front) requests() []string {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return slices.Clone(f.seen)
}

// newEditingFront passes each JSON object that a GET of such a path returns, alone or in a list, through edit.
func newEditingFront(b broker, edits map[string]func(object map[string]any)) *front {
	return newFront(b, func(w http.ResponseWriter, r *http.Request) bool {
		path := strings.Split(strings.TrimPrefix(r.URL.Path, "/api/"), "/")
		edit := edits[path[0]]
		if edit == nil || r.Method != http.MethodGet {
			return false
		}
		status, answer := b.sendWith(r.URL.RawQuery, r.Method, "", path)
		body := decode[any](b.t, answer)
		objects, _ := body.([]any)
		for _, object := range append(objects, body) {
			if fields, ok := object.(map[string]any); ok && status == http.StatusOK {
				edit(fields)
			}
		}
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(body)
		return true
	})
}
