package mysql

import "github.com/datatier/terraform-provider-datatier/internal/client"

// rivals returns the grantee's other database grants where one of the two would hide a privilege of the other.
func (r *rights) rivals(wanted Grant) []string {
	wanted.Privileges = r.server.expand(wanted.Privileges, LevelDatabase)
	var rivals []string
	for _, other := range r.grants {
		if len(r.hidden(other, wanted))+len(r.hidden(wanted, other)) > 0 {
			rivals = append(rivals, other.Target.Database+other.Target.Pattern)
		}
	}
	return rivals
}

// hidden returns what a grant on a pattern would add to a narrower one, of which the server heeds only the narrower.
func (r *rights) hidden(wide, narrow Grant) Privileges {
	if narrow.IsEmpty() || !r.covers(wide.Target, narrow.Target) {
		return nil
	}
	return wide.withOption().Without(narrow.withOption()).Without(r.on(Target{Database: AllDatabases}).withOption())
}

// covers reports whether one target is a pattern that takes in the databases of another.
func (r *rights) covers(wide, narrow Target) bool {
	if r.literalNames || wide.Pattern == "" || narrow.Level() != LevelDatabase ||
		r.server.FoldTarget(wide.Canonical()) == r.server.FoldTarget(narrow.Canonical()) {
		return false
	}
	name, _ := ExactName(r.stored(narrow).Pattern)
	return patternMatches(r.stored(wide).Pattern, name)
}

// checkUncovers refuses to remove a database grant that keeps a wider one, with other privileges, from applying.
func (r *rights) checkUncovers(removed Grant, intended func(Target) bool) error {
	for _, wider := range r.grants {
		if gained := r.hidden(wider, removed); len(gained) > 0 && (intended == nil || !intended(wider.Target)) {
			return client.Errorf(ErrWidensAccess,
				"the grant hides one of the %s on the pattern %s, which would take its place and add %s",
				r.grantee, identifier(wider.Target.Pattern), gained).
				WithRemedy("Revoke the grant on the pattern first: if this apply destroys it too, apply again. " +
					"If it is meant to apply, first give this grant what it adds.")
		}
	}
	return nil
}
