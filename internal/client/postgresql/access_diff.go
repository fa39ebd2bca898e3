package postgresql

import (
	"cmp"
	"maps"
	"slices"
)

// AccessDifference is how a database differs from a policy, in words.
type AccessDifference struct {
	// Granted and BuiltIn are the access that the policy does not give. BuiltIn is the part that
	// the server gives everybody by itself.
	Granted, BuiltIn []string
	// Lacking is what the policy gives and is not there, and Missing what it names and does not exist.
	Lacking, Missing []string
	// Fixed is built-in access that the policy does not give, and that only a superuser can revoke.
	Fixed []string
	// IdleExceptions mean no object, and MiscasedExceptions miss one only by letter case.
	// OutrunExceptions have lost an object, as by a rename, that the policy would now open.
	IdleExceptions, MiscasedExceptions, OutrunExceptions []string
}

// Drift returns all that an apply has to mend.
func (d AccessDifference) Drift() []string {
	var missing []string
	for _, name := range d.Missing {
		missing = append(missing, name+" does not exist")
	}
	return slices.Concat(missing, d.MiscasedExceptions, d.Granted, d.BuiltIn, d.Lacking)
}

// accessStep is what a statement does. The steps are in the order of the statements.
type accessStep int

const (
	// The first three remove what was passed on: see recallPassedOn.
	stepLend accessStep = iota
	stepRecall
	stepCascade
	stepGrant
	stepGrantOption
	stepRevokeOption
	stepRevoke
	// A revocation on a table takes the same privilege from its columns, so those are granted again.
	stepRegrant
	stepRegrantOption
)

// accessEdit is one step for one right.
type accessEdit struct {
	accessRight
	step accessStep
	// grantor is set for an entry to revoke that the owner did not grant.
	grantor string
}

func (e accessEdit) revokes() bool { return e.step == stepRevoke || e.step == stepRevokeOption }

// objectChange is an object that differs from what is wanted.
type objectChange struct {
	object *accessObject
	wanted accessRights
	edits  []accessEdit
}

// Compare says how the database differs from a policy.
func (a *DatabaseAccess) Compare(policy AccessPolicy) (AccessDifference, error) {
	rules, err := a.client.rules(policy)
	if err != nil {
		return AccessDifference{}, err
	}
	var granted, builtIn, lacking, fixed accessReport
	for _, change := range a.changesFor(policy, rules, nil) {
		for _, edit := range change.edits {
			switch {
			case !edit.revokes():
				lacking.add(change.object, edit)
			case edit.grantor == "" && a.isBuiltIn(change.object, edit.accessRight):
				builtIn.add(change.object, edit)
			default:
				granted.add(change.object, edit)
			}
		}
	}
	for _, o := range a.objects {
		for _, entry := range o.Entries {
			if isFixed(o, entry) && !rules.on(o).includes(entry.accessRight(), false) {
				fixed.add(o, accessEdit{accessRight: entry.accessRight(), step: stepRevoke})
			}
		}
	}
	idle, miscased, outrun := a.reviewExceptions(policy, rules)
	return AccessDifference{
		Granted: granted.lines(), BuiltIn: builtIn.lines(), Lacking: lacking.lines(), Fixed: fixed.lines(),
		Missing: a.missing(policy, rules), IdleExceptions: idle, MiscasedExceptions: miscased, OutrunExceptions: outrun,
	}, nil
}

// Remaining describes what is still there of all that RevokeAccess takes away.
func (a *DatabaseAccess) Remaining(policy AccessPolicy, spares SparesFunc) ([]string, error) {
	changes, err := a.changesWithout(policy, spares)
	var remaining accessReport
	for _, change := range changes {
		for _, edit := range change.edits {
			remaining.add(change.object, edit)
		}
	}
	return remaining.lines(), err
}

// changesFor returns the way to a policy. On what an extension installed, only what the previous rules gave is revoked.
func (a *DatabaseAccess) changesFor(policy AccessPolicy, rules, previous accessRules) []objectChange {
	return changesTo(slices.Concat(a.defaultsFor(policy, rules), a.objects), func(o *accessObject) accessRights {
		wanted, given := rules.on(o), accessRights{}
		if o.BuiltIn {
			given = previous.on(o)
		}
		for _, entry := range o.Entries {
			right := entry.accessRight()
			othersDefault := o.future && a.isBuiltIn(o, right) && !slices.Contains(policy.Creators, o.Owner)
			if entry.Grantee != o.Owner && (o.BuiltIn && !given.includes(right, false) || othersDefault ||
				isFixed(o, entry) || a.isWayIn(policy, o, entry)) {
				wanted.add(right, entry.Grantable)
			}
		}
		return wanted
	})
}

// SparesFunc reports whether a right must not be revoked. creator is set if it is a default privilege.
type SparesFunc func(target GrantTarget, creator string, right Right) bool

// changesWithout returns the way to the database without what a policy gives, and what was passed on from that.
func (a *DatabaseAccess) changesWithout(policy AccessPolicy, spares SparesFunc) ([]objectChange, error) {
	rules, err := a.client.rules(policy)
	if err != nil {
		return nil, err
	}
	return changesTo(slices.Concat(a.defaults, a.objects), func(o *accessObject) accessRights {
		given := rules.on(o)
		var kept []aclEntry
		for _, entry := range o.Entries {
			right := entry.accessRight()
			spared := func(option bool) bool { return a.isSpared(spares, o, right, option) }
			switch {
			case a.isWayIn(policy, o, entry), (o.OutOfReach || o.BuiltIn) && a.isBuiltIn(o, right), isFixed(o, entry):
			case !given.includes(right, false):
			case spared(false):
				entry.Grantable = entry.Grantable && spared(true)
			default:
				continue
			}
			kept = append(kept, entry)
		}
		return o.rightsIn(o.withoutDependents(kept, func(entry aclEntry) bool {
			return a.isWayIn(policy, o, entry) || a.isSpared(spares, o, entry.accessRight(), false)
		}))
	}), nil
}

