package mysql

import (
	"crypto/tls"
	"fmt"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

func TestParseURL(t *testing.T) {
	for address, want := range map[string]string{
		"mysql://u:p%40ss@db.invalid/shop":               "u p@ss tcp db.invalid:3306 shop tls=true fallback=true",
		"MariaDB://u@[::1]:7?SSL_MODE=disabled":          "u  tcp [::1]:7  tls=false fallback=false",
		"mysql://u@db.invalid?ssl-mode=verify-identity":  "u  tcp db.invalid:3306  tls=true fallback=false",
		"mysql://u@localhost?socket=/run/mysqld/my.sock": "u  unix /run/mysqld/my.sock  tls=true fallback=true",
	} {
		config, database, err := parseURL(client.NewSettings(address))
		if err != nil {
			t.Fatal(err)
		}
		got := fmt.Sprintf("%s %s %s %s %s tls=%t fallback=%t",
			config.User, config.Passwd, config.Net, config.Addr, database, config.TLS != nil, config.AllowFallbackToPlaintext)
		if got != want {
			t.Errorf("%s gives %q, want %q", address, got, want)
		}
	}
	for address, want := range map[string]string{
		"mysql://u:hunter2@":                    "names no host",
		"mysql://db.invalid":                    "no user",
		"u:hunter2@tcp(db.invalid:3306)/":       "mysql://",
		"mysql://u:hunter2@db.invalid?tls=true": `unknown parameter "tls"`,
		"mysql://u@db.invalid?ssl-mode=maybe":   "ssl-mode is unknown",
		"mysql://u@db.invalid?ssl-ca=missing":   "reading ssl-ca",
	} {
		_, err := New(client.NewSettings(address))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gives %v, want %q", address, err, want)
		}
	}
}

func TestEndpoint(t *testing.T) {
	for _, test := range []struct {
		query string
		block *tls.Config
		want  string
	}{
		{query: "", want: "[db:3306] "},
		{query: "ssl-mode=DISABLED", want: "[db:3306] "},
		{query: "ssl-mode=REQUIRED", want: "[db:3306] ssl-mode=REQUIRED"},
		{query: "ssl-mode=VERIFY_CA", want: "[db:3306] ssl-mode=VERIFY_CA"},
		{query: "ssl-mode=DISABLED", block: &tls.Config{}, want: "[db:3306] ssl-mode=VERIFY_IDENTITY"},
		{block: &tls.Config{ServerName: "other"}, want: "[db:3306] ssl-mode=VERIFY_CA"},
		{query: "socket=/nowhere", want: "[] "},
	} {
		settings := client.NewSettings("mysql://admin:secret@db/own?" + test.query)
		settings.TLS = test.block
		config, _, err := parseURL(settings)
		if err != nil {
			t.Fatal(err)
		}
		endpoint := endpointOf(config)
		if got := fmt.Sprint(endpoint.Addresses, " ", endpoint.Options.Encode()); got != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}
