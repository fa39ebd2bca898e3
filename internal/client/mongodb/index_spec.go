package mongodb

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
)

// The types of an index's key.
const (
	Ascending  = "asc"
	Descending = "desc"
	Text       = "text"
	Hashed     = "hashed"
	Flat       = "2d"
	Sphere     = "2dsphere"
)

const (
	idIndexName   = "_id_"
	standInSuffix = "_datatier_stand_in"
)

// IndexName identifies an index.
type IndexName struct {
	Collection Namespace
	Name       string
}

func (n IndexName) String() string {
	return fmt.Sprintf("index %q of collection %q", n.Name, n.Collection)
}

// Key is one field of an index.
type Key struct {
	Field, Type string
}

// DefaultIndexName returns the name that MongoDB's shell and drivers give to an index, such as "a_1_b_-1".
func DefaultIndexName(keys []Key) string {
	parts := make([]string, len(keys))
	for i, key := range keys {
		parts[i] = fmt.Sprint(key.Field, "_", key.value())
	}
	return strings.Join(parts, "_")
}

func (k Key) value() any {
	switch k.Type {
	case Ascending:
		return 1
	case Descending:
		return -1
	}
	return k.Type
}

// Index is an index. An option that is zero or nil has the server's default.
type Index struct {
	IndexName
	Keys                   []Key
	Unique, Sparse, Hidden bool
	// PrepareUnique refuses new duplicates, and lets the old ones stay.
	PrepareUnique bool
	ExpireAfter   *time.Duration
	// PartialFilter has the syntax Query, and WildcardProjection the syntax Data.
	PartialFilter, WildcardProjection string
	// Collation is empty for InheritedCollation, which is what the index gets if it
	// asks for none. Both have the syntax IndexCollation.
	Collation, InheritedCollation string

	// Weights holds those of text fields. One that is left out is 1.
	Weights                           map[string]int64
	DefaultLanguage, LanguageOverride string
	Bits                              int64
	Min, Max                          *float64

	// Building is true until queries can use the index.
	Building bool
	// Unmanaged names the options that it has and that this type lacks.
	Unmanaged []string

	// automatic marks an index that came with its collection.
	automatic bool
	// spec is the server's own description of an unfinished index, which alone can join its build.
	spec bson.Raw
}

// Signature is equal for two indexes that one collection cannot have both of, whatever their names.
func (i Index) Signature() string {
	if i.hasKey(Text) {
		return Text
	}
	return fmt.Sprintf("%q %t %t %s %s %s", i.Keys, i.Unique, i.Sparse,
		Query.canonicalText(i.PartialFilter), Data.canonicalText(i.WildcardProjection), IndexCollation.canonicalText(i.Collation))
}

// StandIn returns a hidden index that refuses the same duplicates as a unique one. It has one more key, which
// no document has, since the server neither renames an index nor keeps two of one definition.
func (i Index) StandIn() Index {
	i.Name, i.Keys = i.Name+standInSuffix, append(slices.Clone(i.Keys), Key{standInSuffix, Ascending})
	i.Hidden, i.ExpireAfter = true, nil
	return i
}

// IsStandIn reports whether StandIn made it.
func (i Index) IsStandIn() bool { return slices.Contains(i.Keys, Key{standInSuffix, Ascending}) }

// hasKey reports whether any key is of the given type.
func (i Index) hasKey(keyType string) bool {
	return slices.ContainsFunc(i.Keys, func(key Key) bool { return key.Type == keyType })
}

// textWeights returns the weight of every text field.
func (i Index) textWeights() map[string]int64 {
	weights := map[string]int64{}
	for _, key := range i.Keys {
		if key.Type == Text {
			weights[key.Field] = 1
		}
	}
	maps.Copy(weights, i.Weights)
	return weights
}

// SameKeys reports whether two indexes have the same keys and weights. Text fields have no order among themselves.
func (i Index) SameKeys(other Index) bool {
	return slices.Equal(textAsOne(i.Keys), textAsOne(other.Keys)) && maps.Equal(i.textWeights(), other.textWeights())
}

// takesCollation is false for the kinds of index that only compare bytes.
func (i Index) takesCollation() bool {
	return !i.hasKey(Text) && !i.hasKey(Flat)
}

type indexDocument struct {
	Name               string
	Key                bson.D
	Unique             bool
	PrepareUnique      bool `bson:"prepareUnique"`
	Sparse             bool
	Hidden             bool
	Clustered          bool
	ExpireAfter        *float64 `bson:"expireAfterSeconds"`
	PartialFilter      bson.D   `bson:"partialFilterExpression"`
	WildcardProjection bson.D   `bson:"wildcardProjection"`
	Collation          bson.D
	Weights            map[string]float64
	DefaultLanguage    string `bson:"default_language"`
	LanguageOverride   string `bson:"language_override"`
	Bits               float64
	Min, Max           *float64
}

