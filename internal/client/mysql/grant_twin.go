package mysql

import (
	"slices"
	"strings"
)

// Twin returns the other form of a grant on a database with _ in its name. GRANT ON app_db.*, as people
// write it, stores a pattern, in a row beside that of the exact name. The two count as one target.
func (t Target) Twin() (twin Target, ok bool) {
	name, exact := t.Database, true
	if t.Pattern != "" {
		name, exact = ExactName(t.Pattern)
	}
	switch {
	case t.Level() != LevelDatabase || !strings.Contains(name, "_") || strings.ContainsAny(name, `%\`):
		return Target{}, false
	case exact:
		return Target{Pattern: name}, true
	}
	return Target{Database: name}, name == t.Pattern
}

// Canonical returns a pattern that stands for one database as that database.
func (t Target) Canonical() Target {
	if name, exact := ExactName(t.Pattern); exact && name != "" && name != AllDatabases {
		return Target{Database: name}
	}
	if twin, ok := t.Twin(); ok && twin.Database != "" {
		return twin
	}
	return t
}

// SpelledDatabase returns the one database of a pattern that has no wildcard, even if it escapes needlessly.
func (t Target) SpelledDatabase() (name string, ok bool) {
	name, ok = spelledName(t.Pattern)
	return name, ok && name != ""
}

// HasTwin reports whether a grant that was read is one of two, on a name and on its twin.
func (g Grant) HasTwin() bool {
	return len(g.twin) > 0
}

// WithTwin returns a grant that was read, with all that its twin adds if it is the one on the exact name.
func (g Grant) WithTwin() Grant {
	if g.Target.Pattern != "" {
		return g
	}
	option := Privilege{Name: privilegeGrantOption}
	g.GrantOption = g.GrantOption || g.twin.Contains(option)
	g.Privileges = slices.Concat(g.Privileges, g.twin.Without(g.Privileges).Without(Privileges{option}))
	return g
}

// twinOf returns the grant on a target's twin, which may be empty.
func (r *rights) twinOf(target Target) Grant {
	twin, ok := target.Twin()
	if twin = r.server.FoldTarget(twin); ok && !r.literalNames {
		if at := slices.IndexFunc(r.grants, func(grant Grant) bool { return grant.Target == twin }); at >= 0 {
			return r.grants[at]
		}
	}
	return Grant{}
}

func (r *rights) withTwinNoted(grant Grant) Grant {
	grant.twin = r.twinOf(grant.Target).withOption()
	return grant
}

// revokingTwin adds to a change the removal of its target's twin, which would otherwise apply again one day.
// A grant on the pattern takes the place of the exact one only when it is first made.
func (r *rights) revokingTwin(change GrantChange, wanted Grant) (GrantChange, error) {
	twin := r.twinOf(wanted.Target)
	if twin.IsEmpty() || twin.Target.Pattern == "" && (wanted.IsEmpty() || !r.on(wanted.Target).IsEmpty()) {
		return change, nil
	}
	lost := twin.Privileges.Without(r.server.expand(wanted.Privileges, LevelDatabase))
	change.Revoked = append(change.Revoked, lost.Without(change.Revoked)...)
	revoke := "REVOKE " + twin.withOption().clause() + r.objectClause(twin.Target) + " FROM " + wanted.Grantee.quoted()
	if wanted.IsEmpty() {
		change.statements = slices.Insert(change.statements, 0, revoke)
	} else {
		change.statements = append(change.statements, revoke)
	}
	return change, r.checkOwnAccess(twin.Target, lost, twin.GrantOption && !wanted.GrantOption)
}
