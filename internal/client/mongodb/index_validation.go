package mongodb

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	mostKeys = 32
	wildcard = "$**"
)

// Validate says why the server would refuse an index, or would make another than the one asked for.
func (i Index) Validate() error {
	if err := i.checkKeys(); err != nil {
		return err
	}
	hasWildcard := slices.ContainsFunc(i.Keys, Key.isWildcard)
	switch {
	case i.ExpireAfter != nil && (len(i.Keys) > 1 || hasWildcard || i.Keys[0].Field == "_id"):
		return errors.New("an index that expires documents has exactly one key, which is neither _id nor a wildcard")
	case i.Sparse && i.PartialFilter != "":
		return errors.New("an index cannot be both sparse and partial")
	case i.Unique && i.PrepareUnique:
		return errors.New("prepare_unique is for an index that is not unique yet")
	case (i.Unique || i.PrepareUnique) && (hasWildcard || i.hasKey(Hashed)):
		return errors.New("a hashed or wildcard index cannot be unique")
	case i.WildcardProjection != "" && !slices.ContainsFunc(i.Keys, func(key Key) bool { return key.Field == wildcard }):
		return fmt.Errorf("a wildcard projection needs a key whose field is %q", wildcard)
	case !i.hasKey(Text) && (len(i.Weights) > 0 || i.DefaultLanguage != "" || i.LanguageOverride != ""):
		return errors.New("weights and languages need a key of type text")
	case !i.hasKey(Flat) && (i.Bits != 0 || i.Min != nil || i.Max != nil):
		return errors.New("bits, min and max need a key of type 2d")
	case !i.takesCollation() && !SameCollation(IndexCollation, i.Collation, "", ""):
		return errors.New("a text or 2d index takes no collation")
	}
	for name := range i.Weights {
		if !slices.Contains(i.Keys, Key{name, Text}) && !slices.Contains(i.Keys, Key{wildcard, Text}) {
			return fmt.Errorf("the field %q has a weight, but is not a key of type text", name)
		}
	}
	return nil
}

func (k Key) isWildcard() bool { return strings.HasSuffix(k.Field, wildcard) && k.Type != Text }

// Refuses says why the time series cannot have an index, or returns "". Any other collection has no such rules.
func (t TimeSeries) Refuses(index Index) string {
	if t.TimeField == "" {
		return ""
	}
	measured := func(key Key) bool {
		return key.Field != t.TimeField && (t.MetaField == "" || !strings.HasPrefix(key.Field+".", t.MetaField+"."))
	}
	unfitForMeasurements := func(key Key) bool {
		return measured(key) && (index.Sparse || key.isWildcard() || key.Type == Hashed || key.Type == Flat)
	}
	switch {
	case index.Unique || index.PrepareUnique:
		return "a time series has no unique index"
	case index.hasKey(Text):
		return "a time series has no text index"
	case slices.ContainsFunc(index.Keys, unfitForMeasurements):
		return "a time series has no sparse, wildcard, hashed or 2d index on a measurement"
	case index.ExpireAfter != nil && (index.PartialFilter == "" || index.Keys[0].Field != t.TimeField):
		return "an index of a time series expires only by its time field, and with a partial filter"
	}
	return ""
}

func (i Index) checkKeys() error {
	layout := textAsOne(i.Keys)
	switch {
	case len(layout) == 0 || len(layout) > mostKeys:
		return fmt.Errorf("an index has 1 to %d keys", mostKeys)
	case slices.Equal(i.Keys, []Key{{"_id", Ascending}}) || slices.Equal(i.Keys, []Key{{"_id", Descending}}):
		return errors.New("every collection has its index on _id already")
	}
	for n, key := range i.Keys {
		if slices.ContainsFunc(i.Keys[:n], func(earlier Key) bool { return earlier.Field == key.Field }) {
			return fmt.Errorf("the field %q is a key twice", key.Field)
		}
	}
	if first := slices.Index(layout, Key{Type: Text}); first >= 0 && slices.Contains(layout[first+1:], Key{Type: Text}) {
		return errors.New("the keys of type text must stand together")
	}
	return nil
}

// textAsOne returns the keys as the server holds them, with neighbouring text fields as one that has no name.
func textAsOne(keys []Key) []Key {
	keys = slices.Clone(keys)
	for n, key := range keys {
		if key.Type == Text {
			keys[n].Field = ""
		}
	}
	return slices.Compact(keys)
}
