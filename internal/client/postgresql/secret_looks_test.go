package postgresql

import (
	"slices"
	"testing"
)

func TestSetting_LooksSecret(t *testing.T) {
	t.Parallel()
	for setting, want := range map[Setting]bool{
		{Name: "password_encryption", Value: "md5"}:          false,
		{Name: "app.token_lifetime", Value: "1h"}:            false,
		{Name: "app.hook", Value: "https://ann@host:443/a"}:  false,
		{Name: "app.hook", Value: "https://ann:x@host/a"}:    true,
		{Name: "app.link", Value: "host=db password = x"}:    true,
		{Name: "app.dbpassword", Value: "x"}:                 true,
		{Name: "archive_command", Value: "PGPASSWORD=x put"}: true,
	} {
		if got := setting.LooksSecret(); got != want {
			t.Errorf("%s = %s: got %t", setting.Name, setting.Value, got)
		}
	}
}

func TestSecretOptions(t *testing.T) {
	t.Parallel()
	got := SecretOptions(map[string]string{
		"user": "ann", "password_required": "false", "sslkey": "client.key", "token": "",
		"sslpassword": "x", "scram_client_key": "x", "secret_access_key": "x", "dsn": "UID=ann;PWD=x",
	})
	if want := []string{"dsn", "scram_client_key", "secret_access_key", "sslpassword"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
