package etcd

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/etcd"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
)

func TestPermissionRoundTrip(t *testing.T) {
	for _, keys := range []etcd.Range{
		{Start: "/a"}, {Start: "/a", End: "/c"}, etcd.PrefixRange("/a"), etcd.OpenRange("/a"), etcd.PrefixRange(""),
	} {
		permission := etcd.Permission{Range: keys, Access: etcd.Read}
		block := flattenPermission(permission)
		if err := validatePermissions([]permissionModel{block}); err != nil || block.expand() != permission {
			t.Errorf("%q became %q, with the error %v", permission, block.expand(), err)
		}
	}
}

// prefixModel was last written with the key "own", and last refreshed at revision 5.
func prefixModel(exclusive bool, keys map[string]string) *keyPrefixResourceModel {
	model := &keyPrefixResourceModel{
		Prefix: types.StringValue("/"), Keys: convert.Map(keys), Exclusive: types.BoolValue(exclusive),
	}
	model.Notes.Set(keyPrefixNotes{Declared: keySet{"/own": true}, Newest: 5})
	return model
}

func TestPrefixEffects(t *testing.T) {
	current := map[string]etcd.Key{
		"own": {Value: "1"}, "early": {Value: "1", CreateRevision: 5}, "late": {Value: "1", CreateRevision: 6},
	}
	for name, c := range map[string]struct {
		plan    *keyPrefixResourceModel
		shown   keySet
		want    string
		refused bool
	}{
		"own key changes":   {prefixModel(false, map[string]string{"own": "2"}), nil, "[] [] []", false},
		"own key goes":      {prefixModel(false, nil), nil, "[own] [] []", false},
		"same value":        {prefixModel(false, map[string]string{"early": "1"}), nil, "[own] [] []", false},
		"another value":     {prefixModel(false, map[string]string{"early": "2"}), nil, "[own] [/early] []", true},
		"a value it showed": {prefixModel(false, map[string]string{"early": "2"}), keySet{"/early": true}, "[own] [] []", false},
		"imported key goes": {prefixModel(false, nil), keySet{"/early": true}, "[own] [] [/early]", false},
		"exclusive":         {prefixModel(true, map[string]string{"late": "2"}), nil, "[early own] [/late] []", false},
		"exclusive, late":   {prefixModel(true, nil), nil, "[early late own] [] []", true},
	} {
		effects := effectsOf(c.plan, c.shown, current)
		got := fmt.Sprint(slices.Sorted(slices.Values(effects.Delete)),
			slices.Sorted(maps.Keys(effects.overwritten)), slices.Sorted(maps.Keys(effects.released)))
		if err := effects.refusal(c.plan); got != c.want || (err != nil) != c.refused {
			t.Errorf("%s: deleted, overwritten and released are %s, want %s; the error is %v", name, got, c.want, err)
		}
	}
}

func TestFlattenKeyPrefix(t *testing.T) {
	found := etcd.Prefix{Name: "/", Values: map[string]string{"own": "\xff", "theirs": "1"}}
	for exclusive, want := range map[bool]string{false: "map[] map[own:/w==]", true: "map[theirs:(not read)] map[own:/w==]"} {
		model := prefixModel(exclusive, nil)
		err := flattenKeyPrefix(t.Context(), found, model)
		if got := fmt.Sprint(convert.StringMap(model.Keys), convert.StringMap(model.KeysBase64)); err != nil || got != want {
			t.Errorf("exclusive = %t: got %s and %v, want %s", exclusive, got, err, want)
		}
	}
}
