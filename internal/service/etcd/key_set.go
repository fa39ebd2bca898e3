package etcd

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

// keySet holds keys under a prefix, each by its fullName.
type keySet map[string]bool

// fullName is the prefix and the name that state has for a key under it.
func fullName(prefix, name string) string { return prefix + printable(name) }

func keysOf(model *keyPrefixResourceModel) keySet {
	keys := keySet{}
	for _, values := range []types.Map{model.Keys, model.KeysBase64} {
		maps.Copy(keys, keysIn(model.Prefix.ValueString(), values.Elements()))
	}
	return keys
}

func keysIn[V any](prefix string, byName map[string]V) keySet {
	keys := keySet{}
	for name := range byName {
		keys[fullName(prefix, name)] = true
	}
	return keys
}

func (s keySet) with(others keySet) keySet {
	all := keySet{}
	maps.Copy(all, s)
	maps.Copy(all, others)
	return all
}

func (s keySet) without(others keySet) keySet {
	rest := maps.Clone(s)
	maps.DeleteFunc(rest, func(name string, _ bool) bool { return others[name] })
	return rest
}

// describe completes "it holds ...", for keys of others.
func (s keySet) describe() string {
	return report.Count(len(s), "key", "keys") + " that this resource did not write: " +
		quoteSome(slices.Sorted(maps.Keys(s)))
}
