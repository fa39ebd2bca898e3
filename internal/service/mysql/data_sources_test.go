package mysql_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

func TestAccMySQLDataSources_basic(t *testing.T) {
	t.Parallel()
	s := shared(t)
	user, database := s.user(), s.database()
	s.exec("CREATE VIEW %[1]s.big AS SELECT id FROM %[1]s.orders; CREATE USER %[2]s@'10.%%' ACCOUNT LOCK", database, user)
	t.Cleanup(func() { s.exec("DROP USER %s@'10.%%'", user) })
	version, _, _ := strings.Cut(s.value("SELECT VERSION()"), "-")

	var checks []resource.TestCheckFunc
	for source, attributes := range map[string]acctest.Attributes{
		"server.test": {"version": version, "flavor": s.pick("mysql", "mariadb"), "read_only": "false",
			"current_user": s.asAdmin().value("SELECT CURRENT_USER()")},
		"user.test": {"host": "%", "locked": "false",
			"auth_plugin": s.pick("caching_sha2_password", "mysql_native_password")},
		"users.test":     {"names.#": "1", "names.0": user, "users.#": "2", "users.1.host": "10.%", "users.1.locked": "true"},
		"databases.test": {"names.#": "1", "databases.0.name": database},
		"databases.none": {"names.#": "0", "databases.#": "0"},
		"tables.test":    {"names.#": "2", "names.1": "orders", "tables.0.type": "VIEW"},
	} {
		for name, value := range attributes {
			checks = append(checks, resource.TestCheckResourceAttr("data.datatier_mysql_"+source, name, value))
		}
	}
	runSteps(t, nil,
		resource.TestStep{
			Config:      `data "datatier_mysql_user" "test" { name = "tf-acc-nobody" }`,
			ExpectError: regexp.MustCompile(`(?s)does\s+not\s+exist`),
		},
		resource.TestStep{Check: resource.ComposeAggregateTestCheckFunc(checks...), Config: fmt.Sprintf(`
data "datatier_mysql_server" "test" {}
data "datatier_mysql_user" "test" { name = %[1]q }
data "datatier_mysql_users" "test" { name_prefix = %[1]q }
data "datatier_mysql_databases" "test" { pattern = %[2]q }
data "datatier_mysql_databases" "none" { pattern = "mysql" }
data "datatier_mysql_tables" "test" { database = %[2]q }
`, user, database)})
}
