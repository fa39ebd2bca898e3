package postgresql

import (
	"fmt"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

func TestEndpoint(t *testing.T) {
	t.Parallel()
	for address, want := range map[string]string{
		"postgres://admin:secret@db/postgres?sslmode=prefer&application_name=ci":   "[db:5432] ",
		"postgres://db:6432/postgres?sslmode=require&target_session_attrs=primary": "[db:6432] sslmode=require",
		"postgres://[::1]:5432/postgres?sslmode=verify-ca":                         "[[::1]:5432] sslmode=verify-ca",
		"postgres://db/postgres?sslmode=disable":                                   "[db:5432] sslmode=disable",
		"postgres://a:1,b:2/postgres?sslmode=verify-full&target_session_attrs=primary": "[a:1 b:2] " +
			"sslmode=verify-full&target_session_attrs=primary",
		"postgres:///postgres?host=/run/postgresql": "[] ",
	} {
		c, err := New(client.NewSettings(address), Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprintf("%s %s", c.Endpoint().Addresses, c.Endpoint().Options.Encode()); got != want {
			t.Errorf("%s: got %q, want %q", address, got, want)
		}
	}
}
