package postgresql

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"strings"
)

// TableName is a table's name with its schema's.
type TableName struct {
	Schema, Name string
}

// ParseTableName reads "schema.table". Letter case is kept, and a part that holds a
// dot or a double quote goes in double quotes, as in SQL.
func ParseTableName(text string) (TableName, error) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord = '.', 2
	records, err := reader.ReadAll()
	if err != nil || len(records) != 1 {
		return TableName{},
			fmt.Errorf("%q is not schema.table; put double quotes around a part that holds a dot or a quote", text)
	}
	name := TableName{Schema: records[0][0], Name: records[0][1]}
	return name, cmp.Or(ValidateName(name.Schema), ValidateName(name.Name))
}

// String returns the form that ParseTableName reads, with no more quotes than it needs.
func (t TableName) String() string {
	var parts []string
	for _, part := range []string{t.Schema, t.Name} {
		if strings.ContainsAny(part, ".\"\r\n") {
			part = quoteIdentifier(part)
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ".")
}

func (t TableName) quoted() string {
	return quoteIdentifier(t.Schema, t.Name)
}
