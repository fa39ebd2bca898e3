package postgresql_test

import (
	"slices"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/tfversion"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	pgsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/postgresql"
)

func TestAccPostgreSQLExecute_triggered(t *testing.T) {
	t.Parallel()
	s := newStore(t, shared)
	config := s.fill(`
action "datatier_postgresql_execute" "test" {
  config {
    database   = "$DB"
    statements = ["SET LOCAL ROLE $OWNER", "CREATE TABLE sales.rates ()"]
  }
}

resource "terraform_data" "test" {
  lifecycle {
    action_trigger {
      events  = [after_create, after_update]
      actions = [action.datatier_postgresql_execute.test]
    }
  }
}`)
	// A second run would fail, as the table exists.
	test := suite.TestCase(t, nil, resource.TestStep{Config: config, PostApplyFunc: func() {
		s.expect("$OWNER", ratesFacts)
	}}, resource.TestStep{Config: config})
	test.TerraformVersionChecks = []tfversion.TerraformVersionCheck{tfversion.SkipBelow(tfversion.Version1_14_0)}
	resource.Test(t, test)
}

func TestAccPostgreSQLExecute_transaction(t *testing.T) {
	t.Parallel()
	s := newStore(t, shared)
	const orders, insert = "SELECT id FROM sales.orders", `"INSERT INTO sales.orders VALUES (1)"`
	for statements, want := range map[string]string{
		insert + `, "SELECT 1/0"`:                                        "statement 2 of 2: division by zero",
		insert + `, "COMMIT", "SELECT 1"`:                                "statement 2 of 3: it ends the transaction",
		`"BEGIN; INSERT INTO sales.orders VALUES (1); COMMIT AND CHAIN"`: "it ends the transaction",
		`"ROLLBACK", ` + insert:                                          "statement 1 of 2: it ends the transaction",
		`"VACUUM sales.orders"`:                                          "inside a transaction block",
		`" "`:                                                            "not blank",
	} {
		_, err := s.invoke("execute", `"statements": [`+statements+`]`)
		acctest.ExpectError(t, err, want)
	}
	s.expect("", orders)

	progress, err := s.invoke("execute",
		`"role": "$APP", "statements": [`+insert+`, "DO $$ BEGIN RAISE WARNING 'run by %', current_user; END $$"]`)
	acctest.Must(t, err)
	expectLines(t, progress, `^Running 2 statements`, `^Statement 1 of 2: INSERT 0 1$`,
		`^Committed 2 statements$`, `Server Warning: run by `+s.app)
	s.expect("1", orders)
	s.expect("f|f", "SELECT pg_has_role('$ADMIN', '$OWNER', 'USAGE'), pg_has_role('$ADMIN', '$APP', 'USAGE')")
}

func TestAccPostgreSQLExecute_withoutTransaction(t *testing.T) {
	t.Parallel()
	s := newStore(t, shared)
	s.joinOwner()
	const arguments = `"role": "$OWNER", "transaction": false, "statements": `
	_, err := s.invoke("execute",
		arguments+`["CREATE INDEX CONCURRENTLY by_tenant ON sales.orders (tenant)", "SELECT 1/0"]`)
	acctest.ExpectError(t, err, "statement 2 of 2")
	s.expect("by_tenant", "SELECT indexname FROM pg_indexes WHERE indexname = 'by_tenant'")
	_, err = s.invoke("execute", arguments+`["BEGIN", "DROP TABLE sales.orders"]`)
	acctest.ExpectError(t, err, "left a transaction open")
	s.expect("0", "SELECT count(*) FROM sales.orders")
}

func TestAccPostgreSQLExecute_timeout(t *testing.T) {
	t.Parallel()
	s := newStore(t, shared)
	_, err := s.invoke("execute", `"timeout": 1, "statements": ["SELECT pg_sleep(3600)"]`)
	acctest.ExpectError(t, err, "timeout")
	s.await("", "SELECT pid FROM pg_stat_activity WHERE datname = '$DB' AND wait_event = 'PgSleep'")
}

func TestAccPostgreSQLExecute_leavesNothingInAPooler(t *testing.T) {
	t.Parallel()
	server := startCluster(t, pgsandbox.Options{})
	s, admin := newStore(t, server), server.admin(t)
	pooler, err := pgsandbox.StartPgBouncer(t.Context(), server.box, server.server, map[string]string{admin: rolePassword})
	acctest.Must(t, err)
	address := pooler.URL(admin, rolePassword, s.database)
	_, err = suite.At(address).Invoke(t.Context(), t, "datatier_postgresql_execute",
		s.fill(`{"statements": ["SET work_mem = '7MB'", "SET ROLE $OWNER", "CREATE TABLE sales.rates ()"]}`))
	acctest.Must(t, err)
	s.expect("$OWNER", ratesFacts)
	s.expect("1", "SELECT count(*) FROM pg_stat_activity WHERE datname = '$DB' AND usename = '$ADMIN'")
	assuming := connect(t, client.NewSettings(address), postgresql.Options{AssumeRole: admin})
	acctest.ExpectError(t, assuming.Run(t.Context(), postgresql.Script{Statements: []string{"SELECT"}}, nil),
		"only for a transaction")
	rows, err := query(address, "SELECT current_user, current_setting('work_mem')")
	if want := admin + "|4MB"; !slices.Equal(rows, []string{want}) {
		t.Errorf("the pooler's next client got %q, %v; want %s", rows, err, want)
	}
}
