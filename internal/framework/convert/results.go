package convert

import (
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// WithPrefix keeps the objects whose name starts with prefix, which is all of them for null.
func WithPrefix[O any](listing client.Listing[O], name func(O) string, prefix types.String) client.Listing[O] {
	return client.Filter(listing, func(object O) bool { return strings.HasPrefix(name(object), prefix.ValueString()) })
}

// SetResults fills in a plural data source's names and objects, both sorted by name.
func SetResults[O, M any](
	ctx context.Context, listing client.Listing[O], name func(O) string, describe func(O) M,
	namesField, objectsField *types.List,
) error {
	return SetFlattened(ctx, listing, name, func(_ context.Context, object O, model *M) error {
		*model = describe(object)
		return nil
	}, namesField, objectsField)
}

// SetFlattened is SetResults for a function in the form of a resource's Flatten, which can fail.
func SetFlattened[O, M any](
	ctx context.Context, listing client.Listing[O], name func(O) string, flatten func(context.Context, O, *M) error,
	namesField, objectsField *types.List,
) error {
	objects, err := client.Collect(listing)
	if err != nil {
		return err
	}
	slices.SortFunc(objects, func(a, b O) int { return strings.Compare(name(a), name(b)) })
	sorted, models := make([]string, len(objects)), make([]M, len(objects))
	for i, object := range objects {
		sorted[i] = name(object)
		if err := flatten(ctx, object, &models[i]); err != nil {
			return err
		}
	}
	*namesField = List(sorted)
	return SetComputedObjects(ctx, objectsField, models)
}
