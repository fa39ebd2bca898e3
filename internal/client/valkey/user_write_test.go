package valkey

import (
	"strconv"
	"strings"
	"testing"
)

func TestOpenedNodes(t *testing.T) {
	open, off := &User{Enabled: true, Passwords: Passwords{Any: true}}, &User{Passwords: Passwords{Any: true}}
	closed := &User{Enabled: true, Passwords: Passwords{Hashes: []string{"hash"}}}
	for name, c := range map[string]struct {
		held    []*User
		enabled bool
		change  PasswordChange
		want    string
	}{
		"enabled":                  {[]*User{off, nil}, true, PasswordChange{}, "0 1"},
		"left off":                 {[]*User{off}, false, PasswordChange{}, ""},
		"enabled with a password":  {[]*User{off}, true, PasswordChange{New: "secret", Keep: KeepNewest}, ""},
		"open already":             {[]*User{open, nil, closed}, true, PasswordChange{}, ""},
		"one node is repaired":     {[]*User{closed, closed, off}, true, PasswordChange{}, "2"},
		"nopass spreads to a node": {[]*User{open, open, closed}, true, PasswordChange{Keep: KeepNewest}, "2"},
	} {
		found := copies[User]{held: c.held}
		for i := range c.held {
			found.nodes = append(found.nodes, Node{Address: strconv.Itoa(i)})
		}
		if got := strings.Join(openedNodes(found, User{Enabled: c.enabled}, c.change), " "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
