package postgresql_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/acctest/model"
	"github.com/datatier/terraform-provider-datatier/internal/client"
)

var modelTables = []string{"a", "b", "c"}

// rolesAndGrantsModel works in a database of its own, whose schema app has tables with rows.
func rolesAndGrantsModel(t *testing.T) model.Model {
	prefix := acctest.Identifier()
	t.Cleanup(func() {
		for _, role := range shared.rows(t, "", "SELECT rolname FROM pg_roles WHERE starts_with(rolname, '%s')", prefix) {
			shared.exec(t, "", "DROP ROLE %s", role)
		}
	})
	database := shared.newDatabase(t)
	shared.execAs(t, shared.admin(t), database, `CREATE SCHEMA app;
		CREATE TABLE app.a AS SELECT 1; CREATE TABLE app.b AS SELECT 2; CREATE TABLE app.c AS SELECT 3`)
	byHand := func(sql string) func(model.Instance) {
		return func(i model.Instance) {
			var replacements []string
			for _, name := range []string{"name", "role", "member", "granted_role"} {
				replacements = append(replacements, "<"+name+">", i.Text(name))
			}
			shared.exec(t, database, "%s", strings.NewReplacer(replacements...).Replace(sql))
		}
	}
	return withAccessPolicies(t, prefix, model.Model{
		Resources:     modelResources(prefix, database, byHand),
		Facts:         modelFacts,
		Observe:       func() []string { return shared.rows(t, database, observeModel, prefix) },
		Data:          func() string { return fmt.Sprint(shared.rows(t, database, "SELECT * FROM app.a, app.b, app.c")) },
		Contradictory: grantsContradict,
	})
}

func modelResources(prefix, database string, byHand func(sql string) func(model.Instance)) []model.Resource {
	type changes = map[string]func(model.Instance)
	resource := func(name, kind string, arguments model.Arguments, hand changes) model.Resource {
		return model.Resource{Name: name, Type: "datatier_postgresql_" + kind, Arguments: arguments, ByHand: hand}
	}
	role := func(name string, names ...any) model.Resource {
		return resource(name, "role", model.Arguments{"name": model.OneOf(names...), "connection_limit": model.OneOf(-1, 5)},
			changes{"drop it": byHand("DROP OWNED BY <name>; DROP ROLE <name>")})
	}
	app, report := model.Parent("app", "name"), model.Parent("report", "name")
	grant := func(name, objectType string, schema, privileges any, hand changes) model.Resource {
		granting := resource(name, "grant", model.Arguments{
			"database": database, "object_type": objectType, "schema": schema, "role": model.OneOf(app, report),
			"privileges": privileges, "exclusive": model.OneOf(false, false, true),
			"with_grant_option": model.OneOf(false, false, true),
		}, hand)
		granting.Statement, granting.Splits = true, []string{"privileges"}
		return granting
	}

	tables := grant("tables", "table", "app", model.SomeOf("SELECT", "INSERT", "DELETE"),
		changes{"revoke it": byHand("REVOKE ALL ON ALL TABLES IN SCHEMA app FROM <role>")})
	tables.Splits = append(tables.Splits, "objects")
	tables.Variants = []model.Arguments{{"objects": model.SomeOf("a", "b", "c")}, {"objects": model.SomeOf("a", "b")}, {}}
	execute := grant("execute", "function", "app", []string{"EXECUTE"}, nil)
	execute.Arguments["objects"] = []any{model.Parent("function", "name")}
	membership := resource("membership", "role_membership", model.Arguments{"granted_role": report, "member": app}, nil)
	membership.Statement = true

	return []model.Resource{
		role("app", prefix+"_app"), role("report", prefix+"_report", prefix+"_audit"), membership, tables, execute,
		grant("usage", "schema", model.Parent("api", "name"), model.SomeOf("USAGE", "CREATE"), nil),
		resource("api", "schema", model.Arguments{"database": database, "name": model.OneOf("api", "rpc")},
			changes{"drop it": byHand("DROP SCHEMA <name>")}),
		resource("function", "function", model.Arguments{
			"database": database, "schema": "app", "name": model.OneOf("f", "g"), "language": "sql", "body": "SELECT 1",
			"returns": model.OneOf("integer", "bigint"),
		}, changes{"drop it": byHand("DROP FUNCTION app.<name>")}),
		resource("setting", "setting", model.Arguments{
			"role": model.OneOf(app, report), "name": "work_mem", "value": model.OneOf("1MB", "2MB"),
		}, changes{"reset it": byHand("ALTER ROLE <role> RESET ALL")}),
	}
}

