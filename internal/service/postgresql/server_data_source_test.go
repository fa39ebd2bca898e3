package postgresql_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

func TestAccPostgreSQLServerDataSource_basic(t *testing.T) {
	facts := strings.Split(shared.rows(t, "", "SELECT split_part(version(), ' ', 2), "+
		"current_setting('server_version_num'), current_database()")[0], "|")
	number, err := strconv.ParseInt(facts[1], 10, 64)
	acctest.Must(t, err)
	suite.ParallelTest(t, nil, resource.TestStep{
		Config: `data "datatier_postgresql_server" "test" {}`,
		ConfigStateChecks: acctest.Expect("data.datatier_postgresql_server.test", map[string]knownvalue.Check{
			"version":        knownvalue.StringExact(facts[0]),
			"version_number": knownvalue.Int64Exact(number),
			"database":       knownvalue.StringExact(facts[2]),
			"username":       knownvalue.StringExact(shared.admin(t)),
			"role":           knownvalue.StringExact(shared.admin(t)),
			"superuser":      knownvalue.Bool(false),
			"standby":        knownvalue.Bool(false),
		}),
	})
}
