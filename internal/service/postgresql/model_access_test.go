package postgresql_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest/model"
	"github.com/datatier/terraform-provider-datatier/internal/client"
)

var accessPolicyTables = []string{"x", "y"}

// withAccessPolicies adds a member list, and a second database that has either a policy or single grants.
// In the first, a policy would contradict nearly every configuration.
func withAccessPolicies(t *testing.T, prefix string, base model.Model) model.Model {
	database := shared.newDatabase(t)
	shared.execAs(t, shared.admin(t), database, "CREATE SCHEMA app; CREATE TABLE app.x (); CREATE TABLE app.y ()")
	extended := base
	extended.Resources = append(base.Resources, accessPolicyResources(t, database)...)
	for _, resource := range base.Resources {
		if drop := resource.ByHand["drop it"]; resource.Type == "datatier_postgresql_role" {
			resource.ByHand["drop it"] = func(i model.Instance) {
				shared.exec(t, database, "DROP OWNED BY %s", i.Text("name"))
				drop(i)
			}
		}
	}
	extended.Observe = func() []string { return append(base.Observe(), shared.rows(t, database, observeModel, prefix)...) }
	extended.Facts = func(config model.Config) []string { return append(base.Facts(config), accessPolicyFacts(config)...) }
	extended.Contradictory = func(config model.Config) bool {
		policy, list := config.Has("policy"), config.Has("members")
		return base.Contradictory(config) || isDoubled(config) || policy && config.Has("single") || list && config.Has("membership")
	}
	extended.MayRefuse = func(change model.Change) string {
		if isDoubled(change.To) {
			return "two resources declare"
		}
		return ""
	}
	return extended
}

func isDoubled(config model.Config) bool {
	return len(config.Of("datatier_postgresql_access_policy")) > 1 || len(config.Of("datatier_postgresql_role_members")) > 1
}

func accessPolicyResources(t *testing.T, database string) []model.Resource {
	app, report := model.Parent("app", "name"), model.Parent("report", "name")
	byHand := func(sql string) func(model.Instance) {
		return func(i model.Instance) { shared.exec(t, database, sql, i.Blocks("grant")[0].Text("role")) }
	}
	block := func(role any, narrowing string) model.Block {
		return model.Block{
			"role": role, "schemas": []string{"app"}, "table_privileges": model.SomeOf("SELECT", "INSERT"),
			"with_grant_option": model.OneOf(false, false, true), narrowing: model.OneOf(nil, []string{"x"}, []string{"y"}),
		}
	}
	return []model.Resource{
		{
			Name: "policy", Type: "datatier_postgresql_access_policy", Statement: true,
			Arguments: model.Arguments{
				"database": database, "adopt_existing": true,
				"grant": model.SomeOf(block(app, "except"), block(app, "objects"), block(report, "except")),
			},
			ByHand: map[string]func(model.Instance){
				"revoke it":  byHand("REVOKE ALL ON app.x, app.y FROM %s"),
				"grant more": byHand("GRANT ALL ON app.x TO %s WITH GRANT OPTION"),
			},
		},
		{
			Name: "single", Type: "datatier_postgresql_grant", Statement: true,
			Arguments: model.Arguments{
				"database": database, "object_type": "table", "schema": "app", "role": app, "exclusive": false,
				"objects": model.SomeOf("x", "y"), "privileges": model.SomeOf("SELECT", "INSERT"),
			},
		},
		{
			Name: "members", Type: "datatier_postgresql_role_members", Statement: true,
			Arguments: model.Arguments{"role": report, "adopt_existing": true, "members": model.OneOf([]any{app}, []any{app}, []any{})},
		},
	}
}

func accessPolicyFacts(config model.Config) (facts []string) {
	add := func(parts ...string) { facts = append(facts, strings.Join(parts, " ")) }
	for _, list := range config.Of("datatier_postgresql_role_members") {
		for _, member := range list.List("members") {
			add("member", list.Text("role"), member)
		}
	}
	for _, policy := range config.Of("datatier_postgresql_access_policy") {
		for _, block := range policy.Blocks("grant") {
			for _, table := range client.Without(accessPolicyTables, block.List("except")) {
				if objects := block.List("objects"); len(objects) > 0 && !slices.Contains(objects, table) {
					continue
				}
				for _, privilege := range block.List("table_privileges") {
					if add(block.Text("role"), table, privilege); block.Bool("with_grant_option") {
						add(block.Text("role"), table, privilege+"*")
					}
				}
			}
		}
	}
	return facts
}
