package secret

import (
	"slices"
	"strings"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

// Set is the secrets of one resource type. Its methods are in the order in which a run calls them.
type Set[O any] []Secret[O]

// Validate refuses a configuration that mixes the forms.
func (set Set[O]) Validate(config object.Object) error {
	for _, s := range set {
		hasWriteOnly, hasVersion := config.IsSet(s.writeOnly()), config.IsSet(s.version())
		switch {
		case !config[s.Name].IsKnown() || !config[s.writeOnly()].IsKnown() && !hasVersion || !config.IsKnown(s.version()):
			// Any of these may yet turn out null. Terraform validates again once it knows.
		case config.IsSet(s.Name) && hasWriteOnly && config[s.writeOnly()].IsKnown():
			return report.AttributeErrorf(s.writeOnly(), "set only one of %s and %s", s.Name, s.writeOnly())
		case hasWriteOnly != hasVersion:
			return report.AttributeErrorf(s.writeOnly(),
				"set %s and %s together: the version decides when the value is sent", s.writeOnly(), s.version())
		}
	}
	return nil
}

// Inherit marks the secrets of an object that was imported or moved.
func (set Set[O]) Inherit(saved *private.State) {
	for _, s := range set {
		saved.Inherited[s.Name] = true
	}
}

// Due returns the secrets that a write must send. prior is nil for a create.
func (set Set[O]) Due(saved *private.State, prior, planned object.Object) Set[O] {
	return slices.DeleteFunc(slices.Clone(set), func(s Secret[O]) bool { return !s.isDue(saved, prior, planned) })
}

// Plan edits the computed attributes of planned, so that they show which secrets are due.
func (set Set[O]) Plan(saved *private.State, prior, planned object.Object) error {
	for _, s := range set {
		due := s.isDue(saved, prior, planned)
		switch {
		case prior == nil && s.Required && !due:
			return report.AttributeErrorf(s.Name, "set %s, or %s with %s", s.Name, s.writeOnly(), s.version())
		case s.Stored == nil:
		case due:
			for _, name := range append([]string{s.setAt()}, s.Changes...) {
				planned.SetUnknown(name)
			}
		case prior == nil:
			planned.SetNull(s.setAt())
		default:
			planned[s.setAt()] = prior[s.setAt()]
		}
	}
	return nil
}

// MayBeSent makes unknown what sending the secrets would change, so that whatever reads that waits for the apply.
func (set Set[O]) MayBeSent(planned object.Object) {
	for _, s := range set {
		for _, name := range s.Changes {
			planned.SetUnknown(name)
		}
		// A store that is made anew counts its revisions from the start, and only the time tells the writes apart.
		if len(s.Changes) > 0 && s.Stored != nil && s.isConfigured(planned) {
			planned.SetUnknown(s.setAt())
		}
	}
}

// KeepTimes gives planned, which is about to be written, the times at which the secrets were last sent.
func (set Set[O]) KeepTimes(prior, planned object.Object) {
	for _, s := range set {
		if s.Stored != nil {
			planned[s.setAt()] = prior[s.setAt()]
		}
	}
}

// Unannounced names the write-only forms, among those of set, whose version is in use and does not change.
func (set Set[O]) Unannounced(prior, planned object.Object) (writeOnly []string) {
	for _, s := range set {
		if planned.IsSet(s.version()) && prior.Same(planned, s.version()) {
			writeOnly = append(writeOnly, s.writeOnly())
		}
	}
	return writeOnly
}

// Needed names the secrets that an object cannot be made without, and that a listing does not show.
func (set Set[O]) Needed(found O) (needed []string) {
	for _, s := range set {
		if !s.Public && (s.Required || s.Needed != nil && s.Needed(found)) {
			needed = append(needed, s.Name)
		}
	}
	return needed
}

// WriteOnly returns the configured write-only values under their plain names, for a model that is never stored.
func (set Set[O]) WriteOnly(config object.Object) object.Object {
	values := object.Object{}
	for _, s := range set {
		if config.IsSet(s.writeOnly()) {
			values[s.Name] = config[s.writeOnly()]
		}
	}
	return values
}

// Prior returns the values for a prior model. They differ from those in wanted exactly for the secrets that are due.
func (set Set[O]) Prior(saved *private.State, wanted object.Object, due Set[O]) object.Object {
	values := object.Object{}
	for _, s := range set {
		values[s.Name] = wanted[s.Name]
	}
	for _, s := range due {
		if values.SetNull(s.Name); saved.Drifted[s.Name] && wanted.IsSet(s.Name) {
			values.SetUnknown(s.Name)
		}
	}
	return values
}

// Owns reports whether an attribute is part of one of the secrets.
func (set Set[O]) Owns(name string) bool {
	return slices.ContainsFunc(set, func(s Secret[O]) bool {
		return name == s.Name || name == s.version() || name == s.setAt()
	})
}

// Written records a write that sent the due secrets and changed those attributes.
// The read that follows takes new fingerprints.
func (set Set[O]) Written(saved *private.State, state object.Object, due Set[O], changed []string) {
	for _, s := range set {
		if slices.ContainsFunc(s.StoredWith, func(name string) bool { return slices.Contains(changed, name) }) {
			delete(saved.Fingerprints, s.Name)
		}
	}
	for _, s := range due {
		delete(saved.Inherited, s.Name)
		delete(saved.Fingerprints, s.Name)
		if s.Stored != nil {
			state.SetString(s.setAt(), time.Now().UTC().Format(time.RFC3339))
		}
	}
}

// Withhold keeps what was read of the secrets out of state, unless their plain form is in use.
func (set Set[O]) Withhold(prior, state object.Object) {
	for _, s := range set {
		if prior.IsSet(s.version()) || !s.Public && !prior.IsSet(s.Name) {
			state.SetNull(s.Name)
		}
	}
}

// Track notes, for each secret of an object just read, whether it is still the one that was last written.
func (set Set[O]) Track(saved *private.State, found O, state object.Object) {
	for _, s := range set {
		delete(saved.Drifted, s.Name)
		if state.IsSet(s.version()) {
			delete(saved.Inherited, s.Name)
		}
		if s.Stored == nil || !s.isConfigured(state) {
			delete(saved.Fingerprints, s.Name)
			continue
		}
		switch stored, known := s.Stored(found), saved.Fingerprints[s.Name]; {
		// A public value that is in state shows its own drift.
		case stored.Hidden || s.Public && !state.IsSet(s.version()):
		case known == "":
			saved.Fingerprints[s.Name] = stored.fingerprint(state.IsSet(s.version()))
		case !state.Bool(s.IgnoreDrift()) && !stored.matches(known):
			saved.Drifted[s.Name] = true
		}
	}
}

// Texts returns the values that no message may show.
func (set Set[O]) Texts(objects ...object.Object) []string {
	var texts []string
	for _, o := range objects {
		for _, s := range set {
			texts = append(texts, o.Strings(s.writeOnly())...)
			if !s.Public {
				texts = append(texts, o.Strings(s.Name)...)
			}
		}
	}
	return texts
}

func (s Secret[O]) isConfigured(o object.Object) bool { return o.IsSet(s.Name) || o.IsSet(s.version()) }

func (s Secret[O]) isDue(saved *private.State, prior, planned object.Object) bool {
	switch {
	case !s.isConfigured(planned):
		// A public value that is left out is empty, where a secret is left alone.
		return s.Public && s.isConfigured(prior)
	case prior == nil, saved.Drifted[s.Name] && !planned.Bool(s.IgnoreDrift()):
		return true
	case slices.ContainsFunc(s.SentWith, func(name string) bool {
		return planned.IsSet(name) && !strings.EqualFold(prior.String(name), planned.String(name))
	}):
		return true
	case !planned.IsSet(s.version()):
		return !prior.Same(planned, s.Name)
	case saved.Inherited[s.Name] && !prior.IsSet(s.version()):
		return false
	}
	return !prior.Same(planned, s.version())
}
