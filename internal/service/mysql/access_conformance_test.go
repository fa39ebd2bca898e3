package mysql_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/acctest/conformance"
	"github.com/datatier/terraform-provider-datatier/internal/acctest/model"
)

// accessModelResources compete with the model's single grants and memberships.
func accessModelResources(s server, unmanaged string) []model.Resource {
	block := func(grantee model.Block, tables any) model.Block {
		grantee["tables"], grantee["privileges"] = tables, model.SomeOf("SELECT", "INSERT")
		grantee["with_grant_option"] = model.OneOf(nil, true)
		return grantee
	}
	blocks := func(tables any) any {
		return model.SomeOf(
			block(model.Block{"user": model.Parent("app", "name"), "host": model.Parent("app", "host")}, tables),
			block(model.Block{"role": model.Parent("readers", "name")}, tables),
			block(model.Block{"role": model.Parent("readers", "name")}, nil))
	}
	member := func(user string) any { return model.Join(model.Parent(user, "name"), "@", model.Parent(user, "host")) }
	policy := func(name string, database, tables any) model.Resource {
		return model.Resource{
			Name: name, Type: policyType, Statement: true,
			Arguments: model.Arguments{"adopt_existing": true, "database": database, "grant": blocks(tables)},
			ByHand: map[string]func(model.Instance){"add to it": func(i model.Instance) {
				s.exec("GRANT DELETE ON `%s`.* TO %s", exact(i.Text("database")),
					granteeOf(model.Instance{Arguments: i.Blocks("grant")[0]}))
			}},
		}
	}
	return []model.Resource{
		policy("scratch_policy", model.Ref("scratch", "name"), nil),
		policy("orders_policy", unmanaged, []string{"orders"}),
		{
			Name: "members", Type: membersType, Statement: true,
			Arguments: model.Arguments{
				"adopt_existing": true, "role": model.Parent("writers", "name"),
				"members": model.SomeOf(member("app"), member("cron"), model.Parent("readers", "name")),
			},
			ByHand: map[string]func(model.Instance){"promote one": func(i model.Instance) {
				member := strings.Replace("'"+i.List("members")[0]+"'", "@", "'@'", 1)
				s.asAdmin().exec("GRANT %s TO %s WITH ADMIN OPTION", i.Text("role"), strings.ToLower(member))
			}},
		},
	}
}

// asSingleStatements writes each policy and member list as the grants and memberships that it stands for.
func asSingleStatements(config model.Config) model.Config {
	config = slices.Clone(config)
	for _, policy := range config.Of(policyType) {
		for _, block := range policy.Blocks("grant") {
			grant := model.Arguments{"database": policy.Text("database"), "table": strings.Join(block.List("tables"), "")}
			for _, name := range []string{"user", "host", "role", "privileges", "with_grant_option"} {
				grant[name] = block[name]
			}
			config = append(config, model.Instance{Type: "datatier_mysql_grant", Arguments: grant})
		}
	}
	for _, list := range config.Of(membersType) {
		for _, member := range list.List("members") {
			name, _, _ := strings.Cut(member, "@")
			config = append(config, model.Instance{Type: "datatier_mysql_role_membership",
				Arguments: model.Arguments{"granted_role": list.Text("role"), "user": name, "with_admin_option": false}})
		}
	}
	return config
}

// trespasses looks for a statement about what another resource states wholly.
func trespasses(config model.Config) bool {
	subjects := map[string]int{}
	for _, i := range config {
		switch i.Type {
		case policyType, "datatier_mysql_grant":
			subjects[i.Text("database")]++
		case membersType, "datatier_mysql_role_membership":
			subjects[cmp.Or(i.Text("granted_role"), i.Text("role"))]++
		}
	}
	return slices.ContainsFunc(slices.Concat(config.Of(policyType), config.Of(membersType)), func(i model.Instance) bool {
		return subjects[i.Text("database")+i.Text("role")] > 1
	})
}

func accessPoliciesExportCase(t *testing.T) conformance.ExportCase {
	s, prefix := shared(t), acctest.Identifier()
	run := func(s server, statements string) {
		s.exec("%s", strings.NewReplacer("<p>", prefix, "<exact>", exact(prefix), "~", "`").Replace(statements))
	}
	remove := func(testing.TB) {
		run(s, `DROP DATABASE IF EXISTS <p>_shop; DROP DATABASE IF EXISTS <p>_closed;
			DROP USER IF EXISTS <p>_app, <p>_cron@'10.%';
			DROP ROLE IF EXISTS <p>_readers, <p>_staff`)
	}
	t.Cleanup(func() { remove(t) })
	// CREATE is the one privilege that can be granted on a table that does not exist, and the rebuild makes none.
	run(s.asAdmin(), `CREATE DATABASE <p>_shop; CREATE DATABASE <p>_closed; CREATE ROLE <p>_readers; CREATE ROLE <p>_staff;
		CREATE USER <p>_app IDENTIFIED BY 'secret', <p>_cron@'10.%' IDENTIFIED BY 'secret';
		GRANT SELECT ON ~<exact>\_shop~.* TO <p>_readers; GRANT ALL ON ~<exact>\_shop~.* TO <p>_cron@'10.%' WITH GRANT OPTION;
		GRANT CREATE ON <p>_shop.orders TO <p>_app; GRANT CREATE ON <p>_shop.notes TO <p>_app;
		GRANT INSERT ON ~<exact>\_sh%~.* TO <p>_staff; GRANT PROCESS ON *.* TO <p>_app;
		GRANT <p>_readers TO <p>_staff; GRANT <p>_readers TO <p>_cron@'10.%' WITH ADMIN OPTION; GRANT <p>_staff TO <p>_app`)
	run(s, "SET DEFAULT ROLE <p>_staff "+s.pick("TO", "FOR")+" <p>_app")
	return conformance.ExportCase{
		Suite: asRoot.At(s.adminURL), Prefix: prefix, AccessPolicies: true, Remove: remove,
		Variables: map[string]string{"password": "secret"},
		Dump: func(testing.TB) string {
			ours := "LIKE '" + exact(prefix) + "%'"
			return strings.Join(slices.Sorted(slices.Values(slices.Concat(observeFacts(s, ours),
				s.column("SELECT CONCAT_WS(' ', User, Table_name, Table_priv) FROM mysql.tables_priv WHERE User %s", ours)))), "\n")
		},
		Has: []string{
			fmt.Sprintf(`resource %q "%s_closed" \{ database = datatier_mysql_database\.\w+\.name \}`, policyType, prefix),
			`role = datatier_mysql_role\.\w+_readers\.name`, `privileges = \["ALL"\]`, `tables = \["notes", "orders"\]`,
			`admins = \["\w+_cron@10\.%"\]`, `database_pattern = `, `privileges = \["PROCESS"\]`,
		},
	}
}

// refusalOfTwins is for two policies or member lists on one thing.
func refusalOfTwins(change model.Change) string {
	if trespasses(change.To) {
		return "two resources declare"
	}
	return ""
}
