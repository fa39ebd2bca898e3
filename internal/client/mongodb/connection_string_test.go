package mongodb

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

func TestConnectionString(t *testing.T) {
	for address, want := range map[string]string{
		"mongodb://db.example":                                         "[db.example] no login",
		" MongoDB://app:p%40ss@a:1,b,[::1]:3?replicaSet=rs\r\n":        "[a:1 b [::1]:3] app p@ss admin",
		"mongodb://app:p@ss:1@a/shop":                                  "[a] app p@ss:1 shop",
		"mongodb://app:secret@a/shop?authSource=users&appName=me@work": "[a] app secret users",
		"mongodb://a/?authMechanism=MONGODB-X509":                      "[a]   $external",
	} {
		parsed, err := parseConnectionString(client.NewSettings(address))
		if err != nil {
			t.Errorf("%q: %v", address, err)
			continue
		}
		driver, _ := parsed.driverOptions(parsed.password)
		got := fmt.Sprint(driver.Hosts, " no login")
		if login := driver.Auth; login != nil {
			got = fmt.Sprintf("%v %s %s %s", driver.Hosts, login.Username, login.Password, login.AuthSource)
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", address, got, want)
		}
	}
}

func TestAnyLoginReachesTheDriverUnchanged(t *testing.T) {
	texts := rapid.StringOfN(rapid.SampledFrom([]rune(`a:/?#@%+&=,$ "\ä[]`)), 1, 8, -1)
	for seed := range 200 {
		settings := client.NewSettings("mongodb://other:other@a:1,b:2/shop")
		settings.Username = texts.Example(seed)
		password := texts.Example(seed + 1000)
		parsed, err := parseConnectionString(settings)
		if err != nil {
			t.Fatalf("%q: %v", settings.Username, err)
		}
		driver, err := parsed.driverOptions(password)
		if err != nil || driver.Auth.Username != settings.Username || driver.Auth.Password != password || len(driver.Hosts) != 2 {
			t.Fatalf("%q and %q became %+v, %v", settings.Username, password, driver, err)
		}
	}
}

func TestBadConnectionStringsKeepTheirSecret(t *testing.T) {
	for address, want := range map[string]string{
		"mongodb://app:s3cr3t@rest/more@a":                `"@" after its host`,
		"mongodb://app:s3cr3t":                            "not a valid connection string",
		"mongodb://app:s3cr3t@":                           "names no host",
		"mongodb://:s3cr3t@a":                             "no username",
		"mongodb://app:s3cr3t@a/?w=1&tls=maybe":           "not a valid connection string",
		"mongodb://app:s3cr3t@a,b/?directConnection=true": "not a valid connection string",
		"postgres://app:s3cr3t@a":                         "does not start with mongodb://",
	} {
		if _, err := New(client.NewSettings(address)); err == nil || !strings.Contains(err.Error(), want) ||
			strings.Contains(err.Error(), "s3cr3t") {
			t.Errorf("%q: got %v, want %q", address, err, want)
		}
	}
}

func TestSRVIsCheckedWithoutALookup(t *testing.T) {
	address := connectionString{scheme: schemeSRV, query: "srvMaxHosts=2&w=1&SRVServiceName=db"}.withoutLookup()
	if address.scheme != schemeHosts || address.query != "w=1" {
		t.Errorf("got %+v", address)
	}
}
