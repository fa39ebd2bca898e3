package postgresql

import (
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestValidateConninfo(t *testing.T) {
	t.Parallel()
	for conninfo, valid := range map[string]bool{
		"host=db dbname = shop password='a b\\'c' port=":              true,
		`password=a\ b user=it's`:                                     true,
		"postgresql://u:p%20%2F@one:5432,[::1]/shop?sslmode=require&": true,
		"postgres:///shop?host=/run/postgresql&user=ann@corp":         true,
		"host=db password=two words":                                  false,
		"host=db password=two more=words":                             false,
		"password='unended":                                           false,
		"postgres://u:sla/sh@db/shop":                                 false,
		"postgres://u:12/34@db/shop":                                  false,
		"postgres://u:at@sign@db/shop":                                false,
		"postgres://u:100%@db/shop":                                   false,
		"postgres://u:two words@db/shop":                              false,
		"postgres://db/shop?password=this&that":                       false,
	} {
		if err := validateConninfo(conninfo, false); (err == nil) != valid {
			t.Errorf("%s: got %v", conninfo, err)
		}
	}
}

func TestValidateConninfo_takesAnyPasswordThatIsEscaped(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		password := rapid.StringMatching(`[^\x00]*`).Draw(t, "password")
		for _, conninfo := range []string{
			"host=db password='" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(password) + "' port=5432",
			(&url.URL{Scheme: "postgres", User: url.UserPassword("u", password), Host: "db", Path: "/shop"}).String(),
		} {
			if err := validateConninfo(conninfo, false); err != nil {
				t.Fatalf("%s: %v", conninfo, err)
			}
			if holdsSecret(conninfo) != (password != "") {
				t.Fatalf("%s: wrong about its password", conninfo)
			}
		}
	})
}

func TestHoldsSecret(t *testing.T) {
	t.Parallel()
	for conninfo, want := range map[string]bool{
		"": false,
		"host=db passfile=/etc/pgpass sslkey=client.key": false,
		"application_name='password=none' password=":     false,
		"postgres://ann@db:5432/shop?sslmode=require":    false,
		"host=db password = secret":                      true,
		"sslkey=client.key sslpassword=secret":           true,
		"postgres://:secret@db/shop":                     true,
		"postgres://db/shop?user=ann&password=secret":    true,
		"postgres://db/shop?pass%77ord=secret":           true,
	} {
		if got := holdsSecret(conninfo); got != want {
			t.Errorf("%s: got %t", conninfo, got)
		}
	}
}
