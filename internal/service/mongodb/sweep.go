package mongodb

import (
	"context"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mongodb"
	"github.com/datatier/terraform-provider-datatier/internal/sweep"
)

// sweepers take what has a test's name, or is inside something that has.
func sweepers() []sweep.Sweeper[*mongodb.Client] {
	const (
		user       = "datatier_mongodb_user"
		role       = "datatier_mongodb_role"
		index      = "datatier_mongodb_index"
		view       = "datatier_mongodb_view"
		collection = "datatier_mongodb_collection"
	)
	return []sweep.Sweeper[*mongodb.Client]{
		sweep.ByName(user,
			func(ctx context.Context, c *mongodb.Client) client.Listing[mongodb.User] { return c.ListUsers(ctx, "") },
			func(user mongodb.User) string { return testName(user.Database, user.Name) },
			func(ctx context.Context, c *mongodb.Client, user mongodb.User) error {
				return dropUser(ctx, c, user.UserName)
			}),
		sweep.ByName(role,
			func(ctx context.Context, c *mongodb.Client) client.Listing[mongodb.Role] { return c.ListRoles(ctx, "") },
			func(role mongodb.Role) string { return testName(role.Database, role.Name) },
			func(ctx context.Context, c *mongodb.Client, role mongodb.Role) error {
				return c.DropRole(ctx, role.RoleName)
			},
			user),
		sweep.ByName(index,
			func(ctx context.Context, c *mongodb.Client) client.Listing[mongodb.Index] {
				return c.ListIndexes(ctx, mongodb.Namespace{})
			},
			func(index mongodb.Index) string { return index.Name },
			func(ctx context.Context, c *mongodb.Client, index mongodb.Index) error {
				return c.DropIndex(ctx, index.IndexName)
			}),
		sweep.ByName(view,
			func(ctx context.Context, c *mongodb.Client) client.Listing[mongodb.View] { return c.ListViews(ctx, "") },
			func(view mongodb.View) string { return testName(view.Database, view.Name) },
			func(ctx context.Context, c *mongodb.Client, view mongodb.View) error {
				return c.DropView(ctx, view.Namespace)
			}),
		sweep.ByName(collection,
			func(ctx context.Context, c *mongodb.Client) client.Listing[mongodb.Collection] {
				return c.ListCollections(ctx, "")
			},
			func(collection mongodb.Collection) string { return testName(collection.Database, collection.Name) },
			func(ctx context.Context, c *mongodb.Client, collection mongodb.Collection) error {
				return c.DropCollection(ctx, collection.Namespace)
			},
			index, view),
	}
}

func testName(database, name string) string {
	if sweep.IsTestName(database) {
		return database
	}
	return name
}