func (i Index) encode() (bson.D, error) {
	var keys bson.D
	for _, key := range i.Keys {
		keys = append(keys, field(key.Field, key.value()))
	}
	spec := bson.D{field("name", i.Name), field("key", keys)}
	add := func(wanted bool, name string, value any) {
		if wanted {
			spec = append(spec, field(name, value))
		}
	}
	add(i.Unique, "unique", true)
	add(i.PrepareUnique, "prepareUnique", true)
	add(i.Sparse, "sparse", true)
	add(i.Hidden, "hidden", true)
	add(i.ExpireAfter != nil, "expireAfterSeconds", int(seconds(valueOf(i.ExpireAfter))))
	add(len(i.Weights) > 0, "weights", i.textWeights())
	add(i.DefaultLanguage != "", "default_language", i.DefaultLanguage)
	add(i.LanguageOverride != "", "language_override", i.LanguageOverride)
	add(i.Bits != 0, "bits", int(i.Bits))
	add(i.Min != nil, "min", i.Min)
	add(i.Max != nil, "max", i.Max)

	collation := i.Collation
	if !i.takesCollation() {
		// The server refuses these if they inherit the collection's.
		collation = cmp.Or(collation, SimpleCollation)
	}
	spec, err := appendParsed(spec, "collation", statedCollation, collation)
	if err != nil {
		return nil, err
	}
	if spec, err = appendParsed(spec, "partialFilterExpression", Query, i.PartialFilter); err != nil {
		return nil, err
	}
	return appendParsed(spec, "wildcardProjection", Data, i.WildcardProjection)
}

// decodeIndex takes the collection's collation, which the server shows as the index's own.
func decodeIndex(collection Namespace, collectionCollation bson.D, spec bson.Raw, building bool) (Index, error) {
	var document indexDocument
	if err := bson.Unmarshal(spec, &document); err != nil {
		return Index{}, err
	}
	index := Index{
		IndexName: IndexName{collection, document.Name},
		Unique:    document.Unique, Sparse: document.Sparse, Hidden: document.Hidden,
		DefaultLanguage: document.DefaultLanguage, LanguageOverride: document.LanguageOverride,
		Bits: int64(document.Bits), Min: document.Min, Max: document.Max,
		PrepareUnique: document.PrepareUnique && !document.Unique,
		Building:      building,
		automatic:     document.Name == idIndexName || document.Clustered,
	}
	if building {
		index.spec = spec
	}
	for _, option := range []string{"storageEngine", "coarsestIndexedLevel", "finestIndexedLevel"} {
		if !spec.Lookup(option).IsZero() {
			index.Unmanaged = append(index.Unmanaged, option)
		}
	}
	index.Keys, index.Weights = decodeKeys(document)
	if document.ExpireAfter != nil {
		index.ExpireAfter = new(time.Duration(*document.ExpireAfter) * time.Second)
	}

	var inheritedErr, filterErr, projectionErr error
	if index.takesCollation() {
		index.InheritedCollation, inheritedErr = IndexCollation.formatDocument(collectionCollation)
	}
	index.PartialFilter, filterErr = Query.formatDocument(document.PartialFilter)
	index.WildcardProjection, projectionErr = Data.formatDocument(document.WildcardProjection)
	collation, collationErr := IndexCollation.formatDocument(document.Collation)
	if !SameCollation(IndexCollation, collation, index.InheritedCollation, "") {
		index.Collation = cmp.Or(collation, SimpleCollation)
	}
	return index, errors.Join(inheritedErr, filterErr, projectionErr, collationErr)
}

// decodeKeys puts the text fields back where the server has _fts and _ftsx.
func decodeKeys(document indexDocument) (keys []Key, weights map[string]int64) {
	weights = map[string]int64{}
	for _, key := range document.Key {
		kind, named := key.Value.(string)
		switch {
		case key.Key == "_fts" && kind == Text:
			for _, name := range slices.Sorted(maps.Keys(document.Weights)) {
				keys = append(keys, Key{name, Text})
				if weight := int64(document.Weights[name]); weight != 1 {
					weights[name] = weight
				}
			}
		case key.Key == "_ftsx" && len(document.Weights) > 0:
		case named:
			keys = append(keys, Key{key.Key, kind})
		case isNegative(key.Value):
			keys = append(keys, Key{key.Key, Descending})
		default:
			keys = append(keys, Key{key.Key, Ascending})
		}
	}
	return keys, weights
}

// isNegative takes a number of any type, all of which a key may have.
func isNegative(number any) bool {
	return strings.HasPrefix(fmt.Sprint(number), "-")
}
