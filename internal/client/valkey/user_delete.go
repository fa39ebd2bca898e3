package valkey

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

const remedyConfigFile = "Set rewrite_config = true in the provider block. " +
	"Or take the user out of that file, run ACL DELUSER on the node, and apply again."

// Whereabouts is what earlier runs have learnt of a user, and the server cannot tell. Its JSON is kept in state.
type Whereabouts struct {
	// Nodes are those that had the user when none was missing.
	Nodes []string `json:"nodes,omitempty"`
	// InMemory has the mark of each node's configuration file at a time when the user was not in it.
	InMemory []string `json:"in_memory,omitempty"`
}

// configFile is the file that a node was started from. No command reads it.
type configFile struct {
	// path is empty if there is none.
	path string
	// mark stays the same until the node restarts, or rewrites the file.
	mark string
}

// pipelineWithConfigFile also asks for the configuration file, which matters only on a node that has no ACL file.
// Where one is known to have that, the question is left until file is called.
func (c *Client) pipelineWithConfigFile(
	ctx context.Context, node Node, commands ...command,
) (replies []reply, file func() (configFile, error), err error) {
	question := command{"INFO", "server", "commandstats"}
	if _, has := c.withACLFile.Load(node.Address); has {
		replies, err = c.pipeline(ctx, node.endpoint(), commands...)
		return replies, func() (configFile, error) { return parseConfigFile(c.do(ctx, node.endpoint(), question...)) }, err
	}
	all, err := c.pipeline(ctx, node.endpoint(), append(commands, question)...)
	if err != nil {
		return nil, nil, err
	}
	return all[:len(commands)], func() (configFile, error) { return parseConfigFile(&all[len(commands)], nil) }, nil
}

func parseConfigFile(answer *reply, err error) (configFile, error) {
	if err != nil {
		return configFile{}, err
	}
	facts, err := answer.info()
	rewrites := parseFields(facts["cmdstat_config|rewrite"], ",", "=")["calls"]
	return configFile{path: facts["config_file"], mark: facts["run_id"] + "/" + rewrites}, err
}

func (f configFile) mayDeclare(user Whereabouts) bool {
	return f.path != "" && !slices.Contains(user.InMemory, f.mark)
}

func (f configFile) wouldRestore(node Node) *client.Error {
	return client.Errorf(nil, "node %s has no ACL file, and its configuration file %s may declare the user, "+
		"who would then return at a restart", node.Address, f.path)
}

// CheckDeletionLasts refuses to delete a user that a restart, or a replica that is down, could bring back.
// It writes nothing. What the login is not allowed to see, it leaves to DeleteUser.
func (c *Client) CheckDeletionLasts(ctx context.Context, name string, known Whereabouts) error {
	if err := c.CheckNoneMissing(ctx, known.Nodes); err != nil || c.options.RewriteConfig {
		return err
	}
	nodes, err := c.ListNodes(ctx)
	if err != nil {
		return err
	}
	_, err = onEach(nodes, func(node Node) (file configFile, err error) {
		if _, has := c.withACLFile.Load(node.Address); has {
			return file, nil
		}
		replies, findFile, err := c.pipelineWithConfigFile(ctx, node,
			command{"CONFIG", "GET", "aclfile"}, command{"ACL", "GETUSER", name})
		if err := firstError(replies, err); err != nil || replies[1].IsNil() {
			return file, ignoreHidden(err)
		}
		settings, err := replies[0].AsStrMap()
		path, told := settings["aclfile"]
		if path != "" {
			c.withACLFile.Store(node.Address, true)
		}
		if err != nil || !told || path != "" {
			return file, err
		}
		if file, err = findFile(); err != nil || !file.mayDeclare(known) {
			return file, err
		}
		return file, file.wouldRestore(node).WithRemedy(remedyConfigFile)
	})
	return err
}

// DeleteUser removes a user from every node, which closes its connections. If a node cannot save
// that, the user is put back, disabled, so that it is not forgotten while a restart can bring it back.
func (c *Client) DeleteUser(ctx context.Context, name string, known Whereabouts) error {
	if err := c.CheckUserDeletion(name); err != nil {
		return err
	}
	nodes, err := c.ListNodes(ctx)
	found := copies[User]{nodes: nodes, held: make([]*User, len(nodes))}
	if len(nodes) > 1 {
		// Nothing is deleted unless every node answers.
		found, err = c.userCopies(ctx, name)
	}
	if err != nil {
		return err
	}
	unsaved, err := c.write(ctx, found.nodes, func(node Node) (unsaved, err error) {
		written, err := c.writeUsers(ctx, node, command{"ACL", "GETUSER", name}, command{"ACL", "DELUSER", name})
		if err == nil && !written.replies[0].IsNil() {
			found.held[slices.Index(found.nodes, node)], err = parseUserReply(name, written.replies[0].ValkeyMessage)
		}
		if err != nil || !errors.Is(written.unsaved, errNoACLFile) {
			return written.unsaved, err
		}
		switch file, err := written.configFile(); {
		case err != nil || !file.mayDeclare(known):
			return err, nil
		case c.options.RewriteConfig:
			return c.rewriteConfig(ctx, node), nil
		case found.on(node) == nil:
			return nil, nil
		default:
			return fmt.Errorf("%w. %s", file.wouldRestore(node), strings.TrimSuffix(remedyConfigFile, ".")), nil
		}
	})
	if len(unsaved) == 0 {
		return err
	}
	failure := client.Errorf(nil, "its removal could not be saved, so it is only disabled: %s",
		strings.Join(unsaved, "; ")).WithRemedy("Apply again once the node can save its users.")
	return errors.Join(failure, cmp.Or(err, c.putBackDisabled(ctx, found)))
}

func (c *Client) putBackDisabled(ctx context.Context, found copies[User]) error {
	_, err := onEach(found.nodes, func(node Node) (*reply, error) {
		user := found.on(node)
		if user == nil {
			return nil, nil
		}
		user.Enabled = false
		words := slices.Concat(command{"ACL", "SETUSER", user.Name}, user.rules(), user.Passwords.rules())
		return c.do(ctx, node.endpoint(), words...)
	})
	return err
}
