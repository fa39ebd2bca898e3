package mongodb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mongodb"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/login"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

// These are the listings of the list resources. Each names what it leaves out.

func listUsers(ctx context.Context, c *mongodb.Client, filter framework.Filter) client.Listing[mongodb.User] {
	return client.Filter(c.ListUsers(ctx, filter[names.AttrDatabase]), func(user mongodb.User) bool {
		return wanted(filter, user.Name) && !user.IsAgent() && !login.IsTemporary(user.Name) &&
			canRestrict(ctx, user.String(), user.Restrictions)
	})
}

func listRoles(ctx context.Context, c *mongodb.Client, filter framework.Filter) client.Listing[mongodb.Role] {
	return client.Filter(c.ListRoles(ctx, filter[names.AttrDatabase]), func(role mongodb.Role) bool {
		return wanted(filter, role.Name) && canRestrict(ctx, role.String(), role.Restrictions)
	})
}

// canRestrict reports whether a configuration can have these restrictions.
func canRestrict(ctx context.Context, account string, restrictions []mongodb.Restriction) bool {
	empty := func(addresses []string) bool { return addresses != nil && len(addresses) == 0 }
	blank := slices.ContainsFunc(restrictions, func(r mongodb.Restriction) bool {
		return empty(r.ClientSources) || empty(r.ServerAddresses) || r.ClientSources == nil && r.ServerAddresses == nil
	})
	if blank {
		report.LeaveOut(ctx, "the %s: it has a restriction with no address, which %s cannot express", account,
			attrRestriction)
	}
	return !blank
}

func listCollections(
	ctx context.Context, c *mongodb.Client, filter framework.Filter,
) client.Listing[mongodb.Collection] {
	collections := inDatabases(ctx, c, filter, func(database string) client.Listing[mongodb.Collection] {
		return c.ListCollections(ctx, database)
	})
	return client.Concat(client.Filter(collections, func(collection mongodb.Collection) bool {
		switch {
		case !wanted(filter, collection.Name):
			return false
		case collection.Encrypted:
			report.LeaveOut(ctx, "the collection %q: no resource manages queryable encryption", collection.Namespace)
			return false
		}
		leaveOutOptions(ctx, collection.Unmanaged, "collection "+strconv.Quote(collection.String()))
		return true
	}), client.Fetch(func() ([]mongodb.Collection, error) { return nil, leaveOutShardKeys(ctx, c, filter) }))
}

func leaveOutShardKeys(ctx context.Context, c *mongodb.Client, filter framework.Filter) error {
	sharded, err := client.Collect(c.ListShardedCollections(ctx))
	for _, name := range sharded {
		if cmp.Or(filter[names.AttrDatabase], name.Database) == name.Database && wanted(filter, name.Name) {
			report.LeaveOut(ctx, "the shard key of collection %q: no resource manages sharding", name)
		}
	}
	return ignoreDenied(err)
}

func listViews(ctx context.Context, c *mongodb.Client, filter framework.Filter) client.Listing[mongodb.View] {
	return inDatabases(ctx, c, filter, func(database string) client.Listing[mongodb.View] {
		return c.ListViews(ctx, database)
	})
}

func listIndexes(ctx context.Context, c *mongodb.Client, filter framework.Filter) client.Listing[mongodb.Index] {
	in := mongodb.Namespace{Database: filter[names.AttrDatabase], Name: filter[attrCollection]}
	indexes := client.Fetch(func() ([]mongodb.Index, error) {
		if in.Database == "" {
			if all, err := client.Collect(c.ListCatalogIndexes(ctx, in)); err == nil || ignoreDenied(err) != nil {
				return all, err
			}
		}
		return client.Collect(inDatabases(ctx, c, filter, func(database string) client.Listing[mongodb.Index] {
			return c.ListIndexes(ctx, mongodb.Namespace{Database: database, Name: in.Name})
		}))
	})
	return client.Filter(indexes, func(index mongodb.Index) bool {
		if !wanted(filter, index.Name) {
			return false
		}
		if err := checkExpressible(index); err != nil {
			report.LeaveOut(ctx, "the %s: %v", index, err)
			return false
		}
		leaveOutOptions(ctx, index.Unmanaged, index.String())
		return true
	})
}

// checkExpressible says why no configuration describes an index, as one that an old server made.
func checkExpressible(index mongodb.Index) error {
	if index.IsStandIn() {
		return errors.New("an interrupted replacement left it, and the next apply drops it")
	}
	for _, key := range index.Keys {
		if keyTypes[key.Type] == "" {
			return fmt.Errorf("the resource has no key of type %q", key.Type)
		}
	}
	return index.Validate()
}

func leaveOutOptions(ctx context.Context, options []string, of string) {
	for _, option := range options {
		report.LeaveOut(ctx, "the option %s of %s: the resource has no such attribute", option, of)
	}
}

// inDatabases lists the filter's database, or else each that the login may read.
func inDatabases[T any](
	ctx context.Context, c *mongodb.Client, filter framework.Filter, list func(database string) client.Listing[T],
) client.Listing[T] {
	if database := filter[names.AttrDatabase]; database != "" {
		return list(database)
	}
	databases := client.Fetch(func() ([]string, error) {
		if err := leaveOutOtherDatabases(ctx, c, filter); err != nil {
			return nil, err
		}
		return client.Collect(c.ListDatabases(ctx))
	})
	return client.Within(databases, func(database string) client.Listing[T] {
		return report.Reachable(ctx, fmt.Sprintf("what is in database %q", database), list(database))
	})
}

// leaveOutOtherDatabases names what is outside the databases that are listed.
func leaveOutOtherDatabases(ctx context.Context, c *mongodb.Client, filter framework.Filter) error {
	all, err := c.SeesAllDatabases(ctx)
	if err != nil {
		return err
	}
	if !all {
		report.LeaveOut(ctx, "any database that the login has no rights on: it lacks the action listDatabases")
	}
	inAdmin, err := client.Collect(c.ListNamespaceTypes(ctx, mongodb.AdminDatabase))
	for _, found := range inAdmin {
		if wanted(filter, found.Name) {
			report.LeaveOut(ctx, `%q in the server's own database: only a list block with database = "admin" finds it`,
				found.Name)
		}
	}
	return ignoreDenied(err)
}

// ignoreDenied is for a look that not every login and server allows.
func ignoreDenied(err error) error {
	if errors.Is(err, client.ErrPermission) || errors.Is(err, client.ErrUnsupported) {
		return nil
	}
	return err
}

func wanted(filter framework.Filter, name string) bool {
	return strings.HasPrefix(name, filter[names.AttrNamePrefix])
}
