package postgresql_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

// expectOutputs applies data sources, and demands the JSON of each expression.
func (s store) expectOutputs(config string, want map[string]string) {
	s.t.Helper()
	expressions := slices.Sorted(maps.Keys(want))
	workspace := s.workspace().
		Config(s.fill(config + `output "all" { value = [` + strings.Join(expressions, ", ") + `] }`))
	workspace.Apply()
	var state struct {
		Outputs struct {
			All struct{ Value []any }
		}
	}
	acctest.Must(s.t, json.Unmarshal([]byte(workspace.Read("terraform.tfstate")), &state))
	for i, expression := range expressions {
		got, err := json.Marshal(state.Outputs.All.Value[i])
		acctest.Must(s.t, err)
		if string(got) != s.fill(want[expression]) {
			s.t.Errorf("%s\n got: %s\nwant: %s", expression, got, s.fill(want[expression]))
		}
	}
}

func TestAccPostgreSQLDataSources_rolesAndDatabases(t *testing.T) {
	t.Parallel()
	s := newStore(t, shared)
	s.exec(`ALTER ROLE $APP CREATEDB CONNECTION LIMIT 3 VALID UNTIL '2031-01-01 02:00+02'; GRANT $OWNER TO $APP;
		COMMENT ON DATABASE $DB IS 'The shop'; ALTER DATABASE $DB CONNECTION LIMIT 30`)
	s.expectOutputs(`
data "datatier_postgresql_role" "app" { name = "$APP" }
data "datatier_postgresql_roles" "app" { name_prefix = "$APP" }
data "datatier_postgresql_roles" "none" { name_prefix = "pg_monitor" }
data "datatier_postgresql_roles" "built_in" {
  name_prefix      = "pg_monitor"
  include_built_in = true
}
data "datatier_postgresql_database" "shop" { name = "$DB" }
data "datatier_postgresql_databases" "shop" { name_prefix = "$DB" }
data "datatier_postgresql_databases" "templates" {
  name_prefix      = "template"
  include_built_in = true
}
`, map[string]string{
		`data.datatier_postgresql_roles.app.roles`: `[{"bypass_row_level_security":false,"connection_limit":3,` +
			`"create_database":true,"create_role":false,"description":null,` +
			`"inherit":true,"login":true,"name":"$APP","replication":false,` +
			`"roles":["$OWNER"],"superuser":false,"valid_until":"2031-01-01T00:00:00Z"}]`,
		`data.datatier_postgresql_role.app.connection_limit`:                                         `3`,
		`data.datatier_postgresql_roles.none.roles`:                                                  `[]`,
		`data.datatier_postgresql_roles.built_in.names`:                                              `["pg_monitor"]`,
		`[for d in [data.datatier_postgresql_database.shop] : [d.owner, d.description, d.encoding]]`: `[["$OWNER","The shop","UTF8"]]`,
		`data.datatier_postgresql_databases.shop.databases[*].connection_limit`:                      `[30]`,
		`data.datatier_postgresql_databases.templates.names`:                                         `["template0","template1"]`,
	})
	s.workspace().Config(`
data "datatier_postgresql_role" "test" { name = "nobody" }
data "datatier_postgresql_database" "test" { name = "nowhere" }`).Fail("plan").
		Says(`role "nobody" does not exist`, `database "nowhere" does not exist`)
}

func TestAccPostgreSQLDataSources_insideADatabase(t *testing.T) {
	t.Parallel()
	s := newStore(t, shared)
	s.exec(`CREATE EXTENSION hstore; SET ROLE $OWNER; CREATE SCHEMA audit; CREATE VIEW audit.order_log AS SELECT 1;
		CREATE TABLE audit.events (id int GENERATED ALWAYS AS IDENTITY); CREATE SEQUENCE sales.invoices`)
	var config string
	want := map[string]string{}
	for i, test := range []struct{ kind, arguments, attribute, want string }{
		{"schemas", "", "names", `["audit","public","sales"]`},
		{"schemas", "include_system_schemas = true\nregex_pattern = \"^pg_cat\"", "names", `["pg_catalog"]`},
		{"schemas", `like_any_patterns = ["s%", "x%"]`, "schemas", `[{"name":"sales","owner":"$OWNER"}]`},
		{"tables", "", "names", `["audit.events","audit.order_log","sales.\"Line.Items\"","sales.orders"]`},
		{"tables", `table_types = ["VIEW"]`, "tables", `[{"name":"order_log","owner":"$OWNER","schema":"audit","type":"view"}]`},
		{"tables", `like_all_patterns = ["order%", "%s"]`, "names", `["sales.orders"]`},
		{"tables", "schemas = [\"audit\"]\nnot_like_all_patterns = [\"order%\", \"x%\"]", "names", `["audit.events"]`},
		{"tables", `schemas = ["it's absent"]`, "tables", `[]`},
		{"sequences", "", "names", `["audit.events_id_seq","sales.invoices"]`},
		{"sequences", `schemas = ["audit"]`, "sequences[*].type", `["integer"]`},
		{"extensions", "installed_only = true", "names", `["hstore","plpgsql"]`},
		{"extensions", "installed_only = true", "extensions[*].schema", `["public","pg_catalog"]`},
	} {
		config += fmt.Sprintf("data \"datatier_postgresql_%s\" \"n%d\" {\ndatabase = \"$DB\"\n%s\n}\n",
			test.kind, i, test.arguments)
		want[fmt.Sprintf("data.datatier_postgresql_%s.n%d.%s", test.kind, i, test.attribute)] = test.want
	}
	const uninstalled = `[for e in data.datatier_postgresql_extensions.all.extensions : [e.trusted, e.installed_version]
		if contains(["citext", "dblink"], e.name)]`
	want[uninstalled] = `[[true,null],[false,null]]`
	s.expectOutputs(config+"data \"datatier_postgresql_extensions\" \"all\" { database = \"$DB\" }\n", want)

	s.workspace().Config(`data "datatier_postgresql_tables" "test" {
		database          = "any"
		like_any_patterns = []
	}`).Fail("validate").Says(`like_any_patterns list must contain at least 1`)
}
