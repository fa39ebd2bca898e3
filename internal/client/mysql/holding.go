package mysql

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Kind is a kind of object in a database, as GRANT names it. Servers have others too, such as PACKAGE.
type Kind string

// The kinds that a policy can name.
const (
	KindDatabase  Kind = "DATABASE"
	KindTable     Kind = "TABLE"
	KindProcedure Kind = "PROCEDURE"
	KindFunction  Kind = "FUNCTION"

	// kindUnescaped is the database by its Twin, or by the needlessly escaped spelling that is the object's name.
	kindUnescaped Kind = "UNESCAPED"
	kindServer    Kind = "SERVER"
	kindProxy     Kind = "PROXY"
)

// Level returns the level whose privileges the kind takes.
func (k Kind) Level() Level {
	switch k {
	case kindServer:
		return LevelGlobal
	case KindDatabase, kindUnescaped:
		return LevelDatabase
	case KindTable:
		return LevelTable
	}
	return LevelRoutine
}

// Object is a database, which then has no name, or something in it.
type Object struct {
	Kind Kind
	Name string
}

var (
	wholeDatabase     = Object{Kind: KindDatabase}
	unescapedDatabase = Object{Kind: kindUnescaped}
	grantOption       = Privilege{Name: privilegeGrantOption}
)

// In returns the object as the target of a single grant.
func (o Object) In(database string) Target {
	switch o.Kind {
	case KindTable:
		return Target{Database: database, Table: o.Name}
	case KindProcedure:
		return Target{Database: database, Procedure: o.Name}
	case KindFunction:
		return Target{Database: database, Function: o.Name}
	case kindUnescaped:
		if o.Name != "" {
			return Target{Pattern: o.Name}
		}
	}
	return Target{Database: database}
}

func (o Object) String() string {
	switch o.Kind {
	case KindDatabase:
		return "the whole database"
	case kindUnescaped:
		if o.Name != "" {
			return "the whole database, spelled " + identifier(o.Name)
		}
		return "the whole database, by its unescaped name"
	}
	return strings.ToLower(string(o.Kind)) + " " + identifier(o.Name)
}

// escaped returns the object that a declaration would name.
func (o Object) escaped() Object {
	if o.Kind == kindUnescaped {
		return wholeDatabase
	}
	return o
}

// foldObject returns an object's name as the server compares it.
func (s *Server) foldObject(object Object) Object {
	if object.Kind == KindTable || object.Kind == kindUnescaped {
		return Object{object.Kind, s.FoldName(object.Name)}
	}
	return Object{object.Kind, strings.ToLower(object.Name)}
}

// holding is what one account may do with one object. The grant option is one of its privileges.
type holding struct {
	grantee    Account
	object     Object
	privileges Privileges
}

// holdings has one holding for each account and object, however these are spelled.
type holdings struct {
	server *Server
	all    map[holdingKey]holding
}

type holdingKey struct {
	grantee Account
	object  Object
}

func (s *Server) newHoldings() holdings {
	return holdings{server: s, all: map[holdingKey]holding{}}
}

func (h holdings) key(grantee Account, object Object) holdingKey {
	return holdingKey{h.server.stored(grantee), h.server.foldObject(object)}
}

func (h holdings) of(grantee Account, object Object) Privileges {
	return h.all[h.key(grantee, object)].privileges
}

func (h holdings) add(grantee Account, object Object, privileges Privileges) {
	if len(privileges) > 0 {
		held := h.of(grantee, object)
		h.all[h.key(grantee, object)] = holding{grantee, object, slices.Concat(held, privileges.Without(held))}
	}
}

// without returns what others lacks.
func (h holdings) without(others holdings) holdings {
	rest := h.server.newHoldings()
	for key, held := range h.all {
		rest.add(held.grantee, held.object, held.privileges.Without(others.all[key].privileges))
	}
	return rest
}

func (h holdings) sorted() []holding {
	return slices.SortedFunc(maps.Values(h.all), func(a, b holding) int {
		return cmp.Or(compareAccounts(a.grantee, b.grantee),
			cmp.Compare(a.object.Kind, b.object.Kind), cmp.Compare(a.object.Name, b.object.Name))
	})
}

// words describes each holding, with a verb such as "has".
func (h holdings) words(verb string) []string {
	var lines []string
	for _, held := range h.sorted() {
		lines = append(lines, fmt.Sprintf("%s %s %s on %s", held.grantee, verb, held.privileges, held.object))
	}
	return lines
}

func (h holdings) grantees() []Account {
	var accounts []Account
	for _, held := range h.sorted() {
		accounts = append(accounts, held.grantee)
	}
	return slices.Compact(accounts)
}

func compareAccounts(a, b Account) int {
	return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Host, b.Host))
}
