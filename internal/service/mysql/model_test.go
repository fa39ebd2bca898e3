package mysql_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/acctest/model"
)

// mysqlModel has data in the managed database "shop". Grants on a table are on one of an unmanaged database.
func mysqlModel(t *testing.T) model.Model {
	s, prefix := shared(t), acctest.Identifier()
	unmanaged, ours := s.database(), "LIKE '"+exact(prefix)+"%'"
	t.Cleanup(func() {
		for _, statement := range s.column(`SELECT CONCAT('DROP DATABASE ', SCHEMA_NAME) FROM information_schema.SCHEMATA
			WHERE SCHEMA_NAME %s`, ours) {
			s.exec("%s", statement)
		}
		for _, statement := range s.column(`SELECT IF(Host = '', CONCAT('DROP ROLE ', User),
			CONCAT('DROP USER ', User, '@', QUOTE(Host))) FROM mysql.user WHERE User %s`, ours) {
			s.exec("%s", statement)
		}
	})
	return model.Model{
		Resources:     append(modelResources(s, prefix, unmanaged), accessModelResources(s, unmanaged)...),
		Facts:         modelFacts,
		Observe:       func() []string { return observeFacts(s, ours) },
		Contradictory: contradictory,
		MayRefuse:     refusalOfTwins,
		Fill:          func() { s.exec("CREATE TABLE %s_shop.orders AS SELECT 7 AS id", prefix) },
		Data:          func() string { return s.value("SELECT id FROM %s_shop.orders", prefix) },
	}
}

func modelResources(s server, prefix, unmanaged string) []model.Resource {
	type byHand = map[string]func(model.Instance)
	database := func(name string, holdsData bool, names ...any) model.Resource {
		return model.Resource{
			Name: name, Type: "datatier_mysql_database", HoldsData: holdsData,
			Arguments: model.Arguments{"name": model.OneOf(names...), "default_collation": model.OneOf("latin1_bin", "utf8mb4_bin")},
			ByHand:    byHand{"alter it": func(i model.Instance) { s.exec("ALTER DATABASE %s COLLATE ascii_bin", i.Text("name")) }},
		}
	}
	user := func(name string) model.Resource {
		return model.Resource{
			Name: name, Type: "datatier_mysql_user",
			Arguments: model.Arguments{
				"name": prefix + "_" + name, "host": model.OneOf("%", "Web.Example"), "max_user_connections": model.OneOf(0, 5),
			},
			ByHand: byHand{"drop it": func(i model.Instance) { s.exec("DROP USER %s@'%s'", i.Text("name"), i.Text("host")) }},
		}
	}
	role := func(name string, names ...any) model.Resource {
		return model.Resource{
			Name: name, Type: "datatier_mysql_role", Arguments: model.Arguments{"name": model.OneOf(names...)},
			ByHand: byHand{"drop it": func(i model.Instance) { s.exec("DROP ROLE %s", i.Text("name")) }},
		}
	}
	as := func(user string) model.Arguments {
		return model.Arguments{"user": model.Parent(user, "name"), "host": model.Parent(user, "host")}
	}
	readers, writers := model.Parent("readers", "name"), model.Parent("writers", "name")
	grant := func(name string, grantee model.Arguments) model.Resource {
		grantee["with_grant_option"] = model.OneOf(false, true)
		onData := model.SomeOf("SELECT", "INSERT")
		return model.Resource{
			Name: name, Type: "datatier_mysql_grant", Statement: true, Arguments: grantee,
			Variants: []model.Arguments{
				{"database": model.OneOf(model.Ref("shop", "name"), model.Ref("scratch", "name")), "privileges": onData},
				{"database_pattern": exact(prefix + "_shop"), "privileges": onData},
				{"database": unmanaged, "table": "orders", "privileges": onData},
				{"database": "*", "privileges": model.SomeOf("PROCESS", "RELOAD")},
			},
			ByHand: byHand{
				"add to it": func(i model.Instance) { s.exec("GRANT DELETE ON %s TO %s", targetOf(i), granteeOf(i)) },
				"revoke some": func(i model.Instance) {
					s.exec("REVOKE %s ON %s FROM %s", i.List("privileges")[0], targetOf(i), granteeOf(i))
				},
			},
		}
	}
	membership := func(name string, granted any, members ...model.Arguments) model.Resource {
		return model.Resource{
			Name: name, Type: "datatier_mysql_role_membership", Statement: true, Variants: members,
			Arguments: model.Arguments{"granted_role": granted, "with_admin_option": model.OneOf(false, true)},
			ByHand: byHand{
				"revoke it": func(i model.Instance) { s.asAdmin().exec("REVOKE %s FROM %s", i.Text("granted_role"), granteeOf(i)) },
			},
		}
	}
	defaults := as("app")
	defaults["roles"] = []any{model.Ref("reading", "granted_role")}
	return []model.Resource{
		database("shop", true, prefix+"_shop"), database("scratch", false, prefix+"_scratch", prefix+"_spare"),
		user("app"), user("cron"),
		role("readers", prefix+"_readers", prefix+"_viewers"), role("writers", prefix+"_writers"),
		grant("app_rights", as("app")), grant("reader_rights", model.Arguments{"role": readers}),
		membership("reading", readers, as("app")),
		membership("writing", writers, as("app"), as("cron"), model.Arguments{"role": readers}),
		{Name: "defaults", Type: "datatier_mysql_default_roles", Statement: true, Arguments: defaults},
	}
}

