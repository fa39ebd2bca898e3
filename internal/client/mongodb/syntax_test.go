package mongodb

import (
	"reflect"
	"strings"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
	"pgregory.net/rapid"
)

func TestSyntaxSame(t *testing.T) {
	for _, c := range []struct {
		syntax Syntax
		a, b   string
		same   bool
	}{
		{Query, `{"a": 1, "b": 2}`, "\ufeff{\"b\":2.0,\r\n\"a\":{\"$numberLong\":\"1\"}}", true},
		{Query, `{"a": {"$gt": 1, "$lt": 5}}`, `{"a": {"$lt": 5, "$gt": 1}}`, true},
		{Query, `{"$or": [{"a": 1, "b": 2}]}`, `{"$or": [{"b": 2, "a": 1}]}`, true},
		{Query, `{"a": {"$elemMatch": {"x": 1, "y": 2}}}`, `{"a": {"$elemMatch": {"y": 2, "x": 1}}}`, true},
		{Query, `{"$jsonSchema": {"properties": {"a": {}, "b": {}}, "title": "t"}}`,
			`{"$jsonSchema": {"title": "t", "properties": {"b": {}, "a": {}}}}`, true},
		{Query, `{"a": {"$regex": "^x", "$options": "i"}}`, `{"a": {"$options": "i", "$regex": "^x"}}`, true},
		{Query, `{"a": {"$numberDouble": "NaN"}}`, `{"a":{"$numberDouble":"NaN"}}`, true},
		{Query, ``, `{}`, true},
		{Query, `{"a": {"x": 1, "y": 2}}`, `{"a": {"y": 2, "x": 1}}`, false},
		{Query, `{"a": {"$in": [{"x": 1, "y": 2}]}}`, `{"a": {"$in": [{"y": 2, "x": 1}]}}`, false},
		{Query, `{"a": 9007199254740993}`, `{"a": 9007199254740992}`, false},
		{Query, `{"a": 1}`, `{"a": "1"}`, false},
		{Pipeline, ``, "\r\n[]", true},
		{Pipeline, `[{"$lookup": {"from": "b", "as": "c"}}]`, `[{"$lookup": {"as": "c", "from": "b"}}]`, true},
		{Pipeline, `[{"$set": {"a": {"$cond": {"if": 1, "then": 2, "else": 3}}}}]`,
			`[{"$set": {"a": {"$cond": {"else": 3, "if": 1, "then": 2}}}}]`, true},
		{Pipeline, `[{"$sort": {"a": 1, "b": 1}}]`, `[{"$sort": {"b": 1, "a": 1}}]`, false},
		{Pipeline, `[{"$facet": {"f": [{"$sort": {"a": 1, "b": 1}}]}}]`,
			`[{"$facet": {"f": [{"$sort": {"b": 1, "a": 1}}]}}]`, false},
		{Pipeline, `[{"$lookup": {"pipeline": [{"$sort": {"a": 1, "b": 1}}]}}]`,
			`[{"$lookup": {"pipeline": [{"$sort": {"b": 1, "a": 1}}]}}]`, false},
		{Pipeline, `[{"$setWindowFields": {"sortBy": {"a": 1, "b": 1}}}]`,
			`[{"$setWindowFields": {"sortBy": {"b": 1, "a": 1}}}]`, false},
		{Pipeline, `[{"$group": {"_id": {"a": "$a", "b": "$b"}}}]`, `[{"$group": {"_id": {"b": "$b", "a": "$a"}}}]`, false},
		{Collation, `{"locale": "en", "strength": 3, "version": "57.1"}`, `{"locale": "en"}`, true},
		{Collation, `{"locale": "da", "caseFirst": "off"}`, `{"locale": "da"}`, true},
		{IndexCollation, `{"locale": "da", "caseFirst": "off"}`, `{"locale": "da"}`, false},
		{Collation, `{"locale": "fr_CA", "backwards": false}`, `{"locale": "fr_CA"}`, false},
	} {
		if got := c.syntax.Same(c.a, c.b); got != c.same {
			t.Errorf("Same(%s, %s) = %t", c.a, c.b, got)
		}
	}
}

func TestSyntaxValidate(t *testing.T) {
	for _, c := range []struct {
		syntax     Syntax
		text, want string
	}{
		{Query, ``, "not JSON"},
		{Query, `{"a": 1}, "b": {}`, "not JSON"},
		{Query, "// A comment.\n{}", "not JSON"},
		{Query, `{a: 1}`, "not JSON"},
		{Query, `{"a": [{"b": 1, "b": 2}]}`, `"b" appears twice`},
		{Query, `{"a": {"$oid": "short"}}`, "not Extended JSON"},
		{Query, `null`, "must be a JSON object"},
		{Query, strings.Repeat(`{"a":`, 500) + "1" + strings.Repeat("}", 500), "not Extended JSON"},
		{Pipeline, `{"$match": {}}`, "must be a JSON array"},
		{Pipeline, `[{"$match": {}}, {"$match": {}, "$limit": 1}]`, "stage 2"},
		{Collation, `{"strength": 2}`, `must have a "locale"`},
		{Collation, `{"locale": "en", "strength": [6]}`, "must be one of"},
		{Collation, `{"locale": "simple", "strength": 2}`, "takes no options"},
	} {
		if err := c.syntax.Validate(c.text); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40s: got %v, want %q", c.text, err, c.want)
		}
	}
}

func anyValue(depth int) *rapid.Generator[any] {
	scalars := []*rapid.Generator[any]{
		rapid.Int32().AsAny(), rapid.Int64().AsAny(), rapid.Float64().AsAny(), rapid.String().AsAny(), rapid.Bool().AsAny(),
		rapid.Map(rapid.Int64Range(-1e13, 1e13), func(milliseconds int64) any { return bson.DateTime(milliseconds) }),
	}
	if depth == 0 {
		return rapid.OneOf(scalars...)
	}
	array := rapid.Map(rapid.SliceOfN(anyValue(depth-1), 0, 2),
		func(elements []any) any { return append(bson.A{}, elements...) })
	return rapid.OneOf(rapid.OneOf(scalars...), array, anyDocument(depth-1).AsAny())
}

func anyDocument(depth int) *rapid.Generator[bson.D] {
	keys := rapid.SampledFrom([]string{"a", "b", "z", `"<ä`, "$or", "$expr", "$gt", "$sort", "$cond", "$jsonSchema"})
	member := rapid.Custom(func(t *rapid.T) bson.E { return field(keys.Draw(t, "key"), anyValue(depth).Draw(t, "value")) })
	return rapid.Map(rapid.SliceOfNDistinct(member, 1, 3, func(e bson.E) string { return e.Key }),
		func(members []bson.E) bson.D { return members })
}

// What is read from a server is written back with the same order and types.
func TestFormatKeepsOrderAndTypes(t *testing.T) {
	documents := anyDocument(3)
	for seed := range 500 {
		document := documents.Example(seed)
		text, err := Query.formatDocument(document)
		if err != nil {
			t.Fatal(err)
		}
		if parsed, err := Query.decode(text); err != nil || !reflect.DeepEqual(parsed, document) {
			t.Fatalf("%v was written as %s, which is %v, %v", document, text, parsed, err)
		}
	}
}
