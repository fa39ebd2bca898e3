package nats

import (
	"slices"
	"strings"
	"testing"
)

func TestParseEndpoints(t *testing.T) {
	for list, want := range map[string]string{
		"host:4222":                           "nats://host:4222",
		" NATS://u:s3cr3t@a , tls://b:1,\r\n": "nats://a tls://b:1",
		"wss://s3cr3t@[::1]/nats":             "wss://[::1]/nats",
	} {
		endpoints, err := parseEndpoints(list)
		var got []string
		for _, parsed := range endpoints {
			got = append(got, parsed.url(false))
		}
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%q gives %q, %v", list, got, err)
		}
	}
	for _, list := range []string{",", "nats://", "http://u:s3cr3t@a", "nats://u:12,s3cr3t@a",
		"nats://u:s3cr3t@a?tls=true", "nats://s3cr3t%zz@a"} {
		if _, err := parseEndpoints(list); err == nil || strings.Contains(err.Error(), "s3cr3t") {
			t.Errorf("%q: want an error without the secret, got %v", list, err)
		}
	}
}

func TestAdvertisedServersInheritFromTheirSeed(t *testing.T) {
	seeds, err := parseEndpoints("tls://u:p@seed.example:4222")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	advertised := []string{"nats://10.0.0.2:4222", "nats://peer.example:4222", "nats://seed.example:4222"}
	for _, known := range seeds[0].withAdvertised(seeds, advertised) {
		got = append(got, known.url(false)+" "+known.tlsName+" "+known.login.String())
	}
	want := []string{"tls://seed.example:4222 seed.example u:p", "tls://10.0.0.2:4222 seed.example u:p",
		"tls://peer.example:4222 peer.example u:p"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
