package postgresql_test

import (
	"os"
	"regexp"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	pgsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/postgresql"
)

func TestAccPostgreSQL_guidesFirstConfigurationWorks(t *testing.T) {
	t.Parallel()
	server := startCluster(t, pgsandbox.Options{})
	guide, err := os.ReadFile("../../../templates/guides/postgresql.md")
	acctest.Must(t, err)
	// The environment stands in for the provider block, which comes first.
	workspace := server.suite().Workspace(t).Config(regexp.MustCompile("(?m)^variable [^`]*").FindString(string(guide)))
	workspace.Env["TF_VAR_app_password"] = rolePassword
	workspace.Apply()
	server.execAs(t, "shop_app", "shop", "CREATE TABLE sales.orders ()")
}
