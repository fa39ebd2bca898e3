package mongodb

import (
	"math"
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
)

// position is where in MongoDB's languages a value stands. The order of keys
// counts everywhere but in the places that are known to ignore it: a needless
// difference costs an update, and a missed one would hide another sort order.
type position int

const (
	// ordered is a literal, a sort order, or anything unknown.
	ordered position = iota
	unordered
	inQuery
	// inCondition is what a query asks of one field: operators, or a literal to equal.
	inCondition
	inStage
	inFacets
	inExpression
	// inArguments is the named arguments of a stage or an operator.
	inArguments
)

var queryOperands = map[string]position{
	"$and": inQuery, "$or": inQuery, "$nor": inQuery, "$not": inQuery, "$elemMatch": inQuery,
	"$expr": inExpression, "$jsonSchema": unordered, "$text": unordered,
}

var argumentValues = map[string]position{
	"pipeline": inStage, "query": inQuery, "restrictSearchWithMatch": inQuery,
	"let": inArguments, "vars": inArguments, "branches": inArguments,
}

var takesNamedArguments = []string{
	"$bucket", "$bucketAuto", "$densify", "$fill", "$geoNear", "$graphLookup", "$lookup", "$replaceRoot",
	"$setWindowFields", "$unionWith", "$unwind",

	"$bottom", "$bottomN", "$cond", "$convert", "$dateAdd", "$dateDiff", "$dateFromParts", "$dateFromString", "$dateSubtract",
	"$dateToParts", "$dateToString", "$dateTrunc", "$filter", "$firstN", "$getField", "$lastN", "$let", "$ltrim", "$map", "$maxN",
	"$minN", "$reduce", "$regexFind", "$regexFindAll", "$regexMatch", "$replaceAll", "$replaceOne", "$rtrim", "$setField",
	"$sortArray", "$switch", "$top", "$topN", "$trim", "$zip",
}

// canonical returns the one value that stands for all of the same meaning: keys
// sorted where their order does not count, and numbers by value.
func canonical(value any, at position) any {
	switch value := value.(type) {
	case bson.A:
		if at == inCondition {
			at = ordered
		}
		elements := make(bson.A, len(value))
		for i, element := range value {
			elements[i] = canonical(element, at)
		}
		return elements
	case bson.D:
		return canonicalDocument(value, at)
	case int32:
		return int64(value)
	case float64:
		if math.IsNaN(value) {
			return notANumber{}
		}
		if value == math.Trunc(value) && math.Abs(value) < math.MaxInt64 {
			return int64(value)
		}
	}
	return value
}

// notANumber equals itself, which NaN does not.
type notANumber struct{}

func canonicalDocument(document bson.D, at position) bson.D {
	if at == inCondition {
		at = ordered
		if len(document) > 0 && isOperator(document[0].Key) && document[0].Key != "$ref" {
			at = inQuery
		}
	}
	members := make(bson.D, len(document))
	for i, member := range document {
		members[i] = field(member.Key, canonical(member.Value, at.below(member.Key)))
	}
	if at == unordered || at == inQuery || at == inArguments {
		slices.SortStableFunc(members, func(a, b bson.E) int { return strings.Compare(a.Key, b.Key) })
	}
	return members
}

// below returns the position of the value that a key has here.
func (p position) below(key string) position {
	switch p {
	case inQuery:
		if isOperator(key) {
			return queryOperands[key]
		}
		return inCondition
	case inFacets:
		return inStage
	case inArguments:
		if special, ok := argumentValues[key]; ok {
			return special
		}
		return inExpression
	case inStage, inExpression:
		switch {
		case key == "$match":
			return inQuery
		case key == "$facet":
			return inFacets
		case key == "$literal" || key == "$documents":
			return ordered
		case slices.Contains(takesNamedArguments, key):
			return inArguments
		}
		return inExpression
	default:
		return p
	}
}

func isOperator(key string) bool {
	return strings.HasPrefix(key, "$")
}
