package mysql_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest/conformance"
)

func TestAccMySQL_conformance(t *testing.T) { conformanceService().Run(t) }

func BenchmarkWorkload(b *testing.B) { conformanceService().Benchmark(b) }

func conformanceService() conformance.Service {
	return conformance.Service{
		Suite:    suite,
		Workload: workload,
		Count: func(t testing.TB, prefix string) int {
			return len(shared(t).column("SELECT User FROM mysql.user WHERE User LIKE '%[1]s\\_u%%' "+
				"UNION ALL SELECT User FROM mysql.db WHERE User LIKE '%[1]s\\_u%%'", prefix))
		},
		Damage: func(t testing.TB, prefix string) {
			shared(t).exec("REVOKE INSERT ON `%s`.* FROM %s_u7", exact(prefix), prefix)
		},
		Reader: func(t testing.TB, _ string) string {
			s := shared(t)
			reader := s.user()
			s.exec("GRANT SELECT ON mysql.* TO %s", reader)
			return s.urlOf(reader, "secret")
		},
		Crowd:     crowd,
		Data:      dataCases(),
		Unrelated: unrelatedAttributes(),
		Upgrade:   upgradeCase,
		Lockout:   lockoutCase,
		Model:     mysqlModel,
		Secrets:   secretCases(),
		Exports:   map[string]func(*testing.T) conformance.ExportCase{"grants": exportCase, "policies": accessPoliciesExportCase},
		Names: func(t *testing.T) []conformance.NameCase {
			s := shared(t)
			accounts := func() []string { return s.column("SELECT User FROM mysql.user WHERE %s", isRole(s, false)) }
			alone := func(name string) []string { return []string{name} }
			return []conformance.NameCase{
				{Type: "datatier_mysql_database", Attribute: "name", ID: alone,
					OnServer: func() []string { return s.column("SHOW DATABASES") }},
				{Type: "datatier_mysql_role", Attribute: "name", ID: alone,
					OnServer: func() []string { return s.column("SELECT User FROM mysql.user WHERE %s", isRole(s, true)) }},
				{Type: "datatier_mysql_user", Attribute: "name", Others: `{"host": "10.%"}`,
					ID: func(name string) []string { return []string{name, "10.%"} }, OnServer: accounts},
			}
		},
	}
}

func isRole(s server, want bool) string {
	return fmt.Sprintf("(%s = 'Y') = %t", s.pick("password_expired", "is_role"), want)
}

func workload(_ testing.TB, prefix string, n int) string {
	return fmt.Sprintf(`
resource "datatier_mysql_user" "workload" {
  count               = %[2]d
  server              = local.server
  name                = "%[1]s_u${count.index}"
  password_wo         = local.password
  password_wo_version = 1
}

resource "datatier_mysql_grant" "workload" {
  count      = %[2]d
  server     = local.server
  depends_on = [datatier_mysql_user.workload]
  user       = "%[1]s_u${count.index}"
  database   = %[1]q
  privileges = ["SELECT", "INSERT"]
}
`, prefix, n/2)
}

func crowd(t testing.TB, prefix string, n int) {
	s := shared(t)
	var users []string
	for i := range n / 2 {
		users = append(users, fmt.Sprintf("%s_c%d", prefix, i))
	}
	for batch := range slices.Chunk(users, 1000) {
		list := strings.Join(batch, ", ")
		s.exec("CREATE USER %[1]s; GRANT SELECT ON crowd.* TO %[1]s", list)
		t.Cleanup(func() { s.exec("DROP USER %s", list) })
	}
}
