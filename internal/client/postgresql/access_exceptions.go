package postgresql

import (
	"fmt"
	"slices"
	"strings"
)

// ExceptedObjects holds the OIDs of the objects that each exception, as it is written, has meant.
type ExceptedObjects map[string][]uint32

// Excepted returns what a policy's exceptions mean now, and what still exists of policy.Excepted.
func (a *DatabaseAccess) Excepted(policy AccessPolicy) (ExceptedObjects, error) {
	rules, err := a.client.rules(policy)
	excepted, former := ExceptedObjects{}, policy.Excepted.byObject()
	for _, o := range a.objects {
		written := slices.Clone(former[o.OID])
		for i := range rules {
			if len(rules[i].Except) > 0 && rules[i].reaches(o) {
				written = append(written, rules[i].exceptions(o)...)
			}
		}
		for _, text := range sortedSet(written) {
			excepted[text] = append(excepted[text], o.OID)
		}
	}
	return excepted, err
}

func (e ExceptedObjects) byObject() map[uint32][]string {
	written := map[uint32][]string{}
	for text, objects := range e {
		for _, oid := range objects {
			written[oid] = append(written[oid], text)
		}
	}
	return written
}

// reviewExceptions describes the exceptions that mean no object, those of them that miss one only by
// letter case, and those that have lost an object which the policy would now open.
func (a *DatabaseAccess) reviewExceptions(policy AccessPolicy, rules accessRules) (idle, miscased, outrun []string) {
	former := policy.Excepted.byObject()
	for i := range rules {
		rule, used := &rules[i], map[string]bool{}
		if len(rule.Except) == 0 {
			continue
		}
		var covered []*accessObject
		for _, o := range a.objects {
			if !o.of.InSchema() || !rule.reaches(o) {
				continue
			}
			exceptions := rule.exceptions(o)
			for _, written := range exceptions {
				used[written] = true
			}
			if len(exceptions) == 0 {
				covered = append(covered, o)
			}
		}
		for _, written := range rule.Except {
			if !used[written] {
				idle = append(idle, fmt.Sprintf("%q, for %s", written, rule.Role))
				miscased = append(miscased, missedByCase(written, covered)...)
			}
		}
		for _, o := range covered {
			for _, written := range among(former[o.OID], rule.Except) {
				if rules.opens(i, o) {
					outrun = append(outrun, fmt.Sprintf("%q kept %s from what is now %s. If that is to be open, "+
						"name it in the objects of a block", written, rule.Role, o))
				}
			}
		}
	}
	return sortedSet(idle), sortedSet(miscased), sortedSet(outrun)
}

func missedByCase(written string, objects []*accessObject) (lines []string) {
	folded := newObjectNames([]string{strings.ToLower(written)})
	for _, o := range objects {
		name := strings.ToLower(o.Name)
		if len(folded.meaning(o, name))+len(folded.meaning(o, strings.ToLower(o.Schema)+"."+name)) > 0 {
			lines = append(lines, fmt.Sprintf("the exception %q differs only in letter case from %s", written, o))
		}
	}
	return lines
}

// opens reports whether one rule gives a right on an object that is neither held nor given by a rule that names the object.
func (rules accessRules) opens(index int, o *accessObject) bool {
	naming := slices.DeleteFunc(slices.Clone(rules), func(rule accessRule) bool { return len(rule.Objects) == 0 }).on(o)
	held := o.rightsIn(o.Entries)
	for right := range rules[index : index+1].on(o) {
		if !held.includes(right, false) && !naming.includes(right, false) {
			return true
		}
	}
	return false
}
