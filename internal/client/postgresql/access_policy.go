package postgresql

import "slices"

// AccessPolicy is all access to one database.
type AccessPolicy struct {
	Database string
	// Creators are the roles whose later objects get the same privileges, and no others.
	Creators []string
	// Grants add up.
	Grants []AccessGrant
	// Administrators are the roles, besides the client's own, whose way in is left alone.
	Administrators []string
	// Excepted is what its exceptions have meant since it was last applied.
	Excepted ExceptedObjects
}

// AccessGrant is some of what one role holds.
type AccessGrant struct {
	Role string
	// Privileges are by one of AccessKinds.
	Privileges      map[ObjectType][]string
	WithGrantOption bool
	Schemas         []string
	AllSchemas      bool
	// Objects narrows it to those in the schemas, and Columns to those of each table.
	Objects, Except, Columns []string
	// Creators stands in for the policy's, unless it is nil.
	Creators []string
}

// Roles returns all that the policy names, apart from Public.
func (p AccessPolicy) Roles() []string {
	roles := slices.Clone(p.Creators)
	for _, grant := range p.Grants {
		if roles = append(roles, grant.Creators...); grant.Role != Public {
			roles = append(roles, grant.Role)
		}
	}
	return sortedSet(roles)
}

// Defaults returns the default privileges that a grant of the policy stands for.
func (p AccessPolicy) Defaults(grant AccessGrant) (keys []DefaultPrivilegesKey) {
	creators, schemas := grant.Creators, grant.Schemas
	if creators == nil {
		creators = p.Creators
	}
	if grant.AllSchemas {
		schemas = []string{""}
	}
	for _, kind := range AccessKinds {
		lasting := kind.InSchema() && len(grant.Objects) == 0 || kind == ObjectSchema && grant.AllSchemas
		if !lasting || len(grant.Privileges[kind]) == 0 {
			continue
		}
		for _, creator := range creators {
			for _, schema := range schemas {
				keys = append(keys, DefaultPrivilegesKey{
					Database: p.Database, Owner: creator, Role: grant.Role, ObjectType: kind, Schema: schema,
				})
			}
		}
	}
	return keys
}

// Target returns the kind that the grant's privileges on a kind of object are really on.
func (g AccessGrant) Target(kind ObjectType) ObjectType {
	if kind == ObjectTable && len(g.Columns) > 0 {
		return ObjectColumn
	}
	return kind
}

// accessRight is one role's privilege on an object, or on a column of it.
type accessRight struct{ role, column, privilege string }

// accessRights says of each right on one object whether it may be passed on.
type accessRights map[accessRight]bool

func (r accessRights) add(right accessRight, withOption bool) { r[right] = r[right] || withOption }

// includes reports whether the right is there, with the grant option if that is asked for.
func (r accessRights) includes(right accessRight, withOption bool) bool {
	option, held := r[right]
	return held && (option || !withOption)
}

func (e aclEntry) accessRight() accessRight { return accessRight{e.Grantee, e.Column, e.Privilege} }

// rightsIn returns what some of the object's entries give, whoever granted them, apart from the owner's own.
func (o *accessObject) rightsIn(entries []aclEntry) accessRights {
	rights := make(accessRights, len(entries))
	for _, entry := range entries {
		if entry.Grantee != o.Owner {
			rights.add(entry.accessRight(), entry.Grantable)
		}
	}
	return rights
}

// futureKey identifies the default privileges of one creator.
type futureKey struct {
	kind            ObjectType
	creator, schema string
}

func (o *accessObject) futureKey() futureKey { return futureKey{o.of, o.Owner, o.Schema} }

// accessRule is a grant, made ready to be asked about many objects.
type accessRule struct {
	AccessGrant
	// privileges are in the server's words.
	privileges      map[ObjectType][]string
	schemas         map[string]bool
	objects, except objectNames
	defaults        map[futureKey]bool
}

type accessRules []accessRule

// rules fails for a privilege that this server lacks.
func (c *Client) rules(policy AccessPolicy) (accessRules, error) {
	rules := make(accessRules, len(policy.Grants))
	for i, grant := range policy.Grants {
		rules[i] = accessRule{
			AccessGrant: grant, privileges: map[ObjectType][]string{}, schemas: setOf(grant.Schemas),
			objects: newObjectNames(grant.Objects), except: newObjectNames(grant.Except), defaults: map[futureKey]bool{},
		}
		for kind, privileges := range grant.Privileges {
			expanded, err := grant.Target(kind).expand(privileges, c.allPrivileges(grant.Target(kind)))
			if err != nil {
				return nil, err
			}
			rules[i].privileges[kind] = expanded
		}
		for _, key := range policy.Defaults(grant) {
			rules[i].defaults[futureKey{key.ObjectType, key.Owner, key.Schema}] = true
		}
	}
	return rules, nil
}

