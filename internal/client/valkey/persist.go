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

// Unsaved says why a change that is in effect could not be saved, with an entry for each node where that failed.
// A node that is not meant to save it has none.
type Unsaved []string

// usersWritten is a node's answer to a change of its users.
type usersWritten struct {
	replies []reply
	// unsaved is errNoACLFile for a node that has none. Its configFile then decides what a restart does.
	unsaved    error
	configFile func() (configFile, error)
}

// writeUsers changes users on a node and saves them in the same round trip.
func (c *Client) writeUsers(ctx context.Context, node Node, commands ...command) (usersWritten, error) {
	replies, file, err := c.pipelineWithConfigFile(ctx, node, append(commands, command{"ACL", "SAVE"})...)
	if err != nil {
		return usersWritten{}, err
	}
	written := usersWritten{replies: replies[:len(commands)], unsaved: replies[len(commands)].err, configFile: file}
	if written.unsaved == nil {
		c.withACLFile.Store(node.Address, true)
	}
	return written, firstError(written.replies, nil)
}

// writeConfig changes a setting on each node, and rewrites the file if that is allowed.
func (c *Client) writeConfig(ctx context.Context, nodes []Node, setting Setting) (Unsaved, error) {
	return c.write(ctx, nodes, func(node Node) (unsaved, err error) {
		if err := c.setConfig(ctx, node, setting.Name, setting.ValueOn(node.Address)); err != nil {
			return nil, err
		}
		if !c.options.RewriteConfig {
			return nil, nil
		}
		return c.rewriteConfig(ctx, node), nil
	})
}

// setConfig neither reports an append-only file as on, nor stops the snapshots, before that file is whole.
func (c *Client) setConfig(ctx context.Context, node Node, name, value string) error {
	set := func() error {
		_, err := c.do(ctx, node.endpoint(), "CONFIG", "SET", name, value)
		return err
	}
	switch {
	case strings.EqualFold(name, SettingAppendOnly):
		c.turningAOFOn.Lock()
		err := set()
		c.turningAOFOn.Unlock()
		if err != nil {
			return err
		}
		return c.checkAOF(ctx, node)
	case strings.EqualFold(name, SettingSave) && value == "":
		if err := c.checkAOF(ctx, node); err != nil {
			return err
		}
	}
	return set()
}

// write repeats a change while it waits for an append-only file, as a node that restarts meanwhile has lost the change.
func (c *Client) write(ctx context.Context, nodes []Node, change func(Node) (unsaved, err error)) (Unsaved, error) {
	unfinished := func(err error) bool { return errors.Is(err, errAOFUnfinished) }
	reasons, err := onEach(nodes, func(node Node) (string, error) {
		var unsaved, err error
		_ = client.Retry(ctx, c.settings.Log, 0, unfinished, func() error {
			unsaved, err = change(node)
			return cmp.Or(err, unsaved)
		})
		switch {
		case err != nil || unsaved == nil:
			return "", err
		case client.IsTransient(unsaved):
			return "", unsaved
		}
		return unsaved.Error(), nil
	})
	return slices.DeleteFunc(reasons, func(reason string) bool { return reason == "" }), err
}

// rewriteConfig writes every setting, appendonly among them. So it needs the append-only
// file to be whole: a node that is told to start from one that is not starts empty.
func (c *Client) rewriteConfig(ctx context.Context, node Node) error {
	c.turningAOFOn.RLock()
	defer c.turningAOFOn.RUnlock()
	if err := c.checkRewrite(ctx, node); err != nil {
		return err
	}
	_, err := c.do(ctx, node.endpoint(), "CONFIG", "REWRITE")
	return err
}

// checkRewrite makes sure that the node could start from a rewritten file.
func (c *Client) checkRewrite(ctx context.Context, node Node) error {
	replies, err := c.pipeline(ctx, node.endpoint(),
		command{"INFO", "persistence"}, command{"CONFIG", "GET", "aclfile"}, command{"ACL", "LIST"})
	if err != nil {
		return err
	}
	facts, infoErr := replies[0].info()
	settings, err := replies[1].AsStrMap()
	if err := cmp.Or(infoErr, replies[1].err, err, facts.checkAOF(node)); err != nil || settings["aclfile"] != "" {
		return err
	}
	// The node writes users unquoted, and then reads a quotation mark as syntax.
	lines, err := replies[2].AsStrSlice()
	for _, line := range lines {
		if strings.ContainsAny(line, `"'`) {
			return fmt.Errorf("node %s could not start from a rewritten configuration file, "+
				"as user %q has a quotation mark in its name or rules", node.Address, parseUserLine(line).Name)
		}
	}
	return cmp.Or(replies[2].err, err)
}

// firstError returns a pipeline's own error, or else the first refusal.
func firstError(replies []reply, err error) error {
	for _, answer := range replies {
		err = cmp.Or(err, answer.err)
	}
	return err
}
