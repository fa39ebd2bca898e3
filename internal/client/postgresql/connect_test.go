package postgresql

import (
	"crypto/tls"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

func TestParseConfig_settingsWinOverTheURL(t *testing.T) {
	t.Parallel()
	settings := client.NewSettings(
		" PostgreSQL://old:secret@one.invalid:5433,two.invalid:5434/shop?sslmode=disable&application_name=ci\r\n")
	settings.Username, settings.TLS = "a b+c@d", &tls.Config{}
	config, err := parseConfig(settings)
	if err != nil {
		t.Fatal(err)
	}
	if config.User != settings.Username || config.Password != "secret" || config.Database != "shop" ||
		config.RuntimeParams["application_name"] != "ci" {
		t.Errorf("got %+v", config)
	}
	if len(config.Fallbacks) != 1 {
		t.Fatalf("got %d further attempts, want one for the second host", len(config.Fallbacks))
	}
	for host, got := range map[string]*tls.Config{
		"one.invalid": config.TLSConfig, "two.invalid": config.Fallbacks[0].TLSConfig,
	} {
		if got == nil || got.ServerName != host || got.InsecureSkipVerify {
			t.Errorf("%s is not verified: %+v", host, got)
		}
	}
}

func TestParseConfig_errorNamesTheCauseAndNotThePassword(t *testing.T) {
	t.Parallel()
	_, err := parseConfig(client.NewSettings("postgres://admin@db.invalid/shop?password=s3cr3t&sslmode=strict"))
	if err == nil || !strings.Contains(err.Error(), "sslmode") || strings.Contains(err.Error(), "s3cr3t") {
		t.Errorf("got %v", err)
	}
}
