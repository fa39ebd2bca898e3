package mongodb

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
)

// Syntax is one use of Extended JSON. It knows what a text may hold, and where
// in it the order of keys is part of the meaning. The empty text stands for none.
type Syntax struct {
	top   position
	array bool
	// reduce, if it is set, checks a document and drops from it what goes without saying.
	reduce func(bson.D) (bson.D, error)
}

// The uses of Extended JSON.
var (
	// Query is a validator or a filter.
	Query = Syntax{top: inQuery}
	// Pipeline is an array of aggregation stages.
	Pipeline = Syntax{top: inStage, array: true}
	// Collation is the locale of a collection or a view, with its options.
	Collation = collationSyntax(collectionDefault)
	// IndexCollation is that of an index, whose options have other defaults.
	IndexCollation = collationSyntax(localeDefault)
	// Data is a document in which no order matters.
	Data = Syntax{top: unordered}
	// Command is a document whose first key names a command.
	Command = Syntax{top: ordered, reduce: requireCommandName}
)

// Validate says what is wrong with a text.
func (s Syntax) Validate(text string) error {
	_, err := s.decode(text)
	return err
}

// Same reports whether two texts mean the same. One that does not parse equals only itself.
func (s Syntax) Same(a, b string) bool {
	if a == b {
		return true
	}
	first, firstErr := s.parse(a)
	second, secondErr := s.parse(b)
	return firstErr == nil && secondErr == nil && s.sameValue(first, second)
}

// canonicalText is equal for texts that mean the same.
func (s Syntax) canonicalText(text string) string {
	value, err := s.parse(text)
	if err != nil {
		return text
	}
	return fmt.Sprintf("%#v", canonical(value, s.top))
}

func (s Syntax) sameValue(a, b any) bool {
	return reflect.DeepEqual(canonical(a, s.top), canonical(b, s.top))
}

// parse returns a bson.D, or for an array a bson.A.
func (s Syntax) parse(text string) (any, error) {
	switch {
	case text != "":
		return s.decode(text)
	case s.array:
		return bson.A{}, nil
	}
	return bson.D{}, nil
}

func (s Syntax) decode(text string) (any, error) {
	// The driver's parser would accept text after the value, and says little about where a fault is.
	var plain json.RawMessage
	if err := json.Unmarshal([]byte(strings.TrimPrefix(text, "\ufeff")), &plain); err != nil {
		return nil, fmt.Errorf("it is not JSON: %w", err)
	}
	var wrapped bson.D
	if err := bson.UnmarshalExtJSON(fmt.Appendf(nil, `{"value":%s}`, plain), false, &wrapped); err != nil {
		return nil, fmt.Errorf("it is not Extended JSON: %w", err)
	}
	value := wrapped[0].Value
	if err := checkKeys(value); err != nil {
		return nil, err
	}
	if s.array {
		return value, checkStages(value)
	}
	document, ok := value.(bson.D)
	if !ok {
		return nil, errors.New("it must be a JSON object")
	}
	if s.reduce != nil {
		return s.reduce(document)
	}
	return document, nil
}

func checkKeys(value any) error {
	switch value := value.(type) {
	case bson.A:
		for _, element := range value {
			if err := checkKeys(element); err != nil {
				return err
			}
		}
	case bson.D:
		seen := map[string]bool{}
		for _, member := range value {
			if seen[member.Key] {
				return fmt.Errorf("the key %q appears twice in one object", member.Key)
			}
			seen[member.Key] = true
			if err := checkKeys(member.Value); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkStages(value any) error {
	stages, ok := value.(bson.A)
	if !ok {
		return errors.New("it must be a JSON array of stages")
	}
	for i, element := range stages {
		if stage, ok := element.(bson.D); !ok || len(stage) != 1 || !isOperator(stage[0].Key) {
			return fmt.Errorf(`stage %d must be an object with one key, such as "$match"`, i+1)
		}
	}
	return nil
}

func requireCommandName(document bson.D) (bson.D, error) {
	if len(document) == 0 {
		return nil, errors.New("it must have the command's name as its first key")
	}
	return document, nil
}

// formatDocument writes what the server holds, with the order of its keys and the types of its numbers.
func (s Syntax) formatDocument(document bson.D) (string, error) {
	if len(document) > 0 && s.reduce != nil {
		var err error
		if document, err = s.reduce(document); err != nil {
			return "", err
		}
	}
	if len(document) == 0 {
		return "", nil
	}
	return marshal(withNumberTypes(document))
}

// marshal writes any value as relaxed Extended JSON, which the driver does only for a document.
func marshal(value any) (string, error) {
	text, err := bson.MarshalExtJSON(bson.M{"value": value}, false, false)
	if err != nil {
		return "", err
	}
	return string(text[len(`{"value":`) : len(text)-len(`}`)]), nil
}

// withNumberTypes names the type of each number that plain JSON would give another.
func withNumberTypes(value any) any {
	switch value := value.(type) {
	case bson.A:
		typed := make(bson.A, len(value))
		for i, element := range value {
			typed[i] = withNumberTypes(element)
		}
		return typed
	case bson.D:
		typed := make(bson.D, len(value))
		for i, member := range value {
			typed[i] = field(member.Key, withNumberTypes(member.Value))
		}
		return typed
	case int64:
		if value >= math.MinInt32 && value <= math.MaxInt32 {
			return bson.M{"$numberLong": strconv.FormatInt(value, 10)}
		}
	case float64:
		if value == math.Trunc(value) && !math.IsInf(value, 0) {
			return bson.M{"$numberDouble": strconv.FormatFloat(value, 'g', -1, 64)}
		}
	}
	return value
}

// appendParsed adds a field to a request, unless its text is empty.
func appendParsed(request bson.D, name string, syntax Syntax, text string) (bson.D, error) {
	if text == "" {
		return request, nil
	}
	value, err := syntax.decode(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return append(request, field(name, value)), nil
}
