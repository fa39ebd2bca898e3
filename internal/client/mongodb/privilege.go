package mongodb

import (
	"cmp"
	"slices"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// anyAction stands for every action, and swallows those that are listed with it.
const anyAction = "anyAction"

// ResourceKind is a kind of thing that a privilege applies to.
type ResourceKind int

// The kinds of resource.
const (
	// Collections are those of a name or a database, apart from the system's.
	Collections ResourceKind = iota
	// SystemBuckets are the collections that store time series.
	SystemBuckets
	Cluster
	AnyResource
)

// Resource is what a privilege applies to. An empty database or collection means all.
type Resource struct {
	Kind                 ResourceKind
	Database, Collection string
}

// Privilege allows actions on a resource.
type Privilege struct {
	Resource Resource
	Actions  []string
}

func (p Privilege) allowsAnything() bool { return slices.Contains(p.Actions, anyAction) }

// SamePrivileges reports whether two lists allow the same, however they are split and ordered.
func SamePrivileges(a, b []Privilege) bool {
	return len(subtractPrivileges(a, b))+len(subtractPrivileges(b, a)) == 0
}

// mergePrivileges returns one privilege per resource, in order, as the server holds them.
func mergePrivileges(privileges []Privilege) []Privilege {
	actions := map[Resource][]string{}
	for _, privilege := range privileges {
		actions[privilege.Resource] = sorted(actions[privilege.Resource], privilege.Actions)
	}
	merged := make([]Privilege, 0, len(actions))
	for resource, allowed := range actions {
		if slices.Contains(allowed, anyAction) {
			allowed = []string{anyAction}
		}
		merged = append(merged, Privilege{resource, allowed})
	}
	slices.SortFunc(merged, func(a, b Privilege) int {
		return cmp.Or(cmp.Compare(a.Resource.Kind, b.Resource.Kind),
			cmp.Compare(a.Resource.Database, b.Resource.Database), cmp.Compare(a.Resource.Collection, b.Resource.Collection))
	})
	return merged
}

// subtractPrivileges returns what the first list allows and the second does not.
func subtractPrivileges(privileges, others []Privilege) []Privilege {
	allowed := map[Resource]Privilege{}
	for _, other := range mergePrivileges(others) {
		allowed[other.Resource] = other
	}
	var rest []Privilege
	for _, privilege := range mergePrivileges(privileges) {
		other := allowed[privilege.Resource]
		if actions := client.Without(privilege.Actions, other.Actions); len(actions) > 0 && !other.allowsAnything() {
			rest = append(rest, Privilege{privilege.Resource, actions})
		}
	}
	return rest
}

type privilegeDocument struct {
	Resource struct {
		Database      *string `bson:"db,omitempty"`
		Collection    *string `bson:"collection,omitempty"`
		SystemBuckets *string `bson:"system_buckets,omitempty"`
		Cluster       bool    `bson:"cluster,omitempty"`
		AnyResource   bool    `bson:"anyResource,omitempty"`
	}
	Actions []string
}

func encodePrivileges(privileges []Privilege) []privilegeDocument {
	documents := []privilegeDocument{}
	for _, privilege := range mergePrivileges(privileges) {
		document, resource := privilegeDocument{Actions: privilege.Actions}, privilege.Resource
		switch resource.Kind {
		case Collections:
			document.Resource.Database, document.Resource.Collection = &resource.Database, &resource.Collection
		case SystemBuckets:
			document.Resource.Database, document.Resource.SystemBuckets = &resource.Database, &resource.Collection
		case Cluster:
			document.Resource.Cluster = true
		case AnyResource:
			document.Resource.AnyResource = true
		}
		documents = append(documents, document)
	}
	return documents
}

func decodePrivileges(documents []privilegeDocument) []Privilege {
	var privileges []Privilege
	for _, document := range documents {
		stored := document.Resource
		resource := Resource{Database: valueOf(stored.Database),
			Collection: valueOf(cmp.Or(stored.Collection, stored.SystemBuckets))}
		switch {
		case stored.SystemBuckets != nil:
			resource.Kind = SystemBuckets
		case stored.Cluster:
			resource.Kind = Cluster
		case stored.AnyResource:
			resource.Kind = AnyResource
		}
		privileges = append(privileges, Privilege{resource, document.Actions})
	}
	return mergePrivileges(privileges)
}

func valueOf[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}
