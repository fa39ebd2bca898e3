package s3

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// fake is a server that answers as a test says, for what no real one does on demand.
type fake struct {
	*Client
	mutex    sync.Mutex
	requests []string
}

func newFake(t *testing.T, answer func(w http.ResponseWriter, r *http.Request)) *fake {
	t.Helper()
	f := &fake{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.mutex.Lock()
		f.requests = append(f.requests, r.Method+" "+r.URL.RequestURI())
		f.mutex.Unlock()
		answer(w, r)
	}))
	t.Cleanup(server.Close)
	f.Client = newClient(t, client.NewSettings("http://key:secret@"+server.Listener.Addr().String()))
	return f
}

func newClient(t *testing.T, settings client.Settings) *Client {
	t.Helper()
	c, err := New(settings, Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

// count returns how many requests have held the text.
func (f *fake) count(text string) int {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return strings.Count(strings.Join(f.requests, "\n"), text)
}

func refuse(w http.ResponseWriter, status int, code string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, "<Error><Code>%s</Code><Message>Refused.</Message></Error>", code)
}

func TestNew_refusesURLs(t *testing.T) {
	for address, says := range map[string]string{
		"s3://host":                     "does not start with",
		"https://host/bucket":           "has a path",
		"https://host?path_style=maybe": "neither true nor false",
		"https://host?secret=s3cr3t":    "a parameter other than",
	} {
		if _, err := New(client.NewSettings(address), Options{}); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: got %v, want %q", address, err, says)
		}
	}
}

func TestPing_withoutKeysDialsNothing(t *testing.T) {
	t.Setenv("AWS_ACCESS_KEY_ID", "key")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "secret")
	f := newFake(t, func(http.ResponseWriter, *http.Request) {})
	err := newClient(t, client.NewSettings(f.Server().Endpoint)).Ping(t.Context())
	if err == nil || !strings.Contains(err.Error(), "access key") || f.count("/") > 0 {
		t.Errorf("got %v after the requests %q", err, f.requests)
	}
}

func TestClient_virtualHostsOverTLS(t *testing.T) {
	requests := make(chan *http.Request, 1)
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests <- r
		fmt.Fprintln(w, "<ListBucketResult/>")
	}))
	defer server.Close()
	// The test server's certificate has this name, which is never resolved.
	settings := client.NewSettings("http://key:secret@example.com?path_style=false&region=eu-west-1&session_token=a+b%3D")
	settings.TLS = &tls.Config{RootCAs: x509.NewCertPool(), ServerName: "example.com"}
	settings.TLS.RootCAs.AddCert(server.Certificate())
	settings.Dial = func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, server.Listener.Addr().String())
	}
	if _, err := newClient(t, settings).FindBucket(t.Context(), "site"); err != nil {
		t.Fatal(err)
	}
	r := <-requests
	if r.Host+r.URL.Path != "site.example.com/" || r.Header.Get("X-Amz-Security-Token") != "a+b=" ||
		!strings.Contains(r.Header.Get("Authorization"), "/eu-west-1/s3/") {
		t.Errorf("the request went to %s%s with %v", r.Host, r.URL, r.Header)
	}
}

func TestClient_onlyS3SaysAbsent(t *testing.T) {
	for name, answer := range map[string]http.HandlerFunc{
		"a bare 404":  http.NotFound,
		"a refusal":   func(w http.ResponseWriter, _ *http.Request) { refuse(w, http.StatusForbidden, "AccessDenied") },
		"a dead link": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) },
	} {
		f, ctx := newFake(t, answer), t.Context()
		_, bucket := f.FindBucket(ctx, "site")
		_, object := f.FindObject(ctx, "site", "key", "", false)
		_, policy := f.FindPolicy(ctx, "site")
		_, cors := f.FindCORS(ctx, "site")
		_, lifecycle := f.FindLifecycle(ctx, "site")
		_, settings := f.FindAllSettings(ctx, "site")
		_, _, data := f.FindData(ctx, "site")
		for i, err := range []error{bucket, object, policy, cors, lifecycle, settings, data} {
			if err == nil || errors.Is(err, client.ErrNotFound) {
				t.Errorf("%s: read %d gave %v", name, i, err)
			}
		}
	}
	page := newFake(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "<html></html>") })
	if err := page.Ping(t.Context()); err == nil || !strings.Contains(err.Error(), "does not lead to an S3 server") {
		t.Errorf("a web page gave %v", err)
	}
}

func TestFindBucket_emptyListingOfSeaweedFSIsNoProof(t *testing.T) {
	f := newFake(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodHead {
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprintln(w, "<ListBucketResult/>")
	})
	f.software.Store(new("SeaweedFS"))
	_, found := f.FindBucket(t.Context(), "site")
	created := f.CreateObject(t.Context(), Object{Bucket: "site", Key: "page"})
	if !client.IsTransient(found) || !client.IsTransient(created) || f.count("PUT") > 0 {
		t.Errorf("got %v and %v after %q", found, created, f.requests)
	}
}

