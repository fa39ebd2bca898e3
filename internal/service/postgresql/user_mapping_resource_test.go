package postgresql_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

func TestAccPostgreSQLUserMapping_basic(t *testing.T) {
	t.Parallel()
	userMappingCase(t).basic()
}

func TestAccPostgreSQLUserMapping_disappears(t *testing.T) {
	t.Parallel()
	userMappingCase(t).disappears()
}

const userMappingFacts = "SELECT usename, ARRAY(SELECT unnest(umoptions) ORDER BY 1) FROM pg_user_mappings"

func userMappingCase(t *testing.T) objectCase {
	s := newForeignStore(t)
	s.exec("SET ROLE $ADMIN; CREATE SERVER archive FOREIGN DATA WRAPPER postgres_fdw")
	return objectCase{
		store: s, suite: suite, kind: "user_mapping", id: []string{"$DB", "archive", "public"},
		config: s.resource("user_mapping.test",
			"foreign_server = \"archive\"\nrole = \"public\"\noptions = { user = \"guest\" }"),
		facts: userMappingFacts, want: "public|{user=guest}", drop: "DROP SERVER archive CASCADE",
	}
}

func TestAccPostgreSQLUserMapping_hiddenOptionsAreNotDrift(t *testing.T) {
	t.Parallel()
	s := newForeignStore(t)
	remote := shared.newRole(t)
	s.exec("INSERT INTO sales.orders VALUES (7); GRANT $APP TO " + remote)
	address, err := url.Parse(shared.url(t))
	acctest.Must(t, err)
	config := func(password string, version int) string {
		return s.resource("foreign_server.test", fmt.Sprintf(`
  name     = "archive"
  fdw_name = "postgres_fdw"
  options  = { host = %q, port = %q, dbname = "$DB" }`, address.Hostname(), address.Port())) + s.resource(
			"user_mapping.test", fmt.Sprintf(`
  foreign_server      = datatier_postgresql_foreign_server.test.name
  role                = "$APP"
  options             = { user = %q }
  password_wo         = %s
  password_wo_version = %d`, remote, acctest.Quote(password), version))
	}
	const throughMapping = "SET ROLE $APP; SELECT id FROM sales.remote"
	workspace := s.workspace().Config(config(rolePassword, 1))
	workspace.Apply()
	workspace.Settled()
	s.exec("CREATE FOREIGN TABLE sales.remote (id int) SERVER archive OPTIONS (table_name 'orders'); " +
		"GRANT SELECT ON sales.remote TO $APP")
	s.expect("7", throughMapping)

	s.exec("ALTER ROLE " + remote + " PASSWORD $p$" + acctest.Password + "$p$")
	workspace.Config(config(acctest.Password, 2)).Apply().Says(`0 added, 1 changed, 0 destroyed`)
	workspace.Settled()
	s.settlesForReader(workspace)
	s.expect("7", throughMapping)
	if state := workspace.Read("terraform.tfstate"); strings.Contains(state, "it's a") ||
		strings.Contains(state, rolePassword) {
		t.Error("a password is in the state")
	}

	s.exec(`ALTER USER MAPPING FOR $APP SERVER archive OPTIONS (DROP "user")`)
	workspace.Apply().Says(`0 added, 1 changed, 0 destroyed`)
	s.expect("7", throughMapping)
}

func TestAccPostgreSQLUserMapping_visibleDrift(t *testing.T) {
	t.Parallel()
	s := newForeignStore(t)
	s.exec("CREATE SERVER archive FOREIGN DATA WRAPPER postgres_fdw")
	workspace := superuserSuite.Workspace(t).
		Config(s.resource("user_mapping.test", "foreign_server = \"archive\"\nrole = \"$APP\"\npassword = \"first\""))
	workspace.Apply()
	s.exec(`ALTER USER MAPPING FOR $APP SERVER archive OPTIONS (SET password 'by hand', ADD "user" 'stranger')`)
	workspace.Apply().Says(`0 added, 1 changed, 0 destroyed`).Omits("by hand")
	s.expect("$APP|{password=first}", userMappingFacts)
}

func TestAccPostgreSQLUserMapping_adoptionSetsHiddenOptions(t *testing.T) {
	t.Parallel()
	s := newForeignStore(t)
	s.exec("SET ROLE $ADMIN; CREATE SERVER archive FOREIGN DATA WRAPPER postgres_fdw; " +
		"CREATE USER MAPPING FOR $APP SERVER archive OPTIONS (user 'old', password 'kept')")
	s.workspace().Config(s.resource("user_mapping.test", "foreign_server = \"archive\"\n"+
		"role = \"$APP\"\noptions = { user = \"new\" }\nadopt_existing = true")).Apply()
	s.expect("$APP|{password=kept,user=new}", userMappingFacts)
}