// on returns what the rules give on an object.
func (rules accessRules) on(o *accessObject) accessRights {
	rights := accessRights{}
	for i := range rules {
		rule := &rules[i]
		if rule.Role == o.Owner || !rule.reaches(o) || len(rule.exceptions(o)) > 0 {
			continue
		}
		columns := []string{""}
		if rule.Target(o.of) == ObjectColumn {
			columns = among(rule.Columns, o.Columns)
		}
		for _, column := range columns {
			for _, privilege := range rule.privileges[o.of] {
				rights.add(accessRight{rule.Role, column, privilege}, rule.WithGrantOption)
			}
		}
	}
	return rights
}

// reaches reports whether the rule is about the object, unless that is an exception.
// What an extension installed must be named.
func (r *accessRule) reaches(o *accessObject) bool {
	switch {
	case len(r.privileges[o.of]) == 0:
		return false
	case o.future:
		return r.defaults[o.futureKey()]
	case o.of == ObjectDatabase:
		return true
	case o.of == ObjectSchema:
		return r.schemas[o.Name] || r.AllSchemas && !o.BuiltIn
	case !r.AllSchemas && !r.schemas[o.Schema]:
		return false
	case len(r.Objects) > 0:
		return len(r.objects.meaning(o, o.Name)) > 0
	}
	return !o.BuiltIn
}

// exceptions returns the elements of Except that mean the object. A partition goes with its table, whose rows it has.
func (r *accessRule) exceptions(o *accessObject) (written []string) {
	if len(r.Except) == 0 || o.future || !o.of.InSchema() {
		return nil
	}
	for _, table := range append([]TableName{{o.Schema, o.Name}}, o.Ancestors...) {
		written = slices.Concat(written, r.except.meaning(o, table.Name), r.except.meaning(o, table.Schema+"."+table.Name))
	}
	return written
}

// objectNames holds names and signatures as they were written, by each name in the catalog that they may mean.
type objectNames map[string][]string

func newObjectNames(written []string) objectNames {
	names := objectNames{}
	for _, text := range written {
		for _, name := range ObjectRoutine.catalogNames(text) {
			names[name] = append(names[name], text)
		}
	}
	return names
}

// meaning returns those that mean an object of that name.
func (n objectNames) meaning(o *accessObject, name string) (written []string) {
	for _, text := range n[name] {
		if text == name || o.of == ObjectRoutine && matchesSignature(text, name, o.Arguments) {
			written = append(written, text)
		}
	}
	return written
}

// missing describes what a policy names in vain.
func (a *DatabaseAccess) missing(policy AccessPolicy, rules accessRules) (missing []string) {
	for _, role := range policy.Roles() {
		if !a.roles[role] {
			missing = append(missing, describe("role", role))
		}
	}
	schemas := a.schemas()
	for i := range rules {
		for _, schema := range rules[i].Schemas {
			if !schemas[schema] {
				missing = append(missing, describe("schema", schema))
			}
		}
		if len(rules[i].Objects) > 0 && (rules[i].AllSchemas || len(rules[i].Schemas) > 0) {
			missing = append(missing, a.missingFor(&rules[i])...)
		}
	}
	return sortedSet(missing)
}

func (a *DatabaseAccess) missingFor(rule *accessRule) (missing []string) {
	found := map[string]bool{}
	for _, o := range a.objects {
		if !o.of.InSchema() || !rule.reaches(o) {
			continue
		}
		for _, written := range rule.objects.meaning(o, o.Name) {
			found[written] = true
		}
		for _, column := range rule.Columns {
			if o.of == ObjectTable && !slices.Contains(o.Columns, column) {
				missing = append(missing, describe("column", o.qualifiedName()+"."+column))
			}
		}
	}
	var nouns string
	for _, kind := range AccessKinds {
		if kind.InSchema() && len(rule.privileges[kind]) > 0 {
			nouns += when(nouns != "", " or ") + kind.noun()
		}
	}
	for _, written := range rule.Objects {
		if !found[written] && nouns != "" {
			missing = append(missing, describe(nouns, written)+when(!rule.AllSchemas, " in schema "+abridge(rule.Schemas)))
		}
	}
	return missing
}

func (a *DatabaseAccess) schemas() map[string]bool {
	schemas := map[string]bool{}
	for _, o := range a.objects {
		if o.of == ObjectSchema {
			schemas[o.Name] = true
		}
	}
	return schemas
}
