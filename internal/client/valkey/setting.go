package valkey

import (
	"context"
	_ "embed"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// settingDefaults maps each setting that can change at run time to its default,
// and then to Redis's where that differs. No command tells a default. Older
// names of a setting, and those that describe one node, are left out.
//
//go:embed setting_defaults.json
var settingDefaults []byte

// Setting is a configuration parameter, with the value that most nodes have.
type Setting struct {
	Name, Value string
	// ByNode holds each node's value, by its address.
	ByNode map[string]string
	// OutOfSync names the nodes that have another value.
	OutOfSync []string
}

// ValueOn returns the value for the node at an address.
func (s Setting) ValueOn(address string) string {
	if value, ok := s.ByNode[address]; ok {
		return value
	}
	return s.Value
}

// FindSetting reads a setting from every node.
func (c *Client) FindSetting(ctx context.Context, name string) (Setting, error) {
	if err := checkSetting(name); err != nil {
		return Setting{}, err
	}
	return client.First(c.settingsMatching(ctx, name), `setting "`+name+`"`)
}

// ListChangedSettings reads the settings that are not at their default.
// It tells leaveOut of the secrets that are set, and of modules' settings.
func (c *Client) ListChangedSettings(ctx context.Context, leaveOut func(name, reason string)) client.Listing[Setting] {
	return client.Fetch(func() ([]Setting, error) {
		var defaults map[string][]string
		if err := json.Unmarshal(settingDefaults, &defaults); err != nil {
			return nil, err
		}
		server, err := c.FindServer(ctx)
		if err != nil {
			return nil, err
		}
		return client.Collect(client.Filter(c.settingsMatching(ctx, "*"), func(setting Setting) bool {
			known := defaults[setting.Name]
			switch isAlias := strings.HasPrefix(setting.Name, "primary"); {
			case setting.Value == "" || isAlias:
			case setting.Name == "requirepass" || secretSetting.MatchString(setting.Name):
				leaveOut(setting.Name, "it is a secret")
			case len(known) == 0 && strings.Contains(setting.Name, "."):
				leaveOut(setting.Name, "it is a module's, whose default is not known")
			}
			if len(known) > 1 && server.Product == productRedis {
				known = known[1:]
			}
			return len(known) > 0 && setting.Value != known[0]
		}))
	})
}

// PutSetting gives each node its value in ByNode, or else Value.
func (c *Client) PutSetting(ctx context.Context, setting Setting) (Unsaved, error) {
	if err := checkSetting(setting.Name); err != nil {
		return nil, err
	}
	if err := c.CheckSettingChange(ctx, setting.Name, setting.Value); err != nil {
		return nil, err
	}
	nodes, err := c.ListNodes(ctx)
	if err != nil {
		return nil, err
	}
	return c.writeConfig(ctx, nodes, setting)
}

// CheckSettingKept fails if a node has accepted the value and holds another.
func (c *Client) CheckSettingKept(ctx context.Context, sent Setting) error {
	found, err := c.FindSetting(ctx, sent.Name)
	for _, address := range slices.Sorted(maps.Keys(found.ByNode)) {
		if kept := found.ByNode[address]; contradicts(sent.Name, sent.Value, kept) {
			return client.Errorf(nil, "node %s accepted %q and made it %q", address, sent.Value, kept).
				WithRemedy("The server limits or ignores this value. Declare one that it keeps, such as %q.", kept)
		}
	}
	return err
}

// UndoSetting gives the nodes in ByNode their values back. It does not look for nodes, which fails while one is down.
func (c *Client) UndoSetting(ctx context.Context, setting Setting) error {
	var nodes []Node
	for address := range setting.ByNode {
		nodes = append(nodes, Node{Address: address})
	}
	_, err := c.writeConfig(ctx, nodes, setting)
	return err
}

func (c *Client) settingsMatching(ctx context.Context, pattern string) client.Listing[Setting] {
	return client.Fetch(func() ([]Setting, error) {
		nodes, err := c.ListNodes(ctx)
		if err != nil {
			return nil, err
		}
		all, err := listCopies(nodes, func(node Node) (map[string]*Setting, error) {
			answer, err := c.do(ctx, node.endpoint(), "CONFIG", "GET", pattern)
			if err != nil {
				return nil, err
			}
			values, err := answer.AsStrMap()
			settings := make(map[string]*Setting, len(values))
			for name, value := range values {
				settings[name] = &Setting{Name: name, Value: value}
			}
			return settings, err
		})
		settings := make([]Setting, len(all))
		for i, found := range all {
			settings[i] = mergeSetting(found)
		}
		return settings, err
	})
}

func mergeSetting(found copies[Setting]) Setting {
	winner, outOfSync := found.prevailing(func(setting *Setting) string { return setting.Value })
	merged := Setting{Name: winner.Name, Value: winner.Value, OutOfSync: outOfSync, ByNode: map[string]string{}}
	for i, setting := range found.held {
		if setting != nil {
			merged.ByNode[found.nodes[i].Address] = setting.Value
		}
	}
	return merged
}

func checkSetting(name string) error {
	if err := CheckSettingName(name); err != nil {
		return client.Errorf(nil, "the setting's name %v", err)
	}
	return nil
}
