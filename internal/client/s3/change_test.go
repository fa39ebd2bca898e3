package s3

import (
	"errors"
	"io"
	"net/http"
	"sync"
	"testing"
)

// A real SeaweedFS does this to about one bucket in forty, and only while it is busy.
func TestChange_putsBackAPolicyThatAnotherSettingUndid(t *testing.T) {
	const (
		allow = `{"Statement":[{"Action":"s3:GetObject","Effect":"Allow","Principal":"*","Resource":"arn:aws:s3:::site/*"}]}`
		deny  = `{"Statement":[{"Action":"s3:GetObject","Effect":"Deny","Principal":"*","Resource":"arn:aws:s3:::site/*"}]}`
	)
	for name, policies := range map[string]struct{ cached, wanted string }{
		"a new one": {"", deny}, "a changed one": {allow, deny}, "a removed one": {allow, ""},
	} {
		t.Run(name, func(t *testing.T) {
			var mutex sync.Mutex
			stored := policies.cached
			server := newFake(t, func(w http.ResponseWriter, r *http.Request) {
				mutex.Lock()
				defer mutex.Unlock()
				body, _ := io.ReadAll(r.Body)
				switch {
				case !r.URL.Query().Has("policy"):
					refuse(w, http.StatusNotImplemented, "NotImplemented")
				case r.Method != http.MethodGet:
					stored = string(body)
					w.WriteHeader(http.StatusNoContent)
				case stored == "":
					refuse(w, http.StatusNotFound, "NoSuchBucketPolicy")
				default:
					_, _ = io.WriteString(w, stored)
				}
			})
			server.software.Store(new("SeaweedFS"))
			setPolicy := func() error { return server.SetPolicy(t.Context(), Policy{Bucket: "site", Document: policies.wanted}) }
			if policies.wanted == "" {
				setPolicy = func() error { return server.DeletePolicy(t.Context(), "site") }
			}

			err := errors.Join(setPolicy(), server.change(t.Context(), "site", func() error {
				mutex.Lock()
				defer mutex.Unlock()
				stored = policies.cached
				return nil
			}))
			if err != nil || stored != policies.wanted {
				t.Errorf("the policy is %q, want %q; the error is %v", stored, policies.wanted, err)
			}
		})
	}
}
