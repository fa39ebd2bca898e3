package mongodb

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/mongodb"
)

const english = `{"locale":"en"}`

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// blockTypes returns the attribute types of a single block.
func blockTypes(block schema.Block) map[string]attr.Type {
	object, _ := block.Type().(types.ObjectType)
	return object.AttrTypes
}

func collectionModel(t *testing.T, collection mongodb.Collection) *collectionResourceModel {
	t.Helper()
	blocks := collectionResource{}.schema().Blocks
	model := &collectionResourceModel{
		Capped:     types.ObjectNull(blockTypes(blocks[attrCapped])),
		TimeSeries: types.ObjectNull(blockTypes(blocks[attrTimeSeries])),
	}
	must(t, flattenCollection(t.Context(), collection, model))
	return model
}

func indexModel(t *testing.T, index mongodb.Index) *indexResourceModel {
	t.Helper()
	keys, _ := indexResource{}.schema().Attributes[attrKeys].GetType().(types.ListType)
	model := &indexResourceModel{Keys: types.ListNull(keys.ElemType)}
	must(t, flattenIndex(t.Context(), index, model))
	return model
}

func TestCollectionSurvivesFlattenAndExpand(t *testing.T) {
	for _, want := range []mongodb.Collection{
		{Validator: `{"a":1}`, Collation: english, ChangeStreamImages: true},
		{Capped: mongodb.Cap{MaxBytes: 4096}},
		{Capped: mongodb.Cap{MaxBytes: 4096, MaxDocuments: 10}},
		{Clustered: true, ExpireAfter: new(time.Duration(0))},
		{TimeSeries: mongodb.TimeSeries{TimeField: "at", MetaField: "host", Granularity: "hours"}},
		{TimeSeries: mongodb.TimeSeries{TimeField: "at", BucketSpan: time.Minute}, ExpireAfter: new(time.Hour)},
	} {
		want.ValidationLevel, want.ValidationAction = "moderate", "errorAndLog"
		if got, err := expandCollection(t.Context(), collectionModel(t, want)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v, want %+v", got, err, want)
		}
	}
}

func TestIndexSurvivesFlattenAndExpand(t *testing.T) {
	key := func(keyType string) []mongodb.Key { return []mongodb.Key{{Field: "a", Type: keyType}} }
	none := map[string]int64{}
	for _, want := range []mongodb.Index{
		{Keys: key(mongodb.Descending), Weights: none, Unique: true, Hidden: true, PartialFilter: `{"a":1}`,
			Collation: english},
		{Keys: key(mongodb.Ascending), Weights: none, Sparse: true, ExpireAfter: new(time.Duration(0))},
		{Keys: key(mongodb.Text), Weights: map[string]int64{"a": 5}, DefaultLanguage: "german", LanguageOverride: "sprache"},
		{Keys: key(mongodb.Flat), Weights: none, Bits: 20, Min: new(0.0), Max: new(90.5)},
	} {
		if got, err := expandIndex(t.Context(), indexModel(t, want)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v, want %+v", got, err, want)
		}
	}
}

func TestRoleSurvivesFlattenAndExpand(t *testing.T) {
	find := func(resource mongodb.Resource) mongodb.Privilege {
		return mongodb.Privilege{Resource: resource, Actions: []string{"find"}}
	}
	want := mongodb.Role{
		Roles: []mongodb.RoleName{{Database: "shop", Name: "read"}},
		Privileges: []mongodb.Privilege{
			find(mongodb.Resource{}),
			find(mongodb.Resource{Database: "shop", Collection: "orders"}),
			find(mongodb.Resource{Kind: mongodb.SystemBuckets, Database: "shop"}),
			find(mongodb.Resource{Kind: mongodb.Cluster}),
			find(mongodb.Resource{Kind: mongodb.AnyResource}),
		},
		Restrictions: []mongodb.Restriction{{ClientSources: []string{}, ServerAddresses: []string{"::1"}},
			{ClientSources: []string{"::1"}}},
	}
	null := func(setType attr.Type) types.Set {
		set, _ := setType.(types.SetType)
		return types.SetNull(set.ElemType)
	}
	model := &roleResourceModel{
		Roles: null(rolesAttribute("").GetType()), Privileges: null(privilegeBlock().Type()), Restrictions: null(restrictionBlock().Type()),
	}
	must(t, flattenRole(t.Context(), want, model))
	if got, err := expandRole(t.Context(), model); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v, want %+v", got, err, want)
	}
}

