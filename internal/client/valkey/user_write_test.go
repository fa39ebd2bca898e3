package valkey

import (
	"fmt"
	"strconv"
	"testing"
)

func TestOpenNodes(t *testing.T) {
	open, off := &User{Enabled: true, Passwords: Passwords{Any: true}}, &User{Passwords: Passwords{Any: true}}
	closed := &User{Enabled: true, Passwords: Passwords{Hashes: []string{"hash"}}}
	password := PasswordChange{New: "secret", Keep: KeepNewest}
	for name, c := range map[string]struct {
		held    []*User
		enabled bool
		change  PasswordChange
		want    string
	}{
		"enabled":                  {[]*User{off, nil}, true, PasswordChange{}, "[0 1] []"},
		"left off":                 {[]*User{off}, false, PasswordChange{}, "[] []"},
		"turned off":               {[]*User{open}, false, PasswordChange{}, "[] []"},
		"enabled with a password":  {[]*User{off, open}, true, password, "[] []"},
		"open already":             {[]*User{open, nil, closed}, true, PasswordChange{}, "[] [0 1]"},
		"one node is repaired":     {[]*User{closed, closed, off}, true, PasswordChange{}, "[2] []"},
		"nopass spreads to a node": {[]*User{open, open, closed}, true, PasswordChange{Keep: KeepNewest}, "[2] [0 1]"},
	} {
		found := copies[User]{held: c.held}
		for i := range c.held {
			found.nodes = append(found.nodes, Node{Address: strconv.Itoa(i)})
		}
		if got := fmt.Sprint(openNodes(found, User{Enabled: c.enabled}, c.change)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