func (a *DatabaseAccess) isSpared(spares SparesFunc, o *accessObject, right accessRight, option bool) bool {
	kind := o.kind(o.of)
	if right.column != "" {
		kind = ObjectColumn
	}
	return spares != nil && spares(GrantTarget{Database: a.Database, Role: right.role, Schema: o.schemaName()},
		when(o.future, o.Owner), Right{kind, o.label(o.of), right.column, right.privilege, option})
}

// withoutDependents drops from some of the object's entries those whose grantor has lost the grant option, unless they stay.
func (o *accessObject) withoutDependents(entries []aclEntry, stays func(aclEntry) bool) []aclEntry {
	mayGrant := func(rights accessRights, e aclEntry) bool {
		return rights[accessRight{e.Grantor, "", e.Privilege}] || rights[accessRight{e.Grantor, e.Column, e.Privilege}]
	}
	before := o.rightsIn(o.Entries)
	for {
		after, count := o.rightsIn(entries), len(entries)
		entries = slices.DeleteFunc(entries, func(e aclEntry) bool { return mayGrant(before, e) && !mayGrant(after, e) && !stays(e) })
		if len(entries) == count {
			return entries
		}
	}
}

// defaultsFor adds to the default privileges those that the catalog leaves out, as they are the built-in ones.
func (a *DatabaseAccess) defaultsFor(policy AccessPolicy, rules accessRules) []*accessObject {
	absent := map[futureKey]bool{}
	for _, creator := range policy.Creators {
		absent[futureKey{ObjectRoutine, creator, ""}] = true
	}
	for _, rule := range rules {
		maps.Copy(absent, rule.defaults)
	}
	for _, o := range a.defaults {
		delete(absent, o.futureKey())
	}
	defaults := slices.Clone(a.defaults)
	for _, key := range slices.SortedFunc(maps.Keys(absent), func(a, b futureKey) int {
		return cmp.Or(cmp.Compare(a.creator, b.creator), cmp.Compare(a.schema, b.schema), cmp.Compare(a.kind, b.kind))
	}) {
		o := &accessObject{securable: securable{Owner: key.creator, Schema: key.schema}, of: key.kind, future: true}
		for _, privilege := range key.kind.PublicPrivileges() {
			if key.schema == "" {
				o.Entries = append(o.Entries, aclEntry{Grantee: Public, Grantor: key.creator, Privilege: privilege})
			}
		}
		defaults = append(defaults, o)
	}
	return defaults
}

// isBuiltIn reports whether the server gives a right to everybody by itself.
func (a *DatabaseAccess) isBuiltIn(o *accessObject, right accessRight) bool {
	switch {
	case right.role != Public, o.future && o.Schema != "":
		return false
	case o.of == ObjectSchema && o.Name == "public":
		return right.privilege == "USAGE" || !a.client.atLeast(version15)
	}
	return slices.Contains(o.of.PublicPrivileges(), right.privilege)
}

// isFixed recognises everybody's rights on the schema public where that is a superuser's, as it was before PostgreSQL 15.
func isFixed(o *accessObject, entry aclEntry) bool {
	return o.OutOfReach && o.of == ObjectSchema && o.Name == "public" && entry.Grantee == Public
}

// isWayIn recognises what the provider needs to get at the objects, and could not give itself again.
func (a *DatabaseAccess) isWayIn(policy AccessPolicy, o *accessObject, entry aclEntry) bool {
	needed := entry.Privilege == privilegeConnect || o.of == ObjectSchema && o.OutOfReach && entry.Privilege == "USAGE"
	return needed && (a.client.IsOwnRole(entry.Grantee) || slices.Contains(policy.Administrators, entry.Grantee))
}

func changesTo(objects []*accessObject, wantedOn func(*accessObject) accessRights) (changes []objectChange) {
	for _, o := range objects {
		wanted := wantedOn(o)
		if edits := o.editsTo(o.Entries, wanted); len(edits) > 0 {
			changes = append(changes, objectChange{o, wanted, edits})
		}
	}
	return changes
}

// editsTo returns the grants and revocations that lead from some entries of the object to the wanted rights.
func (o *accessObject) editsTo(entries []aclEntry, wanted accessRights) (edits []accessEdit) {
	held := o.rightsIn(entries)
	for right, withOption := range wanted {
		switch {
		case held.includes(right, withOption):
		case withOption:
			edits = append(edits, accessEdit{accessRight: right, step: stepGrantOption})
		default:
			edits = append(edits, accessEdit{accessRight: right, step: stepGrant})
		}
	}
	for _, entry := range entries {
		right, grantor := entry.accessRight(), when(entry.Grantor != o.Owner, entry.Grantor)
		switch {
		case entry.Grantee == o.Owner, wanted.includes(right, entry.Grantable):
		case wanted.includes(right, false):
			edits = append(edits, accessEdit{right, stepRevokeOption, grantor})
		default:
			edits = append(edits, accessEdit{right, stepRevoke, grantor})
		}
	}
	return edits
}
