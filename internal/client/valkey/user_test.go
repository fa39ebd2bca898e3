package valkey

import (
	"context"
	"fmt"
	"net"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	valkeybox "github.com/datatier/terraform-provider-datatier/internal/sandbox/valkey"
)

const propertyRuns = 200

func permissionsGenerator() *rapid.Generator[Permissions] {
	joined := func(prefixes ...string) *rapid.Generator[string] {
		return rapid.Custom(func(t *rapid.T) string {
			return rapid.SampledFrom(prefixes).Draw(t, "prefix") +
				rapid.SampledFrom([]string{
					"*", "a", "A", "b:*", "(", "x)", `"`, "'", "+get)", "#1", "ä\u00a0", `\`, "on",
				}).Draw(t, "pattern")
		})
	}
	rules := rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom([]string{"+", "-"}).Draw(t, "sign") +
			rapid.SampledFrom([]string{
				"@all", "@read", "@Admin", "@dangerous", "get", "GET", "getdel", "info", "acl", "acl|list", "config", "config|get",
			}).Draw(t, "name")
	})
	return rapid.Custom(func(t *rapid.T) Permissions {
		return Permissions{
			Keys:     rapid.SliceOfN(joined("", "~", "%R~", "%w~", "%RW~"), 0, 4).Draw(t, "keys"),
			Channels: rapid.SliceOfN(joined("", "&"), 0, 3).Draw(t, "channels"),
			Commands: rapid.SliceOfN(rules, 0, 7).Draw(t, "commands"),
		}
	})
}

// What is accepted comes back the same from the finder and the lister, whatever was there before, and from the ACL file.
func TestAccUser_readsBackAsWritten(t *testing.T) {
	c := newClient(t, client.NewSettings(startNode(t).URL()), Options{})
	nodes, err := c.ListNodes(t.Context())
	acctest.Must(t, err)
	selectors := permissionsGenerator().Filter(func(selector Permissions) bool {
		return User{Name: "app", Selectors: []Permissions{selector}}.check() == nil
	})
	for seed := range propertyRuns {
		written := User{
			Name: "app", Enabled: seed%2 == 0, Permissions: permissionsGenerator().Example(seed),
			Selectors: rapid.SliceOfN(selectors, 0, 2).Example(seed),
		}
		_, err := c.UpdateUser(t.Context(), written, PasswordChange{New: strconv.Itoa(seed), Keep: KeepNewest})
		acctest.Must(t, err)
		found, err := c.FindUser(t.Context(), "app")
		acctest.Must(t, err)
		if _, err := c.do(t.Context(), nodes[0].endpoint(), "ACL", "LOAD"); err != nil {
			t.Fatalf("seed %d: %+v: %v", seed, written, err)
		}
		listed, err := client.First(c.ListUsers(t.Context()), "a user")
		acctest.Must(t, err)
		if !slices.Equal(found.rules(), written.rules()) || !reflect.DeepEqual(found, listed) {
			t.Fatalf("seed %d:\nwritten %+v\n  found %+v\n listed %+v", seed, written, found, listed)
		}
	}
}

// The server, given the rules as they were typed, is the judge of both the normal form and the lock-out check.
func TestAccUser_commandRulesMeanWhatTheServerSays(t *testing.T) {
	node := startNode(t)
	c := newClient(t, client.NewSettings(node.URL()), Options{})
	raw, err := valkeybox.Connect(node.URL(), nil)
	acctest.Must(t, err)
	defer raw.Close()
	ask := func(words ...string) string {
		answer, err := raw.Do(t.Context(), raw.B().Arbitrary(words...).Build()).ToString()
		acctest.Must(t, err)
		return answer
	}

	for seed := range propertyRuns {
		typed := User{Permissions: Permissions{Commands: permissionsGenerator().Example(seed).Commands}}
		ask(append([]string{"ACL", "SETUSER", "app", "reset"}, typed.Commands...)...)
		found, err := c.FindUser(t.Context(), "app")
		acctest.Must(t, err)
		if want := NormalizeCommands(typed.Commands); !slices.Equal(found.Commands, want) {
			t.Fatalf("%q: the server has %q, want %q", typed.Commands, found.Commands, want)
		}
		categories, err := c.categories(t.Context(), Node{Address: node.Address()}, typed.permissionSets())
		acctest.Must(t, err)
		for _, name := range []string{"info", "acl|list", "acl|save", "acl|cat"} {
			allowed := ask(append([]string{"ACL", "DRYRUN", "app"}, strings.Split(name, "|")...)...) == "OK"
			if typed.allows(name, categories) != allowed {
				t.Fatalf("%q: the server says that %s is allowed = %t", typed.Commands, name, allowed)
			}
		}
	}
}

func TestAccUser_lockout(t *testing.T) {
	node := startNode(t)
	acctest.Must(t, node.Do(t.Context(), "ACL", "SETUSER", DefaultUser, "nopass").Error())
	everything := Permissions{Commands: []string{allCommands}}
	self, first := User{Name: DefaultUser, Enabled: true, Permissions: everything}, PasswordChange{New: "first", Keep: KeepNone}

	anonymous := newClient(t, client.NewSettings("valkey://"+node.Address()), Options{})
	_, err := anonymous.UpdateUser(t.Context(), self, first)
	expectKind(t, err, client.ErrLockout, "Give the provider the new password first")
	_, err = anonymous.UpdateUser(t.Context(), User{Name: DefaultUser, Permissions: everything}, PasswordChange{})
	expectKind(t, err, client.ErrLockout, "disabled")
	err = anonymous.DeleteUser(t.Context(), DefaultUser, Whereabouts{})
	expectKind(t, err, client.ErrLockout, "skip_destroy")
	acctest.Must(t, anonymous.CheckUserChange(t.Context(),
		User{Name: DefaultUser, Enabled: true, KeepNopass: true, Selectors: []Permissions{everything}}, PasswordChange{}))

	// The name is not local, and the dialer leads it to the node.
	remote := client.NewSettings("valkey://cache.internal")
	remote.Dial = func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, node.Address())
	}
	expectKind(t, newClient(t, remote, Options{}).CheckSettingChange(t.Context(), "protected-mode", "yes"),
		client.ErrLockout, "only local clients")

	prepared := newClient(t, client.NewSettings("valkey://:first@"+node.Address()), Options{})
	_, err = prepared.UpdateUser(t.Context(), self, first)
	acctest.Must(t, err)
	acctest.Must(t, valkeybox.Do(t.Context(), "valkey://:first@"+node.Address(), nil, "PING").Error())
	expectKind(t, valkeybox.Do(t.Context(), "valkey://"+node.Address(), nil, "PING").Error(), nil, "NOAUTH")
}

func TestPasswordChange(t *testing.T) {
	hashes := func(passwords string) []string {
		var all []string
		for _, password := range strings.Fields(passwords) {
			all = append(all, hashPassword(password))
		}
		return all
	}
	for _, c := range []struct {
		present string
		change  PasswordChange
		want    string
	}{
		{"a b", PasswordChange{}, "a b"},
		{"a b", PasswordChange{"c", KeepNone}, "c"},
		{"", PasswordChange{"a", KeepNewest}, "a"},
		{"a b", PasswordChange{"c", KeepNewest}, "b c"},
		{"a b", PasswordChange{"a", KeepNewest}, "b a"},
		{"a b", PasswordChange{"", KeepNewest}, "b"},
		{"a b theirs", PasswordChange{"b", KeepPredecessor}, "a b"},
		{"theirs", PasswordChange{"b", KeepPredecessor}, "b"},
	} {
		once := c.change.apply(Passwords{Hashes: hashes(c.present)})
		if !slices.Equal(once.Hashes, hashes(c.want)) || !slices.Equal(c.change.apply(once).Hashes, once.Hashes) {
			t.Errorf("%+v: got %v", c, once)
		}
	}
}

func TestUserCheck_refusesOtherRules(t *testing.T) {
	for _, permissions := range []Permissions{
		{Keys: []string{"a +@all"}}, {Channels: []string{"a\nb"}}, {Commands: []string{"nopass"}},
		{Commands: []string{"+get)"}},
	} {
		if (User{Name: "app", Selectors: []Permissions{permissions}}).check() == nil {
			t.Errorf("%q is accepted", permissions.rules())
		}
	}
}

func TestPrevailing(t *testing.T) {
	a, b := new("a"), new("b")
	nodes := []Node{{Address: "1"}, {Address: "2"}, {Address: "3"}}
	for want, held := range map[string][]*string{
		"a []": {a, a, a}, "b [1]": {a, b, b}, "a [2 3]": {a, b, nil}, "b [1 2]": {nil, nil, b},
	} {
		winner, outOfSync := copies[string]{nodes, held}.prevailing(func(text *string) string { return *text })
		if got := fmt.Sprint(*winner, " ", outOfSync); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
