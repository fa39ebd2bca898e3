package mongodb_test

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/acctest/conformance"
)

func TestAccMongoDB_conformance(t *testing.T) { conformanceService().Run(t) }

func BenchmarkWorkload(b *testing.B) { conformanceService().Benchmark(b) }

func conformanceService() conformance.Service {
	return conformance.Service{
		Suite: suite.As(func(t testing.TB) string {
			t.Helper()
			address, err := url.Parse(suite.URL(t))
			acctest.Must(t, err)
			query := address.Query()
			query.Set("directConnection", "true")
			address.RawQuery = query.Encode()
			return address.String()
		}),
		Workload: func(t testing.TB, prefix string, n int) string {
			rawRoot(t).dropAtEnd(prefix)
			return workload(prefix, n)
		},
		Count: func(t testing.TB, prefix string) int { return rawRoot(t).countWorkload(prefix) },
		Damage: func(t testing.TB, prefix string) {
			rawRoot(t).run(prefix, `{"revokePrivilegesFromRole": "%[1]s_0",
				"privileges": [{"resource": {"db": %[1]q, "collection": "%[1]s_0"}, "actions": ["insert"]}]}`, prefix)
		},
		Reader: func(t testing.TB, prefix string) string {
			server := rawRoot(t)
			server.run(prefix, `{"createRole": "planner", "roles": [], "privileges": [
				{"resource": {"db": %q, "collection": ""}, "actions": ["viewUser", "viewRole", "listCollections", "listIndexes"]}]}`, prefix)
			return server.login(fmt.Sprintf(`[{"role": "planner", "db": %q}]`, prefix))
		},
		Crowd:     crowd,
		Names:     nameCases,
		Data:      []conformance.DataCase{indexDataCase(), collectionDataCase()},
		Unrelated: unrelatedToData,
		Upgrade:   upgradeCase,
		Model:     mongodbModel,
		Lockout:   lockoutCase,
		Secrets:   []conformance.SecretCase{{Type: "datatier_mongodb_user", Attribute: "password_wo", Start: deniedPassword}},
		Exports:   map[string]func(*testing.T) conformance.ExportCase{"database": exportCase},
	}
}

func upgradeCase(t *testing.T) conformance.UpgradeCase {
	server := rawRoot(t)
	db := server.database()
	return conformance.UpgradeCase{
		Config: workload(db, 4) + fmt.Sprintf(`
resource "datatier_mongodb_view" "sorted" {
  database = %[1]q
  name     = "sorted"
  view_on  = "orders"
  pipeline = "[{\"$sort\": {\"b\": 1, \"a\": 1}}]"
}

resource "datatier_mongodb_index" "collated" {
  database     = %[1]q
  collection   = "orders"
  keys         = [{ field = "at", type = "asc" }]
  collation    = jsonencode({ locale = "bo" })
  expire_after = "1h"
}

resource "datatier_mongodb_user" "restricted" {
  database    = %[1]q
  name        = "restricted"
  password    = "in state"
  custom_data = jsonencode({ team = "shop" })
  authentication_restriction {
    client_source = ["10.0.0.0/8"]
  }
}`, db),
		Drift: func() []string {
			server.run(db, `{"updateUser": "%s_0", "pwd": "by hand", "mechanisms": ["SCRAM-SHA-256"]}`, db)
			return []string{"datatier_mongodb_user.load[0]"}
		},
	}
}

// deniedPassword fails in the one way that makes the server log the command.
func deniedPassword(t *testing.T) conformance.FailingWrite {
	server := rawRoot(t)
	db := server.database()
	server.run(db, `{"createRole": "viewer", "roles": [],
		"privileges": [{"resource": {"db": %q, "collection": ""}, "actions": ["viewUser"]}]}`, db)
	return conformance.FailingWrite{
		Suite: suite.At(server.login(fmt.Sprintf(`[{"role": "viewer", "db": %q}]`, db))),
		Config: fmt.Sprintf(`
resource "datatier_mongodb_user" "test" {
  database            = %q
  name                = "app"
  password_wo         = local.password
  password_wo_version = 1
}`, db),
		Says: "may not run createUser",
		ServerLog: func() string {
			log := suite.Sandbox().Output() + server.run("admin", `{"getLog": "global"}`).String()
			if !strings.Contains(log, db+" to execute command { createUser") {
				t.Error("the server has not logged the command")
			}
			return log
		},
	}
}