func TestClient_unknownSettingIsNeverWritten(t *testing.T) {
	f, ctx := newFake(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "<ListBucketResult/>") }), t.Context()
	for i, err := range []error{
		f.DeleteCORS(ctx, "site"), f.DeleteLifecycle(ctx, "site"), f.DeletePolicy(ctx, "site"), f.SetBucketTags(ctx, "site", nil),
		f.SetEncryption(ctx, "site", Encryption{}), f.SetVersioning(ctx, "site", true), f.SetLock(ctx, "site", Lock{}),
		f.SetCORS(ctx, CORS{Bucket: "site"}),
	} {
		if !errors.Is(err, client.ErrUnsupported) {
			t.Errorf("write %d gave %v", i, err)
		}
	}
	if settings, err := f.FindAllSettings(ctx, "site"); err != nil || settings.Known != (Parts{}) {
		t.Errorf("an import read %+v, %v", settings, err)
	}
	if f.count("DELETE")+f.count("PUT") > 0 {
		t.Errorf("the server, which takes each for a request about the bucket, got %q", f.requests)
	}
}

// endless lists versions of today without end, after so many pages of delete markers. Its bucket is a year old.
func endless(t *testing.T, markerPages int) *fake {
	pages, now := 0, time.Now().UTC()
	return newFake(t, func(w http.ResponseWriter, r *http.Request) {
		switch query := r.URL.Query(); {
		case r.URL.Path == "/":
			fmt.Fprintf(w, "<%s><Buckets><Bucket><Name>site</Name><CreationDate>%s</CreationDate></Bucket></Buckets></%[1]s>",
				rootOfBuckets, now.AddDate(-1, 0, 0).Format(time.RFC3339))
		case query.Has("lifecycle"):
			refuse(w, http.StatusNotFound, "NoSuchLifecycleConfiguration")
		case query.Has("versions"):
			kind := "Version"
			if pages++; pages <= markerPages {
				kind = "DeleteMarker"
			}
			fmt.Fprintf(w, "<ListVersionsResult><IsTruncated>true</IsTruncated><NextKeyMarker>%d</NextKeyMarker>", pages)
			for i := range 1000 {
				fmt.Fprintf(w, "<%s><Key>%d-%d</Key><IsLatest>true</IsLatest><LastModified>%s</LastModified></%[1]s>",
					kind, pages, i, now.Format(time.RFC3339))
			}
			fmt.Fprintln(w, "</ListVersionsResult>")
		}
	})
}

func TestFindData_stopsAtTheFirstVersion(t *testing.T) {
	f := endless(t, 2)
	if version, found, err := f.FindData(t.Context(), "site"); !found || version.Key != "3-0" || f.count("GET") != 3 {
		t.Errorf("got %+v, %v after %d requests", version, err, f.count("GET"))
	}
}

func TestFindRemainder_withoutTheRightToListVersions(t *testing.T) {
	f := newFake(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !r.URL.Query().Has("list-type"):
			refuse(w, http.StatusForbidden, "AccessDenied")
		case r.URL.Path == "/full/":
			fmt.Fprintln(w, "<ListBucketResult><Contents><Key>upload</Key></Contents></ListBucketResult>")
		default:
			fmt.Fprintln(w, "<ListBucketResult/>")
		}
	})
	if left, err := f.FindRemainder(t.Context(), "full"); err != nil || !left.Foreign || left.Key != "upload" {
		t.Errorf("a full bucket gave %+v, %v", left, err)
	}
	if _, err := f.FindRemainder(t.Context(), "bare"); !errors.Is(err, client.ErrPermission) {
		t.Errorf("a bucket that may have old versions gave %v", err)
	}
}

func TestDeleteBucket_leavesDataThatHasJustArrived(t *testing.T) {
	f := endless(t, 1)
	if err := f.DeleteBucket(t.Context(), "site"); err == nil || f.count("DELETE")+f.count("POST") > 0 {
		t.Errorf("got %v after %q", err, f.requests)
	}
}

func TestFindExpiring_limits(t *testing.T) {
	f := endless(t, 0)
	expiring := func(days int64) error {
		found, err := f.FindExpiring(t.Context(), Lifecycle{Bucket: "site", Rules: []Rule{{ID: "old", Enabled: true, ExpireDays: days}}})
		if len(found) > 0 {
			t.Errorf("objects of today expire: %+v", found)
		}
		return err
	}
	if err := expiring(400); err != nil {
		t.Errorf("a bucket younger than the expiry gave %v after %q", err, f.requests)
	}
	if err := expiring(30); err == nil || !strings.Contains(err.Error(), "10000 versions") || f.count("versions") != 22 {
		t.Errorf("an older one gave %v after %d pages", err, f.count("versions"))
	}
}

func TestFindExpiring_objectOlderThanItsBucket(t *testing.T) {
	now := time.Now().UTC()
	f := newFake(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/":
			fmt.Fprintf(w, "<%s><Buckets><Bucket><Name>site</Name><CreationDate>%s</CreationDate></Bucket></Buckets></%[1]s>",
				rootOfBuckets, now.Format(time.RFC3339))
		case r.URL.Query().Has("lifecycle"):
			refuse(w, http.StatusNotFound, "NoSuchLifecycleConfiguration")
		default:
			fmt.Fprintf(w, "<ListVersionsResult><Version><Key>replica</Key><IsLatest>true</IsLatest>"+
				"<LastModified>%s</LastModified></Version></ListVersionsResult>", now.AddDate(-1, 0, 0).Format(time.RFC3339))
		}
	})
	found, err := f.FindExpiring(t.Context(), Lifecycle{Bucket: "site", Rules: []Rule{{ID: "old", Enabled: true, ExpireDays: 30}}})
	if err != nil || len(found) != 1 || found[0].Example != "replica" {
		t.Errorf("got %+v, %v", found, err)
	}
}
