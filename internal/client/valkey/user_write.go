package valkey

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// ErrStillOpen means that any password opens a user, and that a change would leave it so.
var ErrStillOpen = errors.New("the user is open to everyone")

// Retention says which of a user's present passwords stay valid.
type Retention int

const (
	// KeepAll leaves them alone.
	KeepAll Retention = iota
	// KeepNone leaves only the new one.
	KeepNone
	// KeepNewest keeps the latest, beside the new one if there is one.
	KeepNewest
	// KeepPredecessor keeps the one that was current when the "new" one was first set.
	KeepPredecessor
)

// PasswordChange says what becomes of a user's passwords. The zero value changes nothing.
type PasswordChange struct {
	// New is added unless it is empty. Only its hash is sent.
	New  string
	Keep Retention
}

// Written is what became of a change to a user.
type Written struct {
	Unsaved Unsaved
	// InMemory is to be added to the user's Whereabouts.
	InMemory []string
}

// CreateUser writes a user that no node has to every node. Without a password, nobody can log in as it.
func (c *Client) CreateUser(ctx context.Context, user User, password string) (Written, error) {
	if err := c.checkWritable(ctx, user); err != nil {
		return Written{}, err
	}
	nodes, err := c.ListNodes(ctx)
	if err != nil {
		return Written{}, err
	}
	passwords := PasswordChange{New: password, Keep: KeepNone}.apply(Passwords{})
	return c.putUser(ctx, copies[User]{nodes: nodes, held: make([]*User, len(nodes))}, func(Node) command {
		return slices.Concat(command{"ACL", "SETUSER", user.Name}, user.rules(), passwords.rules())
	})
}

// UpdateUser gives a user exactly these rights on every node, in one step per
// node. A node that lacks the user gets it, with the passwords of the others.
// Nothing is written unless every node answers.
func (c *Client) UpdateUser(ctx context.Context, user User, change PasswordChange) (Written, error) {
	if err := c.checkWritable(ctx, user); err != nil {
		return Written{}, err
	}
	found, err := c.userCopies(ctx, user.Name)
	if err != nil {
		return Written{}, err
	}
	if err := c.checkUserChange(ctx, found, user, change); err != nil {
		return Written{}, err
	}
	passwords := change.outcome(found)
	return c.putUser(ctx, found, func(node Node) command {
		present := found.on(node)
		words := command{"ACL", "SETUSER", user.Name}
		if present != nil && present.Databases != nil {
			words = append(words, "alldbs")
		}
		words = append(words, user.rules()...)
		if present == nil || change != (PasswordChange{}) {
			words = append(words, passwords.rules()...)
		}
		return words
	})
}

// putUser writes a user, given the copies that the nodes had before.
func (c *Client) putUser(ctx context.Context, before copies[User], change func(Node) command) (Written, error) {
	marks := make([]string, len(before.nodes))
	unsaved, err := c.write(ctx, before.nodes, func(node Node) (unsaved, err error) {
		written, err := c.writeUsers(ctx, node, change(node))
		switch {
		case err != nil || !errors.Is(written.unsaved, errNoACLFile):
			return written.unsaved, err
		case c.options.RewriteConfig:
			return c.rewriteConfig(ctx, node), nil
		case before.on(node) != nil:
			return nil, nil
		}
		file, err := written.configFile()
		marks[slices.Index(before.nodes, node)] = file.mark
		return err, nil
	})
	return Written{Unsaved: unsaved, InMemory: client.Without(marks, []string{""})}, err
}

// CheckUserChange refuses a change that would leave the user open to everyone, or keep the client
// from logging in or from undoing the change. It writes nothing.
func (c *Client) CheckUserChange(ctx context.Context, user User, change PasswordChange) error {
	found, err := c.userCopies(ctx, user.Name)
	if err != nil {
		return err
	}
	return c.checkUserChange(ctx, found, user, change)
}