func lockoutCase(t *testing.T) conformance.LockoutCase {
	server := rawRoot(t)
	db := server.database()
	server.run(db, `{"createRole": "manager", "privileges": [], "roles": ["dbOwner"]}`)
	server.run(db, `{"createRole": "remote", "privileges": [], "roles": [],
		"authenticationRestrictions": [{"clientSource": ["10.0.0.0/8"]}]}`)
	server.run(db, `{"createUser": "self", "pwd": "s3cret", "roles": ["manager"]}`)
	role := fmt.Sprintf(`
resource "datatier_mongodb_role" "manager" {
  database       = %[1]q
  name           = "manager"
  roles          = [for name in ["dbOwner"] : { database = %[1]q, name = name }]
  adopt_existing = true
}`, db)
	user := fmt.Sprintf(`
resource "datatier_mongodb_user" "self" {
  database       = %[1]q
  name           = "self"
  password       = "s3cret"
  roles          = [{ database = %[1]q, name = "manager" }]
  adopt_existing = true
}`, db)
	const last = "adopt_existing = true"
	const restricted = last + "\nauthentication_restriction {\nclient_source = [\"10.0.0.1\"]\n}"
	own := loginURL(t, db, "self", "s3cret")
	return conformance.LockoutCase{
		Suite:  suite.At(own),
		Config: role + user,
		Edits: map[string]string{
			"dropping the user":        role,
			"dropping the role":        user,
			"another password":         role + strings.Replace(user, "s3cret", "another", 1),
			"revoking the role":        role + strings.Replace(user, "manager", "read", 1),
			"restricting the user":     role + strings.Replace(user, last, restricted, 1),
			"weakening the role":       strings.Replace(role, "dbOwner", "read", 1) + user,
			"inheriting a restriction": strings.Replace(role, `"dbOwner"`, `"dbOwner", "remote"`, 1) + user,
		},
		LogIn: func() error {
			_, err := rawAt(t, own).try(db, `{"usersInfo": 1}`)
			return err
		},
	}
}

// workload is half roles with their users, and half collections with their indexes, in a database named prefix.
func workload(prefix string, n int) string {
	return fmt.Sprintf(`
resource "datatier_mongodb_role" "load" {
  count    = %[2]d
  server   = local.server
  database = %[1]q
  name     = "%[1]s_${count.index}"

  privilege {
    database   = %[1]q
    collection = "%[1]s_${count.index}"
    actions    = ["find", "insert"]
  }
}

resource "datatier_mongodb_user" "load" {
  count               = %[2]d
  server              = local.server
  database            = %[1]q
  name                = "%[1]s_${count.index}"
  roles               = [{ database = %[1]q, name = "%[1]s_${count.index}" }]
  mechanisms          = ["SCRAM-SHA-256"]
  password_wo         = local.password
  password_wo_version = 1
  depends_on          = [datatier_mongodb_role.load]
}

resource "datatier_mongodb_collection" "load" {
  count     = %[3]d
  server    = local.server
  database  = %[1]q
  name      = "%[1]s_${count.index}"
  validator = jsonencode({ customer = { "$exists" = true } })
}

resource "datatier_mongodb_index" "load" {
  count      = %[3]d
  server     = local.server
  database   = %[1]q
  collection = "%[1]s_${count.index}"
  name       = "%[1]s_${count.index}"
  keys       = [{ field = "customer", type = "asc" }, { field = "created", type = "desc" }]
  depends_on = [datatier_mongodb_collection.load]
}
`, prefix, n/2-n/4, n/4)
}

func (r raw) countWorkload(prefix string) int {
	r.t.Helper()
	ours := func(all []string) []string {
		return slices.DeleteFunc(all, func(name string) bool { return !strings.HasPrefix(name, prefix) })
	}
	collections := ours(r.collectionNames(prefix, ""))
	count := len(ours(r.userNames(prefix))) + len(ours(r.roleNames(prefix))) + len(collections)
	for _, collection := range collections {
		count += len(ours(r.indexNames(prefix, collection)))
	}
	return count
}

