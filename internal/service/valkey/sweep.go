package valkey

import (
	"context"
	"errors"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/valkey"
	"github.com/datatier/terraform-provider-datatier/internal/sweep"
)

func sweepers() []sweep.Sweeper[*valkey.Client] {
	return []sweep.Sweeper[*valkey.Client]{
		sweep.ByName("datatier_valkey_user",
			func(ctx context.Context, c *valkey.Client) client.Listing[valkey.User] { return c.ListUsers(ctx) },
			func(user valkey.User) string { return user.Name },
			func(ctx context.Context, c *valkey.Client, user valkey.User) error {
				return c.DeleteUser(ctx, user.Name, valkey.Whereabouts{})
			}),
		sweep.ByName("datatier_valkey_function_library",
			func(ctx context.Context, c *valkey.Client) client.Listing[valkey.Library] {
				return c.ListLibraries(ctx)
			},
			func(library valkey.Library) string { return library.Name },
			func(ctx context.Context, c *valkey.Client, library valkey.Library) error {
				return c.DeleteLibrary(ctx, library.Name)
			}),
		{Type: "datatier_valkey_consumer_group", Sweep: sweepGroupsAndKeys},
	}
}

// sweepGroupsAndKeys also takes the streams that groups leave behind, and the keys of the actions' tests.
func sweepGroupsAndKeys(ctx context.Context, c *valkey.Client) error {
	groups, err := client.Collect(c.ListGroups(ctx))
	if err != nil {
		return err
	}
	for _, group := range groups {
		if sweep.IsTestName(group.Name) {
			err = errors.Join(err, client.IgnoreNotFound(c.DeleteGroup(ctx, group.GroupKey)))
		}
	}
	databases, listErr := c.ListUsedDatabases(ctx)
	for _, database := range databases {
		_, failure := client.Collect(c.DeleteKeys(ctx, valkey.KeyDeletion{
			Database: database, Pattern: `tf[\-_]acc*`, BatchSize: defaultBatchSize,
		}))
		err = errors.Join(err, failure)
	}
	return errors.Join(err, listErr)
}
