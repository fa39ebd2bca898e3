package postgresql

import (
	"errors"
	"fmt"
	"strings"
)

// IsSystemSchema reports whether a schema is one of the server's own.
func IsSystemSchema(name string) bool {
	return strings.HasPrefix(name, "pg_") || name == "information_schema"
}

// ValidateName refuses a name that the server would reject, or silently shorten.
func ValidateName(name string) error {
	switch {
	case name == "":
		return errors.New("a name cannot be empty")
	case len(name) > MaxNameLength:
		return fmt.Errorf("%q is %d bytes long, and the server would cut it to %d", name, len(name), MaxNameLength)
	case strings.ContainsRune(name, 0):
		return errors.New("a name cannot hold a NUL character")
	}
	return nil
}
