package mongodb_test

import "testing"

func TestAccMongoDB_emptyValuesWidenNoAccess(t *testing.T) {
	server, db, configure := start(t)
	const config = `
locals {
  networks = %s
}

resource "datatier_mongodb_user" "test" {
  for_each       = toset(%s)
  database       = local.db
  name           = each.key
  adopt_existing = true
  dynamic "authentication_restriction" {
    for_each = local.networks
    content {
      client_source = [authentication_restriction.value]
    }
  }
}

resource "datatier_mongodb_role" "test" {
  database = local.db
  name     = "test"
  dynamic "authentication_restriction" {
    for_each = local.networks
    content {
      client_source = [authentication_restriction.value]
    }
  }
}

resource "datatier_mongodb_view" "test" {
  database = local.db
  name     = "test"
  view_on  = "orders"
  pipeline = jsonencode([for network in local.networks : { "$match" = { network = network } }])
}
%s`
	configure(config, `["10.0.0.0/8"]`, `["managed"]`, "").Apply()
	// An empty list of addresses allows no login at all.
	server.run(db, `{"createUser": "locked", "pwd": "s3cret", "roles": [], "authenticationRestrictions": [{"clientSource": []}]}`)

	refused := configure(config, "[]", `["managed", "locked"]`, "").Report("plan")
	if len(refused.Errors) != 4 {
		t.Errorf("want both users, the role and the view to be refused:\n%s", refused)
	}
	configure(config, "terraform_data.later.output", `["managed"]`, `
resource "terraform_data" "later" {
  input = []
}

resource "datatier_mongodb_role" "wide" {
  database = local.db
  name     = "wide"
  privilege {
    database   = local.db
    collection = join("", terraform_data.later.output)
    actions    = ["find"]
  }
}`).Fail("apply").Says("any login would be allowed", `readers would see all of "orders"`, "for every collection, leave it out")
	server.user(db, "managed").has("10.0.0.0/8")
	server.role(db, "test").has("10.0.0.0/8")
	server.role(db, "wide").isGone()
	server.collection(db, "test").has("10.0.0.0/8")
}

func TestAccMongoDBRole_replacementLiftsNoRestriction(t *testing.T) {
	server, db, configure := start(t)
	const config = `
resource "datatier_mongodb_role" "test" {
  database = local.db
  name     = %q
  authentication_restriction {
    client_source = ["10.0.0.0/8"]
  }
  lifecycle {
    create_before_destroy = %t
  }
}

resource "datatier_mongodb_user" "test" {
  database = local.db
  name     = "test"
  password = "s3cret"
  roles    = [for name in ["read", datatier_mongodb_role.test.name] : { database = local.db, name = name }]
}`
	expectRestrictedBy := func(role string) {
		t.Helper()
		server.user(db, "test").has(`"role":"` + role + `"`)
		if canLogIn(t, db, "test", "s3cret") {
			t.Error("the user can log in from outside the network")
		}
	}
	workspace := configure(config, "old", false)
	workspace.Apply()
	workspace.Apply("-replace=" + roleAddress).Says("1 added, 1 changed, 1 destroyed")
	expectRestrictedBy("old")

	configure(config, "new", false).Fail("apply").
		Says(`lifts its restrictions from 1 holder, such as user "test"`, "create_before_destroy")
	expectRestrictedBy("old")

	configure(config, "new", true).Apply().Omits("Warning: MongoDB")
	expectRestrictedBy("new")
	server.role(db, "old").isGone()

	server.run(db, `{"createUser": "by_hand", "pwd": "s3cret", "roles": ["read", "new"]}`)
	workspace.Fail("destroy").Says(`1 holder, such as user "by_hand"`, "Take it from its holders first").
		Omits("Warning: MongoDB")
	server.user(db, "by_hand").has(`"role":"new"`)
	server.run(db, `{"revokeRolesFromUser": "by_hand", "roles": ["new"]}`)
	workspace.Destroy().Omits("Warning: MongoDB")
}
