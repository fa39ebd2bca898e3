package valkey

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// CheckUserDeletion refuses to remove the client's own user.
func (c *Client) CheckUserDeletion(name string) error {
	if name != c.username {
		return nil
	}
	return client.Lockout("the provider logs in as %q, and deleting that user would lock it out", name).
		WithRemedy("Have the provider log in as another user first, or set skip_destroy to leave this one on the server.")
}

func (c *Client) checkAccessKept(ctx context.Context, found copies[User], wanted User, change PasswordChange) error {
	if wanted.Name != c.username || found.held[0] == nil {
		return nil
	}
	lockout := func(consequence, remedy string) error {
		return client.Lockout("the provider logs in as %q, and this change would lock it out: %s", c.username, consequence).
			WithRemedy("%s, or have the provider log in as another user.", remedy)
	}
	if !wanted.Enabled {
		return lockout("the user would be disabled", "Leave it enabled")
	}

	_, password, err := c.credentials(ctx, dataLogin)
	if err != nil {
		return err
	}
	// With a token or a certificate, the stored passwords are not the way in.
	if present := prevailingPasswords(found); present.accept(password) && !change.outcome(found).accept(password) {
		if present.Any {
			return lockout("the user would need a password that the provider does not send", "Give the provider the new "+
				"password first, which the server accepts already")
		}
		return lockout("the password in use would be dropped",
			"Set retain_old_password until the provider uses the new password")
	}

	needed, err := c.managingCommands(ctx)
	if err != nil {
		return err
	}
	lost, err := c.lostCommands(ctx, found.nodes[0], *found.held[0], wanted, needed)
	if err != nil || len(lost) == 0 {
		return err
	}
	return lockout("it could no longer run "+strings.Join(lost, ", "),
		"Add +"+strings.Join(lost, ", +")+" to the end of commands")
}

// managingCommands returns those that managing users takes.
func (c *Client) managingCommands(ctx context.Context) ([]string, error) {
	server, err := c.FindServer(ctx)
	needed := []string{"info", "acl|cat", "acl|getuser", "acl|list", "acl|setuser", "acl|deluser", "acl|save"}
	if server.Mode == ModeCluster {
		needed = append(needed, "cluster|nodes")
	}
	return needed, err
}

// lostCommands returns those of needed that only the present rules allow.
func (c *Client) lostCommands(ctx context.Context, node Node, present, wanted User, needed []string) ([]string, error) {
	categories, err := c.categories(ctx, node, slices.Concat(present.permissionSets(), wanted.permissionSets()))
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(needed), func(name string) bool {
		return !present.allows(name, categories) || wanted.allows(name, categories)
	}), nil
}

// categories returns the commands of each category that the rules name, by names such as "@admin".
func (c *Client) categories(ctx context.Context, node Node, sets []Permissions) (map[string][]string, error) {
	var questions []command
	for _, permissions := range sets {
		for _, rule := range NormalizeCommands(permissions.Commands) {
			if category, ok := strings.CutPrefix(rule[1:], "@"); ok && rule != allCommands {
				questions = append(questions, command{"ACL", "CAT", category})
			}
		}
	}
	replies, err := c.pipeline(ctx, node.endpoint(), questions...)
	if err != nil {
		return nil, err
	}
	categories := map[string][]string{}
	for i, answer := range replies {
		members, err := answer.AsStrSlice()
		if err := cmp.Or(answer.err, err); err != nil {
			return nil, err
		}
		categories["@"+questions[i][2]] = members
	}
	return categories, nil
}

// allows judges a command that takes no key or channel.
func (u User) allows(name string, categories map[string][]string) bool {
	return slices.ContainsFunc(u.permissionSets(), func(permissions Permissions) bool {
		return rulesAllow(NormalizeCommands(permissions.Commands), name, categories)
	})
}

// rulesAllow takes rules in their normal form.
func rulesAllow(rules []string, name string, categories map[string][]string) (allowed bool) {
	for _, rule := range rules {
		if rule == allCommands || covers(rule[1:], name) || slices.Contains(categories[rule[1:]], name) {
			allowed = rule[0] == '+'
		}
	}
	return allowed
}

// CheckSettingChange refuses a value after which the client could not connect again. It writes nothing.
func (c *Client) CheckSettingChange(ctx context.Context, name, value string) error {
	if strings.EqualFold(name, "maxclients") {
		return c.checkClientLimit(ctx, value)
	}
	if !strings.EqualFold(value, "yes") {
		return nil
	}
	switch seed := c.url.InitAddress[0]; strings.ToLower(name) {
	case "tls-auth-clients":
		if config := c.tlsFor(seed); config != nil && len(config.Certificates) == 0 {
			return client.Lockout("the provider has no client certificate, and demanding one would lock it out").
				WithRemedy("Set client_certificate and client_key in the provider's tls block first.")
		}
	case "protected-mode":
		if isLocal(seed) {
			return nil
		}
		user, err := c.FindUser(ctx, DefaultUser)
		if err != nil || !user.Passwords.Any {
			return err
		}
		return client.Lockout("while the user %q has no password, protected mode admits only local clients, "+
			"and would lock the provider out", DefaultUser).
			WithRemedy("Give that user a password first.")
	}
	return nil
}

// checkClientLimit refuses a lower maxclients that leaves a node no room for one more connection.
func (c *Client) checkClientLimit(ctx context.Context, value string) error {
	limit, err := strconv.ParseInt(value, 10, 64)
	if err != nil {
		return client.Errorf(nil, "maxclients must be a whole number, not %q", value)
	}
	nodes, err := c.ListNodes(ctx)
	if err != nil {
		return err
	}
	_, err = onEach(nodes, func(node Node) (info, error) {
		facts, err := c.info(ctx, node.Address, "clients", "replication")
		open := facts.number("connected_clients") + facts.number("connected_slaves") + facts.number("cluster_connections")
		if err == nil && limit <= open && limit < facts.number("maxclients") {
			err = client.Lockout("a maxclients of %d would lock out the provider and every new client, "+
				"as node %s has %d open already", limit, node.Address, open).
				WithRemedy("Choose a higher limit, or close connections first.")
		}
		return facts, err
	})
	return err
}
