package postgresql

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// holderKey is what the rights in one grant of a described policy have in common.
type holderKey struct {
	role, schema, table string
	kind                ObjectType
	withOption          bool
	// privileges are joined by commas.
	privileges string
}

// Describe returns the policy that says what the database has, and as a difference what no policy can say.
// A grant names its objects, unless default privileges show that it is meant for later ones too.
func (a *DatabaseAccess) Describe() (AccessPolicy, AccessDifference) {
	policy := AccessPolicy{Database: a.Database}
	for _, o := range a.defaults {
		isOpen := slices.ContainsFunc(o.Entries, func(entry aclEntry) bool { return entry.Grantee == Public })
		if o.of == ObjectRoutine && o.Schema == "" && !isOpen {
			policy.Creators = append(policy.Creators, o.Owner)
		}
	}
	policy.Creators = sortedSet(policy.Creators)
	policy.Grants = a.lastingGrants(policy)
	policy.Grants = append(policy.Grants, a.namedGrants(policy)...)
	policy.Grants = fold(fold(policy.Grants, ObjectSchema), ObjectDatabase)
	slices.SortStableFunc(policy.Grants, func(a, b AccessGrant) int { return cmp.Compare(a.Role, b.Role) })

	difference, _ := a.Compare(policy) // Its privileges are the server's own.
	difference.Missing = nil           // Its roles have not been looked for.
	return policy, difference
}

// lastingGrants describes the default privileges. The objects that lack what those give are exceptions.
func (a *DatabaseAccess) lastingGrants(policy AccessPolicy) (grants []AccessGrant) {
	creators := map[holderKey][]string{}
	for _, o := range a.defaults {
		rights := o.rightsIn(o.Entries)
		maps.DeleteFunc(rights, func(right accessRight, _ bool) bool { return a.isBuiltIn(o, right) })
		for key := range holders(o, rights) {
			creators[key] = append(creators[key], o.Owner)
		}
	}
	held := make([]accessRights, len(a.objects))
	for _, key := range sortedHolders(creators) {
		grant, privileges := a.grantFor(key), strings.Split(key.privileges, ",")
		if grant.AllSchemas = key.schema == ""; !slices.Equal(sortedSet(creators[key]), policy.Creators) {
			grant.Creators = sortedSet(creators[key])
		}
		for i, o := range a.objects {
			if o.of != key.kind || o.BuiltIn || o.Owner == key.role || !grant.AllSchemas && o.Schema != key.schema {
				continue
			}
			if held[i] == nil {
				held[i] = o.rightsIn(o.Entries)
			}
			if slices.ContainsFunc(privileges, func(privilege string) bool {
				return !held[i].includes(accessRight{key.role, "", privilege}, key.withOption)
			}) {
				grant.Except = append(grant.Except, o.label(o.of))
			}
		}
		// A schema cannot be an exception.
		if key.kind.InSchema() || len(grant.Except) == 0 {
			grants = append(grants, grant)
		}
	}
	return grants
}

// namedGrants describes the privileges that a policy does not give yet.
func (a *DatabaseAccess) namedGrants(policy AccessPolicy) (grants []AccessGrant) {
	rules, _ := a.client.rules(policy) // Its privileges are the server's own.
	names := map[holderKey][]string{}
	for _, o := range a.objects {
		given := rules.on(o)
		rest := slices.DeleteFunc(slices.Clone(o.Entries), func(entry aclEntry) bool {
			installed := o.BuiltIn && (entry.Grantee == Public || isBuiltInRole(entry.Grantee))
			return installed || given.includes(entry.accessRight(), entry.Grantable) || a.isWayIn(policy, o, entry)
		})
		for key, columns := range holders(o, o.rightsIn(rest)) {
			if key.table == "" {
				columns = []string{o.label(o.of)}
			}
			names[key] = append(names[key], columns...)
		}
	}
	for _, key := range sortedHolders(names) {
		grant := a.grantFor(key)
		switch {
		case key.table != "":
			grant.Objects, grant.Columns = []string{key.table}, names[key]
		case key.kind == ObjectSchema:
			grant.Schemas = names[key]
		case key.kind.InSchema():
			grant.Objects = names[key]
		}
		grants = append(grants, grant)
	}
	return grants
}

// fold moves the privileges of each grant that is only about the database, or only about schemas, into another that can take them.
func fold(grants []AccessGrant, kind ObjectType) (folded []AccessGrant) {
	isMovable := func(grant AccessGrant) bool {
		return len(grant.Privileges) == 1 && grant.Privileges[kind] != nil && !grant.AllSchemas
	}
	folded = slices.DeleteFunc(slices.Clone(grants), isMovable)
	for _, grant := range grants {
		if !isMovable(grant) {
			continue
		}
		host := slices.IndexFunc(folded, func(other AccessGrant) bool {
			return other.Role == grant.Role && other.WithGrantOption == grant.WithGrantOption && other.Privileges[kind] == nil &&
				(kind == ObjectDatabase || slices.Equal(other.Schemas, grant.Schemas))
		})
		if host < 0 {
			folded = append(folded, grant)
		} else {
			folded[host].Privileges[kind] = grant.Privileges[kind]
		}
	}
	return folded
}

// holders groups the rights on one object. Those on columns have a table in their key, and the columns as their value.
func holders(o *accessObject, rights accessRights) map[holderKey][]string {
	type cell struct {
		role, column string
		withOption   bool
	}
	privileges := map[cell][]string{}
	for right, withOption := range rights {
		key := cell{right.role, right.column, withOption}
		privileges[key] = append(privileges[key], right.privilege)
	}
	groups := map[holderKey][]string{}
	for cell, list := range privileges {
		key := holderKey{
			role: cell.role, schema: o.Schema, table: when(cell.column != "", o.Name), kind: o.of,
			withOption: cell.withOption, privileges: strings.Join(sortedSet(list), ","),
		}
		groups[key] = append(groups[key], cell.column)
	}
	return groups
}

func sortedHolders(groups map[holderKey][]string) []holderKey {
	return slices.SortedFunc(maps.Keys(groups), func(a, b holderKey) int {
		return cmp.Or(cmp.Compare(a.role, b.role), cmp.Compare(a.schema, b.schema), cmp.Compare(a.kind, b.kind),
			cmp.Compare(a.table, b.table), cmp.Compare(a.privileges, b.privileges),
			cmp.Compare(when(a.withOption, "*"), when(b.withOption, "*")))
	})
}

func (a *DatabaseAccess) grantFor(key holderKey) AccessGrant {
	privileges := key.kind.normalize(strings.Split(key.privileges, ","), nil, a.client.allPrivileges(key.kind))
	return AccessGrant{
		Role: key.role, Schemas: present(key.schema), WithGrantOption: key.withOption,
		Privileges: map[ObjectType][]string{key.kind: privileges},
	}
}
