package rabbitmq_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

func TestAccRabbitMQLogin_basic(t *testing.T) {
	b := newBroker(t)
	vhost := b.newVhost()
	const expired, renewed = "tf-acc_exp1000000000_aaaaaa", "tf-acc_exp1000000000_bbbbbb"
	b.put(`{"password_hash": "", "tags": "expires:2001-09-09T01:46:40Z"}`, "users", expired)
	b.put(`{"password_hash": "", "tags": "expires:2999-01-01T00:00:00Z"}`, "users", renewed)
	b.discard("users", renewed)

	login, err := suite.OpenLogin(t, fmt.Sprintf(`{"username_prefix": "tf-acc", "tags": ["management"],
		"permission": [{"vhost": %q, "read": "^jobs$"}, {"vhost": "tf-acc-not-yet"}]}`, vhost))
	acctest.Must(t, err)
	if b.exists("users", expired) || !b.exists("users", renewed) {
		t.Errorf("opening must remove %s and keep %s: %q", expired, renewed, b.names("users"))
	}
	b.expect(`{"configure": "", "write": "", "read": "^jobs$"}`, "permissions", vhost, login.Username)

	const stale = "expires:2001-09-09T01:46:40Z"
	b.put(fmt.Sprintf(`{"password": %q, "tags": ["management", %q]}`, login.Password, stale), "users", login.Username)
	acctest.Must(t, login.Renew())
	self := b.as(login.Username, login.Password)
	if tags := self.must(http.MethodGet, "",
		"whoami"); !regexp.MustCompile(`\["expires:[^"]+","management"]`).MatchString(tags) ||
		strings.Contains(tags, stale) {
		t.Errorf("after a renewal the user is %s", tags)
	}

	connection, err := self.dial(vhost)
	acctest.Must(t, err)
	acctest.Must(t, login.Close())
	awaitClosed(t, connection)
	if b.exists("users", login.Username) {
		t.Error("the user outlived the login")
	}
}

func TestAccRabbitMQLogin_feedsAProvider(t *testing.T) {
	b, w := parallelWorkspace(t)
	w.Config(`
ephemeral "datatier_rabbitmq_login" "test" {
  username_prefix = "tf-acc-feed"
  tags            = ["monitoring"]
}

provider "datatier" {
  alias = "short_lived"
  rabbitmq {
    username = ephemeral.datatier_rabbitmq_login.test.username
    password = ephemeral.datatier_rabbitmq_login.test.password
  }
}

data "datatier_rabbitmq_server" "test" {
  provider = datatier.short_lived
}

output "user" {
  value = data.datatier_rabbitmq_server.test.username
}`).Apply().Says(`user = "tf-acc-feed_exp`)
	if users := strings.Join(b.names("users"), " "); strings.Contains(users, "tf-acc-feed") {
		t.Errorf("a login is left among %s", users)
	}
}
