// Package importid reads and writes import IDs. An ID is one CSV record, so that any name can be quoted.
package importid

import (
	"bufio"
	"encoding/csv"
	"errors"
	"strings"
	"sync"
)

// buffers are reused, as a plan formats several IDs for each resource and a csv.Writer would allocate 4 kB for each.
var buffers = sync.Pool{New: func() any { return bufio.NewWriter(nil) }}

// Format joins parts into one record.
func Format(parts ...string) string {
	var record strings.Builder
	buffer, _ := buffers.Get().(*bufio.Writer)
	defer buffers.Put(buffer)
	buffer.Reset(&record)
	_ = csv.NewWriter(buffer).WriteAll([][]string{parts}) // A Builder never fails.
	return strings.TrimSuffix(record.String(), "\n")
}

// Parse splits one record into its parts. An empty record has none.
func Parse(record string) ([]string, error) {
	records, err := csv.NewReader(strings.NewReader(record)).ReadAll()
	switch {
	case err != nil || len(records) == 0:
		return nil, err
	case len(records) > 1:
		return nil, errors.New("it has more than one line")
	}
	return records[0], nil
}