const observeModel = `
	SELECT concat_ws(' ', 'role', rolname, rolconnlimit) FROM pg_roles WHERE starts_with(rolname, '%[1]s')
	UNION SELECT concat_ws(' ', 'setting', rolname, unnest(rolconfig)) FROM pg_roles WHERE starts_with(rolname, '%[1]s')
	UNION SELECT concat_ws(' ', 'member', roleid::regrole, member::regrole) FROM pg_auth_members
		WHERE starts_with(member::regrole::text, '%[1]s')
	UNION SELECT 'schema ' || nspname FROM pg_namespace WHERE nspname IN ('api', 'rpc')
	UNION SELECT concat_ws(' ', 'function', proname, prorettype::regtype) FROM pg_proc
		WHERE pronamespace = 'app'::regnamespace
	UNION SELECT concat_ws(' ', grantee::regrole, name, privilege_type || option)
		FROM (SELECT relname, relacl FROM pg_class UNION ALL SELECT proname, proacl FROM pg_proc
			UNION ALL SELECT nspname, nspacl FROM pg_namespace) AS o (name, acl), aclexplode(acl),
			unnest(ARRAY['', '*']) AS option
		WHERE starts_with(grantee::regrole::text, '%[1]s') AND (option = '' OR is_grantable)`

func modelFacts(config model.Config) (facts []string) {
	for _, i := range config {
		add := func(parts ...string) { facts = append(facts, strings.Join(parts, " ")) }
		switch strings.TrimPrefix(i.Type, "datatier_postgresql_") {
		case "role":
			add("role", i.Text("name"), i.Text("connection_limit"))
		case "setting":
			add("setting", i.Text("role"), i.Text("name")+"="+i.Text("value"))
		case "role_membership":
			add("member", i.Text("granted_role"), i.Text("member"))
		case "schema":
			add("schema", i.Text("name"))
		case "function":
			add("function", i.Text("name"), i.Text("returns"))
		case "grant":
			for _, target := range grantTargets(i) {
				for _, right := range grantRights(i) {
					add(target, right)
				}
			}
		}
	}
	return facts
}

// grantTargets returns "<role> <object>" for each of a grant's objects.
func grantTargets(grant model.Instance) (targets []string) {
	objects := grant.List("objects")
	if grant.Text("object_type") == "schema" {
		objects = []string{grant.Text("schema")}
	} else if len(objects) == 0 {
		objects = modelTables
	}
	for _, object := range objects {
		targets = append(targets, grant.Text("role")+" "+object)
	}
	return targets
}

func grantRights(grant model.Instance) (rights []string) {
	for _, privilege := range grant.List("privileges") {
		if rights = append(rights, privilege); grant.Bool("with_grant_option") {
			rights = append(rights, privilege+"*")
		}
	}
	return rights
}

// grantsContradict reports whether an exclusive grant would revoke what another declares.
func grantsContradict(config model.Config) bool {
	grants := config.Of("datatier_postgresql_grant")
	for _, exclusive := range grants {
		for _, other := range grants {
			overlap := slices.ContainsFunc(grantTargets(other), func(target string) bool {
				return slices.Contains(grantTargets(exclusive), target)
			})
			if exclusive.Bool("exclusive") && overlap && len(client.Without(grantRights(other), grantRights(exclusive))) > 0 {
				return true
			}
		}
	}
	return false
}
