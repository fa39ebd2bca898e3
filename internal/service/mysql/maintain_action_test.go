package mysql_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

func TestAccMySQLMaintain_basic(t *testing.T) {
	t.Parallel()
	s := shared(t)
	database := s.database()
	s.exec(`CREATE TABLE %[1]s.stats (id int PRIMARY KEY) STATS_AUTO_RECALC = 0; INSERT INTO %[1]s.stats VALUES (1), (2), (3);
		CREATE TABLE %[1]s.gone (id int); CREATE VIEW %[1]s.broken AS SELECT id FROM %[1]s.gone; DROP TABLE %[1]s.gone`, database)
	maintain := func(operation, tables string) (string, error) {
		progress, err := suite.Invoke(t.Context(), t, "datatier_mysql_maintain",
			fmt.Sprintf(`{"operation": %q, "database": %q, "tables": %s}`, operation, database, tables))
		return strings.Join(progress, "\n"), err
	}
	const counted = "SELECT n_rows FROM mysql.innodb_table_stats WHERE database_name = '%s' AND table_name = 'stats'"

	s.expect("0", counted, database)
	for _, operation := range []string{"ANALYZE", "optimize", "check"} {
		progress, err := maintain(operation, "null")
		acctest.Must(t, err)
		if !strings.Contains(progress, `"stats": OK`) || !strings.Contains(progress, "Finished 2 tables, of which 0 failed") {
			t.Errorf("%s reports:\n%s", operation, progress)
		}
		s.expect("3", counted, database)
	}

	progress, err := maintain("check", `["broken", "orders"]`)
	acctest.ExpectError(t, err, `table "broken"`)
	if !strings.Contains(progress, `"orders": OK`) {
		t.Errorf("it did not carry on:\n%s", progress)
	}
	_, err = maintain("check", `["orders", "typo"]`)
	acctest.ExpectError(t, err, `has no table "typo"`)
}
