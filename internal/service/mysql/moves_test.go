package mysql_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	mysqlsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/mysql"
)

func TestAccMySQL_movesFromPetoju(t *testing.T) {
	t.Parallel()
	s, _ := private(t, mysqlsandbox.Options{})
	s.exec(`CREATE DATABASE shop_eu CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci;
		CREATE TABLE shop_eu.orders (id int, total int); CREATE PROCEDURE shop_eu.refund() DO 1;
		CREATE USER app IDENTIFIED BY 'secret'; CREATE USER backup@localhost IDENTIFIED BY 'secret'; CREATE ROLE readers;
		GRANT SELECT ON shop_eu.* TO readers; GRANT INSERT, UPDATE ON `+"`shop\\_eu`"+`.* TO app WITH GRANT OPTION;
		GRANT RELOAD, PROCESS ON *.* TO backup@localhost;
		GRANT SELECT (id, total) ON shop_eu.orders TO app; GRANT EXECUTE ON PROCEDURE shop_eu.refund TO app;
		GRANT readers TO app; SET DEFAULT ROLE readers %s app; SET GLOBAL max_connections = 200`, s.pick("TO", "FOR"))
	before := snapshot(s, "")

	var config string
	var resources []acctest.Moved
	for i, move := range []struct{ from, state, to, arguments string }{
		{"database", `"name": "shop_eu", "default_collation": "utf8mb4_general_ci"`, "database", `name = "shop_eu"`},
		{
			"user", `"user": "app", "host": "%", "plaintext_password": "df6e66", "retain_old_password": null, "aad_identity": []`,
			"user", `name = "app"; password_wo = "unsent"; password_wo_version = 1`,
		},
		{
			"user", `"user": "backup", "host": "localhost", "tls_option": "NONE"`,
			"user", `name = "backup"; host = "localhost"`,
		},
		{"role", `"name": "readers"`, "role", `name = "readers"`},
		{
			"grant", `"role": "readers", "user": null, "host": "localhost", "database": "shop_eu", "table": "*",
				"privileges": ["SELECT"], "roles": null`,
			"grant", `role = "readers"; database_pattern = "shop_eu"; privileges = ["SELECT"]`,
		},
		{
			"grant", `"user": "app", "host": "%", "database": "shop\\_eu", "table": "*",
				"privileges": ["INSERT", "UPDATE"], "grant": true`,
			"grant", `user = "app"; database = "shop_eu"; privileges = ["insert", "update"]; with_grant_option = true`,
		},
		{
			"grant", `"user": "backup", "host": "localhost", "database": "*", "table": "*", "privileges": ["PROCESS", "RELOAD"]`,
			"grant", `user = "backup"; host = "localhost"; database = "*"; privileges = ["RELOAD", "PROCESS"]`,
		},
		{
			"grant", `"user": "app", "host": "%", "database": "shop_eu", "table": "orders", "privileges": ["SELECT(id, total)"]`,
			"grant", `user = "app"; database = "shop_eu"; table = "orders"; privileges = ["SELECT (total, id)"]`,
		},
		{
			"grant", `"user": "app", "host": "%", "database": "PROCEDURE shop_eu", "table": "refund", "privileges": ["EXECUTE"]`,
			"grant", `user = "app"; database = "shop_eu"; procedure = "refund"; privileges = ["EXECUTE"]`,
		},
		{
			"grant", `"user": "app", "host": "%", "database": "", "table": "*", "privileges": null, "roles": ["readers"]`,
			"role_membership", `user = "app"; granted_role = "readers"`,
		},
		{
			"default_roles", `"user": "app", "host": "%", "roles": ["readers"]`,
			"default_roles", `user = "app"; roles = ["readers"]`,
		},
		{
			"global_variable", `"name": "max_connections", "value": "200"`,
			"setting", `name = "max_connections"; value = "200"`,
		},
		{
			"sql", `"name": "seed", "create_sql": "CREATE DATABASE seed", "delete_sql": "DROP DATABASE seed"`,
			"sql", `create = "CREATE DATABASE seed"; delete = "DROP DATABASE seed"`,
		},
	} {
		config += fmt.Sprintf("resource \"datatier_mysql_%s\" \"r%d\" {\n%s\n}\n", move.to, i,
			strings.ReplaceAll(move.arguments, ";", "\n"))
		resources = append(resources, acctest.Moved{
			From: fmt.Sprintf("mysql_%s.r%d", move.from, i), To: fmt.Sprintf("datatier_mysql_%s.r%d", move.to, i),
			Attributes: "{" + move.state + "}", Recorded: []string{"password_wo_version"},
		})
	}
	suite.At(s.adminURL).Move(t, "petoju/mysql", config, resources...)
	s.expect("200", "SELECT @@global.max_connections")
	if after := snapshot(s, ""); after != before {
		t.Errorf("the server changed from\n%s\nto\n%s", before, after)
	}
	s.expectLogin("app", 1, "secret", "unsent")

	suite.At(s.adminURL).MoveWorkspace(t, acctest.CLI(), "petoju/mysql", testAccUserConfig("app", ""),
		acctest.Moved{From: "mysql_user_password.app", To: userAddress, Attributes: `{"user": "app"}`},
	).Fail("plan").Says("Set password_wo on the datatier_mysql_user")

	s.exec("CREATE ROLE writers; GRANT writers TO app")
	suite.At(s.adminURL).MoveInPart(t, "petoju/mysql", []string{"readers", "writers"},
		acctest.Moved{
			From: "mysql_grant.roles", To: "datatier_mysql_role_membership",
			Attributes: `{"user": "app", "host": "%", "roles": ["writers", "readers"]}`,
		},
		"user = \"app\"\ngranted_role = %q", func() string { return snapshot(s, "") })
}
