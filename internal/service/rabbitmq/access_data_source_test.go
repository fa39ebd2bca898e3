package rabbitmq_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

func TestAccRabbitMQAccessDataSource_basic(t *testing.T) {
	const audit = "datatier_rabbitmq_access"
	b := parallelBroker(t)
	vhost, other := b.newVhost(), b.newVhost()
	app, maker := b.newUser(""), b.newUser("policymaker")
	root, idle := b.newUser("administrator"), b.newUser("Administrator")
	b.newQueue(vhost, "orders", "classic")
	b.newQueue(vhost, "audit", "classic")
	b.put(`{"configure": "", "write": "^amq\\.topic$", "read": "^(?!audit|amq)"}`, "permissions", vhost, app)
	b.put(`{"exchange": "amq.topic", "write": "^own", "read": ""}`, "topic-permissions", vhost, app)
	b.permit(vhost, maker, "")
	b.permit(other, app, "")

	labels := map[string]string{app: "app", maker: "maker", root: "root", idle: "idle"}
	vhosts := strings.NewReplacer(vhost, "V", other, "O")
	const isAdministrator = "root administrator %s administrator"
	const isPolicymaker = "maker policymaker %s built_in_role policymaker"
	for config, want := range map[string][]string{
		`"vhost": "V"`: {
			"app connect V direct", "app read V pattern ^(?!audit|amq)", `app write V pattern ^amq\.topic$`,
			"maker connect V direct", fmt.Sprintf(isPolicymaker, "V"), fmt.Sprintf(isAdministrator, "V"),
		},
		`"vhost": "V", "object": "orders", "privilege": "READ"`: {
			"app read orders pattern ^(?!audit|amq)", "root read orders administrator",
		},
		`"vhost": "V", "object": "audit"`: {fmt.Sprintf(isPolicymaker, "audit"), fmt.Sprintf(isAdministrator, "audit")},
		`"vhost": "V", "object": "amq.topic", "account": "` + app + `"`: {
			`app write amq.topic pattern ^amq\.topic$, for routing keys ^own`,
		},
		`"privilege": "connect", "account": "` + app + `"`: {"app connect O direct", "app connect V direct"},
		`"account": "` + idle + `"`:                        {"idle none"},
	} {
		read, err := suite.Read(t, audit, "{"+strings.Replace(config, `"V"`, `"`+vhost+`"`, 1)+"}")
		acctest.Must(t, err)
		var got []string
		for _, e := range read.Blocks("entries") {
			if label := labels[e.String("account")]; label != "" {
				line := fmt.Sprintln(label, e.String("privilege"), e.String("object"), e.String("way"), e.String("through"))
				got = append(got, vhosts.Replace(strings.Join(strings.Fields(line), " ")))
			}
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", config, got, want)
		}
	}

	all, err := suite.Read(t, audit, "{}")
	acctest.Must(t, err)
	if administrators := all.Strings("administrators"); !slices.Contains(all.Strings("accounts"), idle) ||
		!slices.Contains(administrators, b.login.User.Username()) || slices.Contains(administrators, idle) {
		t.Errorf("got the accounts %q and the administrators %q", all.Strings("accounts"), administrators)
	}
	for config, want := range map[string]string{
		`{"vhost": "tf-acc-absent"}`:                    "does not exist",
		`{"vhost": "` + vhost + `", "object": "oders"}`: `no queue or exchange "oders"`,
		`{"object": "orders"}`:                          "Set vhost too",
		`{"privilege": "select"}`:                       "is none of",
	} {
		_, err := suite.Read(t, audit, config)
		acctest.ExpectError(t, err, want)
	}
	_, err = suite.At(b.as(maker, acctest.Password).login.String()).Read(t, audit, "{}")
	acctest.ExpectError(t, err, "needs the administrator tag")
}
