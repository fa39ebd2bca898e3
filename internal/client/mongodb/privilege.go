package mongodb

import (
	"cmp"
	"slices"
	"strings"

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

// String writes the resource as an audit shows it.
func (r Resource) String() string {
	switch r.Kind {
	case Cluster:
		return "cluster"
	case AnyResource:
		return "any resource"
	case SystemBuckets:
		return cmp.Or(r.Database, "*") + "." + bucketsPrefix + cmp.Or(r.Collection, "*")
	}
	return cmp.Or(r.Database, "*") + "." + cmp.Or(r.Collection, "*")
}

// reaches reports whether the resource takes in anything of a database.
func (r Resource) reaches(database string) bool {
	switch {
	case r.Kind == Cluster || r.Kind == AnyResource:
		return r.Kind == AnyResource
	case r == Resource{}:
		// To the server, every collection of every database leaves these two out.
		return database != "local" && database != "config"
	}
	return r.Database == "" || r.Database == database
}

// covers reports whether the resource takes in a collection, or with no name the database as a whole.
func (r Resource) covers(name Namespace) bool {
	switch {
	case !r.reaches(name.Database):
		return false
	case r.Kind == AnyResource:
		return true
	case r.Kind == SystemBuckets:
		series, ok := strings.CutPrefix(name.Name, bucketsPrefix)
		return ok && (r.Collection == "" || r.Collection == series)
	case r.Collection == "":
		return !isSystemCollection(name.Name) && (name.Database != "local" || !strings.HasPrefix(name.Name, "replset."))
	}
	return r.Collection == name.Name
}
