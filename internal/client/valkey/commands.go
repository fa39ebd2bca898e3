package valkey

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	driver "github.com/valkey-io/valkey-go"
)

// commandTable is what a node's commands do, those of its modules included.
type commandTable struct {
	// categories has the commands of each, by names such as "@admin".
	categories map[string][]string
	// readers return the data of a key, writers change it, and takers return it only as they change it.
	readers, writers, takers []string
}

func (c *Client) commandTable(ctx context.Context, node Node) (commandTable, error) {
	table := commandTable{categories: map[string][]string{}}
	answer, err := c.do(ctx, node.endpoint(), "COMMAND")
	if err != nil {
		return table, err
	}
	err = table.add(answer.ValkeyMessage)
	return table, err
}

// add takes in a list of COMMAND's descriptions.
func (t *commandTable) add(list driver.ValkeyMessage) error {
	const categoriesField, keySpecsField, subcommandsField = 6, 8, 9
	descriptions, err := list.ToArray()
	if err != nil {
		return err
	}
	for _, description := range descriptions {
		fields, err := description.ToArray()
		if err != nil || len(fields) <= subcommandsField {
			return cmp.Or(err, errors.New("the server's answer to COMMAND lacks key specifications"))
		}
		name, nameErr := fields[0].ToString()
		categories, categoriesErr := fields[categoriesField].AsStrSlice()
		name = strings.ToLower(name)
		err = cmp.Or(nameErr, categoriesErr, t.addKeySpecs(name, fields[keySpecsField]), t.add(fields[subcommandsField]))
		if err != nil {
			return err
		}
		for _, category := range categories {
			t.categories[category] = append(t.categories[category], name)
		}
	}
	return nil
}

func (t *commandTable) addKeySpecs(name string, list driver.ValkeyMessage) error {
	specs, err := list.ToArray()
	if err != nil {
		return err
	}
	for _, spec := range specs {
		fields, err := spec.AsMap()
		if err != nil {
			return err
		}
		flags, err := stringsOf(fields["flags"])
		if err != nil {
			return err
		}
		has := func(flag string) bool { return slices.Contains(flags, flag) }
		writes := has("insert") || has("update") || has("delete")
		switch {
		// A script has no access but that of the commands which it may call.
		case slices.Contains(scriptCommands, name):
		case writes && has("access"):
			t.takers, t.writers = append(t.takers, name), append(t.writers, name)
		case writes:
			t.writers = append(t.writers, name)
		case has("access"):
			t.readers = append(t.readers, name)
		}
	}
	return nil
}

var scriptCommands = []string{"eval", "eval_ro", "evalsha", "evalsha_ro", "fcall", "fcall_ro"}

// allowed returns those of the commands that the rules allow, if only with a certain first argument.
func (t *commandTable) allowed(permissions Permissions, commands ...string) []string {
	rules := NormalizeCommands(permissions.Commands)
	return slices.DeleteFunc(slices.Clone(commands), func(name string) bool {
		withArgument := func(rule string) bool { return strings.HasPrefix(rule, "+"+name+"|") }
		return !rulesAllow(rules, name, t.categories) && !slices.ContainsFunc(rules, withArgument)
	})
}
