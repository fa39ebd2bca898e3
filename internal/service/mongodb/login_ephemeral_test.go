package mongodb_test

import (
	"fmt"
	"net/url"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

func TestAccMongoDBLogin_basic(t *testing.T) {
	t.Parallel()
	server := rawRoot(t)
	db := server.database()
	server.run(db, `{"insert": "orders", "documents": [{}, {}]}`)
	const expired, renewed = "tf-acc_exp1000000000_aaaaaa", "tf-acc_exp1000000000_bbbbbb"
	server.run(db, `{"createUser": %q, "pwd": "x", "roles": []}`, expired)
	server.run(db, `{"createUser": %q, "pwd": "x", "roles": [],
		"customData": {"expiresAt": {"$date": "2100-01-01T00:00:00Z"}}}`, renewed)

	login, err := suite.OpenLogin(t, fmt.Sprintf(`{"database": %[1]q, "username_prefix": "tf-acc",
		"roles": [{"database": %[1]q, "name": "read"}]}`, db))
	acctest.Must(t, err)
	server.user(db, expired).isGone()
	server.user(db, renewed).has(renewed)

	server.run(db, `{"updateUser": %q, "customData": {}}`, login.Username)
	acctest.Must(t, login.Renew())
	server.user(db, login.Username).has(`"expiresAt":{"$date"`)

	user := rawAt(t, loginURL(t, db, login.Username, login.Password))
	_, err = user.try(db, `{"insert": "orders", "documents": [{}]}`)
	acctest.ExpectError(t, err, "not authorized")
	running := make(chan error)
	go func() {
		_, err := user.try(db, endlessCommand, login.Username)
		running <- err
	}()
	server.awaitOperations(login.Username, 1)

	acctest.Must(t, login.Close())
	acctest.ExpectError(t, <-running, "(?i)interrupted|killed")
	server.user(db, login.Username).isGone()
	_, err = user.try(db, `{"find": "orders"}`)
	acctest.ExpectError(t, err, "Unauthorized|AuthenticationFailed")

	_, err = suite.OpenLogin(t, fmt.Sprintf(`{"database": %[1]q, "roles": [{"database": %[1]q, "name": "nobody"}]}`, db))
	acctest.ExpectError(t, err, "(?s)Unable to Open MongoDB Login.*Create the role first")
}

func TestAccMongoDBLogin_feedsAnotherProvider(t *testing.T) {
	server, db, configure := start(t)
	address, err := url.Parse(suite.URL(t))
	acctest.Must(t, err)
	address.User, address.Path = nil, "/"+db
	configure(`
ephemeral "datatier_mongodb_login" "test" {
  database = local.db
  roles    = [{ database = local.db, name = "dbAdmin" }]
}

provider "datatier" {
  alias = "limited"
  mongodb {
    url      = %q
    username = ephemeral.datatier_mongodb_login.test.username
    password = ephemeral.datatier_mongodb_login.test.password
  }
}

resource "datatier_mongodb_collection" "test" {
  provider = datatier.limited
  database = local.db
  name     = "orders"
}`, address).Apply()
	server.collection(db, "orders").has(`"type":"collection"`)
	if left := server.userNames(db); len(left) > 0 {
		t.Errorf("these logins were left behind: %q", left)
	}
}
