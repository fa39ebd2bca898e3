package valkey

import (
	"context"
	"fmt"
	"slices"
	"strings"

	driver "github.com/valkey-io/valkey-go"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// User is an ACL user, as most nodes have it.
type User struct {
	Name    string
	Enabled bool
	Permissions
	// Selectors are further sets of permissions. A command must fit one set entirely.
	Selectors []Permissions
	// Passwords are those that it logs in with.
	Passwords Passwords
	// KeepNopass lets a write leave the user open to any password, where it is so already.
	KeepNopass bool

	// Nodes names those that have it.
	Nodes []string
	// OutOfSync names the nodes that lack the user or give it other rights.
	OutOfSync []string
	// OtherPasswords names the nodes that have the user with other passwords than the rest.
	OtherPasswords []string
	// Unprotected names the nodes where any password opens it.
	Unprotected []string
	// StoredPasswords changes whenever the passwords do, on any node that has the user. It holds their hashes.
	StoredPasswords string
}

// OpenNodes names those where anyone can log in as the user, or could once they agree with the rest.
func (u User) OpenNodes() []string {
	if !u.Enabled {
		return nil
	}
	return u.Unprotected
}

// HasFactoryRights reports whether the user is as DefaultUser starts out, passwords aside.
func (u User) HasFactoryRights() bool {
	everything := Permissions{Keys: []string{allKeys}, Channels: []string{allChannels}, Commands: []string{allCommands}}
	return len(u.OutOfSync) == 0 && slices.Equal(u.rules(), User{Enabled: true, Permissions: everything}.rules())
}

// Passwords are what opens an account.
type Passwords struct {
	// Any is the server's "nopass".
	Any bool
	// Hashes are SHA-256 in hex, oldest first.
	Hashes []string
}

// FindUser reads a user from every node. It is absent only if no node has it.
func (c *Client) FindUser(ctx context.Context, name string) (User, error) {
	found, err := c.userCopies(ctx, name)
	if err != nil {
		return User{}, err
	}
	if !slices.ContainsFunc(found.held, func(user *User) bool { return user != nil }) {
		return User{}, client.Errorf(client.ErrNotFound, "user %q does not exist", name)
	}
	return mergeUser(found), nil
}

// ListUsers reads all users from every node.
func (c *Client) ListUsers(ctx context.Context) client.Listing[User] {
	return client.Fetch(func() ([]User, error) {
		all, err := c.allUserCopies(ctx)
		users := make([]User, len(all))
		for i, found := range all {
			users[i] = mergeUser(found)
		}
		return users, err
	})
}

func (c *Client) allUserCopies(ctx context.Context) ([]copies[User], error) {
	nodes, err := c.ListNodes(ctx)
	if err != nil {
		return nil, err
	}
	return listCopies(nodes, func(node Node) (map[string]*User, error) {
		answer, err := c.do(ctx, node.endpoint(), "ACL", "LIST")
		if err != nil {
			return nil, err
		}
		lines, err := answer.AsStrSlice()
		users := make(map[string]*User, len(lines))
		for _, line := range lines {
			user := parseUserLine(line)
			users[user.Name] = user
		}
		return users, err
	})
}

func (c *Client) userCopies(ctx context.Context, name string) (copies[User], error) {
	nodes, err := c.ListNodes(ctx)
	if err != nil {
		return copies[User]{}, err
	}
	return readCopies(nodes, func(node Node) (*User, error) {
		answer, err := c.do(ctx, node.endpoint(), "ACL", "GETUSER", name)
		if err != nil || answer.IsNil() {
			return nil, err
		}
		return parseUserReply(name, answer.ValkeyMessage)
	})
}

// mergeUser needs at least one copy.
func mergeUser(found copies[User]) User {
	winner, outOfSync := found.prevailing(func(user *User) string { return strings.Join(user.rules(), " ") })
	byPasswords, _ := found.prevailing(func(user *User) string { return user.Passwords.String() })
	user := *winner
	var stored []string
	for i, held := range found.held {
		if held == nil {
			continue
		}
		user.Nodes = append(user.Nodes, found.nodes[i].Address)
		stored = append(stored, held.Passwords.String())
		if held.Passwords.String() != byPasswords.Passwords.String() {
			user.OtherPasswords = append(user.OtherPasswords, found.nodes[i].Address)
		}
		if held.Passwords.Any {
			user.Unprotected = append(user.Unprotected, found.nodes[i].Address)
		}
	}
	slices.Sort(stored)

	user.Passwords, user.OutOfSync, user.StoredPasswords = byPasswords.Passwords, outOfSync, strings.Join(slices.Compact(stored), ";")
	return user
}

func (p Passwords) String() string {
	return fmt.Sprint(p.Any, slices.Sorted(slices.Values(p.Hashes)))
}

// parseUserLine reads a line of ACL LIST: "user name flags... #hashes... rules... (rules...)...".
func parseUserLine(line string) *User {
	name, rules, _ := strings.Cut(strings.TrimPrefix(line, "user "), " ")
	user := &User{Name: name}
	var selector *Permissions
	for _, word := range words(rules) {
		if selector == nil && strings.HasPrefix(word, "(") {
			selector, word = &Permissions{}, word[1:]
		}
		switch {
		case selector == nil:
			user.add(word)
		// A pattern may end in a parenthesis too, but the commands come last.
		case isCommandRule(word) && strings.HasSuffix(word, ")"):
			selector.add(strings.TrimSuffix(word, ")"))
			user.Selectors, selector = append(user.Selectors, selector.normalize()), nil
		default:
			selector.add(word)
		}
	}
	user.Permissions = user.normalize()
	return user
}

// parseUserReply reads the answer to ACL GETUSER.
func parseUserReply(name string, message driver.ValkeyMessage) (*User, error) {
	fields, err := message.AsMap()
	if err != nil {
		return nil, err
	}
	user := &User{Name: name}
	if user.Permissions, err = parsePermissions(message); err != nil {
		return nil, err
	}
	flags, err := stringsOf(fields["flags"])
	if err != nil {
		return nil, err
	}
	for _, flag := range flags {
		user.add(flag)
	}
	hashes, err := stringsOf(fields["passwords"])
	if err != nil {
		return nil, err
	}
	for _, hash := range hashes {
		user.add("#" + hash)
	}
	selectors, err := elementsOf(fields["selectors"])
	if err != nil {
		return nil, err
	}
	for _, selector := range selectors {
		permissions, err := parsePermissions(selector)
		if err != nil {
			return nil, err
		}
		user.Selectors = append(user.Selectors, permissions)
	}
	return user, nil
}

func parsePermissions(message driver.ValkeyMessage) (Permissions, error) {
	fields, err := message.AsStrMap()
	var permissions Permissions
	if databases, reported := fields["databases"]; reported && databases == "" {
		permissions.Databases = []int{}
	}
	for _, field := range []string{"keys", "channels", "commands", "databases"} {
		for _, word := range words(fields[field]) {
			permissions.add(word)
		}
	}
	return permissions.normalize(), err
}

// add takes in one word of the server's description of a user.
func (u *User) add(word string) {
	switch {
	case word == "on":
		u.Enabled = true
	case word == "nopass":
		u.Passwords.Any = true
	case strings.HasPrefix(word, "#"):
		u.Passwords.Hashes = append(u.Passwords.Hashes, word[1:])
	default:
		u.Permissions.add(word)
	}
}

// stringsOf and elementsOf take a map's values, on which the driver's pointer methods cannot be called.
func stringsOf(message driver.ValkeyMessage) ([]string, error) { return message.AsStrSlice() }

func elementsOf(message driver.ValkeyMessage) ([]driver.ValkeyMessage, error) {
	return message.ToArray()
}
