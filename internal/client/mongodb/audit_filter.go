package mongodb

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// selfService are the usual actions that no built-in role has.
var selfService = []string{anyAction, "changeOwnCustomData", "changeOwnPassword"}

// accessFilter picks the privileges that an audit asks about.
type accessFilter struct {
	client.AccessQuery
	// targets are the collections that hold the object's documents.
	targets []Namespace
}

// newAccessFilter refuses an action or an object that the server does not have: a typo must not pass for
// nobody's access.
func (c *Client) newAccessFilter(
	ctx context.Context, query client.AccessQuery, roles map[RoleName]Role,
) (filter accessFilter, err error) {
	filter.AccessQuery = query
	if query.Privilege != "" {
		if filter.Privilege, err = knownAction(query.Privilege, roles); err != nil {
			return filter, err
		}
	}
	if query.Scope != "" {
		if err := ValidateDatabaseName(query.Scope); err != nil {
			return filter, err
		}
	}
	database, name, _ := strings.Cut(query.Object, ".")
	switch {
	case query.Object == "", query.Scope == "" && query.Object == Resource{Kind: Cluster}.String():
		return filter, nil
	case database == "" || name == "" || cmp.Or(query.Scope, database) != database:
		return filter, client.Errorf(nil, "the object %q is not a collection of the database", query.Object).WithRemedy(
			`Write it as "%s.<collection>". For the object "cluster", leave database out.`, cmp.Or(query.Scope, "<database>"))
	}

	filter.targets = []Namespace{{database, name}}
	if isSystemCollection(name) {
		return filter, nil
	}
	found, err := client.First(c.namespaces(ctx, filter.targets[0]),
		fmt.Sprintf("the collection or view %q", query.Object))
	if found.Type == typeTimeSeries {
		filter.targets = append(filter.targets, Namespace{database, bucketsPrefix + name})
	}
	return filter, err
}

// knownAction returns the server's spelling of an action.
func knownAction(action string, roles map[RoleName]Role) (string, error) {
	known := slices.Clone(selfService)
	for _, role := range roles {
		for _, privilege := range role.Privileges {
			known = append(known, privilege.Actions...)
		}
	}
	if at := slices.IndexFunc(known, func(name string) bool { return strings.EqualFold(name, action) }); at >= 0 {
		return known[at], nil
	}
	return "", client.Errorf(nil, "no role of this server has the action %q", action).
		WithRemedy("Name an action, such as find or insert, and not a role.")
}

func (f accessFilter) matches(resource Resource) bool {
	switch {
	case f.targets != nil:
		return slices.ContainsFunc(f.targets, resource.covers)
	case f.Object != "":
		return resource.Kind == Cluster || resource.Kind == AnyResource
	}
	return f.Scope == "" || resource.reaches(f.Scope)
}

func (f accessFilter) access(from source) (access []client.Access) {
	for _, privilege := range from.privileges {
		if !f.matches(privilege.Resource) {
			continue
		}
		for _, action := range privilege.Actions {
			if f.Privilege == "" || action == f.Privilege || action == anyAction {
				access = append(access, client.Access{
					Privilege: cmp.Or(f.Privilege, action), Object: privilege.Resource.String(), Way: from.way, Through: from.through,
				})
			}
		}
	}
	return access
}

// administration is the access of an account that can give itself whatever is asked about.
func (f accessFilter) administration(from source) client.Access {
	return client.Access{
		Privilege: cmp.Or(f.Privilege, anyAction), Object: Resource{Kind: AnyResource}.String(),
		Way: client.WayAdministrator, Through: from.through,
	}
}
