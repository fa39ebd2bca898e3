package etcd

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

func TestParseEndpoints(t *testing.T) {
	for list, want := range map[string][]endpoint{
		"a":                             {{"a", "2379", false}},
		" HTTPS://a:1/\r\n":             {{"a", "1", true}},
		"a:1,b:2":                       {{"a", "1", false}, {"b", "2", false}},
		"https://a:1, b":                {{"a", "1", true}, {"b", "2379", true}},
		"https://a:1, http://[::1]:2":   {{"a", "1", true}, {"::1", "2", false}},
		"http://root:p,w%40@a,b":        {{"a", "2379", false}, {"b", "2379", false}},
		"http://root:p,w%40@a,http://b": {{"a", "2379", false}, {"b", "2379", false}},
	} {
		got, login, err := parseEndpoints(list, false)
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%q gives %v, %v; want %v", list, got, err, want)
		}
		if password, _ := login.Password(); strings.Contains(list, "@") && password != "p,w@" {
			t.Errorf("%q gives the password %q", list, password)
		}
	}
	if got, _, err := parseEndpoints("http://a", true); err != nil || !got[0].tls {
		t.Errorf("TLS settings lose to the URL: %v, %v", got, err)
	}
}

func TestParseEndpointsRefusesWithoutQuoting(t *testing.T) {
	for _, list := range []string{
		"", "a,", "ftp://root:secret@a", "http://root:secret/x@a", "http://root:secret%zz@a", "http://root:secret@a/v3",
		"http://root:secret",
	} {
		if _, _, err := parseEndpoints(list, false); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q gives %v", list, err)
		}
	}
}

func TestEndpoint(t *testing.T) {
	for address, want := range map[string]string{
		"root:secret@a,b:1":          "{http [a:2379 b:1] map[]}",
		"http://a,https://b,[::1]:2": "{https [b:2379 [::1]:2] map[]}",
	} {
		c, err := New(client.NewSettings(address))
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(c.Endpoint()); got != want {
			t.Errorf("%s: got %s, want %s", address, got, want)
		}
	}
}
