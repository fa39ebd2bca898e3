package valkey_test

import (
	"fmt"
	"testing"

	driver "github.com/valkey-io/valkey-go"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	valkeybox "github.com/datatier/terraform-provider-datatier/internal/sandbox/valkey"
)

const urlType = "datatier_valkey_url"

func TestAccValkeyURL_basic(t *testing.T) {
	parallel(t)
	primary := startNode(t, valkeybox.Options{})
	replica, err := primary.StartReplica(t.Context())
	acctest.Must(t, err)
	sentinel, err := primary.StartSentinel(t.Context())
	acctest.Must(t, err)
	const user, password = "app@shop", acctest.Password + "github.com/datatier/terraform-provider-datatier/?#+,:"
	at(primary).run(t, "ACL", "SETUSER", user, "on", ">"+password, "~*", "+@all")
	config := fmt.Sprintf(`{"username": %q, "password": %q, "database": "2"}`, user, password)

	for way, address := range map[string]string{
		"primary": primary.URL() + "/5?client_name=own", "replica": replica.URL(),
		"sentinel": sentinel.URL() + "?master_set=" + valkeybox.MasterSet,
	} {
		opened, err := suite.At(address).Open(t, urlType, config)
		acctest.Must(t, err)
		acctest.NewOutput(t, opened.String("url")).Says("^redis://").Omits(valkeybox.Password, "own")
		options, err := driver.ParseURL(opened.String("url"))
		acctest.Must(t, err)
		options.DisableCache, options.Sentinel.Password = true, valkeybox.Password
		application, err := driver.NewClient(options)
		acctest.Must(t, err)
		acctest.Must(t, application.Do(t.Context(), application.B().Set().Key(way).Value("1").Build()).Error())
		application.Close()
		expect(t, "keys written by way of the "+way, at(primary).in("2").integer(t, "EXISTS", way), 1)
	}
	_, err = suite.Open(t, urlType, `{"username": "app", "database": "orders"}`)
	acctest.ExpectError(t, err, "not the number of a database")
}

func TestAccValkeyURL_tls(t *testing.T) {
	parallel(t)
	authority, err := sandbox.NewAuthority()
	acctest.Must(t, err)
	started := startNode(t, valkeybox.Options{Authority: authority})
	opened, err := suite.At(started.URL()+"?skip_verify").Open(t, urlType, `{"username": "app"}`)
	acctest.Must(t, err)
	expect(t, "the URL", opened.String("url"), "rediss://app@"+started.Address())
}
