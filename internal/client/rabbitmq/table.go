package rabbitmq

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
)

// Table is a JSON object whose values keep their exact text, because the
// server tells 5 from 5.0 and from "5".
type Table map[string]json.RawMessage

// StringTable returns a table of strings.
func StringTable(values map[string]string) Table {
	table := make(Table, len(values))
	for key, value := range values {
		table[key], _ = json.Marshal(value) // A string always encodes.
	}
	return table
}

// UnmarshalJSON also takes "[]", as which the server writes some empty objects.
func (t *Table) UnmarshalJSON(data []byte) error {
	if string(data) == "[]" {
		return nil
	}
	return json.Unmarshal(data, (*map[string]json.RawMessage)(t))
}

// MarshalJSON writes a nil table as an empty object.
func (t Table) MarshalJSON() ([]byte, error) {
	if t == nil {
		return []byte("{}"), nil
	}
	return json.Marshal(map[string]json.RawMessage(t))
}

// String returns the table as JSON that is the same for all tables of the same meaning.
func (t Table) String() string {
	// Values that came from JSON go back to it without fail.
	text, _ := t.MarshalJSON()
	canonical, _ := CanonicalJSON(text)
	return canonical
}

// CanonicalJSON returns the one form that all JSON of the same meaning shares.
func CanonicalJSON(text []byte) (string, error) {
	if err := json.Unmarshal(text, new(json.RawMessage)); err != nil {
		return "", err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return "", err
	}
	canonical, err := json.Marshal(normalizeFractions(value))
	return string(canonical), err
}

// normalizeFractions leaves integers as text, which keeps those above 2^53 exact.
func normalizeFractions(value any) any {
	switch value := value.(type) {
	case json.Number:
		if fraction, err := strconv.ParseFloat(string(value), 64); err == nil && strings.ContainsAny(string(value), ".eE") {
			return fraction
		}
	case map[string]any:
		for key, element := range value {
			value[key] = normalizeFractions(element)
		}
	case []any:
		for i, element := range value {
			value[i] = normalizeFractions(element)
		}
	}
	return value
}
