package postgresql

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// GrantTarget is a grantee and some objects.
type GrantTarget struct {
	Database   string
	Role       string
	ObjectType ObjectType
	Schema     string
	// Objects are names, or a routine's signature. None means all in the schema.
	Objects []string
	Columns []string
}

// Grant is what a role should hold on each of some objects.
type Grant struct {
	GrantTarget
	Privileges      []string
	WithGrantOption bool
	// Exclusive says that it should hold nothing else on them.
	Exclusive bool
	// Spares is optional. It reports whether a right must not be revoked.
	Spares func(Right) bool
}

// Right is one privilege, or its grant option, on one object or column.
type Right struct {
	ObjectType                ObjectType
	Object, Column, Privilege string
	Option                    bool
}

// ExpandedPrivileges returns those that the grant lists, in the server's words and with ALL as the newest
// server has it.
func (g Grant) ExpandedPrivileges() []string {
	// Validation reports what is no privilege.
	expanded, _ := g.ObjectType.expand(g.Privileges, g.ObjectType.Privileges())
	return expanded
}

// Scope names the targets that one ListRights answers for.
func (t GrantTarget) Scope() string {
	if t.ObjectType.InSchema() {
		return quoteIdentifier(t.Database, string(t.ObjectType), t.Schema)
	}
	return quoteIdentifier(t.session(), string(t.ObjectType))
}

// session is the database to connect to.
func (t GrantTarget) session() string {
	if t.ObjectType == ObjectDatabase || t.ObjectType.ServerWide() {
		return ""
	}
	return t.Database
}

// Named returns the objects that the target names, which is none for all in a schema.
func (t GrantTarget) Named() []string {
	switch t.ObjectType {
	case ObjectDatabase:
		return []string{t.Database}
	case ObjectSchema:
		return []string{t.Schema}
	default:
		return t.Objects
	}
}

// candidates returns the names in the catalog that the target may mean.
func (t GrantTarget) candidates() []string {
	var names []string
	for _, written := range t.Named() {
		names = append(names, t.ObjectType.catalogNames(written)...)
	}
	return names
}

func (t ObjectType) catalogNames(written string) []string {
	switch {
	case t.isRoutine():
		return sortedSet(routineNames(written))
	case t == ObjectParameter:
		return []string{strings.ToLower(written)}
	}
	return []string{written}
}

// Rights is what a role holds on the objects of a target.
type Rights struct {
	GrantTarget
	scopeRights
	// all are the privileges that the server has for them.
	all []string
}

// Narrow returns the rights of a target with the same Scope and a role that r Covers, or
// ErrNotFound if none of the objects that it names exists.
func (r Rights) Narrow(target GrantTarget) (Rights, error) {
	r.GrantTarget = target
	if cells, missing := r.cells(); len(cells) == 0 && len(missing) > 0 {
		return r, missingObjects(missing)
	}
	return r, nil
}

func missingObjects(missing []string) error {
	if len(missing) == 1 {
		return client.Errorf(client.ErrNotFound, "%s does not exist", missing[0])
	}
	return client.Errorf(client.ErrNotFound, "these do not exist: %s", strings.Join(missing, ", "))
}

// cell is an object, or one column of a table.
type cell struct {
	object *securable
	column string
}

// cells returns what the target means, and describes what it names in vain.
func (r Rights) cells() (cells []cell, missing []string) {
	objects, missing := r.resolve()
	for _, object := range objects {
		if r.ObjectType != ObjectColumn {
			cells = append(cells, cell{object: object})
		}
		for _, column := range r.Columns {
			if slices.Contains(object.Columns, column) {
				cells = append(cells, cell{object, column})
			} else {
				missing = append(missing, describe("column", object.Name+"."+column))
			}
		}
	}
	return cells, missing
}

func (r Rights) resolve() (objects []*securable, missing []string) {
	if len(r.Named()) == 0 {
		for i := range r.objects {
			if !r.objects[i].OutOfReach {
				objects = append(objects, &r.objects[i])
			}
		}
		return objects, nil
	}
	seen := map[*securable]bool{}
	for _, written := range r.Named() {
		matches := r.matching(written)
		switch {
		case len(matches) > 0:
		case r.ObjectType == ObjectParameter:
			// The catalog has only the parameters on which something was granted.
			matches = []*securable{{Name: strings.ToLower(written)}}
		case r.ObjectType == ObjectColumn:
			missing = append(missing, describe(ObjectTable.noun(), written))
		default:
			missing = append(missing, describe(r.ObjectType.noun(), written))
		}
		for _, object := range matches {
			if !seen[object] {
				seen[object] = true
				objects = append(objects, object)
			}
		}
	}
	return objects, missing
}

func (r Rights) matching(written string) (matches []*securable) {
	for _, name := range r.ObjectType.catalogNames(written) {
		i, _ := slices.BinarySearchFunc(r.objects, name, func(object securable, name string) int {
			return strings.Compare(object.Name, name)
		})
		for ; i < len(r.objects) && r.objects[i].Name == name; i++ {
			if !r.ObjectType.isRoutine() || matchesSignature(written, name, r.objects[i].Arguments) {
				matches = append(matches, &r.objects[i])
			}
		}
	}
	return matches
}

