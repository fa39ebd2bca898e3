package valkey

import (
	"context"
	"maps"
	"slices"
)

// The settings that decide whether a node evicts keys, and whether it has them after a restart.
const (
	SettingMaxMemory      = "maxmemory"
	SettingEvictionPolicy = "maxmemory-policy"
	SettingReplicaIgnores = "replica-ignore-maxmemory"
	SettingImportMode     = "import-mode"
	SettingAppendOnly     = "appendonly"
	SettingSave           = "save"
	SettingOnSigterm      = "shutdown-on-sigterm"
	SettingOnSigint       = "shutdown-on-sigint"
	SettingDirectory      = "dir"
	SettingSnapshotFile   = "dbfilename"
)

var storageSettings = []string{
	SettingMaxMemory, SettingEvictionPolicy, SettingReplicaIgnores, SettingImportMode,
	SettingAppendOnly, SettingSave, SettingOnSigterm, SettingOnSigint, SettingDirectory, SettingSnapshotFile,
}

// Storage is what one node holds, and how it keeps that.
type Storage struct {
	Node
	// ExpiringKeys are those of Keys that have a time to live.
	Keys, ExpiringKeys int64
	// UsedMemory is what counts against maxmemory, in bytes.
	UsedMemory int64
	// Settings has those for which AffectsStorage holds, where the node knows them.
	Settings map[string]string
	// StartedAppending says that the node is known to have started with appendonly on.
	StartedAppending bool
	// SavesSettings says that a change to a setting is written to the node's configuration file.
	SavesSettings bool
}

// AffectsStorage reports whether a setting can make a node evict keys, or lack them after a restart.
func AffectsStorage(name string) bool {
	return slices.Contains(storageSettings, NormalizeSettingName(name))
}

// With returns the storage as it would be after the changes.
func (s Storage) With(changes ...Setting) Storage {
	s.Settings = maps.Clone(s.Settings)
	for _, change := range changes {
		s.Settings[NormalizeSettingName(change.Name)] = change.ValueOn(s.Address)
	}
	return s
}

// Is reports whether a setting has the value, in any form that means the same.
func (s Storage) Is(name, value string) bool {
	return SameSettingValue(name, s.Settings[name], value)
}

// ListStorage reads the storage of every node.
func (c *Client) ListStorage(ctx context.Context) ([]Storage, error) {
	nodes, err := c.ListNodes(ctx)
	if err != nil {
		return nil, err
	}
	return onEach(nodes, func(node Node) (Storage, error) {
		replies, err := c.pipeline(ctx, node.endpoint(), command{"INFO"},
			append(command{"CONFIG", "GET"}, storageSettings...))
		if err := firstError(replies, err); err != nil {
			return Storage{}, err
		}
		facts, err := replies[0].info()
		if err != nil {
			return Storage{}, err
		}
		storage := Storage{
			Node:       Node{Address: node.Address, Primary: facts.isPrimary()},
			UsedMemory: facts.number("used_memory") - facts.number("mem_not_counted_for_evict"),
			// Turning it on later takes a rewrite, and there has been none.
			StartedAppending: facts["aof_enabled"] == "1" && facts["aof_last_rewrite_time_sec"] == "-1" &&
				!facts.isRewritingAOF(),
			SavesSettings: c.options.RewriteConfig && facts["config_file"] != "",
		}
		for _, space := range facts.keyspaces(node.Address) {
			storage.Keys += space.keys
			storage.ExpiringKeys += space.expiring
		}
		storage.Settings, err = replies[1].AsStrMap()
		return storage, err
	})
}

// AnnounceSetting notes a change that the caller means to make, and returns those announced for other settings.
// Of two callers at least one learns of the other, so changes that are safe only one at a time can be caught.
func (c *Client) AnnounceSetting(change Setting) []Setting {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	others := slices.DeleteFunc(slices.Clone(c.announced), func(other Setting) bool { return other.Name == change.Name })
	c.announced = append(slices.Clone(others), change)
	return others
}
