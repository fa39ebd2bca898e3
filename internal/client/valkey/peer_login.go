package valkey

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// Peers are a part of the server that logs in to its nodes.
type Peers struct {
	Who string
	// Settings says where their login is set.
	Settings string
}

var (
	replicaPeers  = Peers{Who: "replicas", Settings: "masteruser and masterauth on every node"}
	sentinelPeers = Peers{Who: "Sentinels", Settings: "auth-user and auth-pass on every Sentinel"}
)

// peerLogin is how replicas or Sentinels log in to the nodes.
type peerLogin struct {
	who  Peers
	user string
	// password is nil where the server does not tell it.
	password *string
	commands []string
}

// BrokenLogin says that a change to a user would turn away a part of the server itself.
type BrokenLogin struct {
	Peers
	Reason string
	// Uncertain says that it depends on a password which the server does not tell.
	Uncertain bool
}

// ListBrokenLogins tells which of the server's own logins a change would break. wanted is nil
// for a deletion. It writes nothing, and leaves out what the client is not allowed to see.
func (c *Client) ListBrokenLogins(
	ctx context.Context, name string, wanted *User, change PasswordChange,
) ([]BrokenLogin, error) {
	logins, err := c.peerLogins(ctx)
	logins = slices.DeleteFunc(logins, func(peer peerLogin) bool { return peer.user != name })
	if err != nil || len(logins) == 0 {
		return nil, err
	}
	found, err := c.userCopies(ctx, name)
	if err != nil || found.held[0] == nil {
		return nil, err
	}
	var broken []BrokenLogin
	for _, peer := range logins {
		reason, err := c.whyBroken(ctx, peer, found, wanted, change)
		if ignoreHidden(err) != nil {
			return nil, err
		}
		entry := BrokenLogin{Peers: peer.who, Reason: reason}
		if reason == "" && peer.password == nil && !change.outcome(found).include(prevailingPasswords(found)) {
			entry.Reason, entry.Uncertain = "a password that they may use would be dropped", true
		}
		if entry.Reason != "" && !slices.Contains(broken, entry) {
			broken = append(broken, entry)
		}
	}
	return broken, nil
}

func (c *Client) whyBroken(
	ctx context.Context, peer peerLogin, found copies[User], wanted *User, change PasswordChange,
) (string, error) {
	switch {
	case peer.password != nil && (!found.held[0].Enabled || !prevailingPasswords(found).accept(*peer.password)):
		return "", nil // This login does not work now, as on a primary that has never been a replica.
	case wanted == nil:
		return "it would be deleted", nil
	case !wanted.Enabled:
		return "it would be disabled", nil
	case peer.password != nil && !change.outcome(found).accept(*peer.password):
		return "the password in their masterauth would be dropped", nil
	}
	lost, err := c.lostCommands(ctx, found.nodes[0], *found.held[0], *wanted, peer.commands)
	if len(lost) == 0 {
		return "", err
	}
	return "it could no longer run " + strings.Join(lost, ", "), nil
}

// peerLogins asks the primaries too, which a failover makes replicas.
func (c *Client) peerLogins(ctx context.Context) ([]peerLogin, error) {
	server, err := c.FindServer(ctx)
	if err != nil || server.Mode != ModeSentinel &&
		!slices.ContainsFunc(server.Nodes, func(node Node) bool { return !node.Primary }) {
		return nil, err
	}
	logins, err := onEach(server.Nodes, func(node Node) ([]peerLogin, error) {
		replicas, err := c.replicaLogins(ctx, node)
		if ignoreHidden(err) != nil || server.Mode != ModeSentinel {
			return replicas, ignoreHidden(err)
		}
		sentinels, err := c.sentinelLogins(ctx, node)
		return append(replicas, sentinels...), ignoreHidden(err)
	})
	return slices.Concat(logins...), err
}

func (c *Client) replicaLogins(ctx context.Context, node Node) ([]peerLogin, error) {
	answer, err := c.do(ctx, node.endpoint(), "CONFIG", "GET", "masteruser", "masterauth")
	if err != nil {
		return nil, err
	}
	settings, err := answer.AsStrMap()
	user, password := cmp.Or(settings["masteruser"], DefaultUser), settings["masterauth"]
	if password == "" {
		// With no password it sends no AUTH.
		user = DefaultUser
	}
	commands := []string{"ping", "psync", "replconf"}
	return []peerLogin{{who: replicaPeers, user: user, password: &password, commands: commands}}, err
}

// sentinelLogins goes by the Sentinels' subscriptions, since a Sentinel does not tell its login.
func (c *Client) sentinelLogins(ctx context.Context, node Node) ([]peerLogin, error) {
	answer, err := c.do(ctx, node.endpoint(), "CLIENT", "LIST", "TYPE", "pubsub")
	if err != nil {
		return nil, err
	}
	table, err := answer.ToString()
	var logins []peerLogin
	for line := range strings.Lines(table) {
		if fields := parseFields(line, " ", "="); strings.HasPrefix(fields["name"], "sentinel-") {
			logins = append(logins, peerLogin{who: sentinelPeers, user: fields["user"], commands: []string{
				"ping", "info", "role", "subscribe", "publish", "multi", "exec", "slaveof", "config|rewrite", "client|kill",
			}})
		}
	}
	return logins, err
}

// ignoreHidden passes over a question that this login, or this server, does not allow.
func ignoreHidden(err error) error {
	if errors.Is(err, client.ErrPermission) || errors.Is(err, client.ErrUnsupported) {
		return nil
	}
	return err
}
