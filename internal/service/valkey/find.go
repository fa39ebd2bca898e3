package valkey

import (
	"context"
	"errors"
	"slices"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/valkey"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/refresh"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

// mostKeysToScan is how many keys a refresh scans for streams, rather than read each group by itself.
const mostKeysToScan = 100_000

func findUserByName(ctx context.Context, c *valkey.Client, name string) (valkey.User, error) {
	return refresh.Lookup[string, valkey.User]{
		Scope: "users",
		All:   c.ListUsers(ctx),
		KeyOf: func(user valkey.User) string { return user.Name },
		Key:   name,
		One:   func() (valkey.User, error) { return c.FindUser(ctx, name) },
	}.Find(ctx)
}

func findLibraryByName(ctx context.Context, c *valkey.Client, name string) (valkey.Library, error) {
	return refresh.Lookup[string, valkey.Library]{
		Scope: "libraries",
		All:   c.ListLibraries(ctx),
		KeyOf: func(library valkey.Library) string { return library.Name },
		Key:   name,
		One:   func() (valkey.Library, error) { return c.FindLibrary(ctx, name) },
	}.Find(ctx)
}

func findGroupByKey(ctx context.Context, c *valkey.Client, key valkey.GroupKey) (valkey.Group, error) {
	return refresh.Lookup[valkey.GroupKey, valkey.Group]{
		Scope: "groups",
		All: client.Fetch(func() ([]valkey.Group, error) {
			if keys, err := c.CountKeys(ctx); err != nil || keys > mostKeysToScan {
				return nil, err
			}
			return client.Collect(c.ListGroups(ctx))
		}),
		KeyOf: func(group valkey.Group) valkey.GroupKey { return group.GroupKey },
		Key:   key,
		One:   func() (valkey.Group, error) { return c.FindGroup(ctx, key) },
	}.Find(ctx)
}

// findKnownSetting is for a setting about to be written, whose absence is a mistake in the configuration.
func findKnownSetting(ctx context.Context, c *valkey.Client, name string) (valkey.Setting, error) {
	setting, err := c.FindSetting(ctx, name)
	if errors.Is(err, client.ErrNotFound) {
		return setting, report.AttributeErrorf(names.AttrName, "this server has no setting named %q", name)
	}
	return setting, err
}

// canGenerate leaves out an object whose key Terraform would refuse or change.
func canGenerate(ctx context.Context, noun string, key ...string) bool {
	if slices.ContainsFunc(key, func(part string) bool { return !convert.IsText(part) }) {
		report.LeaveOut(ctx, "the %s %+q: its name is not text that Terraform can hold", noun, key)
		return false
	}
	return true
}
