package mongodb

import (
	"context"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mongodb"
	"github.com/datatier/terraform-provider-datatier/internal/framework/refresh"
)

// The finders let a large refresh share listings. Where there are two, the wider
// takes rights on the whole server, and the narrower serves a login that lacks them.

func findUser(ctx context.Context, c *mongodb.Client, name mongodb.UserName) (mongodb.User, error) {
	keyOf := func(user mongodb.User) mongodb.UserName { return user.UserName }
	inDatabase := refresh.Lookup[mongodb.UserName, mongodb.User]{
		Scope: "users/" + name.Database, All: c.ListUsers(ctx, name.Database), KeyOf: keyOf, Key: name,
		One: func() (mongodb.User, error) { return c.FindUser(ctx, name) },
	}
	return widen(ctx, inDatabase, "users", c.ListUsers(ctx, "")).Find(ctx)
}

func findRole(ctx context.Context, c *mongodb.Client, name mongodb.RoleName) (mongodb.Role, error) {
	keyOf := func(role mongodb.Role) mongodb.RoleName { return role.RoleName }
	inDatabase := refresh.Lookup[mongodb.RoleName, mongodb.Role]{
		Scope: "roles/" + name.Database, All: c.ListRoles(ctx, name.Database), KeyOf: keyOf, Key: name,
		One: func() (mongodb.Role, error) { return c.FindRole(ctx, name) },
	}
	return widen(ctx, inDatabase, "roles", c.ListRoles(ctx, "")).Find(ctx)
}

func findCollection(ctx context.Context, c *mongodb.Client, name mongodb.Namespace) (mongodb.Collection, error) {
	keyOf := func(collection mongodb.Collection) mongodb.Namespace { return collection.Namespace }
	inDatabase := refresh.Lookup[mongodb.Namespace, mongodb.Collection]{
		Scope: "collections/" + name.Database, All: c.ListCollections(ctx, name.Database), KeyOf: keyOf, Key: name,
		One: func() (mongodb.Collection, error) { return c.FindCollection(ctx, name) },
	}
	return widen(ctx, inDatabase, "collections", c.ListCatalogCollections(ctx)).Find(ctx)
}

func findView(ctx context.Context, c *mongodb.Client, name mongodb.Namespace) (mongodb.View, error) {
	keyOf := func(view mongodb.View) mongodb.Namespace { return view.Namespace }
	return refresh.Lookup[mongodb.Namespace, mongodb.View]{
		Scope: "views/" + name.Database, All: c.ListViews(ctx, name.Database), KeyOf: keyOf, Key: name,
		One: func() (mongodb.View, error) { return c.FindView(ctx, name) },
	}.Find(ctx)
}

func findIndex(ctx context.Context, c *mongodb.Client, name mongodb.IndexName) (mongodb.Index, error) {
	keyOf := func(index mongodb.Index) mongodb.IndexName { return index.IndexName }
	inCollection := refresh.Lookup[mongodb.IndexName, mongodb.Index]{
		Scope: "indexes/" + name.Collection.String(), All: c.ListIndexes(ctx, name.Collection), KeyOf: keyOf, Key: name,
		One: func() (mongodb.Index, error) { return c.FindIndex(ctx, name) },
	}
	return widen(ctx, inCollection, "indexes", c.ListCatalogIndexes(ctx, mongodb.Namespace{})).Find(ctx)
}

func widen[K comparable, O any](
	ctx context.Context, narrow refresh.Lookup[K, O], scope string, all client.Listing[O],
) refresh.Lookup[K, O] {
	wide := narrow
	wide.Scope, wide.All, wide.One = scope, all, func() (O, error) { return narrow.Find(ctx) }
	return wide
}
