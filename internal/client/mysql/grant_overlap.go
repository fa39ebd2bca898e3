package mysql

import "github.com/datatier/terraform-provider-datatier/internal/client"

// rivals returns the patterns that cover the target's databases, and the databases that its pattern covers.
func (r *rights) rivals(target Target) []string {
	var rivals []string
	for _, grant := range r.grants {
		if other := grant.Target; r.covers(other, target) || r.covers(target, other) {
			rivals = append(rivals, other.Database+other.Pattern)
		}
	}
	return rivals
}

// covers reports whether one target is a pattern that takes in the databases of another.
func (r *rights) covers(wide, narrow Target) bool {
	if r.literalNames || wide.Pattern == "" || narrow.Level() != LevelDatabase || r.stored(wide) == r.stored(narrow) {
		return false
	}
	name, _ := ExactName(r.stored(narrow).Pattern)
	return patternMatches(r.stored(wide).Pattern, name)
}

// checkUncovers refuses to remove a database grant that keeps a wider one, with other privileges, from applying.
func (r *rights) checkUncovers(removed Grant) error {
	if removed.IsEmpty() {
		return nil
	}
	global := r.on(Target{Database: AllDatabases})
	for _, wider := range r.grants {
		if !r.covers(wider.Target, removed.Target) {
			continue
		}
		if gained := wider.withOption().Without(removed.withOption()).Without(global.withOption()); len(gained) > 0 {
			return client.Errorf(ErrWidensAccess,
				"the grant hides one of the %s on the pattern %s, which would take its place and add %s",
				r.grantee, identifier(wider.Target.Pattern), gained).
				WithRemedy("Revoke the grant on the pattern first. If it is meant to apply, first give this grant what it adds.")
		}
	}
	return nil
}