// held returns a role's privileges on the cell, and those that it may pass on.
func (c cell) held(role string) (privileges, grantable []string) {
	for _, entry := range c.object.entriesOf(role) {
		if entry.Column == c.column {
			privileges = append(privileges, entry.Privilege)
			if entry.Grantable {
				grantable = append(grantable, entry.Privilege)
			}
		}
	}
	return sortedSet(privileges), sortedSet(grantable)
}

// beyondTables returns the privileges that the role holds on a column and lacks on its table. It also
// reports whether the role may pass on something on a column that it may not on the table.
func (r Rights) beyondTables(tables []cell) (privileges []string, option bool) {
	for _, table := range tables {
		if r.ObjectType != ObjectTable || table.object.Owner == r.Role {
			continue
		}
		held, grantable := table.held(r.Role)
		for _, entry := range table.object.entriesOf(r.Role) {
			if !slices.Contains(held, entry.Privilege) {
				privileges = append(privileges, entry.Privilege)
			} else if entry.Grantable && !slices.Contains(grantable, entry.Privilege) {
				option = true
			}
		}
	}
	return sortedSet(privileges), option
}

// Holding is what a role holds, as far as one grant is concerned.
type Holding struct {
	// Privileges that it holds on only some of the objects are written as "SELECT (on 3 of 5)",
	// and on some columns as "UPDATE (on columns)".
	Privileges []string
	// WithGrantOption is nil if it may pass on only some of them.
	WithGrantOption *bool
}

// PlainPrivileges returns a Holding's privileges without their counts.
func PlainPrivileges(privileges []string) []string {
	plain := make([]string, len(privileges))
	for i, privilege := range privileges {
		plain[i], _, _ = strings.Cut(privilege, " (on ")
	}
	return plain
}

// Holding compares the rights with a grant. If they agree, it repeats the grant's own words.
func (r Rights) Holding(grant Grant) Holding {
	cells, missing := r.cells()
	total := len(cells) + len(missing)
	if total == 0 {
		return Holding{grant.Privileges, &grant.WithGrantOption}
	}
	// A privilege that this server lacks is simply not held.
	wanted, _ := r.ObjectType.expand(grant.Privileges, r.ObjectType.Privileges())

	counts := map[string]int{}
	var withOption, withoutOption bool
	for _, cell := range cells {
		held, grantable := cell.held(r.Role)
		// What an owner has on its own object is nobody's grant, and it may always pass that on.
		owned := cell.object.Owner == r.Role
		if owned || !grant.Exclusive {
			held = among(held, wanted)
		}
		for _, privilege := range held {
			counts[privilege]++
			withOption = withOption || !owned && slices.Contains(grantable, privilege)
			withoutOption = withoutOption || !owned && !slices.Contains(grantable, privilege)
		}
	}

	var everywhere, partial []string
	for _, privilege := range slices.Sorted(maps.Keys(counts)) {
		if counts[privilege] == total {
			everywhere = append(everywhere, privilege)
		} else {
			partial = append(partial, fmt.Sprintf("%s (on %d of %d)", privilege, counts[privilege], total))
		}
	}
	if grant.Exclusive {
		onColumns, option := r.beyondTables(cells)
		withOption = withOption || option
		for _, privilege := range onColumns {
			partial = append(partial, privilege+" (on columns)")
		}
	}
	holding := Holding{Privileges: slices.Concat(r.ObjectType.normalize(everywhere, grant.Privileges, r.all), partial)}
	switch {
	case !withOption && !withoutOption, !grant.Exclusive && !grant.WithGrantOption:
		holding.WithGrantOption = &grant.WithGrantOption
	case withOption != withoutOption:
		holding.WithGrantOption = &withOption
	}
	return holding
}

// Grant returns the grant that says most about the rights and changes nothing. It
// is exclusive if the role holds the same on all the objects.
func (r Rights) Grant() Grant {
	cells, _ := r.cells()
	if others := slices.DeleteFunc(slices.Clone(cells), func(c cell) bool {
		return c.object.Owner == r.Role
	}); len(others) > 0 {
		cells = others
	}
	var common, commonGrantable, some, someGrantable []string
	for i, cell := range cells {
		held, grantable := cell.held(r.Role)
		if i == 0 {
			common, commonGrantable = held, grantable
		}
		common, commonGrantable = among(common, held), among(commonGrantable, grantable)
		some, someGrantable = sortedSet(append(some, held...)), sortedSet(append(someGrantable, grantable...))
	}
	withOption := len(common) > 0 && len(commonGrantable) == len(common)
	onColumns, columnOption := r.beyondTables(cells)
	return Grant{
		GrantTarget:     r.GrantTarget,
		Privileges:      r.ObjectType.normalize(common, nil, r.all),
		WithGrantOption: withOption,
		Exclusive: len(some) == len(common) && (withOption || len(someGrantable) == 0) &&
			len(onColumns) == 0 && !columnOption,
	}
}
