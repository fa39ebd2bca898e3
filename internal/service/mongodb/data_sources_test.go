package mongodb_test

import (
	"fmt"
	"testing"
)

func TestAccMongoDBDataSources_basic(t *testing.T) {
	server, db, configure := start(t)
	server.run(db, `{"create": "orders"}`)
	server.run(db, `{"create": "open", "viewOn": "orders", "pipeline": []}`)
	server.run(db, `{"create": "metrics", "timeseries": {"timeField": "at"}}`)
	server.run(db, `{"createRole": "clerk", "roles": ["read"],
		"privileges": [{"resource": {"db": %q, "collection": "orders"}, "actions": ["insert"]}]}`, db)
	server.run(db, `{"createUser": "app", "pwd": "secret", "roles": ["read", "clerk"], "mechanisms": ["SCRAM-SHA-256"],
		"customData": {"team": "shop"}, "authenticationRestrictions": [{"clientSource": ["10.0.0.0/8"]}]}`)
	hello := server.run("admin", `{"hello": 1}`)

	workspace := configure(`
data "datatier_mongodb_server" "test" {}

data "datatier_mongodb_databases" "test" {
  name_prefix = local.db
}

data "datatier_mongodb_collections" "test" {
  database = local.db
}

data "datatier_mongodb_collections" "none" {
  database    = local.db
  name_prefix = "z"
}

data "datatier_mongodb_user" "test" {
  database = local.db
  name     = "app"
}

data "datatier_mongodb_role" "test" {
  database = local.db
  name     = "clerk"
}

data "datatier_mongodb_role" "built_in" {
  database = "admin"
  name     = "root"
}

output "all" {
  value = jsonencode([
    data.datatier_mongodb_server.test, data.datatier_mongodb_databases.test, data.datatier_mongodb_collections.test,
    data.datatier_mongodb_collections.none, data.datatier_mongodb_user.test,
    data.datatier_mongodb_role.test, data.datatier_mongodb_role.built_in.built_in,
  ])
}`)
	workspace.Apply()
	stored{workspace.Succeed("output", "-raw", "all").Text, t}.has(
		fmt.Sprintf(`"primary":%s,"replica_set":%s`, hello.Lookup("primary"), hello.Lookup("setName")),
		fmt.Sprintf(`"topology":"replica_set","version":%s`, server.run("admin", `{"buildInfo": 1}`).Lookup("version")),
		fmt.Sprintf(`"names":[%q]`, db),
		`"collections":[{"name":"metrics","type":"timeseries"},{"name":"open","type":"view"},{"name":"orders","type":"collection"}]`,
		`"names":["metrics","open","orders"]`, `"collections":[]`,
		`"client_source":["10.0.0.0/8"]`, `"custom_data":"{\"team\":\"shop\"}"`, `"mechanisms":["SCRAM-SHA-256"]`,
		fmt.Sprintf(`"roles":[{"database":%[1]q,"name":"clerk"},{"database":%[1]q,"name":"read"}]`, db),
		`"built_in":false`, `"actions":["insert"]`, `"collection":"orders"`, `,true]`,
	)

	server.run(db, `{"dropUser": "app"}`)
	server.run(db, `{"dropRole": "clerk"}`)
	workspace.Fail("plan").Says(`user "app" in database .* does not exist`, `role "clerk" in database .* does not exist`)
}
