package valkey

import (
	"fmt"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client/valkey"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

// settingChange is a new value for a setting that affects storage.
type settingChange struct {
	valkey.Setting
	// original is what the setting was before it was managed, if that is known.
	original *valkey.Setting
	// beside are the changes that this run makes to other such settings, in any order.
	beside []valkey.Setting
}

// losses names the first node that would lose data, and counts the others.
func (s settingChange) losses(nodes []valkey.Storage) []framework.Loss {
	var losses []framework.Loss
	for _, node := range nodes {
		if loss := s.lossInAnyOrder(node); loss != nil {
			losses = append(losses, *loss)
		}
	}
	if len(losses) == 0 {
		return nil
	}
	loss := losses[max(0, slices.IndexFunc(losses, func(loss framework.Loss) bool { return !loss.Undecided }))]
	if len(losses) > 1 {
		loss.What += " (and likewise on " + report.Count(len(losses)-1, "other node", "other nodes") + ")"
	}
	return []framework.Loss{loss}
}

// lossInAnyOrder tries the change after each choice of the others. It is
// undecided if it is safe once they are all made.
func (s settingChange) lossInAnyOrder(node valkey.Storage) *framework.Loss {
	choices := [][]valkey.Setting{nil}
	for _, other := range s.beside {
		for _, choice := range choices {
			choices = append(choices, append(slices.Clone(choice), other))
		}
	}
	for _, earlier := range choices {
		loss := s.loss(node.With(earlier...))
		if loss == nil {
			continue
		}
		if len(earlier) > 0 {
			var settings []string
			for _, other := range earlier {
				settings = append(settings, other.Name)
			}
			loss.What += ", together with this run's change to " + strings.Join(settings, " and ")
		}
		loss.Attribute, loss.Undecided = attrValue, s.loss(node.With(s.beside...)) == nil
		return loss
	}
	return nil
}

func (s settingChange) loss(before valkey.Storage) *framework.Loss {
	after := before.With(s.Setting)
	if before.Keys == 0 {
		return nil
	}
	if loss := evictionLoss(before, after); loss != nil {
		return loss
	}
	return s.restartLoss(before, after)
}

func evictionLoss(before, after valkey.Storage) *framework.Loss {
	keys, limit := evictableKeys(after), memoryLimit(after)
	loses := after.UsedMemory > limit && (limit < memoryLimit(before) || keys > evictableKeys(before))
	if limit == memoryLimit(before) {
		// A full node hovers around its limit. One that evicts already may go on, among the same keys.
		loses = after.UsedMemory > limit-limit/100 && keys > evictableKeys(before)
	}
	if keys == 0 || !loses {
		return nil
	}
	return &framework.Loss{
		What: fmt.Sprintf("some of %s on node %s by eviction, as it uses %d bytes, with a maxmemory of %d and the policy %s",
			report.Count(keys, "key", "keys"), after.Address, after.UsedMemory, limit,
			after.Settings[valkey.SettingEvictionPolicy]),
		Remedy: `First free memory, raise maxmemory or set maxmemory-policy to "noeviction", in an earlier apply or through depends_on.`,
	}
}

// evictableKeys counts those that the node would evict if it were over its limit.
func evictableKeys(node valkey.Storage) int64 {
	policy := strings.ToLower(node.Settings[valkey.SettingEvictionPolicy])
	switch {
	case memoryLimit(node) == 0:
	case node.Primary && node.Is(valkey.SettingImportMode, "yes"):
	case !node.Primary && node.Is(valkey.SettingReplicaIgnores, "yes"):
	case strings.HasPrefix(policy, "allkeys-"):
		return node.Keys
	case strings.HasPrefix(policy, "volatile-"):
		return node.ExpiringKeys
	}
	return 0
}

// memoryLimit is zero for none.
func memoryLimit(node valkey.Storage) int64 {
	limit, _ := valkey.ParseMemory(node.Settings[valkey.SettingMaxMemory])
	return limit
}

func (s settingChange) restartLoss(before, after valkey.Storage) *framework.Loss {
	const (
		keepOne     = "Keep save points or appendonly, turning the one on in an earlier apply or through depends_on."
		useRewrites = "Set rewrite_config in the provider block, or change the node's configuration file and restart it."
	)
	lost := func(reason, remedy string) *framework.Loss {
		return &framework.Loss{
			What: fmt.Sprintf("up to %s on node %s at a restart, as %s", report.Count(before.Keys, "key", "keys"),
				before.Address, reason),
			Remedy: remedy,
		}
	}
	appends := after.Is(valkey.SettingAppendOnly, "yes")
	stopsAppending := before.Is(valkey.SettingAppendOnly, "yes") && after.Is(valkey.SettingAppendOnly, "no")
	stopsSaving := hasSavePoints(before) && !hasSavePoints(after)
	moves := func(path string) bool { return before.Settings[path] != after.Settings[path] }

	switch {
	case moves(valkey.SettingDirectory) && (appends || hasSavePoints(before)),
		moves(valkey.SettingSnapshotFile) && !appends && hasSavePoints(before):
		return lost("it would look for its data in one place and have it in another",
			"Stop the node, and move its files by hand.")
	case stopsAppending && !hasSavePoints(after), stopsSaving && !appends:
		return lost("it would have neither save points nor an append-only file", keepOne)
	case stopsAppending && !after.SavesSettings && s.mayStartAppending(before):
		return lost("its configuration file may still have appendonly on, "+
			"and it would load an outdated append-only file", useRewrites)
	case appends && (after.SavesSettings || after.StartedAppending):
		return nil
	case stopsSaving:
		return lost("its configuration file may have appendonly off, and it would load an outdated snapshot", useRewrites)
	}
	for _, signal := range []string{valkey.SettingOnSigterm, valkey.SettingOnSigint} {
		if (stopsAppending || savesAtShutdown(before, signal)) && !savesAtShutdown(after, signal) {
			return lost(signal+" would have it stop without saving", keepOne)
		}
	}
	return nil
}

// mayStartAppending is false only where it was this resource that turned appendonly on.
func (s settingChange) mayStartAppending(node valkey.Storage) bool {
	return node.StartedAppending || s.original == nil || node.With(*s.original).Is(valkey.SettingAppendOnly, "yes")
}

func hasSavePoints(node valkey.Storage) bool { return !node.Is(valkey.SettingSave, "") }

func savesAtShutdown(node valkey.Storage, signal string) bool {
	flags := strings.Fields(strings.ToLower(node.Settings[signal]))
	return slices.Contains(flags, "save") || hasSavePoints(node) && !slices.Contains(flags, "nosave")
}