// crowd is mostly users and roles, as each collection takes the server two files.
func crowd(t testing.TB, prefix string, n int) {
	server := rawRoot(t)
	collections := n / 100
	for i := range collections {
		server.run(prefix, `{"create": "crowd_%d"}`, i)
	}
	server.addAccounts(prefix, (n-collections)/2)
}

// addAccounts inserts n roles, and n copies of one more user, which is quicker than a command for each.
func (r raw) addAccounts(database string, n int) {
	r.t.Helper()
	r.run(database, `{"createUser": "crowd", "pwd": "crowd", "roles": []}`)
	r.run("admin", `{"createRole": %q, "roles": ["root"],
		"privileges": [{"resource": {"db": "admin", "collection": "system.roles"}, "actions": ["insert"]}]}`, database)
	defer r.run("admin", `{"dropRole": %q}`, database)
	ctx, admin := r.t.Context(), rawAt(r.t, r.login(fmt.Sprintf("[%q]", database))).Database("admin")
	var model bson.M
	acctest.Must(r.t, admin.Collection("system.users").FindOne(ctx, bson.M{"_id": database + ".crowd"}).Decode(&model))
	var users, roles []bson.M
	for i := range n {
		name := fmt.Sprint("crowd_", i)
		users = append(users, bson.M{"_id": database + "." + name, "user": name, "db": database,
			"credentials": model["credentials"], "roles": bson.A{}})
		roles = append(roles, bson.M{"_id": database + "." + name, "role": name, "db": database, "privileges": bson.A{},
			"roles": bson.A{}})
	}
	_, usersErr := admin.Collection("system.users").InsertMany(ctx, users)
	_, rolesErr := admin.Collection("system.roles").InsertMany(ctx, roles)
	acctest.Must(r.t, errors.Join(usersErr, rolesErr))
}

func nameCases(t *testing.T) []conformance.NameCase {
	server := rawRoot(t)
	db, views, indexes := server.database(), server.database(), server.database()
	named := func(thing, database, others string, onServer func() []string) conformance.NameCase {
		return conformance.NameCase{
			Type: "datatier_mongodb_" + thing, Attribute: "name", Others: fmt.Sprintf(`{"database": %q%s}`, database, others),
			ID: func(name string) []string { return []string{database, name} }, OnServer: onServer,
		}
	}
	// Indexes that differ only in name are refused, so the names are those of their collections here, and their
	// own in the round trip.
	index := conformance.NameCase{
		Type: "datatier_mongodb_index", Attribute: "collection",
		Others: fmt.Sprintf(`{"database": %q, "name": "a,\"b\"", "keys": [{"field": "a", "type": "asc"}]}`, indexes),
		ID:     func(name string) []string { return []string{indexes, name, `a,"b"`} },
		OnServer: func() []string {
			return slices.DeleteFunc(server.collectionNames(indexes, "collection"), func(collection string) bool {
				return !slices.Contains(server.indexNames(indexes, collection), `a,"b"`)
			})
		},
	}
	return []conformance.NameCase{
		named("user", db, "", func() []string { return server.userNames(db) }),
		named("role", db, "", func() []string { return server.roleNames(db) }),
		named("collection", db, "", func() []string { return server.collectionNames(db, "collection") }),
		named("view", views, `, "view_on": "orders"`, func() []string { return server.collectionNames(views, "view") }),
		index,
	}
}

func values(documents []bson.Raw, key string) []string {
	var found []string
	for _, document := range documents {
		found = append(found, document.Lookup(key).StringValue())
	}
	return found
}

func (r raw) userNames(database string) []string {
	return values(r.documents(r.run(database, `{"usersInfo": 1}`), "users"), "user")
}

func (r raw) roleNames(database string) []string {
	return values(r.documents(r.run(database, `{"rolesInfo": 1}`), "roles"), "role")
}

// collectionNames takes "" for every type.
func (r raw) collectionNames(database, ofType string) []string {
	return values(r.batch(database, `{"listCollections": 1, "filter": {"type": {"$regex": "^%s"}}}`, ofType), "name")
}

func (r raw) indexNames(database, collection string) []string {
	return values(r.batch(database, `{"listIndexes": %q}`, collection), "name")
}
