package mongodb

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	longestDatabaseName = 63
	longestNamespace    = 255
)

// ValidateDatabaseName says why the server would refuse a database's name.
func ValidateDatabaseName(name string) error {
	if name == "" || len(name) > longestDatabaseName {
		return fmt.Errorf("a database's name has 1 to %d bytes", longestDatabaseName)
	}
	if strings.ContainsAny(name, "/\\. \"$\x00") {
		return errors.New(`a database's name has no space and none of / \ . " $`)
	}
	return nil
}

// ValidateCollectionName says why a name is not one that a user may give to a collection or a view.
func ValidateCollectionName(name string) error {
	switch {
	case name == "" || len(name) > longestNamespace-len("d."):
		return fmt.Errorf("a collection's name is not empty, and has at most %d bytes together with its database's and "+
			"a dot", longestNamespace)
	case strings.ContainsAny(name, "$\x00") || strings.HasPrefix(name, "."):
		return errors.New(`a collection's name has no "$" and does not start with a dot`)
	case isSystemCollection(name):
		return errors.New(`names that start with "system." are MongoDB's own`)
	}
	return nil
}

// ValidateIndexName says why a name is not one that a user may give to an index.
func ValidateIndexName(name string) error {
	switch name {
	case "*":
		return errors.New(`to MongoDB, "*" means every index of the collection`)
	case idIndexName:
		return errors.New("this index belongs to the collection, and can be neither made nor dropped")
	}
	return ValidateName(name)
}

// ValidateAccountName says why the server would refuse the name of a user or a role.
func ValidateAccountName(name string) error {
	if strings.HasPrefix(name, ".") {
		return errors.New("the name of a user or a role does not start with a dot")
	}
	return ValidateName(name)
}

// ValidateName says why the server would refuse a name of any kind.
func ValidateName(name string) error {
	if name == "" || strings.Contains(name, "\x00") {
		return errors.New("a name is not empty and has no NUL character")
	}
	return nil
}

var systemDatabases = []string{AdminDatabase, "config", "local"}

// isSystemDatabase includes those that MongoDB's hosted services keep for themselves.
func isSystemDatabase(name string) bool {
	return slices.Contains(systemDatabases, name) || strings.HasPrefix(name, "__mdb_internal_")
}

func isSystemCollection(name string) bool {
	return strings.HasPrefix(name, "system.")
}

// sorted returns the strings of all the lists in order, each once.
func sorted(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}
