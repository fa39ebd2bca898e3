package postgresql_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	pgsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/postgresql"
)

func TestAccPostgreSQLSecurityLabel_basic(t *testing.T) {
	t.Parallel()
	securityLabelCase(t).basic()
}

func TestAccPostgreSQLSecurityLabel_disappears(t *testing.T) {
	t.Parallel()
	securityLabelCase(t).disappears()
}

const labelFacts = "SELECT objtype, objname, label FROM pg_seclabels WHERE objtype <> 'role' " +
	"OR objname = '$APP' ORDER BY 1, 2"

// startLabelledCluster starts a server that has a label provider.
func startLabelledCluster(t *testing.T) *cluster {
	t.Helper()
	setting, err := pgsandbox.BuildLabelProvider(t.Context(), acctest.Sandbox(t))
	acctest.Must(t, err)
	return startCluster(t, pgsandbox.Options{Settings: []string{setting}})
}

func labelArguments(objectType, name, more string) string {
	return fmt.Sprintf("object_type = %q\nobject_name = %q\nlabel_provider = %q\nlabel = \"it's secret\"\n%s",
		objectType, name, pgsandbox.LabelProvider, more)
}

func securityLabelCase(t *testing.T) objectCase {
	s := newStore(t, startLabelledCluster(t))
	return objectCase{
		store: s, suite: s.server.suite(), kind: "security_label", id: []string{
			"$DB", "column", "sales", "Line.Items", "note", pgsandbox.LabelProvider,
		},
		config: s.resource("security_label.test",
			labelArguments("column", "Line.Items", "schema = \"sales\"\ncolumn = \"note\"")),
		facts: labelFacts, want: `column|sales."Line.Items".note|it's secret`,
		drop: `ALTER TABLE sales."Line.Items" DROP note`,
	}
}

func TestAccPostgreSQLSecurityLabel_everyKindOfName(t *testing.T) {
	t.Parallel()
	s := newStore(t, startLabelledCluster(t))
	s.exec(`SET ROLE $OWNER; CREATE DOMAIN sales."Level" AS int; CREATE TYPE sales.mood AS ENUM ();
		CREATE MATERIALIZED VIEW sales.totals AS SELECT 1;
		CREATE FUNCTION sales.mask(int, sales."Level") RETURNS int RETURN 1;
		CREATE FUNCTION sales.mask() RETURNS int RETURN 1; CREATE PUBLICATION feed`)
	config := s.block("security_label.role", labelArguments("ROLE", "$APP", "")) + s.block("security_label.database",
		labelArguments("database", "$DB", "")) +
		s.resource("security_label.schema", labelArguments("schema", "sales", "")) + s.resource("security_label.publication",
		labelArguments("publication", "feed", ""))
	for objectType, name := range map[string]string{
		"table": "orders", "materialized_view": "totals", "domain": "Level", "type": "mood",
		"function": `mask(INT,sales."Level")`,
	} {
		config += s.resource("security_label."+objectType, labelArguments(objectType, name, `schema = "sales"`))
	}
	const counts = "SELECT label, count(*) FROM pg_seclabels GROUP BY 1"
	workspace := s.workspace().Config(config)
	workspace.Apply()
	s.settlesForReader(workspace)
	s.expect("it's secret|9", counts)

	s.exec("SECURITY LABEL ON TABLE sales.orders IS 'by hand'")
	workspace.Apply().Says(`0 added, 1 changed`)
	s.expect("it's secret|9", counts)
	workspace.Config(s.block("security_label.other",
		strings.Replace(labelArguments("role", "$APP", ""), pgsandbox.LabelProvider, "absent", 1))).
		Fail("apply").Says(`shared_preload_libraries`)
	s.expect("", counts)
}
