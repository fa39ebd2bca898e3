package postgresql

import (
	"cmp"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// ObjectType is a kind of object that has privileges.
type ObjectType string

// The kinds of object.
const (
	ObjectColumn             ObjectType = "column"
	ObjectDatabase           ObjectType = "database"
	ObjectForeignDataWrapper ObjectType = "foreign_data_wrapper"
	ObjectForeignServer      ObjectType = "foreign_server"
	ObjectFunction           ObjectType = "function"
	ObjectLanguage           ObjectType = "language"
	ObjectLargeObject        ObjectType = "large_object"
	ObjectParameter          ObjectType = "parameter"
	ObjectProcedure          ObjectType = "procedure"
	ObjectRoutine            ObjectType = "routine"
	ObjectSchema             ObjectType = "schema"
	ObjectSequence           ObjectType = "sequence"
	ObjectTable              ObjectType = "table"
	ObjectTablespace         ObjectType = "tablespace"
	ObjectUserType           ObjectType = "type"
)

// AllPrivileges stands for every privilege that the server has for a kind of object.
const AllPrivileges = "ALL"

const (
	privilegeConnect  = "CONNECT"
	privilegeMaintain = "MAINTAIN"
)

// Privileges returns those that any version has for the kind of object, sorted.
func (t ObjectType) Privileges() []string {
	switch t {
	case ObjectColumn:
		return []string{"INSERT", "REFERENCES", "SELECT", "UPDATE"}
	case ObjectDatabase:
		return []string{privilegeConnect, "CREATE", "TEMPORARY"}
	case ObjectFunction, ObjectProcedure, ObjectRoutine:
		return []string{"EXECUTE"}
	case ObjectLargeObject:
		return []string{"SELECT", "UPDATE"}
	case ObjectParameter:
		return []string{"ALTER SYSTEM", "SET"}
	case ObjectSchema:
		return []string{"CREATE", "USAGE"}
	case ObjectSequence:
		return []string{"SELECT", "UPDATE", "USAGE"}
	case ObjectTable:
		return []string{"DELETE", "INSERT", privilegeMaintain, "REFERENCES", "SELECT", "TRIGGER", "TRUNCATE", "UPDATE"}
	case ObjectTablespace:
		return []string{"CREATE"}
	case ObjectForeignDataWrapper, ObjectForeignServer, ObjectLanguage, ObjectUserType:
		return []string{"USAGE"}
	}
	return nil
}

// PublicPrivileges returns those that everybody has on a new object of the kind.
func (t ObjectType) PublicPrivileges() []string {
	switch {
	case t == ObjectDatabase:
		return []string{privilegeConnect, "TEMPORARY"}
	case t.isRoutine(), t == ObjectLanguage, t == ObjectUserType:
		return t.Privileges()
	}
	return nil
}

// InSchema reports whether objects of the kind live in a schema.
func (t ObjectType) InSchema() bool {
	return t.isRoutine() || t == ObjectTable || t == ObjectColumn || t == ObjectSequence || t == ObjectUserType
}

// ServerWide reports whether objects of the kind belong to no database.
func (t ObjectType) ServerWide() bool {
	return t == ObjectParameter || t == ObjectTablespace
}

func (t ObjectType) isRoutine() bool {
	return t == ObjectFunction || t == ObjectProcedure || t == ObjectRoutine
}

// keyword is how GRANT names the kind.
func (t ObjectType) keyword() string {
	if t == ObjectColumn {
		return "TABLE"
	}
	return strings.ToUpper(t.noun())
}

func (t ObjectType) noun() string {
	return strings.ReplaceAll(string(t), "_", " ")
}

// ValidatePrivileges refuses a privilege that no version has for the kind of object.
func (t ObjectType) ValidatePrivileges(privileges []string) error {
	_, err := t.expand(privileges, t.Privileges())
	return err
}

// expand returns privileges as the server writes them, sorted, given all that it has.
func (t ObjectType) expand(privileges, all []string) ([]string, error) {
	var expanded []string
	for _, privilege := range privileges {
		word := strings.ToUpper(strings.Join(strings.Fields(privilege), " "))
		if word == "TEMP" {
			word = "TEMPORARY"
		}
		switch {
		case word == AllPrivileges, word == AllPrivileges+" PRIVILEGES":
			expanded = append(expanded, all...)
		case slices.Contains(all, word):
			expanded = append(expanded, word)
		case slices.Contains(t.Privileges(), word):
			return nil, client.Errorf(client.ErrUnsupported, "the %s privilege needs PostgreSQL 17 or later", word)
		default:
			return nil, client.Errorf(nil, "%q is not a privilege on a %s, which has %s and %s", privilege,
				t.noun(), strings.Join(all, ", "), AllPrivileges)
		}
	}
	return sortedSet(expanded), nil
}

// allPrivileges returns those that this server has for a kind of object.
func (c *Client) allPrivileges(t ObjectType) []string {
	if c.atLeast(version17) {
		return t.Privileges()
	}
	return client.Without(t.Privileges(), []string{privilegeMaintain})
}

// CheckPrivileges refuses a kind of object or a privilege that this server lacks.
func (c *Client) CheckPrivileges(t ObjectType, privileges []string) error {
	switch {
	case t == ObjectParameter:
		return c.require(version15, "a grant on a parameter")
	case t == ObjectLargeObject:
		return c.require(version18, "a default privilege on large objects")
	case slices.ContainsFunc(privileges, func(p string) bool { return strings.EqualFold(p, privilegeMaintain) }):
		return c.require(version17, "the MAINTAIN privilege")
	}
	return nil
}

// SamePrivileges reports whether two lists mean the same on this server.
func (c *Client) SamePrivileges(t ObjectType, a, b []string) bool {
	return t.samePrivileges(a, b, c.allPrivileges(t))
}

// SamePrivileges reports whether two lists mean the same on the newest server.
func (t ObjectType) SamePrivileges(a, b []string) bool {
	return t.samePrivileges(a, b, t.Privileges())
}

// PrivilegesBeyond returns those of one list that another does not cover.
func (c *Client) PrivilegesBeyond(t ObjectType, privileges, others []string) ([]string, error) {
	first, firstErr := t.expand(privileges, c.allPrivileges(t))
	second, secondErr := t.expand(others, c.allPrivileges(t))
	return client.Without(first, second), cmp.Or(firstErr, secondErr)
}

func (t ObjectType) samePrivileges(a, b, all []string) bool {
	first, firstErr := t.expand(a, all)
	second, secondErr := t.expand(b, all)
	return firstErr == nil && secondErr == nil && slices.Equal(first, second)
}

// normalize writes held privileges as preferred does if that means the same, or else as a person would.
func (t ObjectType) normalize(held, preferred, all []string) []string {
	const fewestForAll = 3
	switch {
	case t.samePrivileges(held, preferred, all):
		return preferred
	case len(held) >= fewestForAll && slices.Equal(held, all):
		return []string{AllPrivileges}
	}
	return held
}

func sortedSet(items []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(items)))
}

// among returns the items that are also among the others.
func among(items, others []string) []string {
	return client.Without(items, client.Without(items, others))
}

// quoteGrantee quotes a role's name, or says PUBLIC.
func quoteGrantee(role string) string {
	if role == Public {
		return "PUBLIC"
	}
	return quoteIdentifier(role)
}

// granteeName is the name of the role with that OID, where 0 is Public.
func granteeName(oid string) string {
	return "CASE " + oid + " WHEN 0 THEN '" + Public + "' ELSE pg_get_userbyid(" + oid + ") END"
}
