package valkey_test

import (
	"context"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/terraform"
	driver "github.com/valkey-io/valkey-go"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/valkey"
	valkeybox "github.com/datatier/terraform-provider-datatier/internal/sandbox/valkey"
	service "github.com/datatier/terraform-provider-datatier/internal/service/valkey"
)

var suite = acctest.NewSuite(service.ServicePackage(), valkeybox.Service)

func TestMain(m *testing.M) { suite.Main(m) }

// node is the URL of one node's most privileged login, for the raw driver.
type node string

func shared(t testing.TB) node {
	t.Helper()
	return node(suite.URL(t))
}

func at(started *valkeybox.Node) node { return node(started.URL()) }

// startNode starts a server for a test that changes the whole of one.
func startNode(t *testing.T, options valkeybox.Options) *valkeybox.Node {
	t.Helper()
	started, err := valkeybox.Start(t.Context(), acctest.Sandbox(t), options)
	acctest.Must(t, err)
	return started
}

func (n node) do(command ...string) driver.ValkeyResult {
	return valkeybox.Do(context.Background(), string(n), nil, command...)
}

// run sends a command that must succeed.
func (n node) run(t testing.TB, command ...string) *driver.ValkeyMessage {
	t.Helper()
	reply, err := n.do(command...).ToMessage()
	if err != nil && !driver.IsValkeyNil(err) {
		t.Fatalf("%q: %v", command, err)
	}
	return &reply
}

func (n node) strings(t testing.TB, command ...string) []string {
	t.Helper()
	texts, err := n.run(t, command...).AsStrSlice()
	acctest.Must(t, err)
	return texts
}

func (n node) integer(t testing.TB, command ...string) int64 {
	t.Helper()
	number, err := n.run(t, command...).AsInt64()
	acctest.Must(t, err)
	return number
}

// records reads a reply that is a list of maps.
func (n node) records(t testing.TB, command ...string) []map[string]string {
	t.Helper()
	entries, err := n.run(t, command...).ToArray()
	acctest.Must(t, err)
	records := make([]map[string]string, len(entries))
	for i, entry := range entries {
		records[i], err = entry.AsStrMap()
		acctest.Must(t, err)
	}
	return records
}

// column returns one field of each record, sorted.
func column(records []map[string]string, field string) []string {
	var values []string
	for _, record := range records {
		values = append(values, record[field])
	}
	slices.Sort(values)
	return values
}

func (n node) info(t testing.TB, field string) string {
	t.Helper()
	text, err := n.run(t, "INFO").ToString()
	acctest.Must(t, err)
	_, rest, _ := strings.Cut(text, "\n"+field+":")
	value, _, _ := strings.Cut(rest, "\r")
	return value
}

func (n node) setting(t testing.TB, name string) string {
	t.Helper()
	values, err := n.run(t, "CONFIG", "GET", name).AsStrMap()
	acctest.Must(t, err)
	return values[name]
}

// rules returns a user's line of ACL LIST, without its passwords and what only some versions print.
func (n node) rules(t testing.TB, user string) string {
	t.Helper()
	for _, line := range n.strings(t, "ACL", "LIST") {
		if rules, ok := strings.CutPrefix(line, "user "+user+" "); ok {
			return regexp.MustCompile(` (#\w{64}|sanitize-payload|alldbs)`).ReplaceAllString(rules, "")
		}
	}
	return "absent"
}

func (n node) edit(change func(*url.URL)) node {
	parsed, err := url.Parse(string(n))
	if err != nil {
		return n
	}
	change(parsed)
	return node(parsed.String())
}

func (n node) as(user, password string) node {
	return n.edit(func(address *url.URL) { address.User = url.UserPassword(user, password) })
}

func (n node) in(database string) node {
	return n.edit(func(address *url.URL) { address.Path = "/" + database })
}

// expectPasswords demands that, of the candidates, exactly the valid ones log in.
func (n node) expectPasswords(t testing.TB, user string, valid []string, refused ...string) {
	t.Helper()
	for _, password := range slices.Concat(valid, refused) {
		err := n.do("AUTH", user, password).Error()
		if want := slices.Contains(valid, password); want != (err == nil) || err != nil &&
			!strings.HasPrefix(err.Error(), "WRONGPASS") {
			t.Fatalf("%s with %q: got %v, want valid = %t", user, password, err, want)
		}
	}
}

func expect[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s:\n got %v\nwant %v", what, got, want)
	}
}

// onServer makes a step's check of assertions that fail through t.
func onServer(assert func()) resource.TestCheckFunc {
	return func(*terraform.State) error {
		assert()
		return nil
	}
}

// sharedClient is for the finders.
func sharedClient(t *testing.T) *valkey.Client {
	t.Helper()
	c, err := valkey.New(client.NewSettings(suite.URL(t)), valkey.Options{})
	acctest.Must(t, err)
	t.Cleanup(c.Close)
	return c
}

func parallel(t *testing.T) {
	t.Helper()
	acctest.PreCheck(t)
	t.Parallel()
}

func providerConfig(settings string) string {
	return "provider \"datatier\" {\n  valkey {\n" + settings + "\n  }\n}\n"
}