func TestCollectionReplaceIf(t *testing.T) {
	capped := func(bytes int64) mongodb.Collection { return mongodb.Collection{Capped: mongodb.Cap{MaxBytes: bytes}} }
	series := func(granularity string) mongodb.Collection {
		return mongodb.Collection{TimeSeries: mongodb.TimeSeries{TimeField: "at", Granularity: granularity}}
	}
	for name, c := range map[string]struct {
		from, to mongodb.Collection
		want     []string
	}{
		"a collation":          {to: mongodb.Collection{Collation: english}, want: []string{attrCollation}},
		"the simple collation": {to: mongodb.Collection{Collation: `{"locale":"simple"}`}},
		"a first cap":          {to: capped(1), want: []string{attrCapped}},
		"a lower cap":          {from: capped(2), to: capped(1)},
		"larger buckets":       {from: series("seconds"), to: series("hours")},
		"smaller buckets":      {from: series("hours"), to: series("seconds"), want: []string{attrTimeSeries}},
	} {
		if got := (collectionResource{}).replaceIf(collectionModel(t, c.from), collectionModel(t, c.to)); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestIndexReplaceIf(t *testing.T) {
	from := mongodb.Index{
		Keys:        []mongodb.Key{{Field: "at", Type: mongodb.Ascending}},
		ExpireAfter: new(time.Hour), PartialFilter: `{"a":1,"b":2}`, InheritedCollation: english,
	}
	for name, c := range map[string]struct {
		edit func(*mongodb.Index)
		want []string
	}{
		"a shorter expiry":        {func(i *mongodb.Index) { i.ExpireAfter = new(time.Minute) }, nil},
		"no expiry":               {func(i *mongodb.Index) { i.ExpireAfter = nil }, []string{attrExpireAfter}},
		"an equal filter":         {func(i *mongodb.Index) { i.PartialFilter = `{"b": 2.0, "a": 1}` }, nil},
		"no filter":               {func(i *mongodb.Index) { i.PartialFilter = "" }, []string{attrPartialFilter}},
		"the inherited collation": {func(i *mongodb.Index) { i.Collation = english }, nil},
		"another collation":       {func(i *mongodb.Index) { i.Collation = `{"locale":"simple"}` }, []string{attrCollation}},
	} {
		to := from
		c.edit(&to)
		if got := (indexResource{}).replaceIf(indexModel(t, from), indexModel(t, to)); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestCapLosses(t *testing.T) {
	limits := func(bytes, count int64) mongodb.Cap { return mongodb.Cap{MaxBytes: bytes, MaxDocuments: count} }
	held := mongodb.Usage{Documents: 20, Bytes: 1000}
	for name, c := range map[string]struct {
		from, to mongodb.Cap
		want     string
	}{
		"just what it holds":       {limits(5000, 0), limits(1000, 20), ""},
		"a byte less":              {limits(5000, 0), limits(999, 0), "at least 1 of the 1000 bytes"},
		"a first count":            {limits(5000, 0), limits(5000, 19), "the oldest 1 of its 20 documents"},
		"no count":                 {limits(5000, 50), limits(5000, 0), ""},
		"raised, and still passed": {limits(100, 5), limits(200, 10), ""},
	} {
		losses := capLosses(c.from, c.to, held)
		if (len(losses) == 0) != (c.want == "") || c.want != "" && !strings.HasPrefix(losses[0].What, c.want) {
			t.Errorf("%s: got %+v, want %q", name, losses, c.want)
		}
	}
}
