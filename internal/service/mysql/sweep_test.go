package mysql_test

import (
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

func TestAccMySQL_sweep(t *testing.T) {
	s := shared(t)
	user, role, database := s.user(), s.role(), s.database()
	spared := "spared_" + acctest.Identifier()
	s.exec("CREATE DATABASE %[1]s; CREATE USER %[1]s; "+
		"CREATE DEFINER = %[2]s VIEW %[3]s.v AS SELECT 1", spared, user, database)
	t.Cleanup(func() { s.exec("DROP DATABASE IF EXISTS %[1]s; DROP USER IF EXISTS %[1]s", spared) })

	asRoot.Sweep(t)
	s.expect(spared, "SELECT User FROM mysql.user WHERE User IN ('%s', '%s', '%s')", user, role, spared)
	s.expect(spared, "SELECT SCHEMA_NAME FROM information_schema.SCHEMATA WHERE "+
		"SCHEMA_NAME IN ('%s', '%s')", database, spared)
}
