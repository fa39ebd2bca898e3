package record

import (
	"slices"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
)

// checkOwnership refuses a declaration in what another resource owns, whichever of the two comes first.
func (r *Record) checkOwnership(d *Declaration) error {
	for _, path := range slices.Concat(d.Holds.Paths(), d.Holds.Owns) {
		for _, owner := range r.owners.Overlapping(path) {
			return ownershipError(owner, d)
		}
	}
	// A scope that only crosses what is owned, as a member's roles cross a role's members, can be true beside it.
	for _, scope := range d.Holds.Scopes {
		for owned, owner := range r.owners.Overlapping(scope) {
			if owned.Covers(scope) {
				return ownershipError(owner, d)
			}
		}
	}
	for _, owned := range d.Holds.Owns {
		for _, index := range []*hold.Index[*Declaration]{&r.alone, &r.shared, &r.scopes} {
			for path, other := range index.Overlapping(owned) {
				if index != &r.scopes || owned.Covers(path) {
					return ownershipError(d, other)
				}
			}
		}
	}
	return nil
}

// contradiction returns a declaration that cannot be true together with d.
func (r *Record) contradiction(d *Declaration) *Declaration {
	for _, path := range d.Holds.Alone {
		for _, other := range r.alone.Overlapping(path) {
			if d.Agrees == nil || other.Agrees == nil || !d.Agrees(other.Planned) {
				return other
			}
		}
	}
	for _, path := range d.Holds.Paths() {
		for scope, other := range r.scopes.Overlapping(path) {
			if !other.held.Covers(scope.Common(path)) {
				return other
			}
		}
	}
	for _, scope := range d.Holds.Scopes {
		for _, index := range []*hold.Index[*Declaration]{&r.alone, &r.shared} {
			for path, other := range index.Overlapping(scope) {
				if !d.held.Covers(scope.Common(path)) {
					return other
				}
			}
		}
	}
	return nil
}

// checkAgainstRemovals and checkAgainstDeclarations are one rule, for either order of the two plan calls.
func (r *Record) checkAgainstRemovals(d *Declaration) error {
	if r.applying {
		return nil
	}
	if refusal := r.prohibition(d.Holds.Alone); refusal != nil {
		return refusal
	}
	for _, path := range d.Holds.Alone {
		for _, removal := range r.removed.Overlapping(path) {
			if removal.Final {
				return newAddressError(d, removal)
			}
		}
	}
	for _, parent := range d.LivesOn {
		for _, removal := range r.removed.Overlapping(parent) {
			if r.orphans(removal, parent) {
				return orphanError(d, removal)
			}
		}
	}
	return nil
}

func (r *Record) checkAgainstDeclarations(removal *Removal) error {
	if r.applying {
		return nil
	}
	for _, path := range removal.Drops.Alone {
		for _, d := range r.alone.Overlapping(path) {
			if removal.Final && d != removal.Successor {
				return newAddressError(d, removal)
			}
		}
		for parent, d := range r.dependents.Overlapping(path) {
			if d != removal.Successor && r.orphans(removal, parent) {
				return orphanError(d, removal)
			}
		}
	}
	return nil
}

// orphans reports whether a removal takes a parent away that nothing makes again.
func (r *Record) orphans(removal *Removal, parent hold.Path) bool {
	return removal.Final && !removal.Tentative && parent.IsExact() && !r.alone.Covers(parent)
}

func contradictionError(d, other *Declaration) error {
	rival := "the resource for " + other.Subject
	if other.Subject == d.Subject {
		rival = "another resource for the same object"
	}
	remedy := "Merge them into one. If both are in state, take the other out with a removed block that sets destroy = false."
	if d.Exclusive || other.Exclusive {
		remedy += " Or set exclusive = false on each that has it."
	}
	return client.Errorf(nil, "this resource and %s cannot both be true: each would undo the other", rival).WithRemedy("%s", remedy)
}

func ownershipError(owner, other *Declaration) error {
	if len(other.Holds.Owns) > 0 && owner.Subject == other.Subject {
		return client.Errorf(nil, "two resources declare %s, and cannot both be true", owner.Subject).
			WithRemedy("Merge them into one.")
	}
	return client.Errorf(nil, "%s states all such access, so it and %s cannot both be true", owner.Subject, other.Subject).
		WithRemedy("Declare that access in the first, and remove the second in the same apply. What both declare stays in place.")
}

func newAddressError(d *Declaration, removal *Removal) error {
	return client.Errorf(nil, "this plan would delete all or part of %s for one resource, while another declares %s",
		removal.Subject, sameOr(d.Subject, removal.Subject)).WithRemedy(
		"If the resource has a new address, write a moved block from the old one. Otherwise forget the old resource " +
			"with a removed block that sets destroy = false, and import the object in the new one. " +
			"To really delete it and make it again, use two applies.")
}

func orphanError(d *Declaration, removal *Removal) error {
	return client.Errorf(nil, "this plan would delete %s, but %s lives on it and is still declared",
		removal.Subject, d.Subject).WithRemedy(
		"Remove or change both in the same apply. To leave the first on the server, " +
			"forget it with a removed block that sets destroy = false.")
}

func sameOr(subject, other string) string {
	if subject == other {
		return "it"
	}
	return subject
}
