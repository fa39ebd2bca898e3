package etcd_test

import (
	"fmt"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	etcdsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/etcd"
)

func TestAccEtcdURL_basic(t *testing.T) {
	t.Parallel()
	at, raw, _ := own(t, etcdsandbox.Options{RootPassword: rootPassword})
	const user, password = "app@shop", acctest.Password + "github.com/datatier/terraform-provider-datatier/?#+,:"
	raw.must(raw.UserAdd(t.Context(), user, password))

	opened, err := at.Open(t, "datatier_etcd_url", fmt.Sprintf(`{"username": %q, "password": %q}`, user, password))
	acctest.Must(t, err)
	acctest.NewOutput(t, opened.String("url")).Omits("root")
	application, err := logIn(t, opened.String("url"), nil)
	acctest.Must(t, err)
	application.must(application.UserGet(t.Context(), user))
}
