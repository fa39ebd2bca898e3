package mongodb

import (
	"testing"
	"time"
)

func TestExpiryCovers(t *testing.T) {
	const done, caseless = `{"state": "done"}`, `{"locale": "en", "strength": 2}`
	all := &Expiry{Field: "at", After: time.Hour}
	partial := &Expiry{Field: "at", After: time.Hour, Filter: done}
	for name, c := range map[string]struct {
		old, next *Expiry
		want      bool
	}{
		"none stays none":       {nil, nil, true},
		"it is removed":         {all, nil, true},
		"it is added":           {nil, all, false},
		"it is longer":          {all, &Expiry{Field: "at", After: 2 * time.Hour}, true},
		"it is shorter":         {all, &Expiry{Field: "at", After: time.Minute}, false},
		"another field":         {all, &Expiry{Field: "seen", After: time.Hour}, false},
		"a filter is added":     {all, partial, true},
		"the filter stays":      {partial, &Expiry{Field: "at", After: time.Hour, Filter: `{"state":"done"}`}, true},
		"the filter is removed": {partial, all, false},
		"the filter is emptied": {partial, &Expiry{Field: "at", After: time.Hour, Filter: "{}"}, false},
		"another collation":     {partial, &Expiry{Field: "at", After: time.Hour, Filter: done, Collation: caseless}, false},
		"an unused collation":   {all, &Expiry{Field: "at", After: time.Hour, Collation: caseless}, true},
	} {
		if got := c.old.Covers(c.next); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestOnlyOrderedIndexesExpire(t *testing.T) {
	for keyType, want := range map[string]bool{Ascending: true, Descending: true, Hashed: false, Text: false, Sphere: false} {
		index := Index{Keys: []Key{{"at", keyType}}, ExpireAfter: new(time.Duration(0))}
		if got := index.Expiry() != nil; got != want {
			t.Errorf("%s: got %t", keyType, got)
		}
	}
}