func granteeOf(i model.Instance) string {
	return cmp.Or(i.Text("role"), fmt.Sprintf("%s@'%s'", i.Text("user"), strings.ToLower(i.Text("host"))))
}

// targetOf returns a grant's target as SQL has it.
func targetOf(i model.Instance) string {
	switch database := i.Text("database"); {
	case database == "*":
		return "*.*"
	case i.Text("table") != "":
		return database + "." + i.Text("table")
	default:
		return "`" + cmp.Or(i.Text("database_pattern"), exact(database)) + "`.*"
	}
}

// contradictory looks for two statements about one thing that are not written alike.
func contradictory(config model.Config) bool {
	said := map[[4]string]string{}
	for _, i := range slices.Concat(config.Of("datatier_mysql_grant"), config.Of("datatier_mysql_role_membership")) {
		subject := [4]string{i.Type, granteeOf(i), targetOf(i), i.Text("granted_role")}
		says := fmt.Sprint(slices.Sorted(slices.Values(i.List("privileges"))), i.Text("database_pattern"),
			i.Bool("with_grant_option"), i.Bool("with_admin_option"))
		if other, exists := said[subject]; exists && other != says {
			return true
		}
		said[subject] = says
	}
	return trespasses(config)
}

func modelFacts(config model.Config) []string {
	var facts []string
	add := func(parts ...string) { facts = append(facts, strings.Join(parts, " ")) }
	for _, i := range asSingleStatements(config) {
		grantee := cmp.Or(i.Text("role"), i.Text("user"))
		switch strings.TrimPrefix(i.Type, "datatier_mysql_") {
		case "database":
			add("database", i.Text("name"), i.Text("default_collation"))
		case "user":
			add("user", i.Text("name"), strings.ToLower(i.Text("host")), i.Text("max_user_connections"))
		case "role":
			add("role", i.Text("name"))
		case "role_membership":
			add(grantee, "is in", i.Text("granted_role"), i.Text("with_admin_option"))
		case "default_roles":
			add(grantee, "starts as", i.List("roles")[0])
		case "grant":
			for _, privilege := range i.List("privileges") {
				add(grantee, "may", privilege, targetOf(i))
			}
			if i.Bool("with_grant_option") {
				add(grantee, "may GRANT", targetOf(i))
			}
		}
	}
	return facts
}

// observeFacts reads the grant tables. ours is the condition for this run's names.
func observeFacts(s server, ours string) []string {
	var facts []string
	observe := func(columns, from string) {
		facts = append(facts, s.column("SELECT CONCAT_WS(' ', %s) FROM %s %s", columns, from, ours)...)
	}
	observe("'database', SCHEMA_NAME, DEFAULT_COLLATION_NAME", "information_schema.SCHEMATA WHERE SCHEMA_NAME")
	observe("'user', User, Host, max_user_connections", "mysql.user WHERE "+isRole(s, false)+" AND User")
	observe("'role', User", "mysql.user WHERE "+isRole(s, true)+" AND User")
	observe(fmt.Sprintf("%s, IF(%s = 'Y', 'true', 'false')",
		s.pick("TO_USER, 'is in', FROM_USER", "User, 'is in', Role"), s.pick("WITH_ADMIN_OPTION", "Admin_option")),
		s.pick("mysql.role_edges WHERE TO_USER", "mysql.roles_mapping WHERE User"))
	observe("User, 'starts as', "+s.pick("DEFAULT_ROLE_USER", "default_role"),
		s.pick("mysql.default_roles WHERE User", "mysql.user WHERE default_role <> '' AND User"))
	for _, privilege := range []string{"SELECT", "INSERT", "DELETE", "GRANT", "PROCESS", "RELOAD"} {
		may, held := "User, 'may "+privilege+"', ", " WHERE "+privilege+"_priv = 'Y' AND User"
		observe(may+"'*.*'", "mysql.user"+held)
		if privilege != "PROCESS" && privilege != "RELOAD" {
			observe(may+"CONCAT('`', Db, '`.*')", "mysql.db"+held)
			observe(may+"CONCAT(Db, '.', Table_name)", "mysql.tables_priv WHERE FIND_IN_SET('"+privilege+"', Table_priv) AND User")
		}
	}
	return facts
}
