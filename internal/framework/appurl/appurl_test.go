package appurl

import (
	"net/url"
	"testing"

	"pgregory.net/rapid"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

func TestURL_parsesBackToWhatWentIn(t *testing.T) {
	endpoint := client.Endpoint{Scheme: "db", Addresses: []string{"db.internal:1"}, Options: url.Values{"tls": {"a b"}}}
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringN(1, 20, -1)
		given := parts{username: text.Draw(t, "username"), password: text.Draw(t, "password"), scope: text.Draw(t, "scope")}
		written, err := given.at(endpoint)
		if err != nil {
			t.Fatal(err)
		}
		parsed, err := url.Parse(written.URL)
		if err != nil {
			t.Fatal(err)
		}
		password, _ := parsed.User.Password()
		if got := (parts{username: parsed.User.Username(), password: password, scope: parsed.Path[1:]}); got != given ||
			parsed.Host != "db.internal:1" || parsed.Query().Get("tls") != "a b" {
			t.Fatalf("%s gives %+v", written.URL, got)
		}
	})
}

func TestURL_takesAnotherHostOrPort(t *testing.T) {
	nodes := []string{"a:1", "[::1]:2"}
	for want, test := range map[string]struct {
		parts
		addresses []string
	}{
		"db://u@a:1,[::1]:2": {parts{}, nodes},
		"db://u@a:9,[::1]:9": {parts{port: 9}, nodes},
		"db://u@pool:1":      {parts{host: "pool"}, nodes},
		"db://u@[::2]:9":     {parts{host: "::2", port: 9}, nil},
		"db://u@cluster":     {parts{}, []string{"cluster"}},
	} {
		test.username = "u"
		if got, err := test.at(client.Endpoint{Scheme: "db", Addresses: test.addresses}); err != nil || got.URL != want {
			t.Errorf("got %+v, %v, want %s", got, err, want)
		}
	}
	if _, err := (parts{host: "pool"}).at(client.Endpoint{}); err == nil {
		t.Error("a server with no address needs a port too")
	}
	if checkHost("pool:5432") == nil || checkHost("a/b") == nil || checkHost("pool.internal") != nil {
		t.Error("only a bare host is a host")
	}
}