func (c *Client) checkUserChange(ctx context.Context, found copies[User], user User, change PasswordChange) error {
	const remedy = "Give it a password, or set enabled = false. If it has password_wo, raise password_wo_version."
	switch opened, stillOpen := openNodes(found, user, change); {
	case len(opened) > 0:
		return client.Errorf(nil, "the user has nopass, so this change would let anyone log in as it on %s",
			strings.Join(opened, ", ")).WithRemedy(remedy)
	case len(stillOpen) > 0 && !user.KeepNopass:
		return client.Errorf(ErrStillOpen, "the user has nopass, so anyone can log in as it on %s",
			strings.Join(stillOpen, ", ")).
			WithRemedy(remedy + " If it is meant to be open to everyone, set keep_nopass = true. An import does not " +
				"send password_wo, so import with keep_nopass, and then remove that as you raise the version.")
	}
	return c.checkAccessKept(ctx, found, user, change)
}

// CheckPredecessorKnown refuses KeepPredecessor where it may drop the password that it is meant to keep. That is so if
// no node has the password, unless it is no new one and a single other has taken its place.
func (c *Client) CheckPredecessorKnown(ctx context.Context, name, password string, isNew bool) error {
	found, err := c.userCopies(ctx, name)
	most := 0
	for _, user := range found.held {
		if user == nil {
			continue
		}
		if slices.Contains(user.Passwords.Hashes, hashPassword(password)) {
			return err
		}
		most = max(most, len(user.Passwords.Hashes))
	}
	if err != nil || most == 0 || most == 1 && !isNew {
		return err
	}
	return client.Errorf(nil, "its passwords have been changed elsewhere, so the provider "+
		"cannot tell which one to retain").
		WithRemedy("Undo that change, or first apply with the password that is in use and its version. " +
			"Or set retain_old_password = false, to discard them all.")
}

// openNodes names the nodes where any password would open the user, by whether it does so already.
func openNodes(found copies[User], wanted User, change PasswordChange) (opened, stillOpen []string) {
	isOpen := func(user *User) bool { return user != nil && user.Enabled && user.Passwords.Any }
	for i, present := range found.held {
		wanted.Passwords = change.outcome(found)
		if present != nil && change == (PasswordChange{}) {
			wanted.Passwords = present.Passwords
		}
		switch {
		case !isOpen(&wanted):
		// A node that lacks the user only gets what the others have.
		case isOpen(present) || present == nil && slices.ContainsFunc(found.held, isOpen):
			stillOpen = append(stillOpen, found.nodes[i].Address)
		default:
			opened = append(opened, found.nodes[i].Address)
		}
	}
	return opened, stillOpen
}

// CloseConnections ends a user's connections on every node, and returns their
// number. The caller's own connection and replication links stay.
func (c *Client) CloseConnections(ctx context.Context, user string) (int64, error) {
	nodes, err := c.ListNodes(ctx)
	if err != nil {
		return 0, err
	}
	closed, err := readCopies(nodes, func(node Node) (*int64, error) {
		replies, err := c.pipeline(ctx, node.endpoint(),
			command{"CLIENT", "KILL", "USER", user, "TYPE", "normal"}, command{"CLIENT", "KILL", "USER", user, "TYPE", "pubsub"})
		if err != nil {
			return nil, err
		}
		count, err := sum(replies)
		if err != nil {
			return nil, client.IgnoreNotFound(err)
		}
		return &count, nil
	})
	total, known := int64(0), false
	for _, count := range closed.held {
		if count != nil {
			total, known = total+*count, true
		}
	}
	if err == nil && !known {
		err = client.Errorf(client.ErrNotFound, "user %q does not exist", user)
	}
	return total, err
}

func (c *Client) checkWritable(ctx context.Context, user User) error {
	return cmp.Or(user.check(), c.CheckRightsSupported(ctx, user))
}

// CheckRightsSupported refuses a kind of right that the server's version lacks.
func (c *Client) CheckRightsSupported(ctx context.Context, user User) error {
	server, err := c.FindServer(ctx)
	if err != nil {
		return err
	}
	return server.checkRights(user)
}

