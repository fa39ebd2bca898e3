package mysql_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
)

// readQuery runs as root, so that no missing right can stand in for a refusal.
func readQuery(t *testing.T, database, statement string, others map[string]any) (object.Object, error) {
	t.Helper()
	arguments := map[string]any{"database": database, "statement": statement}
	maps.Copy(arguments, others)
	config, err := json.Marshal(arguments)
	acctest.Must(t, err)
	return asRoot.Read(t, "datatier_mysql_query", string(config))
}

func TestAccMySQLQuery_basic(t *testing.T) {
	t.Parallel()
	s := shared(t)
	database := s.database()
	s.exec("INSERT INTO %s.orders VALUES (1, 10, 0), (2, NULL, 0), (3, 30, 0)", database)
	const awkward = `it's \ "; DROP TABLE orders; -- ä`
	result, err := readQuery(t, database, "/* why */ -- and how\n SELECT id, Total, ? AS text, ? AS nothing, 2e6 AS big, "+
		"18446744073709551615 AS huge, DATE '2020-01-02' AS day FROM orders WHERE id < ? ORDER BY id;",
		map[string]any{"parameters": []any{awkward, nil, "3"}, "max_rows": 2})
	acctest.Must(t, err)
	rows := result.Blocks("rows")
	if len(rows) != 2 || rows[1].IsSet("Total") || rows[0].IsSet("nothing") {
		t.Fatalf("got %v", rows)
	}
	var got []string
	for _, column := range result.Strings("columns") {
		got = append(got, rows[0].String(column))
	}
	want := []string{"1", "10", awkward, "", "2000000", "18446744073709551615", "2020-01-02"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}

	for _, statement := range []string{
		"SHOW TABLES", "(SELECT 1) UNION (SELECT 2)", "with t AS (SELECT 1) SELECT * FROM t", "DESCRIBE orders",
	} {
		if result, err := readQuery(t, database, statement, nil); err != nil || len(result.Blocks("rows")) == 0 {
			t.Errorf("%s: got no row: %v", statement, err)
		}
	}
	for _, statement := range []string{"SELECT id FROM orders", "SELECT id FROM orders LIMIT 100"} {
		_, err = readQuery(t, database, statement, map[string]any{"max_rows": 1})
		acctest.ExpectError(t, err, "more than 1 row")
	}
}

func TestAccMySQLQuery_cannotWrite(t *testing.T) {
	t.Parallel()
	s := shared(t)
	database, file := s.database(), filepath.Join(t.TempDir(), "out")
	s.exec(`INSERT INTO %[1]s.orders (id) VALUES (1); CREATE TABLE %[1]s.plain (id int) ENGINE = MyISAM;
		CREATE FUNCTION %[1]s.sneaks() RETURNS int DETERMINISTIC BEGIN INSERT INTO plain VALUES (1); RETURN 1; END`, database)
	const setting = "SELECT @@global.max_error_count"
	before := s.value(setting)
	const (
		notQuery, writesFile = "not a query", "may not write a file"
		single, readOnly     = "exactly one statement", "read-only transaction"
	)
	refused := map[string]string{
		"DELETE FROM orders":                                  notQuery,
		"DROP TABLE orders":                                   notQuery,
		"SET GLOBAL max_error_count = 7":                      notQuery,
		"/*!50000 SET GLOBAL max_error_count = */ (SELECT 7)": notQuery,
		"/*M! CREATE TABLE copied */ SELECT 1":                notQuery,
		"# SELECT\nCALL anything()":                           notQuery,
		"SELECT 1; COMMIT; DROP TABLE orders":                 single,
		"SELECT sneaks()":                                     readOnly,
		"WITH t AS (SELECT 1) DELETE FROM orders":             s.pick(readOnly, single),
		fmt.Sprintf("SELECT 1 INTO OUTFILE '%s'", file):       writesFile,
		fmt.Sprintf("SELECT 1 into/**/dumpfile '%s'", file):   writesFile,
	}
	if s.mariaDB {
		s.exec("CREATE SEQUENCE %s.numbers", database)
		refused["SELECT NEXTVAL(numbers)"] = readOnly
	}
	for statement, want := range refused {
		_, err := readQuery(t, database, statement, nil)
		acctest.ExpectError(t, err, want)
	}
	s.expect("1 0", "SELECT CONCAT((SELECT COUNT(*) FROM %[1]s.orders), ' ', (SELECT COUNT(*) FROM %[1]s.plain))",
		database)
	s.expect(before, setting)
	if _, err := os.Stat(file); err == nil {
		t.Error("a file was written")
	}
}