func (s Server) checkRights(user User) error {
	const feature = "limiting a user to some databases"
	if !slices.ContainsFunc(user.permissionSets(), func(p Permissions) bool { return p.Databases != nil }) {
		return nil
	}
	if s.Product == productRedis {
		return client.Errorf(client.ErrUnsupported, "%s needs Valkey 9.1 or later, and this server is %s",
			feature, s.release).WithRemedy("Leave databases out.")
	}
	return s.release.Require("9.1", feature)
}

// check keeps any other ACL rule from passing as a pattern or a command.
func (u User) check() error {
	if err := CheckWord(u.Name); err != nil {
		return client.Errorf(nil, "a user's name %v", err)
	}
	checkPattern := CheckWord
	for _, permissions := range u.permissionSets() {
		for _, pattern := range slices.Concat(permissions.Keys, permissions.Channels) {
			if err := checkPattern(pattern); err != nil {
				return client.Errorf(nil, "a pattern %v", err)
			}
		}
		for _, rule := range permissions.Commands {
			if err := CheckCommandRule(rule); err != nil {
				return client.Errorf(nil, "each of the commands %v", err)
			}
		}
		checkPattern = CheckSelectorPattern
	}
	return nil
}

func (u User) permissionSets() []Permissions {
	return append([]Permissions{u.Permissions}, u.Selectors...)
}

// rules do without "reset", which would also take the passwords and the flags that are not modelled.
func (u User) rules() []string {
	state := "off"
	if u.Enabled {
		state = "on"
	}
	rules := append([]string{state, "clearselectors"}, u.Permissions.rules()...)
	for _, selector := range u.Selectors {
		rules = append(rules, "("+strings.Join(selector.rules(), " ")+")")
	}
	return rules
}

func (p Passwords) rules() []string {
	if p.Any {
		return []string{"nopass"}
	}
	rules := []string{"resetpass"}
	for _, hash := range p.Hashes {
		rules = append(rules, "#"+hash)
	}
	return rules
}

func (p Passwords) accept(password string) bool {
	return p.Any || slices.Contains(p.Hashes, hashPassword(password))
}

// include reports whether these open the account to everyone that the others do.
func (p Passwords) include(others Passwords) bool {
	return p.Any || !others.Any &&
		!slices.ContainsFunc(others.Hashes, func(hash string) bool { return !slices.Contains(p.Hashes, hash) })
}

func prevailingPasswords(found copies[User]) Passwords {
	if winner, _ := found.prevailing(func(user *User) string { return user.Passwords.String() }); winner != nil {
		return winner.Passwords
	}
	return Passwords{}
}

// outcome returns the passwords that every node gets.
func (p PasswordChange) outcome(found copies[User]) Passwords {
	if p.Keep == KeepPredecessor {
		// Only a node that the rotation reached knows the predecessor, however few those are.
		found.held = slices.Clone(found.held)
		for i, user := range found.held {
			if user != nil && !slices.Contains(user.Passwords.Hashes, hashPassword(p.New)) {
				found.held[i] = nil
			}
		}
	}
	return p.apply(prevailingPasswords(found))
}

// apply gives the same result when it is repeated with the same new password.
func (p PasswordChange) apply(present Passwords) Passwords {
	var added []string
	if p.New != "" {
		added = []string{hashPassword(p.New)}
	}
	kept := slices.DeleteFunc(slices.Clone(present.Hashes), func(hash string) bool { return slices.Contains(added, hash) })
	switch p.Keep {
	case KeepAll:
	case KeepNone:
		kept = nil
	case KeepNewest:
		kept = kept[max(len(kept)-1, 0):]
	case KeepPredecessor:
		position := max(slices.Index(present.Hashes, hashPassword(p.New)), 0)
		kept = kept[max(position-1, 0):position]
	}
	return Passwords{Any: present.Any && added == nil && p.Keep != KeepNone, Hashes: append(kept, added...)}
}

func hashPassword(password string) string {
	hash := sha256.Sum256([]byte(password))
	return hex.EncodeToString(hash[:])
}
